/* Screening a block of the fast RMSD measure selects what plain float64 pairs would. */
#include "kernels/select.h"
#include "tests/unit/backends.h"
#include "tests/unit/fast_scenes.h"

enum { ROWS = 203, COLUMNS = 330, OWNERS = ROWS + COLUMNS, ATOMS = 41, FIRST_ITEM = 1000 };

static const int mixes[] = {0, SYMMETRY | WEIGHTED, NO_FIT, NO_FIT | SYMMETRY};

/* Arrays by owner have the rows, and then the columns. */
typedef struct {
    pt_device *device;
    pt_measure *measure;
    pt_block block;
    int64_t *found;
    double exact[ROWS][COLUMNS];
} scene;

static scene s;

static double exact_of(int owner, int other) {
    return owner < ROWS ? s.exact[owner][other] : s.exact[other][owner - ROWS];
}

static int others_of(int owner) { return owner < ROWS ? COLUMNS : ROWS; }

static void *prepare(const double *frames, int64_t count) {
    void *records = to_device(s.device, frames, count * s.measure->record_bytes);
    void *slab = to_device(s.device, NULL, s.measure->slab_bytes(s.measure, count));
    s.measure->prepare(s.measure, records, count, slab);
    s.device->backend->release(s.device, records);
    return slab;
}

/* A demand's cutoff is replaced by the first pair's distance, and 1e-7 Å more. */
static double open_scene(void **state, shape kind, int mix, pt_demand demand) {
    s.device = *state;
    molecule m;
    pt_rmsd_spec *spec = describe_molecule(&m, ATOMS, mix);
    spec->precision = PT_FLOAT32;
    double *frames = make_frames(kind, OWNERS, ATOMS, 100, spec->fit_weights), *columns = frames + ROWS * ATOMS * 3;
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
            s.exact[i][j] = pt_rmsd_pair(spec, frames + i * ATOMS * 3, columns + j * ATOMS * 3, NULL, NULL);
    if (demand.cutoff > 0) demand.cutoff = s.exact[0][0] + 1e-7;
    s.measure = fast_measure(s.device, *spec, frames, demand);
    s.block = (pt_block){prepare(frames, ROWS), prepare(columns, COLUMNS), ROWS, COLUMNS,
                         .scratch = to_device(s.device, NULL, s.measure->scratch_bytes(s.measure, ROWS, COLUMNS))};
    s.found = to_device(s.device, NULL, sizeof *s.found);
    free(frames);
    return demand.cutoff;
}

static int64_t close_scene(void) {
    int64_t found;
    from_device(s.device, &found, s.found, sizeof found);
    void *buffers[] = {(void *)s.block.row_slab, (void *)s.block.column_slab, s.block.scratch, s.found};
    for (size_t i = 0; i < PT_COUNT_OF(buffers); i++) s.device->backend->release(s.device, buffers[i]);
    pt_measure_destroy(s.measure);
    return found;
}

/* Each list has one place, and starts with a bar that is `reach` times its nearest distance. */
static int64_t screen_nearest(double reach, pt_neighbor lists[OWNERS]) {
    for (int owner = 0; owner < OWNERS; owner++) {
        lists[owner] = (pt_neighbor){INFINITY, PT_NO_ITEM};
        for (int other = 0; other < others_of(owner); other++)
            lists[owner].distance = fmin(lists[owner].distance, reach * exact_of(owner, other));
    }
    pt_neighbor *on_device = to_device(s.device, lists, OWNERS * sizeof *lists);
    s.device->backend->select->screen_nearest(
        s.measure, &s.block, &(pt_shortlists){on_device, 1, .first_item = FIRST_ITEM},
        &(pt_shortlists){on_device + ROWS, 1, true, .first_item = FIRST_ITEM}, s.found);
    from_device(s.device, lists, on_device, OWNERS * sizeof *lists);
    s.device->backend->release(s.device, on_device);
    return close_scene();
}

static void keeps_the_least_lower_bound(void **state) {
    static const shape kinds[] = {BASIN, UNRELATED, PLANAR};
    for (size_t i = 0; i < PT_COUNT_OF(kinds) * PT_COUNT_OF(mixes); i++) {
        const double width = i % 3 ? 1e-3 : 0, error = 2 * PT_RMSD_ERROR_ANGSTROM;
        const shape kind = kinds[i / PT_COUNT_OF(mixes)];
        open_scene(state, kind, mixes[i % PT_COUNT_OF(mixes)], (pt_demand){0, width, .from_below = true});
        pt_neighbor lists[OWNERS];
        assert_int_equal(screen_nearest(1.001, lists), 0);
        for (int owner = 0; owner < OWNERS; owner++) {
            const pt_neighbor kept = lists[owner];
            assert_in_range(kept.item, FIRST_ITEM, FIRST_ITEM + others_of(owner) - 1);
            assert_true(kept.distance >= exact_of(owner, kept.item - FIRST_ITEM) * (1 - width - 0x1p-22) - error);
            for (int other = 0; other < others_of(owner); other++) assert_true(kept.distance <= exact_of(owner, other));
        }
    }
}

static void too_many_candidates_change_no_list(void **state) {
    open_scene(state, BASIN, 0, (pt_demand){.from_below = true});
    pt_neighbor lists[OWNERS];
    assert_int_equal(screen_nearest(2, lists), -1);
    for (int owner = 0; owner < OWNERS; owner++) assert_int_equal(lists[owner].item, PT_NO_ITEM);
}

enum { MOST_UNSURE = 50 };

static int64_t screen_within(double cutoff, int64_t capacity, double totals[OWNERS], pt_candidate unsure[MOST_UNSURE]) {
    for (int owner = 0; owner < OWNERS; owner++) totals[owner] = 5;
    double *sums = to_device(s.device, totals, OWNERS * sizeof *totals);
    const pt_counting counting = {cutoff - PT_RMSD_ERROR_ANGSTROM,
                                  cutoff + PT_RMSD_ERROR_ANGSTROM,
                                  sums,
                                  sums + ROWS,
                                  to_device(s.device, NULL, MOST_UNSURE * sizeof *unsure),
                                  capacity};
    s.device->backend->select->screen_within(s.measure, &s.block, &counting, s.found);
    from_device(s.device, totals, sums, OWNERS * sizeof *totals);
    from_device(s.device, unsure, counting.unsure, MOST_UNSURE * sizeof *unsure);
    s.device->backend->release(s.device, sums);
    s.device->backend->release(s.device, counting.unsure);
    return close_scene();
}

static void counts_or_lists_every_pair_within_the_cutoff(void **state) {
    /* With symmetry, a basin's reference is far from its frames, and would leave too many in doubt. */
    static const shape kinds[] = {BASIN, UNRELATED, BASIN, UNRELATED, PLANAR};
    for (size_t i = 0; i < PT_COUNT_OF(kinds); i++) {
        const double cutoff = open_scene(state, kinds[i], mixes[i % PT_COUNT_OF(mixes)], (pt_demand){.cutoff = 1});
        double totals[OWNERS];
        pt_candidate unsure[MOST_UNSURE];
        const int64_t found = screen_within(cutoff, MOST_UNSURE, totals, unsure);
        assert_in_range(found, 1, MOST_UNSURE);
        for (const pt_candidate *pair = unsure; pair < unsure + found; pair++) {
            totals[pair->row] += s.exact[pair->row][pair->column] < cutoff;
            totals[ROWS + pair->column] += s.exact[pair->row][pair->column] < cutoff;
        }
        for (int owner = 0; owner < OWNERS; owner++) {
            for (int other = 0; other < others_of(owner); other++) totals[owner] -= exact_of(owner, other) < cutoff;
            assert_near(totals[owner], 5, 0);
        }
    }
}

/* The first has too many to list, and the second too many to measure. */
static void too_many_in_doubt_change_no_total(void **state) {
    for (shape kind = BASIN; kind <= TWO_STATES; kind++) {
        const double cutoff = open_scene(state, kind, 0, (pt_demand){.cutoff = 1});
        double totals[OWNERS];
        pt_candidate unsure[MOST_UNSURE];
        assert_int_equal(screen_within(cutoff, kind == BASIN ? 0 : MOST_UNSURE, totals, unsure), -1);
        for (int owner = 0; owner < OWNERS; owner++) assert_near(totals[owner], 5, 0);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_the_least_lower_bound),
        cmocka_unit_test(too_many_candidates_change_no_list),
        cmocka_unit_test(counts_or_lists_every_pair_within_the_cutoff),
        cmocka_unit_test(too_many_in_doubt_change_no_total),
    };
    if (argc < 2 || strcmp(argv[1], "cuda") != 0) return EXIT_SKIPPED; /* only a GPU screens */
    return RUN_ON_BACKEND(argc, argv, tests);
}

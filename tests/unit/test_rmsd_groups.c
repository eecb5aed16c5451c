/* The RMSD over groups of equivalent atoms: against trying every permutation, and each back end against the host. */
#include "kernels/rmsd/groups/symmetry.h"
#include "tests/unit/backends.h"
#include "tests/unit/molecules.h"

/* A chain of unlike atoms, with a branch on each of the first few: a pair, a triple, or two pairs on a fork. */
enum { CHAIN = 23, BRANCHES = 5, ATOMS = CHAIN + 2 + 3 + 6 + 2 + 3, WIDTH = 3 * ATOMS, PRODUCTS = 2 * 6 * 8 * 2 * 6 };
enum { FORK = CHAIN + 5, ROWS = 37, COLUMNS = 43 };

typedef struct {
    double weights[ATOMS], fit_weights[ATOMS];
    int32_t parents[ATOMS], permutations[PRODUCTS * ATOMS];
    pt_symmetry *symmetry;
    pt_rmsd_spec searched, tried;
} branched;

static void find_groups(branched *m) {
    static const int32_t stems[] = {0, 0, 1, 1, 1, 2, 2, FORK, FORK, FORK + 1, FORK + 1, 3, 3, 4, 4, 4};
    int32_t elements[ATOMS], bonds[ATOMS][2];
    for (int32_t i = 0; i < ATOMS; i++) {
        elements[i] = i < CHAIN ? 10 + i : 6;
        bonds[i][0] = i;
        bonds[i][1] = m->parents[i] = i < CHAIN ? (i ? i - 1 : 0) : stems[i - CHAIN];
    }
    const pt_bond_graph graph = {sizeof graph, ATOMS, elements, ATOMS, *bonds, .weights = NULL};
    assert_ok(pt_symmetry_find(&graph, &m->symmetry, err));
    assert_int_equal(m->symmetry->group_count, BRANCHES);
    assert_int_equal(pt_symmetry_permutation_count(m->symmetry), PRODUCTS);
    pt_symmetry_multiply(m->symmetry, m->permutations);
}

/* A fit apart leaves out the first branch and the fork's tips, and the last branch is then only fitted. */
static void describe(branched *m, int mix) {
    find_groups(m);
    for (int32_t i = 0; i < ATOMS; i++) {
        const double weight = mix & WEIGHTED ? 1 + (i < CHAIN ? i % 5 : m->parents[i] / CHAIN) : 1;
        const bool is_unfitted = i >= CHAIN && (m->parents[i] == 0 || m->parents[i] >= FORK);
        m->weights[i] = (mix & FIT_APART) && i >= ATOMS - 3 ? 0 : weight;
        m->fit_weights[i] = (mix & FIT_APART) && is_unfitted ? 0 : weight;
    }
    m->tried = (pt_rmsd_spec){.atoms = ATOMS,
                              .weights = m->weights,
                              .fit_weights = mix & NO_FIT ? NULL : m->fit_weights,
                              .refit = !(mix & NO_REFIT),
                              .precision = PT_FLOAT64};
    m->searched = m->tried;
    m->searched.symmetry = *m->symmetry;
    m->tried.permutations = m->permutations;
    m->tried.permutation_count = PRODUCTS;
}

/* Shaken copies of one shape, each under some permutation. */
static void make_frames(const branched *m, pt_random *random, double reach, bool turned, double *frames, int count) {
    double shape[WIDTH];
    scatter(&(pt_random){7}, shape, ATOMS, 8);
    for (double *frame = frames; frame < frames + count * WIDTH; frame += WIDTH) {
        const int32_t *permutation = m->permutations + pt_random_below(random, PRODUCTS) * ATOMS;
        for (int k = 0; k < WIDTH; k++) frame[k] = shape[3 * permutation[k / 3] + k % 3];
        shake(random, frame, ATOMS, reach);
        if (turned) move_rigidly(random, frame, ATOMS, 1000);
    }
}

static void tile_of(pt_device *device, const pt_rmsd_spec *spec, const double *rows, int64_t row_count,
                    const double *columns, int64_t column_count, double *values) {
    pt_measure *measure;
    assert_ok(device->backend->measure_rmsd(device, spec, &measure, err));
    compute_tile(measure, rows, row_count, columns, column_count, (void *[PT_PLANES]){values});
    pt_measure_destroy(measure);
}

static void assert_tile_is_the_hosts(pt_device *device, const pt_rmsd_spec *spec, const double *frames) {
    static double values[ROWS * COLUMNS];
    const double *columns = frames + ROWS * WIDTH;
    tile_of(device, spec, frames, ROWS, columns, COLUMNS, values);
    for (int k = 0; k < ROWS * COLUMNS; k++) {
        const double *row = frames + k / COLUMNS * WIDTH, *column = columns + k % COLUMNS * WIDTH;
        const double want = pt_rmsd_pair(spec, row, column, NULL, NULL);
        assert_near(values[k], want, PT_RMSD_ERROR_ANGSTROM / 10);
        assert_near(pt_rmsd_pair(spec, column, row, NULL, NULL), want, 0);
    }
    tile_of(device, spec, frames, ROWS, NULL, ROWS, values);
    for (int k = 0; k < ROWS * ROWS; k++)
        assert_near(values[k], pt_rmsd_pair(spec, frames + k / ROWS * WIDTH, frames + k % ROWS * WIDTH, NULL, NULL),
                    k / ROWS == k % ROWS ? 0 : PT_RMSD_ERROR_ANGSTROM / 10);
}

static branched subject;
static double frames[(ROWS + COLUMNS) * WIDTH];

static void near_frames_get_the_least_of_all_permutations(void **state) {
    pt_random random = {1};
    for (int mix = 0; mix < MIXES; mix++) {
        /* With a fit apart, trying them all may find a worse fit that happens to suit the measured atoms. */
        if ((mix & SYMMETRY) || (mix & (FIT_APART | NO_REFIT)) == FIT_APART) continue;
        describe(&subject, mix);
        make_frames(&subject, &random, 0.3, !(mix & NO_FIT), frames, 6);
        double values[9];
        tile_of(*state, &subject.searched, frames, 3, frames + 3 * WIDTH, 3, values);
        for (int k = 0; k < 9; k++) {
            const double *row = frames + k / 3 * WIDTH, *column = frames + (3 + k % 3) * WIDTH;
            assert_near(values[k], pt_rmsd_pair(&subject.tried, row, column, NULL, NULL), 1e-9);
        }
        pt_symmetry_free(subject.symmetry);
    }
}

/* The far frames take several rounds, and the nearest are 0 apart. */
static void tiles_follow_the_hosts_search(void **state) {
    static const double reaches[] = {0, 1e-5, 2, 30};
    pt_random random = {2};
    for (int mix = 0; mix < MIXES; mix++) {
        if (mix & SYMMETRY) continue;
        describe(&subject, mix);
        for (int f = 0; f < ROWS + COLUMNS; f++)
            make_frames(&subject, &random, reaches[f % 4], !(mix & NO_FIT), frames + f * WIDTH, 1);
        assert_tile_is_the_hosts(*state, &subject.searched, frames);
        pt_symmetry_free(subject.symmetry);
    }
}

/* The chains are alike. The first pair lies across them in the rows, and at right angles to that in the columns, so its
 * choice is a tie under the first fit. Each way leads to another minimum, since the other branches are far apart. */
static void ties_go_the_hosts_way(void **state) {
    pt_random random = {3};
    describe(&subject, 0);
    make_frames(&subject, &random, 0, false, frames, ROWS + COLUMNS);
    for (int f = 0; f < ROWS + COLUMNS; f++) {
        double *frame = frames + f * WIDTH, *pair = frame + 3 * CHAIN;
        shake(&random, pair + 6, ATOMS - CHAIN - 2, 3);
        memset(pair, 0, 6 * sizeof *pair);
        pair[f < ROWS] = 20;
        pair[3 + (f < ROWS)] = -20;
        for (int axis = 0; axis < 3; axis++) { /* keeps the centre where it is */
            double drift = 0;
            for (int i = CHAIN; i < ATOMS; i++) drift += frame[3 * i + axis];
            frame[WIDTH - 3 + axis] -= drift;
        }
        move_rigidly(&random, frame, ATOMS, 10);
    }
    assert_tile_is_the_hosts(*state, &subject.searched, frames);
    pt_symmetry_free(subject.symmetry);
}

/* The three still atoms are in a line, so the first fit leaves a rotation open. */
static void a_start_in_a_line_goes_the_hosts_way(void **state) {
    pt_random random = {4};
    describe(&subject, 0);
    for (int i = 2; i < CHAIN; i++) subject.weights[i] = subject.fit_weights[i] = 0;
    make_frames(&subject, &random, 1, true, frames, ROWS + COLUMNS);
    pt_error err = {0};
    assert_int_equal(pt_rmsd_check_search(&subject.searched, &err), PT_EDATA);
    subject.weights[2] = subject.fit_weights[2] = 1;
    for (double *frame = frames; frame < frames + (ROWS + COLUMNS) * WIDTH; frame += WIDTH) {
        for (int axis = 0; axis < 3; axis++) { /* the line runs through the centre */
            double centre = 0;
            for (int i = CHAIN; i < ATOMS; i++) centre += frame[3 * i + axis] / (ATOMS - CHAIN);
            frame[3 + axis] = frame[6 + axis] = centre - (frame[axis] - centre) / 2;
        }
    }
    assert_tile_is_the_hosts(*state, &subject.searched, frames);
    pt_symmetry_free(subject.symmetry);
}

/* A GPU works through a large tile in patches. */
static void an_entry_does_not_depend_on_its_tile(void **state) {
    enum { MANY = 1100, FEW = 19 };
    static double many[MANY * WIDTH], wide[FEW * MANY], tall[MANY * FEW], small[FEW * FEW];
    describe(&subject, FIT_APART);
    make_frames(&subject, &(pt_random){5}, 4, true, many, MANY);
    const double *last = many + (MANY - FEW) * WIDTH;
    tile_of(*state, &subject.searched, many, FEW, many, MANY, wide);
    tile_of(*state, &subject.searched, many, FEW, last, FEW, small);
    for (int k = 0; k < FEW * FEW; k++) assert_near(wide[k / FEW * MANY + MANY - FEW + k % FEW], small[k], 0);
    tile_of(*state, &subject.searched, many, MANY, many, FEW, tall);
    for (int k = 0; k < MANY * FEW; k++) assert_near(tall[k], wide[k % FEW * MANY + k / FEW], 1e-9);
    pt_symmetry_free(subject.symmetry);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(near_frames_get_the_least_of_all_permutations),
        cmocka_unit_test(tiles_follow_the_hosts_search),
        cmocka_unit_test(ties_go_the_hosts_way),
        cmocka_unit_test(a_start_in_a_line_goes_the_hosts_way),
        cmocka_unit_test(an_entry_does_not_depend_on_its_tile),
    };
    return RUN_ON_BACKEND(argc, argv, tests);
}

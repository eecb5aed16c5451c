/* The reductions of a tile of distances, against plain loops. The values are small integers, so ties abound. */
#include "core/base/random.h"
#include "core/base/sizes.h"
#include "kernels/select.h"
#include "tests/unit/backends.h"

enum { MOST_SIDE = 600, MOST_ENTRIES = 300 * 300, VALUES = 40, FIRST_ITEM = 1000, MOST_LENGTH = 70 };

static const int64_t shapes[][2] = {{1, 1}, {1, MOST_SIDE}, {MOST_SIDE, 1}, {33, 31}, {257, 300}};
static double values[MOST_ENTRIES];

static pt_distances random_tile(pt_device *device, pt_type precision, const int64_t shape[2]) {
    static double stored[MOST_ENTRIES];
    pt_random random = {shape[0]};
    for (int64_t i = 0; i < shape[0] * shape[1]; i++)
        pt_real_set(precision, stored, i, values[i] = (double)pt_random_below(&random, VALUES));
    return (pt_distances){precision, to_device(device, stored, shape[0] * shape[1] * pt_real_bytes(precision)),
                          shape[0], shape[1]};
}

static void on_every_tile(pt_device *device, void (*check)(pt_device *device, const pt_distances *tile)) {
    for (pt_type precision = PT_FLOAT32; precision <= PT_FLOAT64; precision++) {
        for (size_t s = 0; s < PT_COUNT_OF(shapes); s++) {
            const pt_distances tile = random_tile(device, precision, shapes[s]);
            check(device, &tile);
            device->backend->release(device, (void *)tile.values);
        }
    }
}

static void a_shortlist_keeps_the_nearest_with_ties_to_the_lowest(void **state) {
    (void)state;
    const pt_neighbor offers[] = {{2, 7}, {1, 9}, {2, 3}, {5, 0}, {1, 4}, {2, 5}}, want[] = {{1, 4}, {1, 9}, {2, 3}};
    pt_neighbor list[3];
    pt_shortlist_fill(list, 3, (pt_neighbor){INFINITY, PT_NO_ITEM});
    for (size_t i = 0; i < PT_COUNT_OF(offers); i++) pt_shortlist_offer(list, 3, offers[i]);
    pt_shortlist_sort(list, 3);
    assert_memory_equal(list, want, sizeof want);
}

/* Every list starts full of entries at distance 20, which only those at 20 or less can displace. */
static const pt_neighbor earlier = {20, PT_NO_ITEM};

static void check_list(const pt_distances *tile, const pt_shortlists *lists, int64_t owner, pt_neighbor *got) {
    pt_shortlist_sort(got, lists->length);
    int64_t rank = 0;
    for (int value = 0; value <= earlier.distance; value++) {
        for (int64_t other = 0; other < (lists->of_columns ? tile->rows : tile->columns); other++) {
            const int64_t at = lists->of_columns ? other * tile->columns + owner : owner * tile->columns + other;
            if (values[at] != value || rank == lists->length || (lists->skip_diagonal && other == owner)) continue;
            assert_near(got[rank].distance, value, 0);
            assert_int_equal(got[rank++].item, FIRST_ITEM + other);
        }
    }
    for (; rank < lists->length; rank++) assert_memory_equal(&got[rank], &earlier, sizeof earlier);
}

static void check_nearest(pt_device *device, const pt_distances *tile) {
    static pt_neighbor got[MOST_SIDE * MOST_LENGTH];
    const pt_shortlists cases[] = {{.length = 1},
                                   {.length = 6, .skip_diagonal = true},
                                   {.length = MOST_LENGTH},
                                   {.length = 1, .of_columns = true},
                                   {.length = 6, .of_columns = true, .skip_diagonal = true},
                                   {.length = MOST_LENGTH, .of_columns = true}};
    for (size_t c = 0; c < PT_COUNT_OF(cases); c++) {
        pt_shortlists lists = cases[c];
        const int64_t owners = lists.of_columns ? tile->columns : tile->rows;
        const size_t bytes = owners * lists.length * sizeof *got;
        pt_shortlist_fill(got, owners * lists.length, earlier);
        lists.first_item = FIRST_ITEM;
        lists.lists = to_device(device, got, bytes);
        device->backend->select->keep_nearest(device, tile, &lists);
        from_device(device, got, lists.lists, bytes);
        for (int64_t owner = 0; owner < owners; owner++) check_list(tile, &lists, owner, got + owner * lists.length);
        device->backend->release(device, lists.lists);
    }
}

static void keeps_the_nearest_of_rows_and_of_columns(void **state) { on_every_tile(*state, check_nearest); }

static void check_band(pt_device *device, const pt_distances *tile, bool by_row, int64_t capacity) {
    static pt_candidate got[MOST_ENTRIES + 1];
    static bool unlisted[MOST_ENTRIES];
    double highs[MOST_SIDE] = {0};
    int64_t want = 0, found = 0;
    for (int64_t i = 0; i < tile->rows; i++) highs[i] = by_row ? (double)((i + 20) % VALUES) : 12;
    for (int64_t i = 0; i < tile->rows * tile->columns; i++)
        want += unlisted[i] = values[i] >= 10 && values[i] <= highs[i / tile->columns];

    const pt_band band = {10, 12, by_row ? to_device(device, highs, tile->rows * sizeof *highs) : NULL};
    pt_candidate *hits = to_device(device, NULL, (capacity + 1) * sizeof *hits);
    int64_t *count = to_device(device, NULL, sizeof *count);
    device->backend->select->collect(device, tile, &band, hits, capacity, count);
    from_device(device, &found, count, sizeof found);
    from_device(device, got, hits, (capacity + 1) * sizeof *hits);
    assert_int_equal(found, want);
    const int64_t listed = pt_min(want, capacity);
    for (const pt_candidate *hit = got; hit < got + listed; hit++) {
        assert_in_range(hit->row, 0, tile->rows - 1);
        assert_in_range(hit->column, 0, tile->columns - 1);
        const int64_t at = hit->row * tile->columns + hit->column;
        assert_true(unlisted[at]);
        assert_near(hit->value, values[at], 0);
        unlisted[at] = false;
    }
    assert_true(isnan(got[listed].value));
    device->backend->release(device, (void *)band.row_highs);
    device->backend->release(device, hits);
    device->backend->release(device, count);
}

static void check_bands(pt_device *device, const pt_distances *tile) {
    check_band(device, tile, false, MOST_ENTRIES);
    check_band(device, tile, true, MOST_ENTRIES);
    check_band(device, tile, true, 17);
}

static void collects_a_band_and_counts_what_does_not_fit(void **state) { on_every_tile(*state, check_bands); }

static void check_total(pt_device *device, const pt_distances *tile, bool labelled, bool rows_too) {
    int32_t labels[2 * MOST_SIDE];
    double want[2 * MOST_SIDE], got[2 * MOST_SIDE]; /* the rows', then the columns' */
    for (int i = 0; i < 2 * MOST_SIDE; i++) labels[i] = i % 3, want[i] = i;
    int32_t *device_labels = to_device(device, labels, sizeof labels);
    double *totals = to_device(device, want, sizeof want);
    for (int64_t i = 0; i < tile->rows; i++) {
        for (int64_t j = 0; j < tile->columns; j++) {
            const double value = values[i * tile->columns + j];
            const double term = labelled ? value * (labels[i] == labels[MOST_SIDE + j]) : value < 7;
            want[i] += rows_too * term;
            want[MOST_SIDE + j] += term;
        }
    }
    const pt_term term = labelled ? (pt_term){device_labels, device_labels + MOST_SIDE, 0} : (pt_term){.below = 7};
    device->backend->select->add_up(device, tile, &term, rows_too ? totals : NULL, totals + MOST_SIDE);
    from_device(device, got, totals, sizeof got);
    for (int i = 0; i < 2 * MOST_SIDE; i++) assert_near(got[i], want[i], 0);
    device->backend->release(device, device_labels);
    device->backend->release(device, totals);
}

static void check_totals(pt_device *device, const pt_distances *tile) {
    for (int labelled = 0; labelled < 2; labelled++)
        for (int rows_too = 0; rows_too < 2; rows_too++) check_total(device, tile, labelled, rows_too);
}

static void counts_below_a_value_and_sums_within_labels(void **state) { on_every_tile(*state, check_totals); }

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shortlist_keeps_the_nearest_with_ties_to_the_lowest),
        cmocka_unit_test(keeps_the_nearest_of_rows_and_of_columns),
        cmocka_unit_test(collects_a_band_and_counts_what_does_not_fit),
        cmocka_unit_test(counts_below_a_value_and_sums_within_labels),
    };
    return RUN_ON_BACKEND(argc, argv, tests);
}

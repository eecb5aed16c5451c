/* Sums of rows are exact for whole numbers, however the matrix is cut and however often the pass stops. */
#include "core/measures/kernel/row_sums.h"
#include "tests/unit/noisy_metric.h"

enum { COUNT = 150 };

static int64_t columns;
static double bound, sums[COUNT];

static pt_status sum_rows(pt_problem *problem, void *self, pt_error *err) {
    (void)self;
    const pt_view all = pt_items_view(problem->items);
    pt_pass pass = pt_metric_pass(problem, all, pt_view_part(all, 0, columns), columns == COUNT);
    pass.tile_rows = pass.tile_columns = problem->tile;
    return pt_row_sums(problem->session, "sums/", pass, bound, sums, err);
}

static void check(int64_t tile, bool stopping) {
    const scene s = {.count = COUNT, .grid_side = 1000, .tile = tile, .stopping = stopping};
    analyze(&s, sum_rows, NULL);
    for (int64_t i = 0; i < COUNT; i++) {
        double want = 0;
        for (int64_t j = 0; j < columns; j++) want += distance_of(i, j);
        assert_near(sums[i], want, 0);
    }
}

static void sums_square_and_oblong_matrices(void **state) {
    (void)state;
    bound = 2000;
    for (columns = COUNT / 3; columns <= COUNT; columns *= 3) {
        check(COUNT, false);
        check(7, false);
        check(37, true);
    }
}

/* A bound far too large leaves whole numbers to the last digit, and one too small fills the first. */
static void needs_only_a_loose_bound(void **state) {
    (void)state;
    columns = COUNT;
    bound = 0x1p70;
    check(37, true);
    bound = 0.01;
    check(37, true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_square_and_oblong_matrices),
        cmocka_unit_test(needs_only_a_loose_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}

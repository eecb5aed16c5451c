/* The tile plan: every tile once, and even work. */
#include "core/engine/plan.h"
#include "tests/unit/check.h"

typedef struct {
    pt_grid grid;
    unsigned char *times_given;
    double *pairs;
    int64_t *tiles, *last, shared_steps;
    int64_t skip; /* tiles whose number this divides are not wanted; 0 wants all */
} account;

static bool wanted(void *self, int64_t number) {
    const account *a = self;
    return !a->skip || number % a->skip;
}

static void give(void *self, int rank, int64_t number) {
    account *a = self;
    const int64_t across = pt_grid_across(&a->grid), last = a->last[rank];
    a->times_given[number]++;
    a->pairs[rank] += pt_tile_place_pairs(pt_grid_place(&a->grid, number));
    a->shared_steps += a->tiles[rank]++ && (last / across == number / across || last % across == number % across);
    a->last[rank] = number;
}

/* Deals a grid and checks that each wanted tile went to one rank. Returns the furthest any rank is from even work. */
static double deal(pt_grid grid, int ranks, int64_t skip, double *shared_share) {
    const int64_t across = pt_grid_across(&grid), numbers = pt_grid_down(&grid) * across;
    account a = {grid, calloc(numbers, 1), calloc(ranks, 8), calloc(ranks, 8), calloc(ranks, 8), 0, skip};
    pt_plan_deal(&grid, ranks, &(pt_dealer){&a, wanted, give});
    int64_t wrong = 0;
    for (int64_t number = 0; number < numbers; number++)
        wrong +=
            a.times_given[number] != (wanted(&a, number) && (!grid.symmetric || number / across <= number % across));
    assert_int_equal(wrong, 0);

    const double pairs = (double)grid.rows * (grid.symmetric ? (double)(grid.rows + 1) / 2 : (double)grid.columns);
    double unevenness = 0;
    for (int rank = 0; rank < ranks; rank++) {
        assert_in_range(a.tiles[0] - a.tiles[rank], 0, 1);
        unevenness = fmax(unevenness, fabs(a.pairs[rank] * ranks / pairs - 1));
    }
    *shared_share = (double)a.shared_steps / (double)pt_grid_tiles(&grid);
    free(a.times_given), free(a.pairs), free(a.tiles), free(a.last);
    return unevenness;
}

static void deals_small_grids_whole_and_resumed(void **state) {
    (void)state;
    double shared;
    for (int64_t rows = 1; rows < 40; rows += 3)
        for (int ranks = 1; ranks <= 5; ranks++)
            for (int64_t skip = 0; skip <= 3; skip++) {
                deal((pt_grid){rows, rows, 3, 3, true}, ranks, skip, &shared);
                deal((pt_grid){rows, 41 - rows, 2, 5, false}, ranks, skip, &shared);
            }
}

static void deals_ten_million_items_evenly_to_4096_ranks(void **state) {
    (void)state;
    const int64_t n = 10000000, tiles[] = {4096, 9999, pt_plan_default_tile(n, n, 4096)};
    for (size_t t = 0; t < PT_COUNT_OF(tiles); t++) {
        double shared;
        assert_near(deal((pt_grid){n, n, tiles[t], tiles[t], true}, 4096, 0, &shared), 0, 0.02);
        assert_true(shared > 0.95);
    }
}

static void default_tiles_are_equal_and_few_enough(void **state) {
    (void)state;
    assert_int_equal(pt_plan_default_tile(100, 100, 64), 100);
    assert_int_equal(pt_plan_default_tile(1025, 1025, 64), 513);
    assert_int_equal(pt_plan_default_tile(60000, 60000, 14224), 2000);
    assert_int_equal(pt_plan_default_tile(1000, 1000, 64 << 20), 4);
    assert_true(pt_ceil_div(10000000, pt_plan_default_tile(10000000, 10000000, 64)) <= 1000);
}

static void only_tiny_and_many_tiles_are_batched(void **state) {
    (void)state;
    assert_int_equal(pt_plan_batched_side(37, 37, 8), 8);
    assert_int_equal(pt_plan_batched_side(1000, 1000, 1), 32);
    assert_int_equal(pt_plan_batched_side(20000, 20000, 20), 240);
    assert_int_equal(pt_plan_batched_side(100000, 100000, 300), 300);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(deals_small_grids_whole_and_resumed),
        cmocka_unit_test(deals_ten_million_items_evenly_to_4096_ranks),
        cmocka_unit_test(default_tiles_are_equal_and_few_enough),
        cmocka_unit_test(only_tiny_and_many_tiles_are_batched),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Each item's nearest outsider from a tile, against a plain loop. The values are small integers, so ties abound. */
#include "core/base/random.h"
#include "core/base/sizes.h"
#include "kernels/outsiders.h"
#include "tests/unit/backends.h"

enum { ITEMS = 700, MOST_ENTRIES = 300 * 300, VALUES = 2000 };

typedef struct {
    int64_t rows, columns, first_row, first_column, group_count;
} layout;

static int32_t groups[ITEMS];
static float floors[ITEMS];

static void offer(uint64_t *nearest, int64_t item, int64_t other, double value) {
    const float reach = fmaxf((float)value, fmaxf(floors[item], floors[other]));
    uint32_t bits;
    memcpy(&bits, &reach, sizeof bits);
    const uint64_t key = (uint64_t)bits << 32 | other;
    if (groups[item] != groups[other] && key < nearest[item]) nearest[item] = key;
}

static void check_tile(pt_device *device, pt_type precision, layout at) {
    static double values[MOST_ENTRIES];
    uint64_t want[ITEMS], got[ITEMS];
    pt_random random = {at.rows};
    for (int64_t item = 0; item < ITEMS; item++) {
        groups[item] = (int32_t)pt_random_below(&random, at.group_count);
        floors[item] = (float)pt_random_below(&random, 12);
        want[item] = item % 7 ? UINT64_MAX : 5; /* an earlier tile had an outsider at distance 0 */
    }
    const pt_outsider_search search = {to_device(device, groups, sizeof groups),
                                       to_device(device, floors, sizeof floors), to_device(device, want, sizeof want),
                                       at.first_row, at.first_column};
    for (int64_t i = 0; i < at.rows; i++) {
        for (int64_t j = 0; j < at.columns; j++) {
            const double value = (double)pt_random_below(&random, VALUES);
            pt_real_set(precision, values, i * at.columns + j, value);
            offer(want, at.first_row + i, at.first_column + j, value);
            offer(want, at.first_column + j, at.first_row + i, value);
        }
    }
    const pt_distances tile = {precision, to_device(device, values, sizeof values), at.rows, at.columns};
    device->backend->outsiders->keep_nearest(device, &tile, &search);
    from_device(device, got, search.nearest, sizeof got);
    assert_memory_equal(got, want, sizeof want);
    const void *const used[] = {tile.values, search.groups, search.floors, search.nearest};
    for (size_t i = 0; i < PT_COUNT_OF(used); i++) device->backend->release(device, (void *)used[i]);
}

static void rows_and_columns_keep_their_nearest_outsiders(void **state) {
    const layout layouts[] = {{1, 1, 3, 4, ITEMS},   {1, 600, 50, 0, 3},    {600, 1, 0, 650, 3}, {33, 31, 10, 20, 2},
                              {257, 300, 5, 400, 4}, {300, 300, 9, 9, 100}, {40, 40, 0, 40, 1}};
    for (pt_type precision = PT_FLOAT32; precision <= PT_FLOAT64; precision++)
        for (size_t i = 0; i < PT_COUNT_OF(layouts); i++) check_tile(*state, precision, layouts[i]);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(rows_and_columns_keep_their_nearest_outsiders)};
    return RUN_ON_BACKEND(argc, argv, tests);
}

/* Each item's nearest outsider, from a tile in host memory. A thread takes a run of columns down all the rows. */
#include "kernels/outsiders.h"
#include "core/base/sizes.h"
#include "kernels/host/host.h"

enum { RUN = 256, PARALLEL_ENTRIES = 1 << 16 };

static void lower(uint64_t *nearest, uint64_t key) {
    uint64_t seen = __atomic_load_n(nearest, __ATOMIC_RELAXED);
    while (key < seen && !__atomic_compare_exchange_n(nearest, &seen, key, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
}

PT_SHARED const float *read_run(const pt_distances *tile, int64_t first, int length, float narrowed[RUN]) {
    if (tile->precision == PT_FLOAT32) return (const float *)tile->values + first;
    for (int j = 0; j < length; j++) narrowed[j] = (float)((const double *)tile->values)[first + j];
    return narrowed;
}

PT_VECTORIZED static void search_columns(const pt_distances *tile, const pt_outsider_search *search, int64_t column) {
    const int length = (int)pt_min(RUN, tile->columns - column);
    const int64_t first_place = search->first_column + column;
    const int32_t *groups = search->groups + first_place;
    const float *floors = search->floors + first_place;
    uint32_t reach[RUN], column_reach[RUN], column_place[RUN];
    float narrowed[RUN];
    for (int j = 0; j < length; j++) column_reach[j] = column_place[j] = PT_NO_OUTSIDER;

    for (int64_t row = 0; row < tile->rows; row++) {
        const float *values = read_run(tile, row * tile->columns + column, length, narrowed);
        const uint32_t place = (uint32_t)(search->first_row + row);
        const int32_t group = search->groups[place];
        const float row_floor = search->floors[place];
        uint32_t least = PT_NO_OUTSIDER;
#pragma omp simd reduction(min : least)
        for (int j = 0; j < length; j++) {
            reach[j] = pt_outsider_reach(values[j], row_floor, floors[j]) | (groups[j] == group ? PT_NO_OUTSIDER : 0);
            least = reach[j] < least ? reach[j] : least;
            column_place[j] = reach[j] < column_reach[j] ? place : column_place[j];
            column_reach[j] = reach[j] < column_reach[j] ? reach[j] : column_reach[j];
        }
        if (least == PT_NO_OUTSIDER || least > __atomic_load_n(&search->nearest[place], __ATOMIC_RELAXED) >> 32)
            continue;
        for (int j = 0; j < length; j++)
            if (reach[j] == least) {
                lower(&search->nearest[place], pt_outsider_key(least, first_place + j));
                break;
            }
    }
    for (int j = 0; j < length; j++)
        lower(&search->nearest[first_place + j], pt_outsider_key(column_reach[j], column_place[j]));
}

static void keep_nearest(pt_device *device, const pt_distances *tile, const pt_outsider_search *search) {
#pragma omp parallel for num_threads(device->threads) if (tile->rows * tile->columns > PARALLEL_ENTRIES)
    for (int64_t column = 0; column < tile->columns; column += RUN) search_columns(tile, search, column);
}

const pt_outsider_ops pt_host_outsiders = {.keep_nearest = keep_nearest};

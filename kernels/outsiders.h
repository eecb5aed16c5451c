/* The reduction of a tile of distances that finds each item's nearest outsider: the nearest item of another group. */
#pragma once

#include "kernels/select.h"

#include <string.h>

PT_BEGIN_C

/* Arrays on the device, over one list of items. A tile's rows and its columns are two runs of places in that list,
 * which may overlap. */
typedef struct {
    const int32_t *groups;
    const float *floors; /* a pair counts as at least as far as each of its items' floors, which are +0 or more */
    uint64_t *nearest;   /* the least key so far; all ones at the start */
    int64_t first_row, first_column;
} pt_outsider_search;

/* The bits of how far a pair counts. Those of floats that are not negative have the order of their values. */
PT_SHARED uint32_t pt_outsider_reach(float value, float row_floor, float column_floor) {
    const float least = row_floor > column_floor ? row_floor : column_floor, reach = value > least ? value : least;
    uint32_t bits;
    memcpy(&bits, &reach, sizeof bits);
    return bits;
}

#define PT_NO_OUTSIDER UINT32_MAX /* as a reach, and as a place */

/* One integer orders outsiders by their reach and then by their place, so one atomic minimum keeps both. */
PT_SHARED uint64_t pt_outsider_key(uint32_t reach, int64_t place) { return (uint64_t)reach << 32 | (uint32_t)place; }

typedef struct pt_outsider_ops {
    /* Offers each entry whose groups differ, rounded to float32, both to its row and to its column. */
    void (*keep_nearest)(pt_device *device, const pt_distances *tile, const pt_outsider_search *search);
} pt_outsider_ops;

PT_END_C

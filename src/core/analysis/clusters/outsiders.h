/* For each item of a list, the nearest item of another group, as far as a pass's tiles can tell. */
#pragma once

#include "core/analysis/exact/candidates.h"

typedef struct {
    const pt_problem *problem;
    int64_t count;
    int32_t *groups; /* [count] */
    float *floors;   /* [count]: a pair counts as at least as far as each of its items' floors */
    int64_t *found;  /* [count]: what has been merged. It holds on any back end, so a checkpoint may save it. */
    uint64_t *downloaded;
    pt_buffer on_device;
} pt_outsiders;

enum { PT_OUTSIDER_HOST_BYTES = 24, PT_OUTSIDER_DEVICE_BYTES = 16 }; /* an item */

/* The groups and the floors start as 0. On failure too, free the outsiders. */
pt_status pt_outsiders_create(pt_outsiders *outsiders, const pt_problem *problem, int64_t count, pt_error *err);
void pt_outsiders_free(pt_outsiders *outsiders);

/* Call it once the groups and the floors are set. */
void pt_outsiders_upload(pt_outsiders *outsiders);

/* The pass's rows are the list from its start, and its columns the list from `first_column`. */
void pt_outsiders_add_tile(pt_outsiders *outsiders, const pt_tile *tile, int64_t first_column);

/* Collective. Every rank gets what all the tiles so far have shown. */
pt_status pt_outsiders_merge(pt_outsiders *outsiders, pt_error *err);

/* For a place that has met an outsider: the place of the one that seemed nearest, and an exact distance, floors
 * included, that none of those it has met is below. */
int64_t pt_outsiders_nearest(const pt_outsiders *outsiders, int64_t place);
double pt_outsiders_bound(const pt_outsiders *outsiders, int64_t place);

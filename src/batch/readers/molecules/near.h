/* Finding the points that lie near a position, across a periodic box if there is one. */
#pragma once

#include "batch/readers/molecules/box.h"
#include "core/base/error.h"

/* The points, sorted into cells that are no narrower than the reach. */
typedef struct {
    const pt_point *points;
    pt_box box;
    double reach;
    pt_point axes[3]; /* a position's products with these count cells */
    int sides[3];
    int32_t *first, *next; /* of a cell's points, and after each; −1 for none */
} pt_near_points;

/* Takes the points that `chosen` marks. On failure too, free them. */
pt_status pt_near_points_sort(pt_near_points *near, const pt_point *points, const bool *chosen, int64_t count,
                              const pt_box *box, double reach, pt_error *err);
void pt_near_points_free(pt_near_points *near);

/* Hears of a point within reach, and returns whether to stop. */
typedef bool pt_near_fn(void *self, int32_t point, double distance);

/* Returns whether `hear` stopped the search. */
bool pt_near_points_visit(const pt_near_points *near, const pt_point position, pt_near_fn *hear, void *self);

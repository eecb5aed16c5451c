/* Where the landmarks start from. */
#pragma once

#include "kernels/map.h"

/* Classical multidimensional scaling of the targets. */
pt_status pt_layout_start(const double *targets, int64_t count, pt_point *xy, pt_error *err);

/* Turns, mirrors and shifts all the points so that the first `pinned` come nearest to `pins`, then puts them there. */
void pt_layout_pin(pt_point *xy, int64_t count, const pt_point *pins, int64_t pinned);

static inline pt_point pt_layout_centroid(const pt_point *xy, int64_t count) {
    pt_point sum = {0, 0};
    for (int64_t a = 0; a < count; a++) sum.x += xy[a].x, sum.y += xy[a].y;
    return (pt_point){sum.x / (double)count, sum.y / (double)count};
}

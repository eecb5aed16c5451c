/* The stages of laying out landmarks. Matrices are count × count and symmetric, and all memory is the host's. */
#pragma once

#include "batch/job/job.h"
#include "kernels/map.h"

/* The lengths of the shortest paths in the graph that joins each vertex to its five nearest, and is held together by
 * a minimum spanning tree. */
pt_status pt_layout_geodesics(const double *distances, int64_t count, int threads, double *paths, pt_error *err);

/* Classical multidimensional scaling of the targets. */
pt_status pt_layout_start(const double *targets, int64_t count, pt_point *xy, pt_error *err);

/* Turns, mirrors and shifts all the points so that the first `pinned` come nearest to `pins`, then puts them there. */
void pt_layout_pin(pt_point *xy, int64_t count, const pt_point *pins, int64_t pinned);

typedef struct {
    int64_t count, pinned;
    const double *targets; /* with a mean near 1 */
    pt_loss loss;
    double weight_power; /* a factor's precision is target^−weight_power */
    double tolerance;    /* the last step is one that lowers the cost by less than this share */
} pt_layout_goal;

/* Moves the points by Levenberg–Marquardt to a minimum of pt_graph's cost F, which it also gives. */
pt_status pt_layout_optimize(pt_device *device, const pt_layout_goal *goal, pt_point *xy, double *cost, pt_error *err);

static inline pt_point pt_layout_centroid(const pt_point *xy, int64_t count) {
    pt_point sum = {0, 0};
    for (int64_t a = 0; a < count; a++) sum.x += xy[a].x, sum.y += xy[a].y;
    return (pt_point){sum.x / (double)count, sum.y / (double)count};
}

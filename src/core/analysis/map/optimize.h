/* Improving the landmarks' layout. */
#pragma once

#include "core/engine/session.h"
#include "kernels/map.h"

typedef struct {
    int64_t count, pinned;
    const double *targets; /* with a mean near 1 */
    pt_loss loss;
    double weight_power; /* a factor's precision is target^−weight_power */
    double tolerance;    /* the last step is one that lowers the cost by less than this share */
} pt_layout_goal;

/* Moves the points by Levenberg–Marquardt to a minimum of pt_graph's cost F, which it also gives. */
pt_status pt_layout_optimize(const pt_session *session, const pt_layout_goal *goal, pt_point *xy, double *cost,
                             pt_error *err);

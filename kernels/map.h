/* What a map asks of a back end: steps of the landmarks' layout, and the projection of items among the landmarks.
 * Every pointer here is to device memory. No result depends on the thread count. */
#pragma once

#include "core/base/kinds.h"
#include "kernels/backend.h"
#include "pairtile/map.h"

PT_BEGIN_C

typedef struct {
    double x, y;
} pt_point;

/* A symmetric 2 × 2 matrix. */
typedef struct {
    double xx, xy, yy;
} pt_symmetric;

/* ---- The layout: least F = Σ ρ(P r²) over the pairs a < b, where r = |y_a − y_b| − δ ---- */

/* √W ∂r/∂y_a, where W = ρ′P. The factor's other vertex has its negative. */
typedef struct {
    float x, y;
} pt_jacobian;

/* A vertex's rows of the normal equations N Δy = b, where N = JᵀWJ and b = −JᵀWr. */
typedef struct {
    pt_point descent;   /* b */
    pt_symmetric block; /* of N's diagonal */
} pt_normal_rows;

/* A vertex's part of the conjugate gradient solver's vectors. */
typedef struct {
    pt_point scale; /* S, which gives S N S a unit diagonal; 0 if the vertex is pinned */
    pt_symmetric preconditioner;
    pt_point solution, residual, direction, product;
} pt_solver_rows;

/* The solver has finished once `misfit`, residual · preconditioned residual, is no longer above `goal`. */
typedef struct {
    double misfit, goal;
} pt_solver_state;

/* A complete graph with a factor on each edge. */
typedef struct {
    int64_t count, pinned; /* the first `pinned` vertices never move */
    pt_loss loss;
    const double *targets;   /* δ: count × count, symmetric */
    const float *precisions; /* P: the same */

    /* Work space. */
    pt_jacobian *jacobians; /* count × count */
    pt_normal_rows *normal; /* count */
    pt_solver_rows *solver; /* count */
    pt_point *moves;        /* count: S times the solver's direction, packed for the product with N */
    pt_solver_state *state; /* one */
} pt_graph;

/* ---- The projection ---- */

/* The landmarks, where they lie, and the settings of the rule. */
typedef struct {
    int64_t count, k;
    const double *distances; /* count × count; never squared */
    const pt_point *xy;
    double scale; /* takes `xy` to the size of a unit-spaced grid, at which `adjust` is defined */
    double boost, adjust;
} pt_placement_rule;

/* One of an item's nearest landmarks. */
typedef struct {
    double distance, score;
    int64_t landmark;
} pt_anchor;

typedef struct {
    int64_t count;
    pt_type precision;     /* of `distances` */
    const void *distances; /* count × landmarks */
    bool squared;
    pt_anchor *anchors; /* work space: count × (k + 1) */
    pt_point *xy;       /* the result: count */
} pt_projection;

typedef struct pt_map_ops {
    /* costs[a] = Σ_b ρ(P r²) at the positions `xy`. They add up to 2F. */
    void (*cost)(pt_device *device, const pt_graph *graph, const pt_point *xy, double *costs);
    /* Leaves the Jacobians and the normal equations at `xy` in the graph. */
    void (*linearize)(pt_device *device, const pt_graph *graph, const pt_point *xy);
    /* Solves (S N S + damping I) z = S b by preconditioned conjugate gradients, and sets trial = xy + S z. */
    void (*solve)(pt_device *device, const pt_graph *graph, double damping, const pt_point *xy, pt_point *trial);

    void (*project)(pt_device *device, const pt_placement_rule *rule, const pt_projection *items);
} pt_map_ops;

PT_END_C

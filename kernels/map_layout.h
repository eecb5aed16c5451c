/* The arithmetic of the landmarks' layout, a vertex at a time, for the CPU and the GPU.
 *
 * A function with `lane` and `lanes` sums over the factors (a, b) for b = lane, lane + lanes, …, so that a warp can
 * share a vertex. The factor (a, a) has r = 0 and no direction, so it adds nothing and needs no test. */
#pragma once

#include "kernels/map_plane.h"

#include <math.h>

#define PT_LOSS_KNEE 0.5         /* c: the residual, in mean distances, at which a robust loss begins to give way */
#define PT_SOLVER_REDUCTION 1e-4 /* of the misfit, at which the solver stops */
enum { PT_SOLVER_STEPS = 50 };

/* ρ(s) */
PT_SHARED double pt_loss_value(pt_loss loss, double s) {
    const double c = PT_LOSS_KNEE;
    if (loss == PT_LOSS_CAUCHY) return c * c * log1p(s / (c * c));
    return loss == PT_LOSS_HUBER && s > c * c ? 2 * c * sqrt(s) - c * c : s;
}

/* ρ′(s) */
PT_SHARED double pt_loss_slope(pt_loss loss, double s) {
    const double c = PT_LOSS_KNEE;
    if (loss == PT_LOSS_CAUCHY) return 1 / (1 + s / (c * c));
    return loss == PT_LOSS_HUBER && s > c * c ? c / sqrt(s) : 1;
}

PT_SHARED double pt_vertex_cost(const pt_graph *graph, const pt_point *xy, int64_t a, int lane, int lanes) {
    double cost = 0;
    for (int64_t b = lane; b < graph->count; b += lanes) {
        const int64_t factor = a * graph->count + b;
        const pt_point gap = pt_point_minus(xy[a], xy[b]);
        const double r = sqrt(pt_point_dot(gap, gap)) - graph->targets[factor];
        cost += pt_loss_value(graph->loss, graph->precisions[factor] * r * r);
    }
    return cost;
}

/* Also stores the factors' Jacobians. Only N is made of their rounded values: b is exact, and so is the optimum. */
PT_SHARED pt_normal_rows pt_vertex_linearize(const pt_graph *graph, const pt_point *xy, int64_t a, int lane,
                                             int lanes) {
    pt_normal_rows rows = {{0, 0}, {0, 0, 0}};
    for (int64_t b = lane; b < graph->count; b += lanes) {
        const int64_t factor = a * graph->count + b;
        const pt_point gap = pt_point_minus(xy[a], xy[b]);
        const double length = sqrt(pt_point_dot(gap, gap)), r = length - graph->targets[factor];
        const double precision = graph->precisions[factor];
        const double root_weight = sqrt(precision * pt_loss_slope(graph->loss, precision * r * r));
        const pt_point slope = pt_point_scaled(gap, root_weight / (length > 1e-12 ? length : 1e-12));
        const pt_jacobian jacobian = {(float)slope.x, (float)slope.y};
        graph->jacobians[factor] = jacobian;
        rows.descent = pt_point_step(rows.descent, -root_weight * r, slope);
        pt_symmetric_add_outer(&rows.block, 1, pt_point_at(jacobian.x, jacobian.y));
    }
    return rows;
}

/* The vertex's rows of N times the graph's moves. */
PT_SHARED pt_point pt_vertex_multiply(const pt_graph *graph, int64_t a, int lane, int lanes) {
    const pt_point move = graph->moves[a];
    pt_point sum = {0, 0};
    for (int64_t b = lane; b < graph->count; b += lanes) {
        const pt_jacobian jacobian = graph->jacobians[a * graph->count + b];
        const pt_point slope = {jacobian.x, jacobian.y};
        sum = pt_point_step(sum, pt_point_dot(slope, pt_point_minus(move, graph->moves[b])), slope);
    }
    return sum;
}

/* ---- Conjugate gradients on A z = S b, where A = S N S + λI, cut at the sums over the vertices ---- */

PT_SHARED double pt_solver_misfit(const pt_solver_rows *rows) {
    return pt_point_dot(rows->residual, pt_symmetric_apply(rows->preconditioner, rows->residual));
}

/* direction = preconditioned residual + β direction */
PT_SHARED void pt_solver_turn(const pt_graph *graph, int64_t a, double beta) {
    pt_solver_rows *rows = &graph->solver[a];
    rows->direction = pt_point_step(pt_symmetric_apply(rows->preconditioner, rows->residual), beta, rows->direction);
    graph->moves[a] = pt_point_times(rows->scale, rows->direction);
}

/* Starts from z = 0, preconditioned by A's diagonal blocks. Returns the vertex's share of the misfit. */
PT_SHARED double pt_solver_begin(const pt_graph *graph, int64_t a, double damping) {
    const pt_symmetric n = graph->normal[a].block;
    const double unpinned = a >= graph->pinned;
    const pt_point s = {unpinned / (1e-12 + sqrt(n.xx)), unpinned / (1e-12 + sqrt(n.yy))};
    const pt_symmetric block = {s.x * n.xx * s.x + damping, s.x * n.xy * s.y, s.y * n.yy * s.y + damping};
    pt_solver_rows *rows = &graph->solver[a];
    rows->scale = s;
    rows->preconditioner = pt_symmetric_inverse(block);
    rows->solution = rows->direction = pt_point_at(0, 0);
    rows->residual = pt_point_times(s, graph->normal[a].descent);
    pt_solver_turn(graph, a, 0);
    return pt_solver_misfit(rows);
}

/* Completes A × direction from the whole of pt_vertex_multiply(). */
PT_SHARED void pt_solver_set_product(const pt_graph *graph, int64_t a, double damping, pt_point multiplied) {
    pt_solver_rows *rows = &graph->solver[a];
    rows->product = pt_point_step(pt_point_times(rows->scale, multiplied), damping, rows->direction);
}

/* The vertex's share of direction · A × direction. */
PT_SHARED double pt_solver_curvature(const pt_graph *graph, int64_t a) {
    return pt_point_dot(graph->solver[a].direction, graph->solver[a].product);
}

/* z += α direction. Returns the vertex's share of the new misfit. */
PT_SHARED double pt_solver_advance(const pt_graph *graph, int64_t a, double alpha) {
    pt_solver_rows *rows = &graph->solver[a];
    rows->solution = pt_point_step(rows->solution, alpha, rows->direction);
    rows->residual = pt_point_step(rows->residual, -alpha, rows->product);
    return pt_solver_misfit(rows);
}

/* The vertex's position, moved by S z. */
PT_SHARED pt_point pt_solver_trial(const pt_graph *graph, const pt_point *xy, int64_t a) {
    return pt_point_step(xy[a], 1, pt_point_times(graph->solver[a].scale, graph->solver[a].solution));
}

/* The map's layout steps and projection in host memory. A vertex's or an item's sums stay on one thread. */
#include "kernels/host/host.h"
#include "kernels/map_layout.h"
#include "kernels/map_project.h"

enum { PARALLEL_VERTICES = 512, ITEMS_A_TURN = 64 };

static void cost(pt_device *device, const pt_graph *graph, const pt_point *xy, double *costs) {
#pragma omp parallel for num_threads(device->threads) if (graph->count >= PARALLEL_VERTICES)
    for (int64_t a = 0; a < graph->count; a++) costs[a] = pt_vertex_cost(graph, xy, a, 0, 1);
}

static void linearize(pt_device *device, const pt_graph *graph, const pt_point *xy) {
#pragma omp parallel for num_threads(device->threads) if (graph->count >= PARALLEL_VERTICES)
    for (int64_t a = 0; a < graph->count; a++) graph->normal[a] = pt_vertex_linearize(graph, xy, a, 0, 1);
}

/* One step of conjugate gradients. Returns the new misfit. */
static double descend(const pt_device *device, const pt_graph *graph, double damping, double misfit) {
#pragma omp parallel for num_threads(device->threads) if (graph->count >= PARALLEL_VERTICES)
    for (int64_t a = 0; a < graph->count; a++)
        pt_solver_set_product(graph, a, damping, pt_vertex_multiply(graph, a, 0, 1));
    double curvature = 0, next_misfit = 0;
    for (int64_t a = 0; a < graph->count; a++) curvature += pt_solver_curvature(graph, a);
    for (int64_t a = 0; a < graph->count; a++) next_misfit += pt_solver_advance(graph, a, misfit / curvature);
    for (int64_t a = 0; a < graph->count; a++) pt_solver_turn(graph, a, next_misfit / misfit);
    return next_misfit;
}

static void solve(pt_device *device, const pt_graph *graph, double damping, const pt_point *xy, pt_point *trial) {
    double misfit = 0;
    for (int64_t a = 0; a < graph->count; a++) misfit += pt_solver_begin(graph, a, damping);
    const double goal = PT_SOLVER_REDUCTION * misfit;
    for (int step = 0; step < PT_SOLVER_STEPS && misfit > goal; step++)
        misfit = descend(device, graph, damping, misfit);
    for (int64_t a = 0; a < graph->count; a++) trial[a] = pt_solver_trial(graph, xy, a);
}

static void project(pt_device *device, const pt_placement_rule *rule, const pt_projection *items) {
#pragma omp parallel for num_threads(device->threads) schedule(dynamic, ITEMS_A_TURN) if (items->count > ITEMS_A_TURN)
    for (int64_t item = 0; item < items->count; item++) pt_item_project(rule, items, item);
}

const pt_map_ops pt_host_map = {.cost = cost, .linearize = linearize, .solve = solve, .project = project};

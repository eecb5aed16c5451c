/* The map's layout steps and projection on the GPU. Sums follow fixed trees, so a run repeats bit for bit. */
#include "kernels/cuda/device.cuh"
#include "kernels/map_layout.h"
#include "kernels/map_project.h"

namespace {

constexpr int WARP = 32, SOLVER_THREADS = 256;

/* Every lane gets the same sum. */
__device__ double warp_sum(double value) {
    for (int offset = WARP / 2; offset > 0; offset /= 2) value += __shfl_xor_sync(0xffffffff, value, offset);
    return value;
}

__device__ pt_point warp_sum(pt_point point) { return {warp_sum(point.x), warp_sum(point.y)}; }

/* Every thread of a solver's block gets the same sum. */
__device__ double block_sum(double value) {
    __shared__ double warp_sums[SOLVER_THREADS / WARP];
    value = warp_sum(value);
    __syncthreads(); /* the sum before this one has been read */
    if (threadIdx.x % WARP == 0) warp_sums[threadIdx.x / WARP] = value;
    __syncthreads();
    double sum = 0;
    for (int warp = 0; warp < SOLVER_THREADS / WARP; warp++) sum += warp_sums[warp];
    return sum;
}

/* Queues function(a, lane) with a whole warp for each vertex, whose lanes read its factors side by side. */
template <typename Function>
void for_each_vertex(pt_cuda_device *gpu, int64_t count, Function function) {
    pt_for_each(gpu, count * WARP, [=] __device__(int64_t i) { function(i / WARP, (int)(i % WARP)); });
}

__device__ bool is_solved(pt_solver_state state) { return !(state.misfit > state.goal); }

/* These two do the solver's O(count) work.
 * Tile:  one block, each of whose threads keeps to the same vertices throughout.
 * Bound: launch latency. */
__global__ void begin_kernel(pt_graph graph, double damping) {
    double share = 0;
    for (int64_t a = threadIdx.x; a < graph.count; a += SOLVER_THREADS) share += pt_solver_begin(&graph, a, damping);
    const double misfit = block_sum(share);
    if (threadIdx.x == 0) *graph.state = {misfit, PT_SOLVER_REDUCTION * misfit};
}

__global__ void descend_kernel(pt_graph graph) {
    const pt_solver_state state = *graph.state;
    if (is_solved(state)) return;
    double share = 0;
    for (int64_t a = threadIdx.x; a < graph.count; a += SOLVER_THREADS) share += pt_solver_curvature(&graph, a);
    const double alpha = state.misfit / block_sum(share);
    share = 0;
    for (int64_t a = threadIdx.x; a < graph.count; a += SOLVER_THREADS) share += pt_solver_advance(&graph, a, alpha);
    const double misfit = block_sum(share);
    for (int64_t a = threadIdx.x; a < graph.count; a += SOLVER_THREADS)
        pt_solver_turn(&graph, a, misfit / state.misfit);
    if (threadIdx.x == 0) graph.state->misfit = misfit;
}

void cost(pt_device *device, const pt_graph *on_host, const pt_point *xy, double *costs) {
    const pt_graph graph = *on_host;
    for_each_vertex(pt_cuda_enter(device), graph.count, [=] __device__(int64_t a, int lane) {
        const double sum = warp_sum(pt_vertex_cost(&graph, xy, a, lane, WARP));
        if (lane == 0) costs[a] = sum;
    });
}

void linearize(pt_device *device, const pt_graph *on_host, const pt_point *xy) {
    const pt_graph graph = *on_host;
    for_each_vertex(pt_cuda_enter(device), graph.count, [=] __device__(int64_t a, int lane) {
        const pt_normal_rows part = pt_vertex_linearize(&graph, xy, a, lane, WARP);
        const pt_normal_rows rows = {warp_sum(part.descent),
                                     {warp_sum(part.block.xx), warp_sum(part.block.xy), warp_sum(part.block.yy)}};
        if (lane == 0) graph.normal[a] = rows;
    });
}

/* Every step that might be needed is queued, and those after convergence return at once: the host is never asked. */
void solve(pt_device *device, const pt_graph *on_host, double damping, const pt_point *xy, pt_point *trial) {
    pt_cuda_device *gpu = pt_cuda_enter(device);
    const pt_graph graph = *on_host;
    begin_kernel<<<1, SOLVER_THREADS, 0, gpu->stream>>>(graph, damping);
    for (int step = 0; step < PT_SOLVER_STEPS; step++) {
        for_each_vertex(gpu, graph.count, [=] __device__(int64_t a, int lane) {
            if (is_solved(*graph.state)) return;
            const pt_point multiplied = warp_sum(pt_vertex_multiply(&graph, a, lane, WARP));
            if (lane == 0) pt_solver_set_product(&graph, a, damping, multiplied);
        });
        descend_kernel<<<1, SOLVER_THREADS, 0, gpu->stream>>>(graph);
    }
    pt_for_each(gpu, graph.count, [=] __device__(int64_t a) { trial[a] = pt_solver_trial(&graph, xy, a); });
}

/* A thread an item: its k²/2 pairs are little work beside the distances that the tile took. */
void project(pt_device *device, const pt_placement_rule *chart_on_host, const pt_projection *items_on_host) {
    const pt_placement_rule rule = *chart_on_host;
    const pt_projection items = *items_on_host;
    pt_for_each(pt_cuda_enter(device), items.count,
                [=] __device__(int64_t item) { pt_item_project(&rule, &items, item); });
}

} // namespace

const pt_map_ops pt_cuda_map = {.cost = cost, .linearize = linearize, .solve = solve, .project = project};

/* The GPU's RMSD measure: one float64 matrix product a tile, on the tensor cores, with the polynomial solved in the
 * registers that the product ends in. Covariances never reach memory. */
#include "kernels/cuda/device.cuh"
#include "kernels/rmsd/entry.h"

namespace {

/* A panel is [group of 4 slots][axis][frame % 8][slot % 4][frame / 8], the order in which the tensor cores deal an
 * operand to a warp's lanes. So each lane fetches its share with one 16-byte load, and the warp 512 bytes in a row. */
constexpr int PANEL = 16, HALF = PANEL / 2, WARP = 32, GROUP_DOUBLES = PT_SLOT_GROUP * 3 * PANEL;
constexpr int WARPS = 4, AHEAD = 2, PREPARE_THREADS = 128;

__device__ pt_steps panel_steps() { return {GROUP_DOUBLES, 2, PT_SLOT_GROUP * PANEL}; }
__device__ int frame_offset(int frame) { return frame % HALF * 2 * PT_SLOT_GROUP + frame / HALF; }
__device__ int lane() { return threadIdx.x % WARP; }

/* A warp has a panel of rows against a panel of columns, and each lane 8 of those pairs. */
constexpr int PT_BATCH = 8;
#define PT_BATCH_FUNCTION static __device__ __forceinline__
#define PT_EACH_PAIR(batch, i)                                                                                         \
    PT_UNROLL                                                                                                          \
    for (int i = 0; i < PT_BATCH; i++)

struct pt_batch {
    const double *row_panel, *column_panel;
    int64_t squares_at;

    __device__ double squares(int row, int column) const {
        return __ldg(row_panel + squares_at + row) + __ldg(column_panel + squares_at + column);
    }
};

__device__ int row_of(int pair) { return lane() / 4 + pair / 2 % 2 * HALF; }
__device__ int column_of(int pair) { return lane() % 4 * 2 + pair % 2 + pair / 4 * HALF; }

__device__ double pt_batch_squares(const pt_batch *batch, int pair) {
    return batch->squares(row_of(pair), column_of(pair));
}

/* sums (16 × 8) += a (16 × 4) · b (4 × 8), across the warp. Hopper needs the larger shape to reach its full rate. */
__device__ __forceinline__ void multiply_add(double2 a, double b, double *sums) {
#if __CUDA_ARCH__ >= 900
    asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
        : "d"(a.x), "d"(a.y), "d"(b));
#else
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%4}, {%6}, {%0, %1};"
        "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%2, %3}, {%5}, {%6}, {%2, %3};"
        : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
        : "d"(a.x), "d"(a.y), "d"(b));
#endif
}

/* A lane's share of one group of slots, by axis. */
struct operands {
    double2 a[3], b[3];
};

/* The assembler puts an ordinary load off until its value is needed. A relaxed one stays where it is written. */
__device__ __forceinline__ double2 load_now(const double *at) {
    double2 value;
    asm volatile("ld.relaxed.cta.global.v2.f64 {%0, %1}, [%2];" : "=d"(value.x), "=d"(value.y) : "l"(at));
    return value;
}

__device__ __forceinline__ operands fetch(const pt_batch *batch, int32_t start, const int32_t *partners, int group) {
    const uint32_t at = (start / PT_SLOT_GROUP + group) * GROUP_DOUBLES + 2 * lane();
    const uint32_t partner_at =
        partners
            ? frame_offset(lane() / 4) + pt_steps_to(panel_steps(), partners[group * PT_SLOT_GROUP + lane() % 4], 0)
            : at;
    operands in;
#pragma unroll
    for (int axis = 0; axis < 3; axis++) {
        in.a[axis] = load_now(batch->row_panel + at + axis * panel_steps().axis);
        in.b[axis] = load_now(batch->column_panel + partner_at + axis * panel_steps().axis);
    }
    return in;
}

__device__ __forceinline__ void accumulate(const operands &in, double sums[9][PT_BATCH]) {
#pragma unroll
    for (int e = 0; e < 9; e++) {
        multiply_add(in.a[e / 3], in.b[e % 3].x, sums[e]);
        multiply_add(in.a[e / 3], in.b[e % 3].y, sums[e] + 4);
    }
}

__device__ __forceinline__ void pt_batch_multiply(const pt_batch *batch, int32_t start, int32_t end,
                                                  const int32_t *partners, double sums[9][PT_BATCH]) {
    const int groups = (end - start) / PT_SLOT_GROUP;
    if (groups == 0) return;
    __syncwarp(); /* lanes leave Newton's method at different times */
    operands ring[AHEAD + 1];
#pragma unroll
    for (int k = 0; k < AHEAD; k++) ring[k] = fetch(batch, start, partners, min(k, groups - 1));
#pragma unroll 1
    for (int group = 0;;) {
#pragma unroll
        for (int k = 0; k <= AHEAD; k++) {
            ring[(k + AHEAD) % (AHEAD + 1)] = fetch(batch, start, partners, min(group + AHEAD, groups - 1));
            accumulate(ring[k], sums);
            if (++group == groups) return;
        }
    }
}

} // namespace

#include "kernels/rmsd/batch.h"

namespace {

__device__ pt_batch batch_at(const pt_rmsd_tile &tile, int64_t row, int64_t column) {
    const int64_t panel_doubles = pt_panel_doubles(&tile.plan, PANEL);
    return {(const double *)tile.block.row_slab + row / PANEL * panel_doubles,
            (const double *)tile.block.column_slab + column / PANEL * panel_doubles,
            pt_panel_squares_at(&tile.plan, PANEL)};
}

__device__ __noinline__ void settle(const pt_rmsd_tile &tile, int64_t i, int64_t j, int32_t permutation) {
    const pt_batch batch = batch_at(tile, i, j);
    const pt_frame_pair pair = {{batch.row_panel + frame_offset(i % PANEL), panel_steps()},
                                {batch.column_panel + frame_offset(j % PANEL), panel_steps()},
                                batch.squares(i % PANEL, j % PANEL)};
    pt_entry_settle(&tile, i, j, &pair, permutation);
}

/* How blocks cover a tile, in panels. They go down a band of rows before they go across, so that the blocks running at
 * one time share their panels in the second-level cache. */
struct cover {
    int block_rows, block_columns; /* panels in a block: one warp for each couple */
    int band_blocks;
};

/* Tile:  a warp owns 16 × 16 pairs, which is 48 × 48 sums, 72 a lane. It loads its operands straight into registers,
 *        ahead of their use; the warps of a block share them through the first-level cache, and never wait for each
 *        other.
 * Bound: the tensor cores; memory, for a tile of few rows or columns. */
template <pt_fit fit, bool symmetry>
__global__ void __launch_bounds__(WARPS *WARP, 2) rmsd_kernel(const __grid_constant__ pt_rmsd_tile tile, cover blocks) {
    const int warp = threadIdx.x / WARP;
    const int64_t down = (int64_t)blockIdx.y * blocks.band_blocks + blockIdx.x % blocks.band_blocks;
    const int64_t across = blockIdx.x / blocks.band_blocks;
    const int64_t row = (down * blocks.block_rows + warp % blocks.block_rows) * PANEL;
    const int64_t column = (across * blocks.block_columns + warp / blocks.block_rows) * PANEL;
    if (!pt_entry_is_wanted(&tile.block, row, column)) return;

    const pt_batch batch = batch_at(tile, row, column);
    double rmsds[PT_BATCH];
    int32_t permutations[PT_BATCH];
    pt_batch_measure(&tile.plan, fit, symmetry, &batch, rmsds, permutations);
    PT_EACH_PAIR (&batch, pair) {
        const int64_t i = row + row_of(pair), j = column + column_of(pair);
        if (!pt_entry_is_wanted(&tile.block, i, j)) continue;
        if (pt_entry_is_settled(&tile.block, rmsds[pair], permutations[pair]))
            pt_entry_store(&tile, i, j, rmsds[pair], permutations[pair]);
        else
            settle(tile, i, j, permutations[pair]);
    }
}

/* A block for each frame, the last panel's padding included. */
__global__ void __launch_bounds__(PREPARE_THREADS)
    prepare_kernel(const __grid_constant__ pt_rmsd_plan plan, const double *records, int64_t count, double *slab) {
    double *panel = slab + blockIdx.x / PANEL * pt_panel_doubles(&plan, PANEL);
    const int frame = blockIdx.x % PANEL;
    const pt_frame atoms = {records + pt_min(blockIdx.x, count - 1) * plan.atoms * 3, pt_steps_even(3, 1)};
    const double squares =
        pt_frame_prepare(&plan, {(int)threadIdx.x, PREPARE_THREADS}, atoms, panel + frame_offset(frame), panel_steps());
    if (threadIdx.x == 0) panel[pt_panel_squares_at(&plan, PANEL) + frame] = squares;
}

void prepare(const pt_measure *base, const void *records, int64_t count, void *slab) {
    pt_cuda_device *gpu = pt_cuda_enter(base->device);
    if (count == 0) return;
    prepare_kernel<<<pt_round_up(count, PANEL), PREPARE_THREADS, 0, gpu->stream>>>(
        ((const pt_rmsd_measure *)base)->plan, (const double *)records, count, (double *)slab);
}

template <pt_fit fit>
auto kernel_for(bool symmetry) {
    return symmetry ? rmsd_kernel<fit, true> : rmsd_kernel<fit, false>;
}

void compute(const pt_measure *base, const pt_block *block) {
    pt_cuda_device *gpu = pt_cuda_enter(base->device);
    if (block->rows == 0 || block->columns == 0) return;
    const pt_rmsd_tile tile = pt_rmsd_tile_describe(base, block);
    const int64_t row_panels = pt_ceil_div(block->rows, PANEL), column_panels = pt_ceil_div(block->columns, PANEL);

    /* Blocks are nearly square, unless the tile is too thin for that. */
    cover blocks;
    blocks.block_rows = column_panels == 1 ? WARPS : row_panels <= 2 ? row_panels : WARPS / 2;
    blocks.block_columns = WARPS / blocks.block_rows;
    const int64_t down = pt_ceil_div(row_panels, blocks.block_rows);
    const int64_t across = pt_ceil_div(column_panels, blocks.block_columns);
    constexpr int BAND_ROWS = 512, MOST_BANDS = 65535;
    blocks.band_blocks = pt_max(pt_min(down, BAND_ROWS / PANEL / blocks.block_rows), pt_ceil_div(down, MOST_BANDS));
    const dim3 grid(across * blocks.band_blocks, pt_ceil_div(down, blocks.band_blocks));

    const bool symmetry = tile.plan.permutation_count > 1;
    const auto kernel = tile.plan.fit == PT_FIT_MEASURED ? kernel_for<PT_FIT_MEASURED>(symmetry)
                        : tile.plan.fit == PT_FIT_APART  ? kernel_for<PT_FIT_APART>(symmetry)
                                                         : kernel_for<PT_FIT_NONE>(symmetry);
    kernel<<<grid, WARPS * WARP, 0, gpu->stream>>>(tile, blocks);
}

} // namespace

pt_status pt_cuda_measure_rmsd(pt_device *device, const pt_rmsd_spec *spec, pt_measure **out, pt_error *err) {
    if (pt_rmsd_measure_create(device, spec, PANEL, out, err)) return err->status;
    (*out)->prepare = prepare;
    (*out)->compute = compute;
    return PT_OK;
}

/* The float64 matrix product behind the GPU's RMSD tiles: covariances from the tensor cores, left in registers.
 *
 * A warp owns a panel of 16 rows against a panel of 16 columns. That is 48 × 48 sums, of which each lane holds the
 * whole covariances of 8 pairs. The warps of a block share their panels through a ring of stages in shared memory. */
#pragma once

#include "kernels/cuda/rmsd_accurate.cuh"

#include <cuda_pipeline.h>

constexpr int PT_BATCH = 8;
constexpr int ROW_PANELS = 2, COLUMN_PANELS = 2, BLOCK_THREADS = ROW_PANELS * COLUMN_PANELS * WARP;
constexpr int STAGES = 4, STAGE_GROUPS = 2;

/* A warp's panels within its block, and a lane's pairs within those. */
static __device__ int row_panel_of_warp() { return warp() % ROW_PANELS; }
static __device__ int column_panel_of_warp() { return warp() / ROW_PANELS; }
static __device__ int row_of(int pair) { return lane() / 4 + pair / 2 % 2 * HALF; }
static __device__ int column_of(int pair) { return lane() % 4 * 2 + pair % 2 + pair / 4 * HALF; }

struct pt_batch {
    const double *carried; /* the panel that this warp copies for its block: the rows' first, then the columns' */
    const double *row_squares, *column_squares;
};

static __device__ double pt_batch_squares(const pt_batch *batch, int pair) {
    return __ldg(batch->row_squares + row_of(pair)) + __ldg(batch->column_squares + column_of(pair));
}

using stage = double2[ROW_PANELS + COLUMN_PANELS][STAGE_GROUPS][3][WARP];

/* Starts copying the slots from `first` on, as far as they go, into a stage. */
static __device__ __forceinline__ void fill(stage &into, const pt_batch *batch, int32_t start, int32_t first,
                                            int32_t end, const int32_t *partners) {
#pragma unroll
    for (int group = 0; group < STAGE_GROUPS; group++) {
        const int32_t slot = first + group * PT_SLOT_GROUP + lane() % 4;
        if (slot >= end) continue;
        const int32_t source = partners && warp() >= ROW_PANELS ? partners[slot - start] : slot;
        const double *from = batch->carried + frame_offset(lane() / 4) + pt_steps_to(panel_steps(), source, 0);
#pragma unroll
        for (int axis = 0; axis < 3; axis++)
            __pipeline_memcpy_async(&into[warp()][group][axis][lane()], from + axis * panel_steps().axis,
                                    sizeof(double2));
    }
    __pipeline_commit();
}

/* A lane's share of one group of slots, by axis. */
struct operands {
    double2 a[3], b[3];
};

static __device__ __forceinline__ operands fetch(const stage &from, int group) {
    operands in;
#pragma unroll
    for (int axis = 0; axis < 3; axis++) {
        in.a[axis] = from[row_panel_of_warp()][group][axis][lane()];
        in.b[axis] = from[ROW_PANELS + column_panel_of_warp()][group][axis][lane()];
    }
    return in;
}

/* sums (16 × 8) += a (16 × 4) · b (4 × 8), across the warp. Before Hopper, that takes two instructions. */
static __device__ __forceinline__ void multiply_add(double2 a, double b, double *sums) {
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

static __device__ __forceinline__ void accumulate(const operands &in, double sums[9][PT_BATCH]) {
#pragma unroll
    for (int e = 0; e < 9; e++) {
        multiply_add(in.a[e / 3], in.b[e % 3].x, sums[e]);
        multiply_add(in.a[e / 3], in.b[e % 3].y, sums[e] + 4);
    }
}

/* Returns once the oldest stage has arrived, and every warp has fetched the last of the one before it. */
static __device__ __forceinline__ void await_stage() {
    __pipeline_wait_prior(STAGES - 2);
    __syncthreads();
}

/* The whole block calls this together. Operands are fetched one group before they are multiplied. */
static __device__ __forceinline__ void pt_batch_multiply(const pt_batch *batch, int32_t start, int32_t end,
                                                         const int32_t *partners, double sums[9][PT_BATCH]) {
    constexpr int STAGE_SLOTS = STAGE_GROUPS * PT_SLOT_GROUP;
    extern __shared__ stage ring[];
    if (start == end) return;
    __syncthreads(); /* the last product may still be reading the ring */
#pragma unroll
    for (int s = 0; s < STAGES - 1; s++) fill(ring[s], batch, start, start + s * STAGE_SLOTS, end, partners);
    await_stage();
    operands even = fetch(ring[0], 0);
    int32_t first = start;
#pragma unroll 1
    for (unsigned s = 0; first + STAGE_SLOTS <= end; first += STAGE_SLOTS, s++) {
        const operands odd = fetch(ring[s % STAGES], 1);
        fill(ring[(s + STAGES - 1) % STAGES], batch, start, first + (STAGES - 1) * STAGE_SLOTS, end, partners);
        accumulate(even, sums);
        await_stage();
        even = fetch(ring[(s + 1) % STAGES], 0);
        accumulate(odd, sums);
    }
    if (first < end) accumulate(even, sums);
}

/* The GPU's accurate RMSD measure, as the fast one builds on it. */
#pragma once

#include "kernels/rmsd/frame.h"

constexpr int WARP = 32, PANEL = 16, HALF = PANEL / 2;

/* A panel is [group of 4 slots][axis][frame % 8][slot % 4][frame / 8], the order in which the tensor cores deal an
 * operand to a warp's lanes. So a lane moves its share 16 bytes at a time, and a warp 512 bytes in a row. */
static __device__ inline pt_steps panel_steps() { return {PT_SLOT_GROUP * 3 * PANEL, 2, PT_SLOT_GROUP * PANEL}; }
static __device__ inline int frame_offset(int frame) { return frame % HALF * 2 * PT_SLOT_GROUP + frame / HALF; }

static __device__ inline const double *panel_of(const pt_rmsd_plan &plan, const void *slab, int64_t frame) {
    return (const double *)slab + frame / PANEL * pt_panel_doubles(&plan, PANEL);
}

static __device__ inline pt_slots slots_of(const pt_rmsd_plan &plan, const void *slab, int64_t frame) {
    return {panel_of(plan, slab, frame) + frame_offset(frame % PANEL), panel_steps()};
}

static __device__ inline double squares_of(const pt_rmsd_plan &plan, const void *slab, int64_t frame) {
    return panel_of(plan, slab, frame)[pt_panel_squares_at(&plan, PANEL) + frame % PANEL];
}

static __device__ inline int lane() { return threadIdx.x % WARP; }
static __device__ inline int warp() { return threadIdx.x / WARP; }

void pt_cuda_rmsd_prepare(const pt_measure *base, const void *records, int64_t count, void *slab);

/* Squares of a tile, numbered row by row. Both pointers are to device memory. */
struct pt_square_list {
    static constexpr int SIDE = 32;
    unsigned *count, *numbers;
};

/* Computes the entries that are PT_IN_DOUBT, all of which lie in the listed squares. */
void pt_cuda_rmsd_settle(const pt_measure *base, const pt_block *block, pt_square_list squares);

pt_status pt_cuda_measure_fast_rmsd(pt_device *device, const pt_rmsd_spec *spec, pt_measure **out, pt_error *err);
pt_status pt_cuda_measure_groups(pt_device *device, const pt_rmsd_spec *spec, pt_measure **out, pt_error *err);

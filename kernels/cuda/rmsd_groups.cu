/* The GPU's RMSD measure over groups of equivalent atoms: covariances from the tensor cores, and then a thread for each
 * pair's search.
 *
 * A slab ends with a second copy of the slots that move, as [panel][slot][axis][frame]. A warp then finds one
 * coordinate of all its rows, or of all its columns, in one cache line. */
#include "kernels/cuda/rmsd_groups.cuh"

#include "kernels/cuda/rmsd_accurate.cuh"

constexpr int PT_BATCH = 1, MOVED_SLOT_DOUBLES = 3 * PANEL;
#define PT_BATCH_FUNCTION static __device__ __forceinline__
#define PT_EACH_PAIR(batch, i)                                                                                         \
    PT_UNROLL                                                                                                          \
    for (int i = 0; i < PT_BATCH; i++)

struct pt_batch {
    const pt_rmsd_plan &plan;
    const pt_group_patch &patch;
    int row, column; /* in the patch */
    const double *row_moved, *column_moved;
    double squares;
};

/* The measured section's come first. */
PT_SHARED int moved_slots_before(const pt_rmsd_plan &plan, const pt_section &section) {
    return section.start == plan.measured.start ? 0 : plan.measured.end - plan.measured.moved;
}

PT_SHARED int moved_slots(const pt_rmsd_plan &plan) {
    return moved_slots_before(plan, plan.fitted) + plan.fitted.end - plan.fitted.moved;
}

PT_BATCH_FUNCTION double pt_batch_squares(const pt_batch *batch, int) { return batch->squares; }

PT_BATCH_FUNCTION void pt_batch_load(const pt_batch *batch, pt_covariance which, double sums[9][PT_BATCH]) {
#pragma unroll
    for (int e = 0; e < 9; e++) sums[e][0] = __ldcg(&batch->patch.at(which, e, batch->row, batch->column));
}

struct pt_term_operands {
    double row_slot[3], row_head[3], column_partner[3], column_slot[3];
};

PT_BATCH_FUNCTION pt_term_operands pt_batch_fetch(const pt_batch *batch, const pt_section *section, pt_term term) {
    const unsigned first = moved_slots_before(batch->plan, *section);
    const auto get = [=](const double *frame, unsigned slot, int axis) {
        return __ldg(frame + (size_t)(first + slot) * MOVED_SLOT_DOUBLES + axis * PANEL);
    };
    pt_term_operands in;
#pragma unroll
    for (int axis = 0; axis < 3; axis++) {
        in.row_slot[axis] = get(batch->row_moved, term.slot, axis);
        in.row_head[axis] = get(batch->row_moved, term.head, axis);
        in.column_partner[axis] = get(batch->column_moved, term.partner, axis);
        in.column_slot[axis] = get(batch->column_moved, term.slot, axis);
    }
    return in;
}

PT_BATCH_FUNCTION void pt_batch_add_term(const pt_batch *, const pt_term_operands *in, double sums[9][PT_BATCH]) {
#pragma unroll
    for (int e = 0; e < 9; e++) {
        const double a = in->row_slot[e / 3] - in->row_head[e / 3];
        const double b = in->column_partner[e % 3] - in->column_slot[e % 3];
        sums[e][0] = fma(a, b, sums[e][0]);
    }
}

#include "kernels/rmsd/groups/batch.h"

namespace {

const pt_rmsd_plan &plan_of(const pt_measure *measure) { return ((const pt_rmsd_measure *)measure)->plan; }

size_t moved_offset(const pt_measure *measure, int64_t count) {
    return pt_round_up(pt_group_slab_bytes(measure, count), 256);
}

double *moved_of(const pt_measure *measure, const void *slab, int64_t count) {
    return (double *)((char *)slab + moved_offset(measure, count));
}

__device__ int64_t moved_frame_at(const pt_rmsd_plan &plan, int64_t frame) {
    return frame / PANEL * moved_slots(plan) * MOVED_SLOT_DOUBLES + frame % PANEL;
}

size_t slab_bytes(const pt_measure *measure, int64_t count) {
    return moved_offset(measure, count) + pt_round_up(count, PANEL) * moved_slots(plan_of(measure)) * sizeof(double[3]);
}

void prepare(const pt_measure *measure, const void *records, int64_t count, void *slab) {
    pt_cuda_rmsd_prepare(measure, records, count, slab);
    pt_device *device = measure->device;
    device->backend->copy(device, pt_group_records(measure, slab, count), records, count * measure->record_bytes);
    const pt_rmsd_plan plan = plan_of(measure);
    const int slots = moved_slots(plan), measured = plan.measured.end - plan.measured.moved;
    double *moved = moved_of(measure, slab, count);
    pt_for_each(pt_cuda_enter(device), pt_round_up(count, PANEL) * slots, [=] __device__(int64_t k) {
        const int64_t frame = k / PANEL / slots * PANEL + k % PANEL;
        const int rank = k / PANEL % slots;
        double xyz[3];
        pt_slots_get(slots_of(plan, slab, frame),
                     rank < measured ? plan.measured.moved + rank : plan.fitted.moved + rank - measured, xyz);
        for (int axis = 0; axis < 3; axis++)
            moved[moved_frame_at(plan, frame) + (int64_t)rank * MOVED_SLOT_DOUBLES + axis * PANEL] = xyz[axis];
    });
}

int patch_side(int64_t count) { return pt_min(pt_round_up(count, pt_group_patch::STEP), pt_group_patch::MOST_SIDE); }

size_t scratch_bytes(const pt_measure *measure, int64_t rows, int64_t columns) {
    return (pt_covariance_of_measured(&plan_of(measure)) + 1) * sizeof(double[9]) * patch_side(rows) *
           patch_side(columns);
}

/* Tile:  a block owns a panel of rows against a panel of columns, whose moved slots stay in the first-level cache.
 * Bound: the latency of the 12 loads of a term, which the registers leave too few warps to hide. */
__global__ void __launch_bounds__(PANEL *PANEL, 2)
    search_kernel(const __grid_constant__ pt_group_tile tile, const __grid_constant__ pt_group_patch patch,
                  const double *row_moved, const double *column_moved) {
    const pt_rmsd_plan &plan = tile.accurate.plan;
    const pt_block &block = tile.accurate.block;
    const int row = blockIdx.y * PANEL + threadIdx.y, column = blockIdx.x * PANEL + threadIdx.x;
    const int64_t i = patch.top + row, j = patch.left + column;
    if (!pt_entry_is_wanted(&block, i, j)) return;
    const pt_batch batch = {plan,
                            patch,
                            row,
                            column,
                            row_moved + moved_frame_at(plan, i),
                            column_moved + moved_frame_at(plan, j),
                            squares_of(plan, block.row_slab, i) + squares_of(plan, block.column_slab, j)};
    double rmsd = 0;
    if (!(block.diagonal && i == j)) pt_batch_measure_groups(&plan, &tile.groups, &batch, &rmsd);
    pt_entry_store(&tile.accurate, i, j, rmsd, 0);
}

/* Such a pair keeps one thread busy for as long as a whole patch takes, so they are all left to the end. */
__global__ void settle_kernel(const __grid_constant__ pt_group_tile tile) {
    const pt_block &block = tile.accurate.block;
    const int64_t at = (int64_t)blockIdx.x * blockDim.x + threadIdx.x, width = 3 * tile.groups.spec.atoms;
    const int64_t i = at / block.columns, j = at % block.columns;
    if (!pt_entry_is_wanted(&block, i, j)) return;
    if (pt_real_get(tile.accurate.precision, block.planes[PT_VALUES], at) != PT_IN_DOUBT) return;
    double rotation[9];
    const double rmsd =
        pt_groups_pair(&tile.groups.spec, tile.row_records + i * width, tile.column_records + j * width, rotation);
    pt_entry_store(&tile.accurate, i, j, rmsd, 0);
}

void compute(const pt_measure *measure, const pt_block *block) {
    pt_cuda_device *gpu = pt_cuda_enter(measure->device);
    if (block->rows == 0 || block->columns == 0) return;
    const pt_group_tile tile = pt_group_tile_describe(measure, block);
    const double *row_moved = moved_of(measure, block->row_slab, block->rows);
    const double *column_moved = moved_of(measure, block->column_slab, block->columns);
    for (int64_t top = 0; top < block->rows; top += pt_group_patch::MOST_SIDE)
        for (int64_t left = block->diagonal ? top : 0; left < block->columns; left += pt_group_patch::MOST_SIDE) {
            const pt_group_patch patch = {top, left, patch_side(block->rows - top), patch_side(block->columns - left),
                                          (double *)block->scratch};
            pt_cuda_covary_patch(gpu, tile.accurate, patch);
            const dim3 grid(patch.columns / PANEL, patch.rows / PANEL);
            search_kernel<<<grid, dim3(PANEL, PANEL), 0, gpu->stream>>>(tile, patch, row_moved, column_moved);
        }
    constexpr int THREADS = 128;
    settle_kernel<<<pt_ceil_div(block->rows * block->columns, THREADS), THREADS, 0, gpu->stream>>>(tile);
}

} // namespace

pt_status pt_cuda_measure_groups(pt_device *device, const pt_rmsd_spec *spec, pt_measure **out, pt_error *err) {
    PT_TRY(pt_group_measure_create(device, spec, PANEL, out, err));
    (*out)->slab_bytes = slab_bytes;
    (*out)->scratch_bytes = scratch_bytes;
    (*out)->prepare = prepare;
    (*out)->compute = compute;
    return PT_OK;
}

/* The GPU's fast RMSD measure: deviations in float16, and the accurate kernel for the pairs that those leave in doubt.
 */
#include "kernels/cuda/rmsd_fast_kernel.cuh"
#include "kernels/cuda/rmsd_screen.cuh"

#define PT_DEVIATION_FUNCTION static __device__ __forceinline__

struct pt_deviation {
    __half *panel;
    int frame;
};

static __device__ double pt_deviation_put(pt_deviation *deviation, int32_t slot, int axis, double value) {
    const __half rounded = __double2half(value);
    deviation->panel[value_offset(deviation->frame, slot, axis)] = rounded;
    return __half2float(rounded);
}

#include "kernels/rmsd/deviation.h"

namespace {

constexpr int PREPARE_THREADS = 64, SQUARE = pt_square_list::SIDE;

/* A block for each frame, the last panel's padding included. */
__global__ void __launch_bounds__(PREPARE_THREADS)
    prepare_kernel(const __grid_constant__ pt_rmsd_plan accurate, const __grid_constant__ pt_fast_plan plan,
                   const double *records, int64_t count, char *slab, pt_fast_layout layout) {
    const int64_t frame = pt_min(blockIdx.x, count - 1), first = blockIdx.x / PANEL * PANEL;
    pt_deviation deviation = {(__half *)(slab + layout.deviations) + first * 3 * plan.slots, (int)(blockIdx.x - first)};
    const pt_frame_terms terms =
        pt_deviation_prepare(&accurate, &plan, {(int)threadIdx.x, PREPARE_THREADS},
                             records + frame * 3 * accurate.atoms, slots_of(accurate, slab, frame), &deviation);
    if (threadIdx.x == 0) ((pt_frame_terms *)(slab + layout.terms))[blockIdx.x] = terms;
}

void prepare(const pt_measure *base, const void *records, int64_t count, void *slab) {
    pt_cuda_device *gpu = pt_cuda_enter(base->device);
    if (count == 0) return;
    const pt_fast_measure *self = (const pt_fast_measure *)base;
    const pt_fast_layout layout = pt_fast_layout_of(base, count);
    pt_cuda_rmsd_prepare(base, records, count, slab);
    gpu->backend->fill(gpu, (char *)slab + layout.deviations, 0, layout.terms - layout.deviations);
    prepare_kernel<<<pt_round_up(count, PANEL), PREPARE_THREADS, 0, gpu->stream>>>(
        self->accurate.plan, self->plan, (const double *)records, count, (char *)slab, layout);
}

/* Stores every entry, and lists the squares that hold one in doubt. */
struct store_job {
    pt_square_list squares;
    unsigned *is_listed;
    bool in_doubt;

    __device__ void begin() {}
    __device__ void end() {}
    __device__ void start(int, int) {}

    __device__ float judge(const pt_fast_plan &plan, int, int, pt_interval interval, bool is_quick) const {
        return pt_interval_entry(&plan, interval, is_quick);
    }

    __device__ void take(const fast_tile &tile, int i, int j, int, const float (&verdicts)[LANE_COLUMNS]) {
        const pt_block &block = tile.accurate.block;
        const int length = i < tile.rows.count ? tile.columns.count - j : 0;
        const int to_diagonal = block.diagonal ? i - j : -1;
        const int64_t at = (int64_t)i * tile.columns.count + j;
        const bool is_float32 = pt_real_bytes(tile.accurate.precision) == sizeof(float);
        float entries[LANE_COLUMNS];
#pragma unroll
        for (int c = 0; c < LANE_COLUMNS; c++) {
            entries[c] = c <= to_diagonal ? 0 : verdicts[c];
            in_doubt |= (entries[c] == PT_IN_DOUBT) & (c < length);
        }
        if (is_float32 && tile.columns.count % LANE_COLUMNS == 0) {
            if (length > 0)
                __stcs((float4 *)((float *)block.planes[PT_VALUES] + at),
                       {entries[0], entries[1], entries[2], entries[3]});
            return;
        }
#pragma unroll
        for (int c = 0; c < LANE_COLUMNS; c++) {
            if (c >= length) break;
            if (is_float32)
                ((float *)block.planes[PT_VALUES])[at + c] = entries[c];
            else
                ((double *)block.planes[PT_VALUES])[at + c] = entries[c];
        }
    }

    __device__ void finish(const fast_tile &tile, int top, int left) {
        if (__any_sync(~0u, in_doubt) && lane() == 0) {
            const unsigned number = top / SQUARE * ((tile.columns.count + SQUARE - 1) / SQUARE) + left / SQUARE;
            if (!atomicExch(is_listed + number, 1)) squares.numbers[atomicAdd(squares.count, 1)] = number;
        }
        in_doubt = false;
    }
};

int64_t count_squares(int64_t rows, int64_t columns) {
    return pt_ceil_div(rows, SQUARE) * pt_ceil_div(columns, SQUARE);
}

size_t scratch_bytes(const pt_measure *base, int64_t rows, int64_t columns) {
    return pt_max((1 + 2 * count_squares(rows, columns)) * sizeof(unsigned), pt_cuda_screen_bytes(base, rows, columns));
}

void compute(const pt_measure *base, const pt_block *block) {
    pt_cuda_device *gpu = pt_cuda_enter(base->device);
    if (block->rows == 0 || block->columns == 0) return;
    const int64_t square_count = count_squares(block->rows, block->columns);
    unsigned *count = (unsigned *)block->scratch, *is_listed = count + 1;
    const pt_square_list squares = {count, is_listed + square_count};
    gpu->backend->fill(gpu, count, 0, (1 + square_count) * sizeof *count);
    run_fast_kernel(gpu, describe_fast_tile(base, block), store_job{squares, is_listed, false});
    pt_cuda_rmsd_settle(base, block, squares);
}

/* The products are exact. The tensor cores add 8 or 16 of them to a sum at once, and cut each term, and then the sum,
 * to float32's last place or beyond (Fasi and others, 2021). With one spare bit and 8 at once, as on Ampere, a step of
 * 16 loses at most 2 (8 / 2 + 1) last places. Later chips lose less. */
double sum_error(int64_t slots) { return (double)(slots / STEP_SLOTS) * 10 * 0x1p-23; }

} // namespace

pt_status pt_cuda_measure_fast_rmsd(pt_device *device, const pt_rmsd_spec *spec, pt_measure **out, pt_error *err) {
    static const pt_fast_format format = {PANEL, STAGE_SLOTS, sizeof(__half), sum_error};
    PT_TRY(pt_fast_measure_create(device, spec, PANEL, &format, out, err));
    (*out)->scratch_bytes = scratch_bytes;
    (*out)->prepare = prepare;
    (*out)->compute = compute;
    return PT_OK;
}

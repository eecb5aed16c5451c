/* Selecting from the GPU's fast RMSD with no tile in memory, in three kernels:
 * 1. the product's own lists the few pairs that matter and that their intervals do not settle;
 * 2. a second measures those in float64;
 * 3. a third hands on the results, unless the list has overflowed. */
#include "kernels/cuda/rmsd_screen.cuh"

#include "kernels/cuda/rmsd_fast_kernel.cuh"
#include "kernels/cuda/rmsd_pair.cuh"

namespace {

struct listed_pair {
    int32_t row, column;
    float value;     /* or PT_IN_DOUBT */
    int32_t next[2]; /* in its row's chain and in its column's */
};

/* The block's scratch. Arrays by owner have the rows, and then the columns. Each block of the product has its own part
 * of the list, so that listing a pair waits for no global memory. */
struct workspace {
    unsigned *has_overflowed, *unsure_count;
    int32_t *tallies;  /* by owner: a count, or 1 + the place of the pair that starts its chain */
    float *bars;       /* by owner */
    unsigned *lengths; /* by part */
    listed_pair *pairs;
    unsigned part_capacity;
    int rows, columns;
};

int parts_of(const pt_measure *fast) { return static_cast<const pt_cuda_device *>(fast->device)->multiprocessors; }

/* Measuring more pairs than this one by one would take longer than computing the whole tile in float64. */
int64_t part_capacity(int parts, int64_t rows, int64_t columns) { return 128 + rows * columns / 64 / parts; }

workspace clear_workspace(const pt_measure *fast, const pt_block *block) {
    const int64_t owners = block->rows + block->columns;
    workspace work;
    work.has_overflowed = (unsigned *)block->scratch;
    work.unsure_count = work.has_overflowed + 1;
    work.tallies = (int32_t *)(work.unsure_count + 1);
    work.bars = (float *)(work.tallies + owners);
    work.lengths = (unsigned *)(work.bars + owners);
    work.pairs = (listed_pair *)(work.lengths + parts_of(fast));
    work.part_capacity = part_capacity(parts_of(fast), block->rows, block->columns);
    work.rows = block->rows;
    work.columns = block->columns;
    fast->device->backend->fill(fast->device, block->scratch, 0, (char *)work.bars - (char *)block->scratch);
    return work;
}

struct listing_job {
    workspace work;

    static __device__ unsigned &length() {
        __shared__ unsigned count;
        return count;
    }

    /* The product's first barrier comes before any pair is listed. */
    __device__ void begin() {
        if (threadIdx.x == 0) length() = 0;
    }

    __device__ void list(int i, int j, float value) {
        if (i >= work.rows || j >= work.columns) return;
        const unsigned place = atomicAdd(&length(), 1);
        if (place >= work.part_capacity) return;
        listed_pair *pair = work.pairs + blockIdx.x * work.part_capacity + place;
        pair->row = i, pair->column = j, pair->value = value;
    }

    __device__ void end() {
        __syncthreads();
        if (threadIdx.x > 0) return;
        work.lengths[blockIdx.x] = length();
        if (length() > work.part_capacity) *work.has_overflowed = true;
    }
};

constexpr int REFINE_THREADS = 128, REFINE_BLOCKS_A_PART = 4;

/* Calls take(place, rmsd) on one thread for each listed pair, with PT_IN_DOUBT for one that has its value. */
template <typename Take>
__global__ void __launch_bounds__(REFINE_THREADS, REFINE_BLOCKS_A_PART)
    refine_kernel(const __grid_constant__ pt_rmsd_tile tile, workspace work, Take take) {
    constexpr int AT_ONCE = REFINE_BLOCKS_A_PART * REFINE_THREADS / PAIR_LANES;
    const unsigned length = *work.has_overflowed ? 0 : work.lengths[blockIdx.x];
    for (unsigned k = (blockIdx.y * REFINE_THREADS + threadIdx.x) / PAIR_LANES; k < length; k += AT_ONCE) {
        const unsigned place = blockIdx.x * work.part_capacity + k;
        const listed_pair *pair = work.pairs + place;
        const double rmsd = pair->value == PT_IN_DOUBT ? measure_pair(tile, pair->row, pair->column) : PT_IN_DOUBT;
        if (threadIdx.x % PAIR_LANES == 0) take(place, rmsd);
    }
}

template <typename Take>
void refine(pt_cuda_device *gpu, const fast_tile &tile, workspace work, Take take) {
    const dim3 grid(gpu->multiprocessors, REFINE_BLOCKS_A_PART);
    refine_kernel<<<grid, REFINE_THREADS, 0, gpu->stream>>>(tile.accurate, work, take);
}

/* ---- The nearest ---- */

/* A pair matters unless it is farther than both its row's bar and its column's. */
struct nearest_job : listing_job {
    float row_bars[4], column_bars[LANE_COLUMNS];

    __device__ void start(int top, int left) {
#pragma unroll
        for (int r = 0; r < 4; r++) row_bars[r] = __ldg(work.bars + min(top + row_of(r), work.rows - 1));
#pragma unroll
        for (int c = 0; c < LANE_COLUMNS; c++)
            column_bars[c] = __ldg(work.bars + work.rows + min(left + column_of(c), work.columns - 1));
    }

    /* Infinite for a pair that does not matter. */
    __device__ float judge(const pt_fast_plan &plan, int r, int c, pt_interval interval, bool is_quick) const {
        if (interval.low > fmaxf(row_bars[r], column_bars[c])) return INFINITY;
        return is_quick ? (float)PT_IN_DOUBT : pt_interval_entry(&plan, interval, false);
    }

    __device__ void take(const fast_tile &, int i, int j, int, const float (&verdicts)[LANE_COLUMNS]) {
        if (fminf(fminf(verdicts[0], verdicts[1]), fminf(verdicts[2], verdicts[3])) == INFINITY) return;
#pragma unroll
        for (int c = 0; c < LANE_COLUMNS; c++)
            if (verdicts[c] < INFINITY) list(i, j + c, verdicts[c]);
    }

    __device__ void finish(const fast_tile &, int, int) {}
};

/* The rows' lists and the columns'. Those of the columns may be missing. */
struct both_lists {
    pt_shortlists of_rows, of_columns;
    int rows;

    __device__ pt_shortlists side(int owner) const { return owner < rows ? of_rows : of_columns; }
    __device__ pt_neighbor *of(int owner) const {
        const pt_shortlists to = side(owner);
        return to.lists ? to.lists + (owner < rows ? owner : owner - rows) * to.length : nullptr;
    }
};

/* ---- Counting ---- */

/* A lane counts its pairs in a byte for each of its rows, and for each of its columns. */
struct counting_job : listing_job {
    unsigned by_row, by_column;

    __device__ void start(int, int) { by_row = by_column = 0; }

    /* 1 for a pair within the cutoff, and 0 for one beyond it. */
    __device__ float judge(const pt_fast_plan &plan, int, int, pt_interval interval, bool) const {
        return interval.high < plan.band_low ? 1 : interval.low > plan.band_high ? 0 : (float)PT_IN_DOUBT;
    }

    __device__ void take(const fast_tile &, int i, int j, int r, const float (&verdicts)[LANE_COLUMNS]) {
        unsigned near = 0, unsure = 0;
#pragma unroll
        for (int c = 0; c < LANE_COLUMNS; c++) {
            near |= (verdicts[c] == 1) << 8 * c;
            unsure |= (verdicts[c] == PT_IN_DOUBT) << c;
        }
        const int length = i < work.rows ? work.columns - j : 0;
        if (length < LANE_COLUMNS) near &= (1u << 8 * max(length, 0)) - 1;
        by_column += near;
        by_row += __popc(near) << 8 * r;
        for (; unsure; unsure &= unsure - 1) list(i, j + __ffs(unsure) - 1, PT_IN_DOUBT);
    }

    __device__ void finish(const fast_tile &, int top, int left) {
        for (int distance = 1; distance < 4; distance *= 2) by_row += __shfl_xor_sync(~0u, by_row, distance);
        for (int distance = 4; distance < WARP; distance *= 2) by_column += __shfl_xor_sync(~0u, by_column, distance);
        const int r = lane() % 4, c = lane() / 4;
        const int of_row = by_row >> 8 * r & 0xff, of_column = c < LANE_COLUMNS ? by_column >> 8 * c & 0xff : 0;
        if (of_row) atomicAdd(work.tallies + top + row_of(r), of_row);
        if (of_column) atomicAdd(work.tallies + work.rows + left + column_of(c), of_column);
    }
};

} // namespace

size_t pt_cuda_screen_bytes(const pt_measure *fast, int64_t rows, int64_t columns) {
    const int parts = parts_of(fast);
    return (2 + parts) * sizeof(unsigned) + (rows + columns) * (sizeof(int32_t) + sizeof(float)) +
           parts * part_capacity(parts, rows, columns) * sizeof(listed_pair);
}

/* A shortlist takes one offer at a time. So each pair joins a chain for its row and one for its column, which one
 * thread then walks. */
void pt_cuda_screen_nearest(const pt_measure *fast, const pt_block *block, const pt_shortlists *of_rows,
                            const pt_shortlists *of_columns, int64_t *found) {
    pt_cuda_device *gpu = pt_cuda_enter(fast->device);
    const fast_tile tile = describe_fast_tile(fast, block);
    const workspace work = clear_workspace(fast, block);
    const both_lists lists = {*of_rows, *of_columns, work.rows};
    pt_for_each(gpu, work.rows + work.columns, [=] __device__(int64_t owner) {
        work.bars[owner] = lists.of(owner) ? __double2float_ru(lists.of(owner)->distance) : 0;
    });
    run_fast_kernel(gpu, tile, nearest_job{{work}, {}, {}});
    refine(gpu, tile, work, [=] __device__(unsigned place, double rmsd) {
        listed_pair *pair = work.pairs + place;
        if (rmsd != PT_IN_DOUBT) pair->value = (float)pt_entry_from_below(rmsd);
        const int owners[] = {pair->row, work.rows + pair->column};
        for (int side = 0; side < 2; side++)
            if (pair->value <= work.bars[owners[side]])
                pair->next[side] = atomicExch(work.tallies + owners[side], place + 1);
    });
    pt_for_each(gpu, work.rows + work.columns, [=] __device__(int64_t owner) {
        if (owner == 0) *found = *work.has_overflowed ? -1 : 0;
        const pt_shortlists to = lists.side(owner);
        const bool is_column = owner >= work.rows;
        for (int32_t link = to.lists ? work.tallies[owner] : 0; link; link = work.pairs[link - 1].next[is_column]) {
            const listed_pair *pair = work.pairs + link - 1;
            pt_shortlist_offer(lists.of(owner), to.length,
                               {pair->value, to.first_item + (is_column ? pair->row : pair->column)});
        }
    });
}

void pt_cuda_screen_within(const pt_measure *fast, const pt_block *block, const pt_counting *counting, int64_t *found) {
    pt_cuda_device *gpu = pt_cuda_enter(fast->device);
    const fast_tile tile = describe_fast_tile(fast, block);
    const workspace work = clear_workspace(fast, block);
    const pt_counting to = *counting;
    run_fast_kernel(gpu, tile, counting_job{{work}, 0, 0});
    refine(gpu, tile, work, [=] __device__(unsigned place, double rmsd) {
        const listed_pair *pair = work.pairs + place;
        if (rmsd < to.low) {
            atomicAdd(work.tallies + pair->row, 1);
            atomicAdd(work.tallies + work.rows + pair->column, 1);
        } else if (rmsd <= to.high) {
            const unsigned slot = atomicAdd(work.unsure_count, 1);
            if (slot < to.capacity) to.unsure[slot] = {pair->row, pair->column, rmsd};
        }
    });
    pt_for_each(gpu, work.rows + work.columns, [=] __device__(int64_t owner) {
        const bool has_failed = *work.has_overflowed || *work.unsure_count > to.capacity;
        if (owner == 0) *found = has_failed ? -1 : (int64_t)*work.unsure_count;
        if (has_failed) return;
        if (owner >= work.rows)
            to.column_totals[owner - work.rows] += work.tallies[owner];
        else if (to.row_totals)
            to.row_totals[owner] += work.tallies[owner];
    });
}

/* The GPU's fast RMSD kernel: it finds each pair's interval in the registers that the product ends in, and hands that
 * to a job, which stores it or selects from it. It has no float64 arithmetic.
 *
 * A job is a struct of which each thread has a copy. A lane's pair (r, c) is its r-th row with its c-th column.
 *   begin(), end()                     are called by the whole block, before and after all its work;
 *   start(top, left)                   and finish(tile, top, left) by a whole warp, around each set of its pairs;
 *   judge(plan, r, c, interval, is_quick)   gives a float, or PT_IN_DOUBT if the interval does not settle the pair;
 *   take(tile, i, j, r, verdicts)      takes those of row i with columns j … j + 3.
 * Rows and columns may lie beyond the tile's edge. */
#pragma once

#include "kernels/cuda/device.cuh"
#include "kernels/cuda/rmsd_fast_product.cuh"
#include "kernels/rmsd/entry.h"
#include "kernels/rmsd/interval.h"

struct fast_side {
    fast_panel first;
    int count;
};

struct fast_tile {
    pt_rmsd_tile accurate;
    pt_fast_plan plan;
    fast_side rows, columns;
};

static inline fast_tile describe_fast_tile(const pt_measure *base, const pt_block *block) {
    const auto side = [&](const void *slab, int64_t count) {
        const pt_fast_layout layout = pt_fast_layout_of(base, count);
        const char *bytes = (const char *)slab;
        return fast_side{{(const uint4 *)(bytes + layout.deviations), (const pt_frame_terms *)(bytes + layout.terms)},
                         (int)count};
    };
    return {pt_rmsd_tile_describe(base, block), ((const pt_fast_measure *)base)->plan,
            side(block->row_slab, block->rows), side(block->column_slab, block->columns)};
}

/* The panel that holds a frame; past the end, the last one, so that a warp beyond the tile's edge can keep step. */
static __device__ inline fast_panel panel_at(const fast_tile &tile, const fast_side &side, int frame) {
    const int panel = min(frame, side.count - 1) / PANEL;
    return {side.first.values + (int64_t)panel * (tile.plan.slots / STEP_SLOTS * 3 * WARP),
            side.first.terms + panel * PANEL};
}

/* One block's walk over the patches of a tile. The blocks go down a band of rows before they go across, so that those
 * running at one time share their panels in the second-level cache. */
template <int ROW_PANELS>
struct patch_walk {
    static constexpr int ROWS = WARPS_DOWN * ROW_PANELS * PANEL, COLUMNS = WARPS_ACROSS * PANEL, BAND = 16;
    unsigned number;
    int top, left;

    __device__ bool advance(const fast_tile &tile) {
        const unsigned down = (tile.rows.count + ROWS - 1u) / ROWS,
                       across = (tile.columns.count + COLUMNS - 1u) / COLUMNS;
        for (number += gridDim.x; number < down * across; number += gridDim.x) {
            const unsigned band_top = number / (BAND * across) * BAND, height = min(BAND, down - band_top);
            const unsigned within = number - band_top * across;
            top = (band_top + within % height) * ROWS;
            left = within / height * COLUMNS;
            if (!tile.accurate.block.diagonal || left + COLUMNS > top) return true;
        }
        return false;
    }

    /* The panel that this warp copies for its block. A spare warp repeats the last. */
    __device__ fast_panel carried(const fast_tile &tile) const {
        const int beyond_rows = warp() * PANEL - ROWS;
        return beyond_rows < 0 ? panel_at(tile, tile.rows, top + warp() * PANEL)
                               : panel_at(tile, tile.columns, left + min(beyond_rows, COLUMNS - PANEL));
    }
};

static __device__ inline pt_frame_terms read_terms(const uint4 *words) {
    const float4 *fours = (const float4 *)words, a = fours[0], b = fours[1], c = fours[2], d = fours[3];
    return {a.x, a.y, a.z, a.w, {b.x, b.y, b.z}, {b.w, c.x, c.y}, {c.z, c.w, d.x}, {}};
}

struct nine_sums {
    float of[9];
};

/* One copy of this serves all of a lane's pairs, which keeps the kernel within the instruction cache. */
static __device__ __noinline__ pt_bracket narrow_bracket(const pt_fast_plan &plan, int row_place, int column_place,
                                                         nine_sums sums, float ceiling) {
    const pt_frame_terms row = read_terms(terms_at(row_place)), column = read_terms(terms_at(column_place));
    const pt_kearsley matrix = pt_kearsley_of(&row, &column, sums.of);
    pt_bracket bracket = pt_bracket_start(&plan, &matrix, true, ceiling);
    int steps = 0;
    do bracket = pt_bracket_step(&plan, &matrix, bracket);
    while (pt_bracket_is_open(&bracket, &plan, &matrix) && ++steps < PT_BRACKET_STEPS);
    return bracket;
}

/* Judges a lane's r-th row against its columns, by the least of this permutation and the earlier ones, which `best`
 * keeps. The places are those of the row's and the first column's terms in shared memory. */
template <bool fit, bool symmetry, typename Job>
static __device__ __forceinline__ void judge_row(const pt_fast_plan &plan, const Job &job, int r, int row_place,
                                                 int column_place, const float (&sums)[LANE_COLUMNS][9],
                                                 pt_bracket (&best)[LANE_COLUMNS], float (&verdicts)[LANE_COLUMNS]) {
    const pt_frame_terms row = read_terms(terms_at(row_place));
    pt_bracket own[LANE_COLUMNS] = {};
    float roundings[LANE_COLUMNS] = {};
    const auto judge = [&](int c, pt_bracket bracket, bool is_quick) {
        return job.judge(plan, r, c, pt_interval_of(bracket.low, bracket.high, roundings[c]), is_quick);
    };
    const auto is_open = [&](int c) { return (verdicts[c] == PT_IN_DOUBT) & !(symmetry && own[c].low > best[c].high); };
    bool any_open = false;
#pragma unroll
    for (int c = 0; c < LANE_COLUMNS; c++) {
        const pt_frame_terms column = read_terms(terms_at(column_place) + c * TERM_WORDS);
        const pt_kearsley matrix = pt_kearsley_of(&row, &column, sums[c]);
        own[c] = pt_bracket_quick(&plan, &matrix, fit, row.stiffness);
        roundings[c] = row.rounding + column.rounding;
        verdicts[c] = judge(c, own[c], fit);
        any_open |= is_open(c);
    }
    if (fit && __any_sync(~0u, any_open)) {
#pragma unroll
        for (int c = 0; c < LANE_COLUMNS; c++) {
            const float *s = sums[c];
            if (is_open(c)) {
                own[c] = narrow_bracket(plan, row_place, column_place + c,
                                        {{s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7], s[8]}}, best[c].ceiling);
                verdicts[c] = judge(c, own[c], false);
            }
            __syncwarp();
        }
    }
#pragma unroll
    for (int c = 0; symmetry && c < LANE_COLUMNS; c++) {
        best[c] = {fminf(fmaxf(own[c].low, 0), best[c].low), fminf(own[c].high, best[c].high),
                   fminf(own[c].ceiling, best[c].ceiling), 0};
        verdicts[c] = judge(c, best[c], false);
    }
}

/* Tile:  eight warps own 64 × 64 pairs, or 32 × 64 with symmetry, which needs two sets of sums. One block fills a
 *        multiprocessor's registers. It stays for many patches, and loads the start of the next while it solves one.
 * Bound: the tensor cores and the second-level cache for many atoms; the intervals' float32 arithmetic for few. */
template <bool fit, bool symmetry, typename Job>
static __global__ void __launch_bounds__(BLOCK_WARPS *WARP, 1)
    fast_rmsd_kernel(const __grid_constant__ fast_tile tile, Job job) {
    constexpr int ROW_PANELS = symmetry ? 1 : 2, LANE_ROWS = 2 * ROW_PANELS;
    const pt_fast_plan &plan = tile.plan;
    patch_walk<ROW_PANELS> walk = {blockIdx.x - gridDim.x, 0, 0};
    job.begin();
    bool has_patch = walk.advance(tile);
    if (has_patch) start_panel(walk.carried(tile), plan.still_slots, 0);
    for (int turn = 0; has_patch; turn ^= 1) {
        const int top = walk.top + row_panel_of_warp<ROW_PANELS>() * PANEL;
        const int left = walk.left + warp() / WARPS_DOWN * PANEL;
        job.start(top, left);
        const lane_sums<ROW_PANELS> still = multiply_still<ROW_PANELS>(walk.carried(tile).values, plan.still_slots);
        has_patch = walk.advance(tile);
        if (has_patch) start_panel(walk.carried(tile), plan.still_slots, turn ^ 1);

        const int row_place = (turn * BLOCK_WARPS + row_panel_of_warp<ROW_PANELS>()) * PANEL;
        const int column_place = (turn * BLOCK_WARPS + column_panel_of_warp<ROW_PANELS>()) * PANEL + column_of(0);
        pt_bracket best[LANE_ROWS][LANE_COLUMNS];
#pragma unroll
        for (int k = 0; k < LANE_ROWS * LANE_COLUMNS; k++)
            best[k / LANE_COLUMNS][k % LANE_COLUMNS] = {INFINITY, INFINITY, INFINITY, 0};
        const int32_t permutations = symmetry ? tile.accurate.plan.permutation_count : 1;
        for (int32_t p = 0; p < permutations; p++) {
            lane_sums<ROW_PANELS> sums = still;
            if constexpr (symmetry)
                multiply_moved(tile.accurate.plan, plan, p, panel_at(tile, tile.rows, top).values,
                               panel_at(tile, tile.columns, left).values, sums);
#pragma unroll
            for (int r = 0; r < LANE_ROWS; r++) {
                float verdicts[LANE_COLUMNS];
                judge_row<fit, symmetry>(plan, job, r, row_place + row_of(r), column_place, sums.of[r], best[r],
                                         verdicts);
                if (p == permutations - 1) job.take(tile, top + row_of(r), left + column_of(0), r, verdicts);
            }
        }
        job.finish(tile, top, left);
    }
    job.end();
}

template <typename Job>
static void run_fast_kernel(pt_cuda_device *gpu, const fast_tile &tile, Job job) {
    const bool fit = tile.accurate.plan.fit != PT_FIT_NONE, symmetry = tile.accurate.plan.permutation_count > 1;
    const auto kernel = fit ? (symmetry ? fast_rmsd_kernel<true, true, Job> : fast_rmsd_kernel<true, false, Job>)
                            : (symmetry ? fast_rmsd_kernel<false, true, Job> : fast_rmsd_kernel<false, false, Job>);
    pt_cuda_check(gpu,
                  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(shared_panels)));
    kernel<<<gpu->multiprocessors, BLOCK_WARPS * WARP, sizeof(shared_panels), gpu->stream>>>(tile, job);
}

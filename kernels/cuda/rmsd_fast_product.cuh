/* The float16 matrix product behind the GPU's fast RMSD: sums of deviations from the tensor cores, left in registers.
 *
 * A warp owns one or two panels of 16 rows against a panel of 16 columns, and each of its lanes all nine sums of 2 or 4
 * rows × 4 columns. The warps of a block share their panels through a ring of stages in shared memory. */
#pragma once

#include "kernels/cuda/rmsd_accurate.cuh"
#include "kernels/rmsd/fast.h"

#include <cuda_fp16.h>
#include <cuda_pipeline.h>

constexpr int STEP_SLOTS = 16, STAGE_STEPS = 2, STAGE_SLOTS = STAGE_STEPS * STEP_SLOTS, STAGES = 3;
constexpr int WARPS_DOWN = 2, WARPS_ACROSS = 4, BLOCK_WARPS = WARPS_DOWN * WARPS_ACROSS, LANE_COLUMNS = 4;

/* A panel is [step of 16 slots][axis][quarter][8 frames][8 slots], as the tensor cores take an operand in four 8 × 8
 * quarters. Its frames are shuffled so that a lane's four columns are neighbours. */
static __device__ inline int value_offset(int frame, int32_t slot, int axis) {
    const int quarter = slot / 8 % 2 * 2 + frame / 2 % 2, place = frame / 4 * 2 + frame % 2;
    return (((slot / STEP_SLOTS * 3 + axis) * 4 + quarter) * 8 + place) * 8 + slot % 8;
}

/* A lane's rows and columns within its warp's. */
static __device__ inline int row_of(int r) { return r / 2 * PANEL + lane() / 8 * 4 + lane() / 4 % 2 + r % 2 * 2; }
static __device__ inline int column_of(int c) { return lane() % 4 * LANE_COLUMNS + c; }

/* A panel's deviations and terms in global memory. */
struct fast_panel {
    const uint4 *values;
    const pt_frame_terms *terms;
};

/* In shared memory, a gap after every four frames' terms keeps the lanes' reads in different banks. */
constexpr int TERM_WORDS = sizeof(pt_frame_terms) / sizeof(uint4), PANEL_TERM_WORDS = PANEL * TERM_WORDS + PANEL / 4;

/* The rows' panels come first, and warp w copies panel w. A block fills one set of terms while it reads the other. */
struct shared_panels {
    uint4 ring[STAGES][BLOCK_WARPS][STAGE_STEPS][3][WARP];
    uint4 terms[2 * BLOCK_WARPS * PANEL_TERM_WORDS];
};

static __device__ inline shared_panels &shared() {
    extern __shared__ uint4 memory[];
    return *(shared_panels *)memory;
}

/* Frames are numbered through both sets. */
static __device__ inline uint4 *terms_at(unsigned place) { return shared().terms + place * TERM_WORDS + place / 4; }

/* A lane's share of one step, by axis, and its sums. */
template <int ROW_PANELS>
struct operands {
    uint4 a[ROW_PANELS][3], b[3];
};

template <int ROW_PANELS>
struct lane_sums {
    float of[2 * ROW_PANELS][LANE_COLUMNS][9];
};

template <int ROW_PANELS>
static __device__ inline int row_panel_of_warp() {
    return warp() % WARPS_DOWN * ROW_PANELS;
}

template <int ROW_PANELS>
static __device__ inline int column_panel_of_warp() {
    return WARPS_DOWN * ROW_PANELS + warp() / WARPS_DOWN;
}

constexpr int STAGE_WORDS = STAGE_STEPS * 3 * WARP; /* of a panel */

/* Starts copying a stage, if there is one. `from` is the lane's first word of it. */
static __device__ __forceinline__ void fill(int place, const uint4 *from, bool exists) {
    uint4 *to = &shared().ring[place][warp()][0][0][lane()];
#pragma unroll
    for (int word = 0; word < STAGE_WORDS; word += WARP)
        if (exists) __pipeline_memcpy_async(to + word, from + word, sizeof(uint4));
    __pipeline_commit();
}

/* Starts copying a panel's terms and its first stages. No warp may still need the ring. */
static __device__ __forceinline__ void start_panel(fast_panel panel, int32_t slots, int turn) {
#pragma unroll
    for (unsigned word = 0; word < PANEL * TERM_WORDS; word += WARP) {
        const unsigned k = word + lane(), place = (turn * BLOCK_WARPS + warp()) * PANEL + k / TERM_WORDS;
        __pipeline_memcpy_async(terms_at(place) + k % TERM_WORDS, (const uint4 *)panel.terms + k, sizeof(uint4));
    }
#pragma unroll
    for (int s = 0; s < STAGES - 1; s++) fill(s, panel.values + lane() + s * STAGE_WORDS, s * STAGE_SLOTS < slots);
}

/* Each lane names a row of a quarter, and gets two values of every quarter. */
static __device__ __forceinline__ uint4 load_quarters(const uint4 *row) {
    uint4 share;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(share.x), "=r"(share.y), "=r"(share.z), "=r"(share.w)
                 : "r"((unsigned)__cvta_generic_to_shared(row))
                 : "memory");
    return share;
}

/* The columns' operand wants its two middle quarters swapped. */
template <int ROW_PANELS>
static __device__ __forceinline__ operands<ROW_PANELS> fetch(int place, int step) {
    const int swapped = lane() % 8 + lane() / 16 * 8 + lane() / 8 % 2 * 16;
    operands<ROW_PANELS> in;
#pragma unroll
    for (int axis = 0; axis < 3; axis++) {
        in.b[axis] = load_quarters(&shared().ring[place][column_panel_of_warp<ROW_PANELS>()][step][axis][swapped]);
#pragma unroll
        for (int p = 0; p < ROW_PANELS; p++)
            in.a[p][axis] =
                load_quarters(&shared().ring[place][row_panel_of_warp<ROW_PANELS>() + p][step][axis][lane()]);
    }
    return in;
}

/* sums (16 × 8) += a (16 × 16) · b (16 × 8), across the warp. */
static __device__ __forceinline__ void multiply_add(uint4 a, unsigned b0, unsigned b1, float &top_left,
                                                    float &top_right, float &bottom_left, float &bottom_right) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
        "{%0, %1, %2, %3};"
        : "+f"(top_left), "+f"(top_right), "+f"(bottom_left), "+f"(bottom_right)
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));
}

template <int ROW_PANELS>
static __device__ __forceinline__ void accumulate(const operands<ROW_PANELS> &in, lane_sums<ROW_PANELS> &sums) {
#pragma unroll
    for (int k = 0; k < 9 * ROW_PANELS; k++) {
        const int p = k / 9, e = k % 9;
        const uint4 a = in.a[p][e / 3], b = in.b[e % 3];
        auto &top = sums.of[2 * p], &bottom = sums.of[2 * p + 1];
        multiply_add(a, b.x, b.y, top[0][e], top[1][e], bottom[0][e], bottom[1][e]);
        multiply_add(a, b.z, b.w, top[2][e], top[3][e], bottom[2][e], bottom[3][e]);
    }
}

/* Returns once the oldest stage has arrived, and every warp has fetched the last of the one before it. */
static __device__ __forceinline__ void await_stage() {
    __pipeline_wait_prior(STAGES - 2);
    __syncthreads();
}

/* The sums over the first `slots`. The whole block calls this together, after start_panel(). Operands are fetched one
 * step before they are multiplied, so the last fetch reads what no one needs. */
template <int ROW_PANELS>
static __device__ __forceinline__ lane_sums<ROW_PANELS> multiply_still(const uint4 *carried, int32_t slots) {
    lane_sums<ROW_PANELS> sums = {};
    await_stage();
    operands<ROW_PANELS> even = fetch<ROW_PANELS>(0, 0);
    const uint4 *ahead = carried + lane() + (STAGES - 1) * STAGE_WORDS;
    int place = 0;
#pragma unroll 1
    for (int32_t left = slots; left > 0; left -= STAGE_SLOTS, ahead += STAGE_WORDS) {
        const operands<ROW_PANELS> odd = fetch<ROW_PANELS>(place, 1);
        fill(place ? place - 1 : STAGES - 1, ahead, left > (STAGES - 1) * STAGE_SLOTS);
        accumulate(even, sums);
        await_stage();
        place = place == STAGES - 1 ? 0 : place + 1;
        even = fetch<ROW_PANELS>(place, 0);
        accumulate(odd, sums);
    }
    return sums;
}

/* Adds the slots that the permutations move. Those are few, so each lane gathers its own from global memory. */
static __device__ __forceinline__ void multiply_moved(const pt_rmsd_plan &accurate, const pt_fast_plan &plan,
                                                      int32_t permutation, const uint4 *rows, const uint4 *columns,
                                                      lane_sums<1> &sums) {
    const pt_section &section = accurate.measured;
    for (int32_t first = section.moved; first < section.end; first += STEP_SLOTS) {
        const int32_t step = pt_fast_slot(&accurate, &plan, first) / STEP_SLOTS;
        int32_t partners[4];
#pragma unroll
        for (int k = 0; k < 4; k++) {
            const int32_t slot = first + lane() % 4 * 2 + k % 2 + k / 2 * 8;
            const int32_t partner = slot < section.end ? pt_section_partner(&section, permutation, slot) : slot;
            partners[k] = pt_fast_slot(&accurate, &plan, partner);
        }
        operands<1> in;
#pragma unroll
        for (int axis = 0; axis < 3; axis++) {
            const auto two = [&](int half, int k) {
                const uint16_t *values = (const uint16_t *)columns;
                return __ldg(values + value_offset(row_of(half), partners[k], axis)) |
                       (unsigned)__ldg(values + value_offset(row_of(half), partners[k + 1], axis)) << 16;
            };
            const unsigned *a = (const unsigned *)(rows + (step * 3 + axis) * WARP) + lane();
            in.a[0][axis] = {__ldg(a), __ldg(a + WARP), __ldg(a + 2 * WARP), __ldg(a + 3 * WARP)};
            in.b[axis] = {two(0, 0), two(0, 2), two(1, 0), two(1, 2)};
        }
        accumulate(in, sums);
    }
}

/* The SVM solver's steps on a GPU. */
#include "kernels/cuda/device.cuh"
#include "kernels/svm.h"

namespace {

constexpr int SET_SIZE = PT_SVM_LARGEST_SET, BUCKETS = SET_SIZE / 4;
constexpr int WARP = 32, THREADS = 256, WARPS = THREADS / WARP, SLOTS = SET_SIZE / THREADS;
constexpr unsigned ALL_LANES = ~0U;

__device__ float decayed(float value, float decay) { return decay == 0 ? value : exp2f(decay * value); }

/* ---- Selecting ---- */

constexpr int DEPTH = 16;

/* A block has 32 of a problem's buckets, with DEPTH threads for each. */
__global__ void select_kernel(const pt_svm_round round) {
    __shared__ pt_svm_slot best[2][DEPTH][WARP];
    const pt_svm_dual dual = round.duals[blockIdx.x];
    const int64_t variables = pt_svm_variables(&dual);
    const int bucket = blockIdx.y * WARP + threadIdx.x, first = bucket + threadIdx.y * BUCKETS;
    if (variables <= SET_SIZE) {
        if (first < variables) dual.set[first] = pt_svm_seat(&dual, first);
        return;
    }
    pt_svm_slot up = pt_svm_seat(&dual, -1), low = up;
#pragma unroll 4
    for (int64_t v = first; v < variables; v += DEPTH * BUCKETS) pt_svm_compete(&round, &dual, v, bucket, &up, &low);
    best[0][threadIdx.y][threadIdx.x] = up;
    best[1][threadIdx.y][threadIdx.x] = low;
    __syncthreads();
    if (threadIdx.y >= 2) return;
    pt_svm_slot winner = pt_svm_seat(&dual, -1);
    for (const auto &offers : best[threadIdx.y])
        pt_svm_offer(&winner, offers[threadIdx.x].value, offers[threadIdx.x].index);
    dual.set[first] = winner;
    dual.set[2 * BUCKETS + first] = pt_svm_seat(&dual, dual.kept[first]);
}

void select_sets(pt_device *device, const pt_svm_round *round) {
    const dim3 grid(round->count, BUCKETS / WARP);
    select_kernel<<<grid, dim3(WARP, DEPTH), 0, pt_cuda_enter(device)->stream>>>(*round);
}

/* ---- Solving ---- */

/* What a warp tells the block of its best slot. */
struct candidate {
    double step; /* the longest that it allows */
    uint32_t key;
    float f, diagonal;
    int32_t item; /* −1 once its row is in the block */
};

/* A thread's SLOTS consecutive slots of a working set, in registers. */
struct thread_slots {
    double b[SLOTS];
    pt_svm_box box[SLOTS];
    float f[SLOTS], diagonal[SLOTS];
    int32_t index[SLOTS], item[SLOTS];
    unsigned up = 0, low = 0, has_row; /* a bit a slot */

    __device__ static int slot(int k) { return threadIdx.x * SLOTS + k; }

    __device__ void mark(int k) {
        up = (up & ~(1 << k)) | (b[k] < box[k].most) << k;
        low = (low & ~(1 << k)) | (b[k] > box[k].least) << k;
    }

    /* Offers the slot, whose row the block will fetch if it wins. */
    __device__ candidate offer(int k, uint32_t key, double step) const {
        return {step, key, f[k], diagonal[k], has_row >> k & 1 ? -1 : item[k]};
    }
};

/* The least of one number a thread. */
__device__ double block_least(double value) {
    __shared__ double least[WARPS];
    for (int lanes = WARP / 2; lanes; lanes /= 2) value = fmin(value, __shfl_xor_sync(ALL_LANES, value, lanes));
    __syncthreads();
    least[threadIdx.x / WARP] = value;
    __syncthreads();
    for (const double other : least) value = fmin(value, other);
    return value;
}

/* Returns the gap. */
__device__ double load(const pt_svm_round &round, const pt_svm_dual &dual, const float *block, thread_slots &mine) {
    double f[SLOTS], least = INFINITY, most = -INFINITY;
#pragma unroll
    for (int k = 0; k < SLOTS; k++) {
        const int s = mine.slot(k);
        const pt_svm_member member = pt_svm_member_of(&round, &dual, s);
        mine.index[k] = (int32_t)member.index;
        mine.item[k] = (int32_t)member.item;
        mine.b[k] = member.b;
        mine.box[k] = member.box;
        mine.mark(k);
        f[k] = member.f;
        if (mine.up >> k & 1) least = fmin(least, f[k]);
        if (mine.low >> k & 1) most = fmax(most, f[k]);
        const float *diagonal =
            round.matrix ? round.matrix + member.item * (round.matrix_stride + 1) : block + s * (round.block_side + 1);
        mine.diagonal[k] = member.index < 0 ? 0 : decayed(*diagonal, dual.decay);
    }
    least = block_least(least);
    most = -block_least(-most);
#pragma unroll
    for (int k = 0; k < SLOTS; k++) mine.f[k] = (float)(f[k] - (least + most) / 2);
    mine.has_row = round.matrix ? 0 : ~0U;
    return most - least;
}

/* This thread's part of a candidate's row. Few of a set's variables move, but those do so several times, so a row is
 * gathered from the matrix once, and then read from the block by the threads that wrote it. */
__device__ void fetch_row(const pt_svm_round &round, float decay, float *block, const candidate &chosen,
                          thread_slots &mine, float row[SLOTS]) {
    const int slot = pt_svm_slot_of(chosen.key);
    float4 *kept = (float4 *)(block + slot * round.block_side) + threadIdx.x;
    float4 values = {};
    if (mine.slot(0) < round.block_side && chosen.item < 0) values = *kept;
    if (mine.slot(0) < round.block_side && chosen.item >= 0) {
        const float *whole = round.matrix + chosen.item * round.matrix_stride;
        *kept = values = {whole[mine.item[0]], whole[mine.item[1]], whole[mine.item[2]], whole[mine.item[3]]};
    }
    if (slot / SLOTS == threadIdx.x) mine.has_row |= 1 << slot % SLOTS;
    row[0] = decayed(values.x, decay), row[1] = decayed(values.y, decay);
    row[2] = decayed(values.z, decay), row[3] = decayed(values.w, decay);
}

/* The warps' candidate with the greatest key. */
__device__ candidate winner(const candidate candidates[WARPS]) {
    const uint32_t key = __reduce_max_sync(ALL_LANES, candidates[threadIdx.x % WARPS].key);
    return candidates[pt_svm_slot_of(key) / SLOTS / WARP];
}

/* Has the thread with the warp's greatest key publish `offer(k)` for that slot. Keys are distinct, or 0 for none. */
template <typename Offer>
__device__ void nominate(const uint32_t keys[SLOTS], candidate candidates[WARPS], Offer offer) {
    const uint32_t best = __reduce_max_sync(ALL_LANES, max(max(keys[0], keys[1]), max(keys[2], keys[3])));
    if (!best && threadIdx.x % WARP == 0) candidates[threadIdx.x / WARP].key = 0;
#pragma unroll
    for (int k = 0; k < SLOTS; k++)
        if (best && keys[k] == best) candidates[threadIdx.x / WARP] = offer(k);
}

/* A step costs two barriers and two reads of a row, one after the other, so its time is all latency. */
__device__ int take_steps(const pt_svm_round &round, const pt_svm_dual &dual, float *block, float goal,
                          thread_slots &mine) {
    __shared__ candidate ups[WARPS], lows[WARPS];
    int steps = 0;
    for (; steps < dual.most_steps; steps++) {
        uint32_t keys[SLOTS];
#pragma unroll
        for (int k = 0; k < SLOTS; k++) keys[k] = mine.up >> k & 1 ? pt_svm_key(-mine.f[k], mine.slot(k)) : 0;
        nominate(keys, ups, [&](int k) { return mine.offer(k, keys[k], mine.box[k].most - mine.b[k]); });
        __syncthreads();
        const candidate u = winner(ups);
        if (!u.key) break;
        float row_u[SLOTS], row_l[SLOTS], ideal[SLOTS];
        fetch_row(round, dual.decay, block, u, mine, row_u);

        bool violates = false;
#pragma unroll
        for (int k = 0; k < SLOTS; k++) {
            const float slope = mine.f[k] - u.f;
            const bool gains = mine.low >> k & 1 && slope > 0;
            ideal[k] = __fdividef(slope, pt_svm_curvature(u.diagonal, mine.diagonal[k], row_u[k]));
            keys[k] = gains ? pt_svm_key(slope * ideal[k], mine.slot(k)) : 0;
            violates |= gains && slope >= goal;
        }
        nominate(keys, lows,
                 [&](int k) { return mine.offer(k, keys[k], fmin((double)ideal[k], mine.b[k] - mine.box[k].least)); });
        if (!__syncthreads_or(violates)) break;
        const candidate l = winner(lows);
        fetch_row(round, dual.decay, block, l, mine, row_l);

        const double step = fmin(u.step, l.step);
#pragma unroll
        for (int k = 0; k < SLOTS; k++) {
            const bool raised = mine.slot(k) == pt_svm_slot_of(u.key);
            if (raised || mine.slot(k) == pt_svm_slot_of(l.key)) {
                mine.b[k] = raised ? pt_svm_raised(mine.b[k], mine.box[k].most, step)
                                   : pt_svm_lowered(mine.b[k], mine.box[k].least, step);
                mine.mark(k);
            }
            mine.f[k] += (float)step * (row_u[k] - row_l[k]);
        }
    }
    return steps;
}

/* A block solves one set at a time. Several blocks share a multiprocessor, and hide each other's waits. */
__global__ void __launch_bounds__(THREADS, 3) solve_kernel(const pt_svm_round round) {
    float *block = round.blocks + blockIdx.x * round.block_side * round.block_side;
    for (int64_t d = blockIdx.x; d < round.count; d += gridDim.x) {
        const pt_svm_dual dual = round.duals[d];
        thread_slots mine;
        const double gap = load(round, dual, block, mine);
        const int steps = gap >= round.gap ? take_steps(round, dual, block, pt_svm_goal(&round, &dual, gap), mine) : 0;
        const int size = pt_svm_set_size(&dual, SET_SIZE);
#pragma unroll
        for (int k = 0; k < SLOTS; k++)
            if (mine.slot(k) < size) dual.set[mine.slot(k)] = {mine.b[k], mine.index[k]};
        if (threadIdx.x == 0) dual.set[size] = {gap, steps};
    }
}

void solve(pt_device *device, const pt_svm_round *round) {
    solve_kernel<<<pt_min(round->count, round->block_count), THREADS, 0, pt_cuda_enter(device)->stream>>>(*round);
}

void commit(pt_device *device, const pt_svm_round *given) {
    pt_for_each(pt_cuda_enter(device), given->count * SET_SIZE, [round = *given] __device__(int64_t at) {
        const pt_svm_dual *dual = &round.duals[at / SET_SIZE];
        if (at % SET_SIZE < pt_svm_set_size(dual, SET_SIZE)) pt_svm_commit(&round, dual, at % SET_SIZE);
    });
}

/* ---- Sums ---- */

/* A thread has one column of one sum. Bound by memory: it reads AHEAD rows before it adds the first. */
template <typename Real>
__global__ void add_kernel(const pt_svm_sum *sums, const pt_svm_term *all_terms) {
    constexpr int AHEAD = 16;
    __shared__ pt_svm_term terms[THREADS];
    const pt_svm_sum sum = sums[blockIdx.x];
    for (int64_t left = blockIdx.y * THREADS; left < sum.columns; left += gridDim.y * THREADS) {
        const int64_t j = pt_min(left + threadIdx.x, sum.columns - 1);
        double total = sum.to[j];
        for (int64_t first = 0; first < sum.terms; first += THREADS) {
            const int count = (int)pt_min(THREADS, sum.terms - first);
            __syncthreads();
            terms[threadIdx.x] = all_terms[sum.first_term + first + min((int)threadIdx.x, count - 1)];
            __syncthreads();
            for (int t = 0; t < count; t += AHEAD) {
                Real values[AHEAD];
#pragma unroll
                for (int k = 0; k < AHEAD; k++)
                    values[k] = __ldg((const Real *)terms[t + k].row + sum.first_column + j);
#pragma unroll
                for (int k = 0; k < AHEAD; k++) {
                    const double value = sizeof(Real) == 8 ? values[k] : decayed((float)values[k], sum.decay);
                    if (t + k < count) total = fma(terms[t + k].coefficient, value, total);
                }
            }
        }
        if (left + threadIdx.x < sum.columns) sum.to[j] = total;
    }
}

void add(pt_device *device, const pt_svm_sum *sums, int64_t count, const pt_svm_term *terms, pt_type type,
         int64_t most_columns) {
    const dim3 grid(count, pt_min(pt_ceil_div(most_columns, THREADS), UINT16_MAX));
    const auto kernel = type == PT_FLOAT64 ? add_kernel<double> : add_kernel<float>;
    kernel<<<grid, THREADS, 0, pt_cuda_enter(device)->stream>>>(sums, terms);
}

void store(pt_device *device, const void *tile, pt_type type, int64_t rows, int64_t columns, float *to,
           int64_t stride) {
    pt_for_each(pt_cuda_enter(device), rows * columns, [=] __device__(int64_t at) {
        const uint32_t i = (uint32_t)at / (uint32_t)columns, j = (uint32_t)at % (uint32_t)columns;
        to[i * stride + j] = (float)pt_real_get(type, tile, at);
    });
}

} // namespace

const pt_svm_ops pt_cuda_svm = {SET_SIZE, select_sets, solve, commit, add, store};

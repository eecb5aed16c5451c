/* The SVM solver's steps on a CPU. Threads share the problems, and the columns of the sums. No multiplication is fused
 * with an addition, so every vector width gives the same bits. */
#include "kernels/svm.h"

#include "kernels/host/host.h"

#include <omp.h>

#define INLINED static inline __attribute__((always_inline))

enum { SET_SIZE = 512, BUCKETS = SET_SIZE / 4, LEAST_SHARED_WORK = 1 << 18 };

/* 2^x for x ≤ 0, to a float's precision, in a form that vectorises. It stays clear of slow subnormal numbers. */
INLINED float power_of_two(float x) {
    x = x > -90 ? x : -90;
    const float rounded = x + 0x1.8p23F, r = x - (rounded - 0x1.8p23F);
    const float fraction =
        1 +
        r * (0.693147203F + r * (0.240226479F + r * (5.55033247e-2F +
                                                     r * (9.61843736e-3F + r * (1.33988744e-3F + r * 1.535336e-4F)))));
    uint32_t exponent, bits;
    memcpy(&exponent, &rounded, sizeof exponent);
    memcpy(&bits, &fraction, sizeof bits);
    bits += exponent << 23;
    memcpy(&x, &bits, sizeof x);
    return x;
}

static int threads_for(const pt_device *device, int64_t parts, int64_t work) {
    return work < LEAST_SHARED_WORK ? 1 : (int)pt_min(device->threads, parts);
}

/* ---- Selecting and committing ---- */

static void select_set(const pt_svm_round *round, const pt_svm_dual *dual) {
    const int64_t variables = pt_svm_variables(dual);
    pt_svm_slot *set = dual->set;
    if (variables <= SET_SIZE) {
        for (int v = 0; v < variables; v++) set[v] = pt_svm_seat(dual, v);
        return;
    }
    for (int s = 0; s < 2 * BUCKETS; s++) {
        set[s] = pt_svm_seat(dual, -1);
        set[2 * BUCKETS + s] = pt_svm_seat(dual, dual->kept[s]);
    }
    const pt_svm_dual copy = *dual; /* which the compiler can keep in registers */
    for (int64_t v = 0; v < variables; v++)
        pt_svm_compete(round, &copy, v, (int)(v % BUCKETS), &set[v % BUCKETS], &set[BUCKETS + v % BUCKETS]);
}

static void select_sets(pt_device *device, const pt_svm_round *round) {
#pragma omp parallel for schedule(dynamic)                                                                             \
    num_threads(threads_for(device, round->count, 16 * round->count * pt_svm_variables(round->duals)))
    for (int64_t d = 0; d < round->count; d++) select_set(round, &round->duals[d]);
}

static void commit(pt_device *device, const pt_svm_round *round) {
    (void)device;
    for (const pt_svm_dual *dual = round->duals; dual < round->duals + round->count; dual++)
        for (int s = 0; s < pt_svm_set_size(dual, SET_SIZE); s++) pt_svm_commit(round, dual, s);
}

/* ---- Solving ---- */

typedef struct {
    _Alignas(64) float f[SET_SIZE];
    float diagonal[SET_SIZE];
    uint32_t up[SET_SIZE], low[SET_SIZE]; /* all ones, or 0 */
    int32_t items[SET_SIZE];
    bool has_row[SET_SIZE];
    pt_svm_member members[SET_SIZE];
    int size; /* padded to whole vectors */
    const pt_svm_round *round;
    float *block;
    const pt_svm_dual *dual;
    double middle; /* of the gap */
} working_set;

INLINED void decay_row(float *row, int size, float decay) {
    if (decay == 0) return;
    for (int s = 0; s < size; s++) row[s] = power_of_two(decay * row[s]);
}

/* A set of all the variables is two runs of a row. */
INLINED void gather(const working_set *set, const float *whole, float *restrict row) {
    int64_t s = 0;
    for (int r = 0; r < 2 && pt_svm_variables(set->dual) <= SET_SIZE; r++) {
        const pt_svm_run run = set->dual->runs[r];
        memcpy(row + s, whole + run.first, run.count * sizeof *row);
        s += run.count;
    }
    for (; s < set->size; s++) row[s] = whole[set->items[s]];
}

/* Few of a set's variables move, but those do so several times, so a row is gathered when it is first wanted. */
INLINED const float *row_of(working_set *set, int slot) {
    float *restrict row = set->block + slot * set->round->block_side;
    if (set->has_row[slot]) return row;
    if (set->round->matrix) gather(set, set->round->matrix + set->items[slot] * set->round->matrix_stride, row);
    decay_row(row, set->size, set->dual->decay);
    set->has_row[slot] = true;
    return row;
}

INLINED void mark(working_set *set, int s) {
    set->up[s] = -(uint32_t)(set->members[s].b < set->members[s].box.most);
    set->low[s] = -(uint32_t)(set->members[s].b > set->members[s].box.least);
}

/* Returns the gap. */
INLINED double load(working_set *set) {
    const pt_svm_round *round = set->round;
    double least = INFINITY, most = -INFINITY;
    for (int s = 0; s < set->size; s++) {
        const pt_svm_member *member = &set->members[s];
        set->members[s] = pt_svm_member_of(round, set->dual, s);
        mark(set, s);
        if (set->up[s] && member->f < least) least = member->f;
        if (set->low[s] && member->f > most) most = member->f;
    }
    set->middle = (least + most) / 2;
    return most - least;
}

INLINED void prepare(working_set *set) {
    const pt_svm_round *round = set->round;
    for (int s = 0; s < set->size; s++) {
        const int64_t item = set->members[s].item;
        set->f[s] = (float)(set->members[s].f - set->middle);
        set->items[s] = (int32_t)item;
        set->has_row[s] = false;
        set->diagonal[s] =
            round->matrix ? round->matrix[item * (round->matrix_stride + 1)] : set->block[s * (round->block_side + 1)];
    }
    decay_row(set->diagonal, set->size, set->dual->decay);
}

/* Adds step × (row u − row l) to f, and returns the key of the least f in UP. */
INLINED uint32_t advance(working_set *restrict set, float step, const float *row_u, const float *row_l) {
    uint32_t best = UINT32_MAX;
    const int size = set->size;
    for (int s = 0; s < size; s++) {
        set->f[s] += step * (row_u[s] - row_l[s]);
        const uint32_t key = pt_svm_key(set->f[s], s) | ~set->up[s];
        best = key < best ? key : best;
    }
    return best;
}

/* The slot in LOW whose step with u gains the most, or −1 if the set's gap is below the goal. */
INLINED int find_partner(const working_set *set, int u, const float *row_u, float goal) {
    const float f_u = set->f[u], k_uu = set->diagonal[u];
    uint32_t best = 0, violates = 0;
    for (int s = 0; s < set->size; s++) {
        const float slope = set->f[s] - f_u;
        const float gain = slope * slope / pt_svm_curvature(k_uu, set->diagonal[s], row_u[s]);
        const uint32_t key = pt_svm_key(gain, s) & set->low[s] & -(uint32_t)(slope > 0);
        best = key > best ? key : best;
        violates |= set->low[s] & -(uint32_t)(slope >= goal);
    }
    return violates ? pt_svm_slot_of(best) : -1;
}

INLINED int take_steps(working_set *set, float goal, int most_steps) {
    prepare(set);
    uint32_t key = advance(set, 0, set->diagonal, set->diagonal);
    int steps = 0;
    for (; steps < most_steps && key != UINT32_MAX; steps++) {
        const int u = pt_svm_slot_of(key);
        const float *row_u = row_of(set, u);
        const int l = find_partner(set, u, row_u, goal);
        if (l < 0) break;
        pt_svm_member *up = &set->members[u], *low = &set->members[l];
        double step = (set->f[l] - set->f[u]) / pt_svm_curvature(set->diagonal[u], set->diagonal[l], row_u[l]);
        if (step > up->box.most - up->b) step = up->box.most - up->b;
        if (step > low->b - low->box.least) step = low->b - low->box.least;
        up->b = pt_svm_raised(up->b, up->box.most, step);
        low->b = pt_svm_lowered(low->b, low->box.least, step);
        mark(set, u);
        mark(set, l);
        key = advance(set, (float)step, row_u, row_of(set, l));
    }
    return steps;
}

PT_VECTORIZED static void solve_set(const pt_svm_round *round, const pt_svm_dual *dual, int64_t block) {
    const int size = pt_svm_set_size(dual, SET_SIZE);
    working_set set;
    set.size = (int)pt_round_up(size, 16);
    set.round = round;
    set.block = round->blocks + block * round->block_side * round->block_side;
    set.dual = dual;
    const double gap = load(&set);
    const int steps = gap >= round->gap ? take_steps(&set, pt_svm_goal(round, dual, gap), dual->most_steps) : 0;
    for (int s = 0; s < size; s++) dual->set[s] = (pt_svm_slot){set.members[s].b, set.members[s].index};
    dual->set[size] = (pt_svm_slot){gap, steps};
}

static void solve(pt_device *device, const pt_svm_round *round) {
#pragma omp parallel for schedule(dynamic) num_threads(threads_for(                                                    \
    device, pt_min(round->count, round->block_count), round->count * round->block_side * round->block_side))
    for (int64_t d = 0; d < round->count; d++)
        solve_set(round, &round->duals[d], round->matrix ? omp_get_thread_num() : d);
}

/* ---- Sums ---- */

INLINED double value_of(const void *row, int64_t j, pt_type type, bool decays, float decay) {
    if (type == PT_FLOAT64) return ((const double *)row)[j];
    return decays ? power_of_two(decay * ((const float *)row)[j]) : ((const float *)row)[j];
}

/* Several terms at a time, for fewer passes over `to` and more rows on their way from memory. */
INLINED void add_terms(const pt_svm_sum *sum, const pt_svm_term *terms, int64_t first, int64_t end, pt_type type,
                       bool decays) {
    enum { TOGETHER = 4 };
    double *restrict to = sum->to;
    const int64_t column = sum->first_column;
    const float decay = sum->decay;
    int64_t t = 0;
    for (; t + TOGETHER <= sum->terms; t += TOGETHER) {
        pt_svm_term some[TOGETHER];
        memcpy(some, terms + t, sizeof some);
#pragma omp simd
        for (int64_t j = first; j < end; j++) {
            double total = to[j];
#pragma GCC unroll 4
            for (int k = 0; k < TOGETHER; k++)
                total += some[k].coefficient * value_of(some[k].row, column + j, type, decays, decay);
            to[j] = total;
        }
    }
    for (; t < sum->terms; t++) {
        const pt_svm_term term = terms[t];
        for (int64_t j = first; j < end; j++)
            to[j] += term.coefficient * value_of(term.row, column + j, type, decays, decay);
    }
}

PT_VECTORIZED static void add_columns(const pt_svm_sum *sum, const pt_svm_term *terms, int64_t first, int64_t end,
                                      pt_type type) {
    if (type == PT_FLOAT64)
        add_terms(sum, terms, first, end, PT_FLOAT64, false);
    else if (sum->decay == 0)
        add_terms(sum, terms, first, end, PT_FLOAT32, false);
    else
        add_terms(sum, terms, first, end, PT_FLOAT32, true);
}

/* Columns short of a whole vector would each cost as much as one. So the last vector's worth is added up aside, and
 * replaces those, whatever it overlaps. */
static void add_part(const pt_svm_sum *sum, const pt_svm_term *terms, int64_t first, int64_t end, pt_type type) {
    enum { VECTOR = 16 };
    const int64_t rest = end - first > VECTOR ? (end - first) % VECTOR : 0;
    add_columns(sum, terms, first, end - rest, type);
    if (!rest) return;
    double totals[VECTOR];
    memcpy(totals, sum->to + end - VECTOR, sizeof totals);
    pt_svm_sum last = *sum;
    last.to = totals;
    last.first_column += end - VECTOR;
    add_columns(&last, terms, 0, VECTOR, type);
    memcpy(sum->to + end - rest, totals + VECTOR - rest, rest * sizeof *totals);
}

static void add(pt_device *device, const pt_svm_sum *sums, int64_t count, const pt_svm_term *terms, pt_type type,
                int64_t most_columns) {
    enum { PART = 2048 };
    const int64_t parts = pt_ceil_div(most_columns, PART);
    int64_t work = 0;
    for (int64_t i = 0; i < count; i++) work += sums[i].columns * sums[i].terms;
#pragma omp parallel for collapse(2) schedule(dynamic) num_threads(threads_for(device, count *parts, work))
    for (int64_t i = 0; i < count; i++)
        for (int64_t part = 0; part < parts; part++)
            if (part * PART < sums[i].columns)
                add_part(&sums[i], terms + sums[i].first_term, part * PART, pt_min((part + 1) * PART, sums[i].columns),
                         type);
}

static void store(pt_device *device, const void *tile, pt_type type, int64_t rows, int64_t columns, float *to,
                  int64_t stride) {
#pragma omp parallel for num_threads(threads_for(device, rows, rows *columns))
    for (int64_t i = 0; i < rows; i++) {
        if (type == PT_FLOAT32)
            memcpy(to + i * stride, (const float *)tile + i * columns, columns * sizeof *to);
        else
            for (int64_t j = 0; j < columns; j++) to[i * stride + j] = (float)((const double *)tile)[i * columns + j];
    }
}

const pt_svm_ops pt_host_svm = {SET_SIZE, select_sets, solve, commit, add, store};

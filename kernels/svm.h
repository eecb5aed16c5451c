/* The steps of the SVM solver, for many problems side by side.
 *
 * One dual problem serves every type of SVM: minimise ½ bᵀKb + pᵀb, with Σ b fixed and each b_v in a box. The solver
 * keeps the gradient f = Kb + p. UP is the variables that may still grow, LOW those that may shrink, and the gap is
 * max f over LOW less min f over UP. A round selects a working set, solves for the set alone, commits the new b, and
 * adds the kernel rows of the variables that moved to f.
 *
 * No result depends on which other problems share a call, on the threads, or on where the kernel's values lie. */
#pragma once

#include "core/base/sizes.h"
#include "kernels/backend.h"

#include <math.h>
#include <string.h>

PT_BEGIN_C

enum { PT_SVM_LARGEST_SET = 1024 };

/* Some consecutive items. This rank keeps f for those from `own_first` to `own_end`. */
typedef struct {
    int64_t first, count;
    int64_t own_first, own_end;
} pt_svm_run;

typedef struct {
    double value;
    int64_t index; /* of a variable; −1 for none */
} pt_svm_slot;

/* A problem's variables are its first run's items, in [0, C w], and then its second run's, in [−C w, 0]. */
typedef struct {
    pt_svm_run runs[2];
    double C;
    float decay;      /* 0 if the kernel's values are stored; else K = 2^(decay × the stored value) */
    int32_t held_out; /* this fold's items have the box [0, 0] */
    int32_t most_steps;
    double *b, *f;
    int32_t *kept; /* the newer half of the last set, unless all the variables fit in a set */
    /* The working set, and one slot more, in which `solve` reports the gap that it found and its number of steps. */
    pt_svm_slot *set;
} pt_svm_dual;

/* All pointers are to device memory. */
typedef struct {
    const pt_svm_dual *duals;
    int64_t count;
    int set_size;
    double gap;            /* a problem with a smaller one is left as it is */
    const double *weights; /* each item's w */
    const int32_t *folds;

    /* With the matrix of all items, the blocks are scratch. Without, block i has the values among the set of dual i. */
    const float *matrix;
    int64_t matrix_stride;
    float *blocks;
    int64_t block_count, block_side; /* the side is a multiple of 16 */
} pt_svm_round;

typedef struct {
    const void *row;
    double coefficient;
} pt_svm_term;

/* to[j] += coefficient × K(row[first_column + j]), for j below `columns` and for each of some terms in turn. */
typedef struct {
    double *to;
    int64_t first_column, columns;
    int64_t first_term, terms;
    float decay;
} pt_svm_sum;

typedef struct pt_svm_ops {
    int set_size;

    /* Fills each set. Variable v lies in bucket v mod (size / 4). The first quarter has each bucket's least f in UP,
     * the second its least −f in LOW, and the rest is the kept half, which the first two pass over. That always
     * includes the worst pair. Ranks combine their sets with pt_svm_offer(). */
    void (*select)(pt_device *device, const pt_svm_round *round);
    /* Sequential minimal optimisation on each set, with Fan, Chen and Lin's second-order choice of pairs (2005). It
     * leaves each slot's new b as its value. */
    void (*solve)(pt_device *device, const pt_svm_round *round);
    /* Stores those, and leaves each slot's change as its value. */
    void (*commit)(pt_device *device, const pt_svm_round *round);

    /* No two of the sums overlap, and none has more than `most_columns`. `type` is that of the rows. */
    void (*add)(pt_device *device, const pt_svm_sum *sums, int64_t count, const pt_svm_term *terms, pt_type type,
                int64_t most_columns);
    /* Copies a dense tile into a matrix of floats. */
    void (*store)(pt_device *device, const void *tile, pt_type type, int64_t rows, int64_t columns, float *to,
                  int64_t stride);
} pt_svm_ops;

extern const pt_svm_ops pt_host_svm, pt_cuda_svm;

PT_END_C

/* ---- What the back ends share ---- */

PT_SHARED int64_t pt_svm_variables(const pt_svm_dual *dual) { return dual->runs[0].count + dual->runs[1].count; }

PT_SHARED int pt_svm_set_size(const pt_svm_dual *dual, int most) { return (int)pt_min(pt_svm_variables(dual), most); }

PT_SHARED int64_t pt_svm_item(const pt_svm_dual *dual, int64_t v) {
    return v < dual->runs[0].count ? dual->runs[0].first + v : dual->runs[1].first + v - dual->runs[0].count;
}

PT_SHARED bool pt_svm_owns(const pt_svm_dual *dual, int64_t v) {
    const int64_t item = pt_svm_item(dual, v);
    return v < dual->runs[0].count ? item >= dual->runs[0].own_first && item < dual->runs[0].own_end
                                   : item >= dual->runs[1].own_first && item < dual->runs[1].own_end;
}

typedef struct {
    double least, most;
} pt_svm_box;

PT_SHARED pt_svm_box pt_svm_box_of(const pt_svm_dual *dual, const double *weights, const int32_t *folds, int64_t v) {
    const int64_t item = pt_svm_item(dual, v);
    const double size = folds[item] == dual->held_out ? 0 : dual->C * weights[item];
    const pt_svm_box box = {v < dual->runs[0].count ? 0 : -size, v < dual->runs[0].count ? size : 0};
    return box;
}

/* The lesser value wins a slot, and then the lower index. */
PT_SHARED void pt_svm_offer(pt_svm_slot *slot, double value, int64_t index) {
    if (value < slot->value || (value == slot->value && index < slot->index)) slot->value = value, slot->index = index;
}

/* Offers a variable to its bucket's two slots. */
PT_SHARED void pt_svm_compete(const pt_svm_round *round, const pt_svm_dual *dual, int64_t v, int bucket,
                              pt_svm_slot *up, pt_svm_slot *low) {
    const pt_svm_box box = pt_svm_box_of(dual, round->weights, round->folds, v);
    const double b = dual->b[v], f = dual->f[v];
    if (!pt_svm_owns(dual, v) || v == dual->kept[bucket] || v == dual->kept[bucket + round->set_size / 4]) return;
    if (b < box.most) pt_svm_offer(up, f, v);
    if (b > box.least) pt_svm_offer(low, -f, v);
}

/* The slot of a variable that is in the set without competing. */
PT_SHARED pt_svm_slot pt_svm_seat(const pt_svm_dual *dual, int64_t v) {
    const pt_svm_slot slot = {v >= 0 && pt_svm_owns(dual, v) ? dual->f[v] : INFINITY, v};
    return slot;
}

/* A slot as `solve` takes it. One that is empty, or repeats another's variable, has no index and cannot move. */
typedef struct {
    int64_t index, item;
    double b, f;
    pt_svm_box box;
} pt_svm_member;

PT_SHARED pt_svm_member pt_svm_member_of(const pt_svm_round *round, const pt_svm_dual *dual, int s) {
    const int buckets = round->set_size / 4;
    const bool low = pt_svm_variables(dual) > round->set_size && s >= buckets && s < 2 * buckets;
    const int64_t v = s < pt_svm_set_size(dual, round->set_size) ? dual->set[s].index : -1;
    pt_svm_member member = {-1, pt_svm_item(dual, 0), 0, 0, {0, 0}};
    if (v < 0 || (low && v == dual->set[s - buckets].index)) return member;
    member.index = v;
    member.item = pt_svm_item(dual, v);
    member.b = dual->b[v];
    member.f = low ? -dual->set[s].value : dual->set[s].value;
    member.box = pt_svm_box_of(dual, round->weights, round->folds, v);
    return member;
}

/* The gap at which a set's steps end. A set of all the variables is worth solving further than one that will change. */
PT_SHARED float pt_svm_goal(const pt_svm_round *round, const pt_svm_dual *dual, double gap) {
    return (float)fmax(0.9 * round->gap, gap * (pt_svm_variables(dual) > round->set_size ? 0.1 : 1e-4));
}

/* Within a round, f is a float, measured from the middle of the gap. Pairs are chosen by keys, which are a float's
 * leading bits and then the slot's number, so that one comparison of integers finds both. */
PT_SHARED uint32_t pt_svm_key(float value, uint32_t s) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits ^= (uint32_t)((int32_t)bits >> 31) | 1U << 31; /* now in the order of the values */
    return (bits & -(uint32_t)PT_SVM_LARGEST_SET) | s;
}

PT_SHARED int pt_svm_slot_of(uint32_t key) { return (int)(key % PT_SVM_LARGEST_SET); }

/* The objective's curvature along the pair (u, l). */
PT_SHARED float pt_svm_curvature(float k_uu, float k_ll, float k_ul) {
    const float eta = (k_uu - k_ul) + (k_ll - k_ul);
    return eta > 1e-12F ? eta : 1e-12F;
}

/* A variable that takes all its room lands exactly on its bound. */
PT_SHARED double pt_svm_raised(double b, double most, double step) {
    return step < most - b ? fmin(b + step, most) : most;
}

PT_SHARED double pt_svm_lowered(double b, double least, double step) { return -pt_svm_raised(-b, -least, step); }

PT_SHARED void pt_svm_commit(const pt_svm_round *round, const pt_svm_dual *dual, int s) {
    pt_svm_slot *slot = &dual->set[s];
    if (pt_svm_variables(dual) > round->set_size && s < round->set_size / 2) dual->kept[s] = (int32_t)slot->index;
    if (slot->index < 0) return;
    const double before = dual->b[slot->index];
    dual->b[slot->index] = slot->value;
    slot->value -= before;
}

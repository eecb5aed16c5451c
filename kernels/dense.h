/* The small set of dense operations behind `normalize`, `center`, `tune` and sums of rows.
 *
 * Every pointer is to device memory, and every operation queues its work. The matrices of one call share a precision;
 * plain vectors are float64. What does not go to BLAS is computed in float64 and rounded once, and sums are taken in
 * an order that the shape alone decides, so no result depends on the thread count. */
#pragma once

#include "kernels/backend.h"

PT_BEGIN_C

/* Row-major with no gaps, and not empty. Those given to `scale` and `add_scaled` have under 2³¹ entries. */
typedef struct {
    void *values;
    int64_t rows, columns;
    pt_type precision;
} pt_dense;

/* Functions of an entry x and a constant c. */
typedef enum {
    PT_DENSE_ADD,        /* x + c */
    PT_DENSE_AT_LEAST,   /* max(x, c) */
    PT_DENSE_RECIPROCAL, /* 1 / x, and 0 for 0 */
    PT_DENSE_SQUARE,
    PT_DENSE_ROOT,
    PT_DENSE_EXP /* exp(c x) */
} pt_dense_function;

/* Kingma and Ba's Adam, climbing: each parameter has a running mean of its gradient, and one of that squared. */
typedef struct {
    pt_dense parameters, first, second;
    double rate, first_decay, second_decay, epsilon;
} pt_adam;

typedef struct pt_dense_ops {
    /* c = a b, or a bᵀ if `transposed`. */
    void (*multiply)(pt_device *device, pt_dense a, pt_dense b, bool transposed, pt_dense c);
    void (*scale)(pt_device *device, pt_dense a, double factor);
    void (*add_scaled)(pt_device *device, pt_dense a, double factor, pt_dense b); /* a += factor b */

    void (*hadamard)(pt_device *device, pt_dense a, pt_dense b); /* a_ij ×= b_ij */
    void (*apply)(pt_device *device, pt_dense a, pt_dense_function function, double constant);

    /* a_ij ×= u_i v_j, and a_ij = factor a_ij + (u_i + v_j). With u = v, a symmetric matrix stays exactly so. */
    void (*scale_outer)(pt_device *device, pt_dense a, const double *u, const double *v);
    void (*add_outer)(pt_device *device, pt_dense a, double factor, const double *u, const double *v);
    void (*set_diagonal)(pt_device *device, pt_dense a, const double *diagonal); /* a is square; NULL for zeros */

    void (*row_sums)(pt_device *device, pt_dense a, double *sums);
    void (*column_sums)(pt_device *device, pt_dense a, double *sums);

    /* Whether |a_ij − b_ij| ≤ tolerance everywhere. NaN and ∞ equal nothing. */
    void (*almost_equal)(pt_device *device, pt_dense a, pt_dense b, double tolerance, bool *equal);

    void (*adam_moments)(pt_device *device, const pt_adam *adam, pt_dense gradient);
    void (*adam_parameters)(pt_device *device, const pt_adam *adam, int64_t updates); /* of the moments, so far */
} pt_dense_ops;

PT_SHARED int64_t pt_dense_count(pt_dense a) { return a.rows * a.columns; }
PT_SHARED size_t pt_dense_bytes(pt_dense a) { return pt_dense_count(a) * pt_real_bytes(a.precision); }

static inline pt_dense pt_dense_vector(double *values, int64_t count) {
    return (pt_dense){values, 1, count, PT_FLOAT64};
}

/* The sum of all entries. */
static inline void pt_dense_total(pt_device *device, pt_dense a, double *total) {
    device->backend->dense->row_sums(device, (pt_dense){a.values, 1, pt_dense_count(a), a.precision}, total);
}

PT_END_C

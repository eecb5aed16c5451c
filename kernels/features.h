/* What a measure of feature channels computes. A record is every channel's bins in turn, or for a sparse
 * channel a handle (see sparse.h).
 *
 * A channel gives a pair of items a sum S over its bins: its distance D, Σ min(x, y), or x·y. Every fast method
 * expands each value once, when a slab is prepared, and then needs one operation a term:
 *
 *     S = unscale × (own(x) + own(y) + cross × Σ op(expanded x, expanded y)).
 *
 * That is rooted for the Euclidean distance. Cosine and tanimoto instead have a ratio of the inner sum and the own
 * terms, and their S is D. Values are scaled by a power of two first, which is exact, so that nothing leaves the range
 * of the type. */
#pragma once

#include "core/base/kinds.h"
#include "core/base/sparse_set.h"
#include "kernels/backend.h"

PT_BEGIN_C

typedef enum {
    PT_DIRECT,      /* the definition, term by term; it keeps its relative accuracy however small S is */
    PT_FIXED_POINT, /* Σ |x − y| of values rounded to integers, an instruction a term; Σ min is (Σx + Σy − that)/2 */
    PT_MINIMUM,    /* tanimoto from Σ min, to which empty bins add nothing */
    PT_BINARY,     /* tanimoto of rows that have one value besides 0, whose Σ min is an exact matrix product */
    PT_HARMONIC,   /* chi2 as Σx + Σy − 4 Σ 1/(1/x + 1/y), several terms a division */
    PT_GEMM,       /* a matrix product; for a distance, |a|² + |b|² − 2 a·b of centred rows */
    PT_SPLIT_GEMM, /* the same on tensor cores, each factor the sum of two float16 parts: nearly float32's accuracy */
    PT_HALF_GEMM,  /* the same with one float16 part */
    PT_SERIES,     /* chi2 as the squared distance of rows expanded `rank`-fold, by PT_HALF_GEMM's product */
    PT_SPARSE,     /* the one method of a sparse channel */
    PT_METHODS
} pt_method;

typedef enum {
    PT_OP_CHI2,
    PT_OP_HARMONIC,
    PT_OP_SQUARE,
    PT_OP_ROOT,
    PT_OP_ABSOLUTE,
    PT_OP_MIN,
    PT_OP_INTEGER,
    PT_OP_DOT
} pt_op;

enum {
    PT_MAX_RANK = 12,
    PT_GEMM_BINS = 1024, /* PT_GEMM sums at most this many bins at a time, which bounds its rounding */
    PT_SPLIT_BINS = 512  /* and PT_SPLIT_GEMM this many */
};

typedef struct {
    pt_kernel kernel;
    int64_t offset, bins; /* in a record, counted in values */
    double share;         /* its weight over the sum of the weights */
    double gamma, coef0;  /* gamma is 1 for a kernel that has none */
    int degree;
    const struct pt_sparse_channel *sparse; /* NULL if it is dense */

    /* Set by pt_channel_set_method(). */
    pt_method method;
    pt_op op;
    double scale, unscale, cross;
    double least; /* scaled values are raised to this where `op` divides by them */

    double accuracy; /* PT_SPARSE: the relative error that a distance may have */

    int rank;                 /* expanded values a bin: 1 but for PT_SERIES */
    float knots[PT_MAX_RANK]; /* PT_SERIES, in scaled units */
    const float *centre;      /* [rank][bins], taken from the expanded rows of a distance by PT_OP_DOT; else NULL */
} pt_channel;

typedef struct pt_feature_spec {
    const pt_channel *channels;
    size_t count;
    pt_combine combine; /* PT_COMBINE_DISTANCE gives Σ share γ S, whatever the kernels */
    size_t record_bytes;
    pt_type records, work, values; /* the types of the input, the arithmetic and the result */
    bool empty_rows_match;         /* a ratio's K is 1 − D even for two empty rows, as a sum's distance needs */
} pt_feature_spec;

/* ---- In plain float64, from the definitions, with the same bits on every machine. Thread-safe. ---- */

/* A record's values in one channel: all of them, or those of a sparse channel that are not 0, with their columns among
 * the set's. */
typedef struct {
    const void *values;
    const int32_t *indices;
    int64_t count;
} pt_row_values;

pt_row_values pt_channel_values(const pt_channel *channel, pt_type records, const void *record);
pt_row_values pt_sparse_values(const pt_channel *channel, const pt_sparse_set *rows, int64_t row);

/* S of two whole records. */
double pt_channel_sum(const pt_channel *channel, pt_type records, const void *a, const void *b);

/* The channel as it is for one record: cosine's `scale` also brings the row to length 1. */
pt_channel pt_channel_for_record(const pt_channel *channel, pt_type records, const void *record);

/* The entry of the matrix. */
double pt_features_pair(const pt_feature_spec *spec, const void *a, const void *b);

/* K(a, a) + K(b, b) − 2 K(a, b) for PT_COMBINE_SUM, in a form that does not cancel. */
double pt_features_gap(const pt_feature_spec *spec, const void *a, const void *b);

/* ---- The back ends' measures ---- */

pt_status pt_reference_measure_features(pt_device *device, const pt_feature_spec *spec, pt_measure **measure,
                                        pt_error *err);
pt_status pt_cpu_measure_features(pt_device *device, const pt_feature_spec *spec, pt_measure **measure, pt_error *err);
pt_status pt_cuda_measure_features(pt_device *device, const pt_feature_spec *spec, pt_measure **measure, pt_error *err);

/* What each of them starts from: a measure with its own copy of the channels, and of their centres
 * in device memory. Channels of no weight are left out. */
typedef struct {
    pt_measure base;
    pt_feature_spec spec;
} pt_feature_measure;

pt_measure *pt_feature_measure_create(pt_device *device, const pt_feature_spec *spec, pt_error *err);

static inline const pt_feature_spec *pt_spec_of(const pt_measure *measure) {
    return &((const pt_feature_measure *)measure)->spec;
}

PT_END_C

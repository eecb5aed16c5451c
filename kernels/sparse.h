/* Sparse channels. A record holds only a handle; the rows themselves stay in one pool for the whole problem.
 *
 * Every kernel is a function of each row's own sum and of a sum over the columns that both rows have:
 *
 *     chi2 = Σx + Σy − 4 Σ xy / (x + y),    laplacian = Σ|x| + Σ|y| − 2 Σ overlap(x, y),    rbf = |x|² + |y|² − 2 x·y.
 *
 * The few columns that many rows have are *frequent*, and go to the back end's dense measure. For the *rare* ones a
 * slab has an inverted index, so the work follows the number of columns that a pair shares. All of it is in float64.
 * Those differences cancel for nearly equal rows, so such a pair is computed again, term by term, by a merge of its
 * rows. */
#pragma once

#include "kernels/expansion.h"

PT_BEGIN_C

/* ---- The rows, as they are packed once for a problem ---- */

typedef struct {
    int64_t first, rare, end; /* its entries: the frequent ones, and then the rare ones */
    double own;               /* its own term, less what the dense measure counts */
    double rounding;          /* its share of the error in a pair's sum */
} pt_packed_row;

/* In device memory. A rare entry's key is its column. A frequent one's is its number among those less their count, so
 * that the keys of a row ascend. Values are scaled, and for cosine of length 1. */
typedef struct {
    pt_packed_row *rows; /* the first set's, and then the second's */
    int32_t *keys;
    double *values;
    int32_t first_tag;
    int64_t first_count, frequent;
} pt_packed_rows;

typedef struct pt_sparse_channel {
    const pt_sparse_set *sets[2]; /* the second may be NULL */
    int64_t first_column;         /* of the channel, among theirs */

    /* Set when the rows are packed. */
    pt_packed_rows packed;
    double largest;     /* the value that decided their scale */
    int64_t count;      /* of the rows of both sets */
    int64_t longest;    /* the most entries of a row */
    int64_t *most_rare; /* [count + 1], on the host: the rare entries of so many different rows, at most */
} pt_sparse_channel;

/* The most that rounding takes from a sum of so many terms, as a share of their sizes. The term that is linear in the
 * count is for equal values, whose errors do not average out. */
PT_SHARED double pt_sparse_roundoff(int64_t terms) {
    return 0x1p-53 * (16 + 2 * sqrt((double)terms) + (double)terms / 16);
}

/* Whether the dense measure gives the whole distance over the frequent columns, and not only the inner sum. */
PT_SHARED bool pt_sparse_adds_distances(pt_kernel kernel) { return kernel == PT_CHI2 || kernel == PT_LAPLACIAN; }

/* Whether the inner sum is taken from the own terms somewhere, so that it can cancel. */
PT_SHARED bool pt_sparse_cancels(pt_kernel kernel) { return pt_kernel_has_distance(kernel); }

/* ---- Slabs ---- */

typedef struct {
    int32_t key, item; /* the item counts within its panel */
    double value;      /* expanded */
} pt_posting;

/* One channel's part of a slab. Its items are cut into panels, and each panel's rare entries are sorted into buckets by
 * a hash of their keys, so that nothing depends on the number of columns. */
typedef struct {
    int64_t count;
    uint32_t panel_buckets, buckets, capacity;
    unsigned long long *entries; /* how many are rare. Items that repeat can exceed the capacity, and get no index. */
    int64_t *rows;               /* each item's packed row */
    double *owns, *slacks;       /* a pair whose distance is under the sum of its slacks is merged */
    uint32_t *starts;            /* [buckets + 1] */
    pt_posting *postings;
    double *frequent; /* [count][packed.frequent], expanded: the dense measure's records */
    char *workspace;  /* for the back end */
    size_t workspace_bytes;
    char *dense_slab;
} pt_sparse_slab;

/* How one channel is computed. */
typedef struct {
    pt_packed_rows packed;
    pt_kernel kernel;
    pt_op op;
    int64_t handle_at; /* bytes into a record */
    double accuracy;
    pt_link link, merge_link;
} pt_sparse_method;

/* One channel's step of a tile: to = so_far + share × part, or exp(−that). */
typedef struct {
    pt_sparse_slab rows, columns;
    bool diagonal, exponential;
    const double *dense_sums; /* or NULL */
    double share;
    const void *so_far; /* or NULL; it may be `to` */
    void *to;
    pt_type so_far_type, to_type, exp_type;
} pt_sparse_tile;

/* What a back end adds to the arithmetic below. */
typedef struct {
    int64_t panel_items;
    /* Fills all of the slab but its dense part. */
    void (*index)(pt_device *device, const pt_sparse_method *method, const char *records, size_t record_bytes,
                  const pt_sparse_slab *slab);
    void (*compute)(pt_device *device, const pt_sparse_method *method, const pt_sparse_tile *tile);
} pt_sparse_ops;

extern const pt_sparse_ops pt_host_sparse;

bool pt_spec_has_sparse(const pt_feature_spec *spec);

/* A measure of channels of which some are sparse. It leaves the others to the back end's `measure_features`. */
pt_status pt_sparse_measure_create(pt_device *device, const pt_feature_spec *spec, const pt_sparse_ops *ops,
                                   pt_measure **measure, pt_error *err);

PT_END_C

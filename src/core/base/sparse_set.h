/* Sparse rows in compressed form (CSR), and the handle of fixed size by which a record names one of them. */
#pragma once

#include "core/base/real.h"

PT_BEGIN_C

enum { PT_MAX_SPARSE_WIDTH = INT32_MAX };

/* Each row's indices ascend, and none of its values is 0. Start it with the first three fields. */
typedef struct {
    pt_type precision;
    int32_t tag;      /* tells its handles from those of another set */
    int64_t nonzeros; /* until there are rows, an estimate */

    int64_t count;
    int64_t *starts; /* [count + 1] */
    int32_t *indices;
    void *values;
    int32_t *originals; /* for each row, the first that equals it */
} pt_sparse_set;

/* Equal rows of one set have equal handles, so equal items still have equal records. */
typedef struct {
    int32_t row, tag;
} pt_sparse_handle;

typedef struct {
    int64_t index;
    double value;
} pt_sparse_entry;

/* Sorts a row as it was given, adds up the values of a repeated index, and drops zeros. Returns how many are left. */
int64_t pt_sparse_entries_tidy(pt_sparse_entry *entries, int64_t count);

/* Makes room for `count` rows, all empty so far, of at most `nonzeros` values in all. On failure too, free them. */
pt_status pt_sparse_set_allocate(pt_sparse_set *rows, int64_t count, int64_t nonzeros, pt_error *err);

/* The last step, once the rows are filled in. */
pt_status pt_sparse_set_finish(pt_sparse_set *rows, pt_error *err);

void pt_sparse_set_free(pt_sparse_set *rows);

/* How many of these ascending indices are below `index`. */
int64_t pt_first_at_least(const int32_t *indices, int64_t count, int64_t index);

static inline double pt_sparse_set_bytes(const pt_sparse_set *rows, int64_t count) {
    return 12 * (double)count + (double)rows->nonzeros * (double)(sizeof(int32_t) + pt_real_bytes(rows->precision));
}

static inline pt_sparse_handle pt_sparse_handle_of(const pt_sparse_set *rows, int64_t row) {
    const pt_sparse_handle handle = {rows->originals[row], rows->tag};
    return handle;
}

PT_END_C

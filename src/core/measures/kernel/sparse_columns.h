/* A sparse channel's training values, column by column. */
#pragma once

#include "core/measures/kernel/problem.h"

/* In ascending order of their columns, and then of their rows. */
typedef struct {
    int64_t count;
    int32_t *columns;
    double *values;
} pt_sparse_columns;

/* Of every `step`-th training row. On failure too, free them. */
pt_status pt_sparse_columns_find(pt_sparse_columns *sorted, const pt_channel *channel, int64_t step, pt_error *err);
void pt_sparse_columns_free(pt_sparse_columns *sorted);

/* How many values there are in the column that starts at this one. */
int64_t pt_sparse_column_length(const pt_sparse_columns *sorted, int64_t first);

/* A sparse channel's training values, column by column. A radix sort needs nothing as large as the channel's width. */
#include "core/measures/kernel/sparse_columns.h"

#include "core/base/memory.h"

#include <stdlib.h>

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

static pt_status allocate(pt_sparse_columns *sorted, int64_t count, pt_error *err) {
    *sorted = (pt_sparse_columns){count, pt_alloc_buffer(count * sizeof *sorted->columns, err),
                                  pt_alloc_buffer(count * sizeof *sorted->values, err)};
    return sorted->columns && sorted->values ? PT_OK : PT_ENOMEM;
}

static void sort_by_digit(const pt_sparse_columns *from, int shift, const pt_sparse_columns *to) {
    int64_t places[DIGITS + 1] = {0};
    for (int64_t k = 0; k < from->count; k++) places[(from->columns[k] >> shift) % DIGITS + 1]++;
    for (int digit = 0; digit < DIGITS; digit++) places[digit + 1] += places[digit];
    for (int64_t k = 0; k < from->count; k++) {
        const int64_t place = places[(from->columns[k] >> shift) % DIGITS]++;
        to->columns[place] = from->columns[k];
        to->values[place] = from->values[k];
    }
}

pt_status pt_sparse_columns_find(pt_sparse_columns *sorted, const pt_channel *channel, int64_t step, pt_error *err) {
    const pt_sparse_set *rows = channel->sparse->sets[0];
    int64_t count = 0;
    for (int64_t i = 0; i < rows->count; i += step) count += pt_sparse_values(channel, rows, i).count;
    PT_TRY(allocate(sorted, count, err));
    sorted->count = 0;
    for (int64_t i = 0; i < rows->count; i += step) {
        const pt_row_values row = pt_sparse_values(channel, rows, i);
        for (int64_t k = 0; k < row.count; k++, sorted->count++) {
            sorted->columns[sorted->count] = (int32_t)(row.indices[k] - channel->sparse->first_column);
            sorted->values[sorted->count] = pt_real_get(rows->precision, row.values, k);
        }
    }
    pt_sparse_columns spare;
    const pt_status status = allocate(&spare, count, err);
    for (int shift = 0; !status && (channel->bins - 1) >> shift; shift += DIGIT_BITS) {
        const pt_sparse_columns from = *sorted;
        sort_by_digit(&from, shift, &spare);
        *sorted = spare;
        spare = from;
    }
    pt_sparse_columns_free(&spare);
    return status;
}

void pt_sparse_columns_free(pt_sparse_columns *sorted) {
    free(sorted->columns);
    free(sorted->values);
    *sorted = (pt_sparse_columns){0};
}

int64_t pt_sparse_column_length(const pt_sparse_columns *sorted, int64_t first) {
    int64_t end = first + 1;
    while (end < sorted->count && sorted->columns[end] == sorted->columns[first]) end++;
    return end - first;
}

/* A table's row as the list of its values that are not 0. */
#include "batch/readers/tables/table.h"
#include "core/base/memory.h"

#include <stdlib.h>

static pt_status add(pt_entries *entries, int64_t bin, double value, pt_error *err) {
    if (entries->count == (int64_t)entries->capacity)
        PT_TRY(pt_grow(&entries->at, &entries->capacity, entries->count + 1, sizeof *entries->at, err));
    entries->at[entries->count++] = (pt_sparse_entry){bin, value};
    return PT_OK;
}

static int by_column(const void *first, const void *second, void *picked) {
    const int64_t a = ((const int64_t *)picked)[*(const int32_t *)first],
                  b = ((const int64_t *)picked)[*(const int32_t *)second];
    return (a > b) - (a < b);
}

pt_status pt_table_order_bins(pt_table *table, pt_error *err) {
    free(table->bins_by_column);
    table->bins_by_column = table->picked ? pt_alloc(table->width, sizeof *table->bins_by_column, err) : NULL;
    if (!table->bins_by_column) return err->status;
    for (int32_t bin = 0; bin < table->width; bin++) table->bins_by_column[bin] = bin;
    qsort_r(table->bins_by_column, table->width, sizeof *table->bins_by_column, by_column, table->picked);
    return PT_OK;
}

/* `columns` may list a column more than once. */
static pt_status add_picked(const pt_table *table, pt_sparse_entry entry, pt_entries *bins, pt_error *err) {
    const int32_t *order = table->bins_by_column;
    int64_t low = 0;
    for (int64_t high = table->width; low < high;) {
        const int64_t middle = (low + high) / 2;
        if (table->picked[order[middle]] < entry.index)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < table->width && table->picked[order[low]] == entry.index; low++)
        PT_TRY(add(bins, order[low], entry.value, err));
    return PT_OK;
}

static pt_status read_sparse(pt_cursor *cursor, int64_t row, pt_entries *bins, pt_error *err) {
    const pt_table *table = cursor->table;
    PT_TRY(table->ops->read_entries(cursor, row, &cursor->stored, err));
    for (int64_t k = 0; k < cursor->stored.count; k++) {
        const pt_sparse_entry entry = cursor->stored.at[k];
        const int64_t bin = entry.index - table->first_picked;
        if (table->picked)
            PT_TRY(add_picked(table, entry, bins, err));
        else if (bin >= 0 && bin < table->width)
            PT_TRY(add(bins, bin, entry.value, err));
    }
    bins->count = pt_sparse_entries_tidy(bins->at, bins->count);
    for (int64_t k = 0; k < bins->count && table->bin_shift; k++) bins->at[k].index += table->bin_shift;
    return PT_OK;
}

static pt_status read_dense(pt_cursor *cursor, int64_t row, pt_entries *bins, pt_error *err) {
    const double *values = pt_cursor_read(cursor, row, err);
    for (int64_t k = 0; values && k < cursor->table->width; k++)
        if (values[k] != 0) PT_TRY(add(bins, k, values[k], err));
    return err->status;
}

pt_entries *pt_cursor_read_entries(pt_cursor *cursor, int64_t row, pt_error *err) {
    cursor->bins.count = 0;
    return (pt_table_is_sparse(cursor->table) ? read_sparse : read_dense)(cursor, row, &cursor->bins, err)
               ? NULL
               : &cursor->bins;
}

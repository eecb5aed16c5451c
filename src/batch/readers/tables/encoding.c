/* Applying what a channel has learnt to a row. */
#include "batch/readers/tables/encoding.h"

#include "batch/readers/tables/number.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

void pt_encoding_free(pt_encoding *encoding) {
    pt_array_free(&encoding->category);
    pt_array_free(&encoding->fill);
    pt_array_free(&encoding->mean);
    pt_array_free(&encoding->scale);
}

char *pt_cursor_category(const pt_cursor *cursor, int64_t column, double value, pt_category_buffer *buffer) {
    const double shortened_from = 1e15; /* a longer number is a name, which 15 digits could merge with another */
    const pt_table *table = cursor->table;
    if (table->delimiter) {
        char *cell = cursor->cells.text[table->margin + column];
        if (!*cell)
            value = NAN;
        else if (!pt_number_is(cell, table->survey.decimal, &value) || fabs(value) >= shortened_from)
            return cell;
    }
    if (isnan(value))
        snprintf(buffer->text, sizeof buffer->text, "NA");
    else
        snprintf(buffer->text, sizeof buffer->text, "%.*g", fabs(value) < shortened_from ? 15 : 17, value + 0.0);
    return buffer->text;
}

/* A column's bins lie side by side. */
static void mark_categories(char *const *categories, const pt_cursor *cursor, double *picked) {
    const pt_table *table = cursor->table;
    pt_category_buffer buffer;
    const char *held = "";
    for (int64_t k = 0, column = PT_NO_COLUMN; k < table->width; k++) {
        if (!*categories[k]) continue;
        if (table->picked[k] != column) {
            column = table->picked[k];
            held = pt_cursor_category(cursor, column, picked[k], &buffer);
        }
        picked[k] = !strcmp(held, categories[k]);
    }
}

double *pt_encoding_read(const pt_encoding *encoding, pt_cursor *cursor, int64_t row, pt_error *err) {
    double *picked = pt_cursor_read(cursor, row, err);
    if (!picked || !encoding) return picked;
    const double *fill = encoding->fill.data, *mean = encoding->mean.data, *scale = encoding->scale.data;
    const int64_t count = cursor->table->training_bins.count;
    double *bins = picked + cursor->table->training_bins.first;
    if (encoding->category.data) mark_categories(encoding->category.data, cursor, picked);
    for (int64_t k = 0; fill && k < count; k++) bins[k] = isnan(bins[k]) ? fill[k] : bins[k];
    for (int64_t k = 0; mean && k < count; k++) bins[k] -= mean[k];
    for (int64_t k = 0; scale && k < count; k++) bins[k] /= scale[k];
    return picked;
}

pt_entries *pt_encoding_read_entries(const pt_encoding *encoding, pt_cursor *cursor, int64_t row, pt_error *err) {
    pt_entries *bins = pt_cursor_read_entries(cursor, row, err);
    if (!bins || !encoding) return bins;
    const double *fill = encoding->fill.data, *scale = encoding->scale.data;
    const pt_stretch trained = cursor->table->training_bins;
    for (int64_t k = 0; (fill || scale) && k < bins->count; k++) {
        pt_sparse_entry *entry = &bins->at[k];
        const int64_t bin = entry->index - trained.first;
        if (bin < 0 || bin >= trained.count) continue;
        if (fill && isnan(entry->value)) entry->value = fill[bin];
        if (scale) entry->value /= scale[bin];
    }
    return bins;
}

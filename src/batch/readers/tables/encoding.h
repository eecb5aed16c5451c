/* What a channel learns from its training rows, and then applies to every row: categories, the values that fill gaps,
 * and each column's mean and deviation. */
#pragma once

#include "batch/readers/tables/stack.h"
#include "core/base/array.h"

enum { PT_MOST_CATEGORIES = 10000 };

/* Each array has an element for each of the training bins, or has no data. */
typedef struct pt_encoding {
    pt_array category;    /* PT_STRING: the bin is 1 if its column holds this, and else 0; "" for a bin of numbers */
    pt_array fill;        /* stands in for a missing value */
    pt_array mean, scale; /* a value then becomes (value − mean) / scale */
} pt_encoding;

void pt_encoding_free(pt_encoding *encoding);

static inline bool pt_bin_is_category(const pt_encoding *encoding, int64_t bin) {
    return encoding->category.data && *((char **)encoding->category.data)[bin];
}

/* ---- encoding.c ---- */

/* As pt_cursor_read(), but the values are encoded, unless `encoding` is NULL. */
double *pt_encoding_read(const pt_encoding *encoding, pt_cursor *cursor, int64_t row, pt_error *err);

/* The same for pt_cursor_read_entries(). The encoding must have no categories and no means. */
pt_entries *pt_encoding_read_entries(const pt_encoding *encoding, pt_cursor *cursor, int64_t row, pt_error *err);

/* The category that a column holds in the row just read, which for an array is `value`. Numbers are written in one way,
 * so that 1 and 1.0 are the same, and so is a missing value. The text may lie in `buffer`. */
typedef struct {
    char text[32];
} pt_category_buffer;

char *pt_cursor_category(const pt_cursor *cursor, int64_t column, double value, pt_category_buffer *buffer);

/* ---- categories.c ---- */

/* `stacks` are a channel's settled sources, of which the first is for training. Gives them all the encoding, and a bin
 * for each category that the training rows have. On failure too, free the encoding. */
pt_status pt_categories_learn(pt_stack *stacks, size_t count, pt_encoding *encoding, pt_error *err);

/* Warns if some rows have a category that no bin stands for. */
pt_status pt_categories_warn_of_unseen(const pt_stack *stack, pt_error *err);

/* ---- moments.c ---- */

/* Gives the encoding zeroed arrays for what the channel asks for, if anything. */
pt_status pt_moments_prepare(const pt_stack *train, const pt_job_channel *channel, pt_encoding *encoding,
                             pt_error *err);

/* Fills those arrays from the training rows. */
pt_status pt_moments_learn(const pt_stack *train, pt_encoding *encoding, pt_error *err);

/* Warns if the distances between the first rows come mostly from one column, for no better reason than its unit. */
pt_status pt_moments_warn_of_spread(const pt_stack *train, const pt_job_channel *channel, pt_error *err);

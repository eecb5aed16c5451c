/* The part of a stored matrix that is exported. */
#include "batch/cli/export/view.h"

#include "batch/readers/describe.h"
#include "core/base/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const size_t block_bytes = 8 * PT_MIB;

static pt_status pick_slice(pt_slice slice, pt_picks *picks, pt_error *err) {
    const pt_range range = pt_slice_apply(slice, picks->length);
    picks->count = range.count;
    picks->items = pt_alloc(range.count, sizeof *picks->items, err);
    for (int64_t i = 0; picks->items && i < range.count; i++) picks->items[i] = range.first + i * range.step;
    return err->status;
}

static pt_status pick_source(const char *text, pt_picks *picks, pt_error *err) {
    char *copy = pt_format(err, "%s", text);
    if (!copy) return PT_ENOMEM;
    pt_shard shard = pt_shard_from_text(copy);
    pt_array indices = {0};
    pt_source_read_indices(&(pt_source){&shard, 1}, picks->length, &indices, err);
    picks->items = indices.data;
    picks->count = indices.shape[0];
    free(copy);
    return err->status;
}

static pt_status pick(const char *option, const char *text, pt_picks *picks, pt_error *err) {
    pt_slice slice = {.step = 1};
    if (!text || pt_slice_parse(text, &slice))
        pick_slice(slice, picks, err);
    else if (!text[strspn(text, "0123456789:,- ")])
        pt_error_set(err, PT_EUSAGE, "%s is \"%s\"; it must be a slice, such as 0:100 or ::2, or a file of indices",
                     option, text);
    else
        pick_source(text, picks, err);
    if (!picks->count)
        pt_error_set(err, PT_EUSAGE, "%s %s picks none of the %" PRId64 " that the matrix has", option, text,
                     picks->length);
    return err->status;
}

/* For each column of the full width, where it is stored; NULL if the matrix is stored at full width. */
static int64_t *find_stored_columns(pt_export_view *view, pt_error *err) {
    const int64_t stored = view->columns.length = view->stored->columns;
    if (strcmp(view->stored->name, "test") != 0) return NULL;
    pt_datasets datasets = {0};
    int64_t *places = NULL;
    if (pt_result_file_datasets(view->file, "/test_columns", &datasets, err) || !datasets.count) goto done;
    const int64_t *items = pt_datasets_data(&datasets, "/test_columns", PT_INT64, stored);
    const int64_t *width = pt_datasets_data(&datasets, "/test_columns@training_items", PT_INT64, 1);
    bool valid = items && width && *width <= PT_MAX_ITEMS;
    for (int64_t j = 0; valid && j < stored; j++) valid = items[j] >= 0 && items[j] < *width;
    if (!valid) {
        pt_error_set(err, PT_EDATA, "%s: /test_columns does not fit /test; check the file with `pairtile verify`",
                     view->file->path);
        goto done;
    }
    view->columns.length = *width;
    places = pt_alloc(*width, sizeof *places, err);
    if (!places) goto done;
    for (int64_t j = 0; j < *width; j++) places[j] = -1;
    for (int64_t j = 0; j < stored; j++) places[items[j]] = j;
done:
    pt_datasets_free(&datasets);
    return places;
}

static size_t stored_row_bytes(const pt_export_view *view) {
    return view->stored->columns * pt_real_bytes(view->precision);
}

pt_status pt_export_view_open(pt_export_view *view, const char *rows, const char *columns, pt_error *err) {
    int64_t *places = find_stored_columns(view, err);
    view->rows.length = view->stored->rows;
    if (err->status || pick("--rows", rows, &view->rows, err) || pick("--columns", columns, &view->columns, err))
        goto done;
    view->block_capacity = pt_min(view->rows.count, pt_ceil_div(block_bytes, stored_row_bytes(view)));
    view->block = pt_alloc_buffer(view->block_capacity * stored_row_bytes(view), err);
    if (!places && !columns) goto done;
    view->row = pt_alloc(view->columns.count, pt_real_bytes(view->precision), err);
    view->sources = pt_alloc(view->columns.count, sizeof *view->sources, err);
    for (int64_t j = 0; view->sources && j < view->columns.count; j++)
        view->sources[j] = places ? places[view->columns.items[j]] : view->columns.items[j];
done:
    free(places);
    return err->status;
}

void pt_export_view_free(pt_export_view *view) {
    free(view->rows.items);
    free(view->columns.items);
    free(view->sources);
    free(view->block);
    free(view->row);
}

/* Reads the longest run of consecutive rows that starts at picked row `first` and fits the block. */
static pt_status read_block(pt_export_view *view, int64_t first, pt_error *err) {
    const int64_t *items = view->rows.items + first, most = pt_min(view->block_capacity, view->rows.count - first);
    int64_t count = 1;
    while (count < most && items[count] == items[0] + count) count++;
    view->block_first = first;
    view->block_end = first + count;
    return pt_result_file_read(view->file, view->stored, items[0], count, view->precision, view->block, err);
}

static pt_status check_narrowed(const pt_export_view *view, int64_t i, const float *row, pt_error *err) {
    for (int64_t j = 0; j < view->columns.count; j++)
        if (isinf(row[j]))
            return pt_fail(err, PT_EDATA, "%s: /%s[%" PRId64 ", %" PRId64 "] is too large for float32; keep float64",
                           view->file->path, view->stored->name, view->rows.items[i], view->columns.items[j]);
    return PT_OK;
}

const void *pt_export_view_row(pt_export_view *view, int64_t i, pt_error *err) {
    if (i >= view->block_end && read_block(view, i, err)) return NULL;
    const void *row = view->block + (i - view->block_first) * stored_row_bytes(view);
    if (view->sources) {
        for (int64_t j = 0; j < view->columns.count; j++)
            if (view->sources[j] >= 0)
                pt_real_set(view->precision, view->row, j, pt_real_get(view->precision, row, view->sources[j]));
        row = view->row;
    }
    const bool narrowed = view->stored->type == PT_FLOAT64 && view->precision == PT_FLOAT32;
    return narrowed && check_narrowed(view, i, row, err) ? NULL : row;
}

/* Exporting as text: CSV, and LIBSVM's format for precomputed kernels. */
#include "batch/cli/export/digits.h"
#include "batch/cli/export/formats.h"
#include "batch/cli/export/labels.h"
#include "core/base/memory.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BUFFER_BYTES = 1 << 18, MOST_ENTRY_BYTES = PT_MOST_INTEGER_BYTES + PT_MOST_REAL_BYTES + 8 };

typedef struct {
    pt_out_file *out;
    char *buffer, *end;
} text;

static text text_open(pt_out_file *out, pt_error *err) {
    char *buffer = pt_alloc_buffer(BUFFER_BYTES, err);
    return (text){out, buffer, buffer};
}

static void text_flush(text *t, pt_error *err) {
    if (!err->status) pt_out_file_write(t->out, t->buffer, t->end - t->buffer, err);
    t->end = t->buffer;
}

static void make_room_for_entry(text *t, pt_error *err) {
    if (t->end - t->buffer > BUFFER_BYTES - MOST_ENTRY_BYTES) text_flush(t, err);
}

static pt_status text_close(text *t, pt_error *err) {
    text_flush(t, err);
    free(t->buffer);
    return err->status;
}

pt_status pt_export_csv(pt_export *export, pt_error *err) {
    pt_export_view *view = &export->view;
    text t = text_open(&export->out, err);
    for (int64_t i = 0; i < view->rows.count && !err->status; i++) {
        const void *row = pt_export_view_row(view, i, err);
        for (int64_t j = 0; row && j < view->columns.count; j++) {
            make_room_for_entry(&t, err);
            t.end = pt_put_real(t.end, pt_real_get(view->precision, row, j), view->precision);
            *t.end++ = j + 1 < view->columns.count ? ',' : '\n';
        }
    }
    return text_close(&t, err);
}

/* svm-train finds an item's column by its serial number. So for each item of a symmetric matrix, this is its place
 * among the picked columns, from 1, or 0 if it has none. */
static int64_t *find_serial_numbers(const pt_picks *columns, pt_error *err) {
    int64_t *serials = pt_alloc(columns->length, sizeof *serials, err);
    for (int64_t j = 0; serials && j < columns->count; j++) serials[columns->items[j]] = j + 1;
    return serials;
}

/* svm-train rejects a subnormal number as out of range. */
static void put_libsvm_entries(text *t, const pt_export_view *view, const void *row, pt_error *err) {
    const double least = view->precision == PT_FLOAT64 ? DBL_MIN : FLT_MIN;
    for (int64_t j = 0; j < view->columns.count; j++) {
        const double value = pt_real_get(view->precision, row, j);
        make_room_for_entry(t, err);
        *t->end++ = ' ';
        t->end = pt_put_integer(t->end, j + 1);
        *t->end++ = ':';
        t->end = pt_put_real(t->end, fabs(value) < least ? 0 : value, view->precision);
    }
    *t->end++ = '\n';
}

pt_status pt_export_libsvm(pt_export *export, pt_error *err) {
    pt_export_view *view = &export->view;
    pt_export_labels labels;
    pt_export_labels_read(view->file, view->stored, &labels, err);
    int64_t *serials = export->symmetric ? find_serial_numbers(&view->columns, err) : NULL;
    text t = text_open(&export->out, err);
    for (int64_t i = 0; i < view->rows.count && !err->status; i++) {
        const int64_t item = view->rows.items[i];
        const void *row = pt_export_view_row(view, i, err);
        if (!row) break;
        make_room_for_entry(&t, err);
        t.end = mempcpy(pt_put_label(t.end, &labels, item), " 0:", 3);
        t.end = pt_put_integer(t.end, serials && serials[item] ? serials[item] : i + 1);
        put_libsvm_entries(&t, view, row, err);
    }
    if (!text_close(&t, err)) pt_export_labels_print(&labels, export->out.draft ? stdout : stderr);
    free(serials);
    pt_export_labels_free(&labels);
    return err->status;
}

/* Exporting to NumPy's .npy: a whole matrix, or the condensed upper triangle that SciPy's clustering takes. */
#include "batch/cli/export/formats.h"
#include "core/base/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Version 1.0: a magic string, the length of the rest, and a Python dict padded so that the data is aligned. */
static pt_status write_header(pt_export *export, const char *shape, pt_error *err) {
    enum { BYTES = 128, DICT_START = 10 };
    char header[BYTES + 1] = {'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, BYTES - DICT_START, 0};
    const char *type = export->integers ? "i4" : export->view.precision == PT_FLOAT64 ? "f8" : "f4";
    const int end = DICT_START + snprintf(header + DICT_START, sizeof header - DICT_START,
                                          "{'descr': '%c%s', 'fortran_order': False, 'shape': (%s), }",
                                          __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>', type, shape);
    memset(header + end, ' ', BYTES - end);
    header[BYTES - 1] = '\n';
    return pt_out_file_write(&export->out, header, BYTES, err);
}

pt_status pt_export_npy(pt_export *export, pt_error *err) {
    pt_export_view *view = &export->view;
    const int64_t rows = view->rows.count, columns = view->columns.count;
    char shape[64];
    if (view->stored->axes == 3 && !view->sources)
        snprintf(shape, sizeof shape, "%" PRId64 ", %" PRId64 ", %" PRId64, rows, view->stored->shape[1],
                 view->stored->shape[2]);
    else
        snprintf(shape, sizeof shape, "%" PRId64 ", %" PRId64, rows, columns);
    int32_t *integers = export->integers ? pt_alloc(columns, sizeof *integers, err) : NULL;
    write_header(export, shape, err);
    for (int64_t i = 0; i < rows && !err->status; i++) {
        const void *row = pt_export_view_row(view, i, err);
        if (!row) break;
        for (int64_t j = 0; integers && j < columns; j++) integers[j] = (int32_t)pt_real_get(view->precision, row, j);
        pt_out_file_write(&export->out, integers ? integers : row,
                          columns * (integers ? sizeof *integers : pt_real_bytes(view->precision)), err);
    }
    free(integers);
    return err->status;
}

pt_status pt_export_condensed(pt_export *export, pt_error *err) {
    pt_export_view *view = &export->view;
    const int64_t n = view->rows.count;
    const size_t bytes = pt_real_bytes(view->precision);
    if (view->columns.count != n || memcmp(view->rows.items, view->columns.items, n * sizeof(int64_t)) != 0)
        return pt_fail(err, PT_EUSAGE, "a condensed matrix has the same items on both axes; give --rows alone");
    char shape[32];
    snprintf(shape, sizeof shape, "%" PRId64 ",", n * (n - 1) / 2);
    write_header(export, shape, err);
    for (int64_t i = 0; i + 1 < n && !err->status; i++) {
        const char *row = pt_export_view_row(view, i, err);
        if (row) pt_out_file_write(&export->out, row + (i + 1) * bytes, (n - i - 1) * bytes, err);
    }
    return err->status;
}

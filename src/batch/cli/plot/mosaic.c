/* A matrix averaged down to at most a cell a pixel. */
#include "batch/cli/plot/mosaic.h"

#include "batch/cli/plot/figure.h"
#include "batch/console/console.h"
#include "core/base/memory.h"

#include <stdlib.h>

enum { BLOCK_BYTES = 32 << 20 };

static pt_status mosaic_create(pt_mosaic *m, int64_t rows, int64_t columns, pt_error *err) {
    *m = (pt_mosaic){rows, columns, pt_min(rows, PT_PLOT_SIDE), pt_min(columns, PT_PLOT_SIDE), NULL};
    m->cells = pt_alloc(m->down * m->across, sizeof *m->cells, err);
    return m->cells ? PT_OK : PT_ENOMEM;
}

/* Entry i of `count` belongs to cell ⌊i × cells / count⌋. This is a cell's first entry. */
static int64_t cell_start(int64_t cell, int64_t cells, int64_t count) { return pt_ceil_div(cell * count, cells); }

static void mosaic_add_row(pt_mosaic *m, int64_t row, pt_type precision, const void *values) {
    const int64_t y = row * m->down / m->rows;
    const int64_t height = cell_start(y + 1, m->down, m->rows) - cell_start(y, m->down, m->rows);
    for (int64_t x = 0, first = 0; x < m->across; x++) {
        const int64_t end = cell_start(x + 1, m->across, m->columns);
        double sum = 0;
        for (int64_t j = first; j < end; j++) sum += pt_real_get(precision, values, j);
        m->cells[y * m->across + x] += sum / (double)(height * (end - first));
        first = end;
    }
}

static pt_type precision_of(pt_type type) { return type == PT_FLOAT64 ? PT_FLOAT64 : PT_FLOAT32; }

pt_status pt_mosaic_of_stored(const pt_result_file *file, const pt_stored *stored, pt_mosaic *m, pt_error *err) {
    const pt_type precision = precision_of(stored->type);
    const size_t row_bytes = stored->columns * pt_real_bytes(precision);
    const int64_t block = pt_min(stored->rows, pt_max(1, BLOCK_BYTES / row_bytes));
    char *values = pt_alloc_buffer(block * row_bytes, err);
    if (!values) return PT_ENOMEM;
    mosaic_create(m, stored->rows, stored->columns, err);
    pt_progress progress = pt_progress_start(&pt_console, "reading", "rows", 0, (double)stored->rows);
    for (int64_t first = 0; first < stored->rows && !err->status; first += block) {
        const int64_t count = pt_min(block, stored->rows - first);
        if (pt_result_file_read(file, stored, first, count, precision, values, err)) break;
        for (int64_t i = 0; i < count; i++) mosaic_add_row(m, first + i, precision, values + i * row_bytes);
        pt_progress_update(&progress, (double)(first + count));
    }
    if (!err->status) pt_progress_finish(&progress, (double)stored->rows);
    free(values);
    return err->status;
}

pt_status pt_mosaic_of_array(const pt_array *matrix, pt_mosaic *m, pt_error *err) {
    if (mosaic_create(m, matrix->shape[0], matrix->shape[1], err)) return PT_ENOMEM;
    const size_t row_bytes = m->columns * pt_type_bytes(matrix->type);
    for (int64_t i = 0; i < m->rows; i++)
        mosaic_add_row(m, i, precision_of(matrix->type), (const char *)matrix->data + i * row_bytes);
    return PT_OK;
}

/* A problem's matrix, into the caller's array. */
#include "core/measures/problem.h"

#include <string.h>

typedef struct {
    pt_device *device;
    char *data;
    pt_type type;
    int64_t row_stride, column_stride; /* in bytes */
} target;

static void put_block(const target *t, pt_type type, const char *values, int64_t top, int64_t left, int64_t rows,
                      int64_t columns) {
    const int64_t bytes = (int64_t)pt_real_bytes(type);
#pragma omp parallel for num_threads(t->device->threads) if (rows * columns > 1 << 18)
    for (int64_t i = 0; i < rows; i++) {
        char *row = t->data + (top + i) * t->row_stride + left * t->column_stride;
        if (t->type == type && t->column_stride == bytes) {
            memcpy(row, values + i * columns * bytes, columns * bytes);
            continue;
        }
        for (int64_t j = 0; j < columns; j++)
            pt_real_set(t->type, row + j * t->column_stride, 0, pt_real_get(type, values, i * columns + j));
    }
}

static pt_status put_on_host(void *self, const pt_tile *tile, pt_error *err) {
    if (!tile) return err->status;
    const pt_tile_place at = tile->place;
    put_block(self, tile->precision, tile->planes[PT_VALUES], at.row_first, at.column_first, at.rows, at.columns);
    if (tile->mirrored)
        put_block(self, tile->precision, tile->mirror, at.column_first, at.row_first, at.columns, at.rows);
    return PT_OK;
}

static pt_status put_on_gpu(void *self, const pt_tile *tile, pt_error *err) {
    const target *t = self;
    const pt_tile_place at = tile->place;
    const size_t row_bytes = at.columns * t->column_stride;
    t->device->backend->copy_rows(t->device,
                                  t->data + at.row_first * t->row_stride + at.column_first * t->column_stride,
                                  t->row_stride, tile->planes[PT_VALUES], row_bytes, row_bytes, at.rows);
    return err->status;
}

static pt_status check_matrix(const pt_problem *problem, const pt_items *rows, const pt_items *columns,
                              const pt_array *matrix, pt_error *err) {
    PT_TRY(pt_problem_check_set(problem, rows, "rows", err));
    PT_TRY(pt_problem_check_set(problem, columns, "columns", err));
    PT_TRY(pt_require(matrix ? matrix->data : NULL, "matrix", err));
    if (matrix->axes != 2 || matrix->shape[0] != rows->count || matrix->shape[1] != columns->count ||
        (matrix->type != PT_FLOAT32 && matrix->type != PT_FLOAT64))
        return pt_fail(err, PT_EUSAGE, "\"matrix\" must be %lld x %lld, of float32 or float64", (long long)rows->count,
                       (long long)columns->count);
    if (matrix->on_gpu &&
        (problem->session->device->backend->on_host || matrix->strides || matrix->type != problem->precision))
        return pt_fail(err, PT_EUSAGE,
                       "\"matrix\" is on a GPU, so it needs the cuda back end, the problem's precision and no strides");
    return PT_OK;
}

pt_status pt_matrix_compute(pt_problem *problem, const pt_items *rows, const pt_items *columns, const pt_array *matrix,
                            pt_error *err) {
    PT_TRY(pt_problem_enter(problem, err));
    PT_TRY(check_matrix(problem, rows, columns, matrix, err));
    PT_TRY(pt_problem_prepare_entries(problem, err));
    pt_session *session = problem->session;
    const int64_t bytes = (int64_t)pt_real_bytes(matrix->type);
    target t = {session->device, matrix->data, matrix->type,
                matrix->strides ? matrix->strides[0] : columns->count * bytes,
                matrix->strides ? matrix->strides[1] : bytes};
    pt_pass pass = pt_entries_pass(problem, pt_items_view(rows), pt_items_view(columns), rows == columns);
    pass.label = "matrix";
    pt_engine_choose_tile(session->engine, &pass, 0);
    const pt_sink to_gpu = {.self = &t, .reduce = put_on_gpu}, to_host = {.self = &t, .take = put_on_host};
    PT_TRY(pt_engine_run(session->engine, &pass, matrix->on_gpu ? &to_gpu : &to_host, err));
    if (matrix->on_gpu && pass.symmetric)
        session->device->backend->symmetrize(session->device, matrix->type, matrix->data, rows->count);
    return session->device->backend->wait(session->device, err);
}

/* A caller's matrix, as a problem. An item's record is its row and its column of the matrix. */
#include "pairtile/precomputed.h"

#include "core/base/memory.h"
#include "core/measures/problem.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    int64_t row, column; /* −1 if it has none */
} place;

typedef struct {
    pt_type type;
    const char *data;
    int64_t row_stride, column_stride; /* in bytes */
} table;

typedef struct {
    pt_problem base;
    table table;
    pt_items items, others;
    place places[]; /* the items', then the others' */
} precomputed_problem;

typedef struct {
    pt_measure base;
    table table;
} lookup;

static double entry_at(const table *t, int64_t row, int64_t column) {
    return pt_real_get(t->type, t->data + row * t->row_stride + column * t->column_stride, 0);
}

static double entry_of(const table *t, place a, place b) {
    if (a.row >= 0 && b.column >= 0) return entry_at(t, a.row, b.column);
    return b.row >= 0 && a.column >= 0 ? entry_at(t, b.row, a.column) : NAN;
}

/* ---- The measure ---- */

static size_t slab_bytes(const pt_measure *measure, int64_t count) { return count * measure->record_bytes; }

static size_t scratch_bytes(const pt_measure *measure, int64_t rows, int64_t columns) {
    (void)measure, (void)rows, (void)columns;
    return 0;
}

static void prepare(const pt_measure *measure, const void *records, int64_t count, void *slab) {
    memcpy(slab, records, slab_bytes(measure, count));
}

static void compute(const pt_measure *measure, const pt_block *block) {
    const table t = ((const lookup *)measure)->table;
    const place *rows = block->row_slab, *columns = block->column_slab;
#pragma omp parallel for num_threads(measure->device->threads) if (block->rows * block->columns > 1 << 16)
    for (int64_t i = 0; i < block->rows; i++)
        for (int64_t j = 0; j < block->columns; j++)
            pt_real_set(t.type, block->planes[PT_VALUES], i * block->columns + j, entry_of(&t, rows[i], columns[j]));
}

static void destroy_measure(pt_measure *measure) { free(measure); }

/* ---- The problem ---- */

static pt_status prepare_entries(pt_problem *problem, pt_error *err) {
    lookup *measure = pt_alloc(1, sizeof *measure, err);
    if (!measure) return PT_ENOMEM;
    measure->table = ((precomputed_problem *)problem)->table;
    measure->base = (pt_measure){.device = problem->session->device,
                                 .precision = problem->precision,
                                 .record_bytes = sizeof(place),
                                 .pair_bytes[PT_VALUES] = pt_real_bytes(problem->precision),
                                 .slab_bytes = slab_bytes,
                                 .scratch_bytes = scratch_bytes,
                                 .prepare = prepare,
                                 .compute = compute,
                                 .destroy = destroy_measure};
    problem->measure = &measure->base;
    return PT_OK;
}

static pt_status refuse_metric(pt_problem *problem, pt_error *err) {
    (void)problem;
    return pt_fail(err, PT_EUSAGE, "a precomputed kernel has no distance, so no neighbors, clusters or map");
}

static void destroy(pt_problem *problem) { free(problem); }

static const pt_problem_kind kind = {
    .item = "item", .prepare_entries = prepare_entries, .prepare_metric = refuse_metric, .destroy = destroy};

static pt_status check_array(const pt_session *session, const pt_array *matrix, bool is_square, pt_error *err) {
    PT_TRY(pt_require(matrix ? matrix->data : NULL, "matrix", err));
    if (session->on_gpu || matrix->on_gpu)
        return pt_fail(err, PT_EUSAGE, "a precomputed kernel works on the CPU; set \"backend\" to \"cpu\"");
    if (matrix->axes != 2 || (matrix->type != PT_FLOAT32 && matrix->type != PT_FLOAT64))
        return pt_fail(err, PT_EUSAGE, "\"matrix\" must have two axes, and be of float32 or float64");
    const int64_t rows = matrix->shape[0], columns = matrix->shape[1];
    if (pt_min(rows, columns) < 1 || pt_max(rows, columns) > PT_MAX_ITEMS || (is_square && rows != columns))
        return pt_fail(err, PT_EUSAGE, "\"matrix\" is %lld x %lld; a precomputed kernel must %s 1 to %d items a side",
                       (long long)rows, (long long)columns, is_square ? "be square, with" : "have", PT_MAX_ITEMS);
    const int64_t offsets =
        (int64_t)(uintptr_t)matrix->data | (matrix->strides ? matrix->strides[0] | matrix->strides[1] : 0);
    if (offsets % (int64_t)pt_real_bytes(matrix->type)) return pt_fail(err, PT_EUSAGE, "\"matrix\" must be aligned");
    return PT_OK;
}

static pt_status check_finite(const pt_session *session, const table *t, int64_t rows, int64_t columns, pt_error *err) {
    int64_t found = rows;
#pragma omp parallel for num_threads(session->device->threads) reduction(min : found) if (rows * columns > 1 << 18)
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < columns; j++)
            if (!isfinite(entry_at(t, i, j))) found = pt_min(found, i);
    if (found == rows) return PT_OK;
    return pt_fail(err, PT_EDATA, "row %lld of \"matrix\" has a value that is NaN or infinite", (long long)found);
}

/* A few rows are enough to show a matrix of two different sets. */
static void warn_if_unsymmetric(const pt_session *session, const table *t, int64_t side) {
    double largest = 0, gap = 0;
    for (int64_t i = 0; i < side; i += pt_ceil_div(side, 16)) {
        for (int64_t j = 0; j < side; j++) {
            largest = fmax(largest, fabs(entry_at(t, i, j)));
            gap = fmax(gap, fabs(entry_at(t, i, j) - entry_at(t, j, i)));
        }
    }
    if (gap > 1e-3 * largest)
        pt_tell(session->monitor, PT_WARNING,
                "\"matrix\" is not symmetric, so it is not the kernel of the training items with themselves");
}

static pt_items set_of(const place *places, int64_t count) {
    return (pt_items){
        .name = "finding", .count = count, .record_bytes = sizeof *places, .memory = (const char *)places};
}

pt_status pt_precomputed_problem_create(pt_session *session, const pt_array *matrix, const pt_items **items,
                                        const pt_items **others, pt_problem **problem, pt_error *err) {
    PT_TRY(pt_session_enter(session, "session", err));
    PT_TRY(pt_result_clear(problem, "problem", err));
    PT_TRY(pt_result_clear(items, "items", err));
    if (others) *others = NULL;
    PT_TRY(check_array(session, matrix, !others, err));
    const int64_t rows = matrix->shape[0], columns = matrix->shape[1], bytes = (int64_t)pt_real_bytes(matrix->type);
    const table t = {matrix->type, matrix->data, matrix->strides ? matrix->strides[0] : columns * bytes,
                     matrix->strides ? matrix->strides[1] : bytes};
    PT_TRY(check_finite(session, &t, rows, columns, err));
    if (!others) warn_if_unsymmetric(session, &t, rows);

    precomputed_problem *self = pt_alloc(1, sizeof *self + (columns + rows) * sizeof(place), err);
    if (!self) return PT_ENOMEM;
    for (int64_t j = 0; j < columns; j++) self->places[j] = (place){others ? -1 : j, j};
    for (int64_t i = 0; i < rows; i++) self->places[columns + i] = (place){i, -1};
    self->table = t;
    self->items = set_of(self->places, columns);
    self->others = set_of(self->places + columns, rows);
    self->base = pt_problem_of(&kind, session, &self->items, others ? &self->others : NULL, matrix->type);
    *items = self->base.items;
    if (others) *others = self->base.others;
    *problem = &self->base;
    return PT_OK;
}

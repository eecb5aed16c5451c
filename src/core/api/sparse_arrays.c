/* A caller's sparse matrix, checked and copied into the core's own form. */
#include "core/api/sparse_arrays.h"

#include "core/base/memory.h"
#include "core/base/sizes.h"

#include <math.h>
#include <stdlib.h>

static int64_t integer_at(const pt_array *array, int64_t i) {
    return array->type == PT_INT32 ? ((const int32_t *)array->data)[i] : ((const int64_t *)array->data)[i];
}

static pt_status check_vector(const pt_array *array, const char *name, bool of_integers, pt_error *err) {
    const bool has_its_type =
        of_integers ? array->type == PT_INT32 || array->type == PT_INT64 : (unsigned)array->type < PT_STRING;
    if (has_its_type && array->axes == 1 && !array->strides && !array->on_gpu && (array->data || !array->shape[0]) &&
        (uintptr_t)array->data % pt_type_bytes(array->type) == 0)
        return PT_OK;
    return pt_fail(err, PT_EUSAGE, "\"%s\" must be an aligned vector of %s in host memory, with no strides", name,
                   of_integers ? "int32 or int64" : "numbers");
}

pt_status pt_csr_check(const pt_csr *matrix, int64_t *stored, pt_error *err) {
    if (matrix->rows < 1 || matrix->rows > PT_MAX_ITEMS || matrix->columns < 1 || matrix->columns > PT_MAX_SPARSE_WIDTH)
        return pt_fail(err, PT_EUSAGE, "\"sparse\" is %lld x %lld; it must have 1 to %d rows, of 1 to %d columns",
                       (long long)matrix->rows, (long long)matrix->columns, PT_MAX_ITEMS, PT_MAX_SPARSE_WIDTH);
    PT_TRY(check_vector(&matrix->indptr, "indptr", true, err));
    PT_TRY(check_vector(&matrix->indices, "indices", true, err));
    PT_TRY(check_vector(&matrix->data, "data", false, err));
    if (matrix->indptr.shape[0] != matrix->rows + 1 || integer_at(&matrix->indptr, 0) != 0)
        return pt_fail(err, PT_EDATA, "\"indptr\" must start at 0, and have one number more than the %lld rows",
                       (long long)matrix->rows);
    const int64_t most = pt_min(matrix->indices.shape[0], matrix->data.shape[0]);
    *stored = 0;
    for (int64_t row = 0; row < matrix->rows; row++) {
        const int64_t end = integer_at(&matrix->indptr, row + 1);
        if (end < *stored || end > most)
            return pt_fail(err, PT_EDATA, "\"indptr\" is damaged: row %lld runs from %lld to %lld, among %lld values",
                           (long long)row, (long long)*stored, (long long)end, (long long)most);
        *stored = end;
    }
    return PT_OK;
}

static pt_status copy_row(const pt_csr *matrix, int64_t row, pt_sparse_entry *entries, pt_sparse_set *rows,
                          pt_error *err) {
    const int64_t first = integer_at(&matrix->indptr, row), given = integer_at(&matrix->indptr, row + 1) - first;
    for (int64_t k = 0; k < given; k++) {
        entries[k] =
            (pt_sparse_entry){integer_at(&matrix->indices, first + k), pt_array_number(&matrix->data, first + k)};
        if (entries[k].index < 0 || entries[k].index >= matrix->columns)
            return pt_fail(err, PT_EDATA, "row %lld has the index %lld, but there are %lld columns", (long long)row,
                           (long long)entries[k].index, (long long)matrix->columns);
    }
    const int64_t count = pt_sparse_entries_tidy(entries, given);
    int64_t end = rows->starts[row];
    for (int64_t k = 0; k < count; k++) {
        rows->indices[end] = (int32_t)entries[k].index;
        pt_real_set(rows->precision, rows->values, end, entries[k].value);
        const double rounded = pt_real_get(rows->precision, rows->values, end);
        if (!isfinite(rounded))
            return pt_fail(err, PT_EDATA, "row %lld has a value that is NaN, infinite or too large for %s",
                           (long long)row, rows->precision == PT_FLOAT64 ? "float64" : "float32");
        end += rounded != 0;
    }
    rows->starts[row + 1] = end;
    return PT_OK;
}

pt_status pt_csr_copy(const pt_csr *matrix, pt_sparse_set *rows, pt_error *err) {
    PT_TRY(pt_sparse_set_allocate(rows, matrix->rows, integer_at(&matrix->indptr, matrix->rows), err));
    int64_t longest = 0;
    for (int64_t row = 0; row < matrix->rows; row++)
        longest = pt_max(longest, integer_at(&matrix->indptr, row + 1) - integer_at(&matrix->indptr, row));
    pt_sparse_entry *entries = pt_alloc(longest, sizeof *entries, err);
    for (int64_t row = 0; entries && row < matrix->rows && !err->status; row++)
        copy_row(matrix, row, entries, rows, err);
    free(entries);
    return err->status ? err->status : pt_sparse_set_finish(rows, err);
}

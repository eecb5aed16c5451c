/* A small typed array. */
#include "core/base/array.h"

#include "core/base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

size_t pt_type_bytes(pt_type type) {
    static const size_t bytes[] = {[PT_UINT8] = 1,
                                   [PT_INT32] = 4,
                                   [PT_INT64] = 8,
                                   [PT_UINT64] = 8,
                                   [PT_FLOAT32] = 4,
                                   [PT_FLOAT64] = 8,
                                   [PT_STRING] = sizeof(char *)};
    return bytes[type];
}

int64_t pt_array_count(const pt_array *array) {
    int64_t count = 1;
    for (int axis = 0; axis < array->axes; axis++) count *= array->shape[axis];
    return count;
}

double pt_array_number(const pt_array *array, int64_t i) {
    switch (array->type) {
    case PT_UINT8: return ((const uint8_t *)array->data)[i];
    case PT_INT32: return ((const int32_t *)array->data)[i];
    case PT_INT64: return (double)((const int64_t *)array->data)[i];
    case PT_UINT64: return (double)((const uint64_t *)array->data)[i];
    case PT_FLOAT32: return ((const float *)array->data)[i];
    case PT_FLOAT64: return ((const double *)array->data)[i];
    default: return NAN;
    }
}

int pt_array_compare(const pt_array *first, int64_t i, const pt_array *second, int64_t j) {
    if (first->type == PT_STRING) return strverscmp(((char **)first->data)[i], ((char **)second->data)[j]);
    if (first->type == PT_INT64) {
        const int64_t a = ((int64_t *)first->data)[i], b = ((int64_t *)second->data)[j];
        return (a > b) - (a < b);
    }
    const double a = pt_array_number(first, i), b = pt_array_number(second, j);
    return isnan(a) || isnan(b) ? !isnan(b) - !isnan(a) : (a > b) - (a < b);
}

static int compare_indexed(const void *i, const void *j, void *array) {
    return pt_array_compare(array, *(const int64_t *)i, array, *(const int64_t *)j);
}

void pt_array_order(const pt_array *array, int64_t *order) {
    const int64_t count = pt_array_count(array);
    for (int64_t i = 0; i < count; i++) order[i] = i;
    qsort_r(order, count, sizeof *order, compare_indexed, (void *)array);
}

pt_array pt_array_create(pt_type type, int64_t rows, int64_t columns, pt_error *err) {
    pt_array array = columns ? pt_matrix_of(type, rows, columns, NULL) : pt_vector_of(type, rows, NULL);
    array.data = pt_alloc(pt_array_count(&array), pt_type_bytes(type), err);
    return array;
}

pt_status pt_array_copy(const pt_array *from, pt_array *to, pt_error *err) {
    const int64_t count = pt_array_count(from);
    *to = *from;
    to->data = pt_alloc(count, pt_type_bytes(from->type), err);
    if (!to->data) return PT_ENOMEM;
    if (from->type != PT_STRING) {
        if (count) memcpy(to->data, from->data, count * pt_type_bytes(from->type));
        return PT_OK;
    }
    char **strings = to->data;
    for (int64_t i = 0; i < count; i++) {
        strings[i] = pt_format(err, "%s", ((char **)from->data)[i]);
        if (!strings[i]) {
            pt_array_free(to);
            return PT_ENOMEM;
        }
    }
    return PT_OK;
}

void pt_array_free(pt_array *array) {
    if (array->data && array->type == PT_STRING)
        for (int64_t i = pt_array_count(array); i-- > 0;) free(((char **)array->data)[i]);
    free(array->data);
    *array = (pt_array){0};
}

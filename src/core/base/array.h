/* A small typed array of up to three axes: labels, indices and every other result that is no matrix. */
#pragma once

#include "core/base/error.h"
#include "pairtile/session.h"

PT_BEGIN_C

/* These take arrays in host memory, with no gaps. The strings of one that is owned are each allocated on their own. */
size_t pt_type_bytes(pt_type type);
int64_t pt_array_count(const pt_array *array);
double pt_array_number(const pt_array *array, int64_t i); /* element i, of any numeric type */

/* Orders element i of one array against element j of another of the same type, as strcmp() does. "run2" comes before
 * "run10", and NaN after every number. */
int pt_array_compare(const pt_array *first, int64_t i, const pt_array *second, int64_t j);

/* Fills `order` with the elements' indices, so that equal elements are together and the least come first. */
void pt_array_order(const pt_array *array, int64_t *order);

/* A zeroed vector, or a matrix if `columns` is not 0, which the caller frees. It has no data on failure. */
pt_array pt_array_create(pt_type type, int64_t rows, int64_t columns, pt_error *err);

/* A deep copy, which the caller frees. */
pt_status pt_array_copy(const pt_array *from, pt_array *to, pt_error *err);
void pt_array_free(pt_array *array);

PT_END_C

/* Descriptions of memory that the caller keeps. */
static inline pt_array pt_vector_of(pt_type type, int64_t count, const void *data) {
    const pt_array array = {type, 1, {count}, (void *)data, NULL, false};
    return array;
}

static inline pt_array pt_matrix_of(pt_type type, int64_t rows, int64_t columns, const void *data) {
    const pt_array array = {type, 2, {rows, columns}, (void *)data, NULL, false};
    return array;
}

/* A small typed array of up to three axes: labels, indices and every other result that is no matrix. */
#pragma once

#include "core/base/error.h"

typedef enum { PT_UINT8, PT_INT32, PT_INT64, PT_UINT64, PT_FLOAT32, PT_FLOAT64, PT_STRING } pt_type;

typedef struct {
    pt_type type;
    int axes;         /* 0 for a scalar */
    int64_t shape[3]; /* row-major */
    void *data;       /* PT_STRING: an array of char *, each UTF-8 and allocated on its own. NULL: no array */
} pt_array;

size_t pt_type_bytes(pt_type type);
int64_t pt_array_count(const pt_array *array);
double pt_array_number(const pt_array *array, int64_t i); /* element i, of any numeric type */

/* Orders element i of one array against element j of another of the same type, as strcmp() does. "run2" comes before
 * "run10", and NaN after every number. */
int pt_array_compare(const pt_array *first, int64_t i, const pt_array *second, int64_t j);

/* Fills `order` with the elements' indices, so that equal elements are together and the least come first. */
void pt_array_order(const pt_array *array, int64_t *order);

/* A deep copy, which the caller frees. */
pt_status pt_array_copy(const pt_array *from, pt_array *to, pt_error *err);
void pt_array_free(pt_array *array);

/* Descriptions of memory that the caller keeps. */
static inline pt_array pt_vector_of(pt_type type, int64_t count, const void *data) {
    return (pt_array){.type = type, .axes = 1, .shape = {count}, .data = (void *)data};
}

static inline pt_array pt_matrix_of(pt_type type, int64_t rows, int64_t columns, const void *data) {
    return (pt_array){.type = type, .axes = 2, .shape = {rows, columns}, .data = (void *)data};
}

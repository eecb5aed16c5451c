/* Everything in a result that is no tiled matrix, held in memory by its HDF5 path: "/channels/gamma". */
#pragma once

#include "base/array.h"

/* A pass that has been interrupted keeps its state under this prefix. A complete result has none. */
#define PT_STATE "/state"

typedef struct {
    char *path; /* "OBJECT@NAME" is an attribute: "/@backend", "/rmsd@units" */
    pt_array array;
} pt_record;

/* Start it as {0}. */
typedef struct {
    pt_record *entries;
    size_t count, capacity;
} pt_records;

/* These replace any record of that path. `put` copies the array; `adopt` takes it over, even when it fails. */
pt_status pt_records_put(pt_records *records, const char *path, pt_array array, pt_error *err);
pt_status pt_records_adopt(pt_records *records, const char *path, pt_array *array, pt_error *err);
pt_status pt_records_put_text(pt_records *records, const char *path, const char *text, pt_error *err);

/* NULL if absent. The pointer lasts until the next change, and the data until that record is replaced or removed. */
const pt_array *pt_records_find(const pt_records *records, const char *path);

/* A record's data, or NULL unless it has this type and this many elements: a file's word is not taken on trust. */
const void *pt_records_data(const pt_records *records, const char *path, pt_type type, int64_t count);
const char *pt_records_text(const pt_records *records, const char *path);

/* Removes every record whose path starts with `prefix`. */
void pt_records_remove(pt_records *records, const char *prefix);
void pt_records_free(pt_records *records);

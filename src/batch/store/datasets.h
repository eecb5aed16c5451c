/* Everything in a result that is no tiled matrix, held in memory by its HDF5 path: "/channels/gamma". */
#pragma once

#include "core/base/array.h"

/* A pass that has been interrupted keeps its state under this prefix. A complete result has none. */
#define PT_STATE "/state"

typedef struct {
    char *path; /* "OBJECT@NAME" is an attribute: "/@backend", "/rmsd@units" */
    pt_array array;
} pt_dataset;

/* Start it as {0}. */
typedef struct {
    pt_dataset *entries;
    size_t count, capacity;
} pt_datasets;

/* These replace any dataset of that path. `put` copies the array; `adopt` takes it over, even when it fails. */
pt_status pt_datasets_put(pt_datasets *datasets, const char *path, pt_array array, pt_error *err);
pt_status pt_datasets_adopt(pt_datasets *datasets, const char *path, pt_array *array, pt_error *err);
pt_status pt_datasets_put_text(pt_datasets *datasets, const char *path, const char *text, pt_error *err);

/* Hands over a dataset's array, which the caller frees. It has no data if there is none. */
pt_array pt_datasets_take(pt_datasets *datasets, const char *path);

/* NULL if absent. The pointer lasts until the next change, and the data until that dataset is replaced or removed. */
const pt_array *pt_datasets_find(const pt_datasets *datasets, const char *path);

/* A dataset's data, or NULL unless it has this type and this many elements: a file's word is not taken on trust. */
const void *pt_datasets_data(const pt_datasets *datasets, const char *path, pt_type type, int64_t count);
const char *pt_datasets_text(const pt_datasets *datasets, const char *path);

/* Removes every dataset whose path starts with `prefix`. */
void pt_datasets_remove(pt_datasets *datasets, const char *prefix);
void pt_datasets_free(pt_datasets *datasets);

/* An array file's header, and what each format does to read one. */
#pragma once

#include "batch/job/job.h"
#include "batch/readers/tables/elements.h"

#include <stdio.h>

struct cJSON;

enum { PT_MAX_AXES = 32 };

/* What the header says. It keeps no file open and never changes, so threads may share it. */
typedef struct {
    char *name; /* "FILE" or "FILE:/dataset", for messages */
    pt_file_format format;
    int axes;                   /* at least 1 */
    int64_t shape[PT_MAX_AXES]; /* reversed if the source has `transpose` */
    int64_t row_elements;       /* the product of all but the first */
    pt_element element;
    bool from_matlab;
    bool is_part; /* of a sparse matrix, and opened as that */

    char *path, *dataset;
    uint64_t address;   /* tells an HDF5 file's datasets apart, whatever links lead to them */
    bool column_major;  /* the first axis varies fastest in the file */
    int64_t offset;     /* of the elements in `path`; −1 if only the HDF5 library can get at them */
    int64_t chunk_rows; /* how many rows that library decodes at once */
} pt_array_file;

/* These fill in the file as it is stored: all but `format` and `row_elements`. */
pt_status pt_npy_open(pt_array_file *file, const pt_shard *shard, pt_error *err);
pt_status pt_hdf5_open(pt_array_file *file, const pt_shard *shard, pt_error *err);

/* The same from a stream, which it leaves at the elements. The file has its name already. */
pt_status pt_npy_read_header(FILE *stream, pt_array_file *file, pt_error *err);

/* If the shard means a sparse matrix in an HDF5 file, sets the `name`, and the `dataset` to its group. */
pt_status pt_hdf5_find_sparse(pt_array_file *found, const pt_shard *shard, pt_error *err);

/* For datasets without an `offset`. Threads may call these: they take turns in the library. */
pt_status pt_hdf5_attach(const pt_array_file *file, int64_t *handle, pt_error *err);
pt_status pt_hdf5_read(const pt_array_file *file, int64_t handle, int64_t first, int64_t count, void *elements,
                       pt_error *err);
void pt_hdf5_detach(int64_t handle);
void pt_hdf5_free_strings(char **strings, int64_t count);

/* Appends the path of every dataset in the file to a JSON array. */
pt_status pt_hdf5_list(const char *path, struct cJSON *names, pt_error *err);

/* What array_file.c needs from each of its formats. */
#pragma once

#include "batch/readers/tables/array_file.h"

#include <cjson/cJSON.h>

/* These fill in the file as it is stored: all but `format` and `row_elements`. */
pt_status pt_npy_open(pt_array_file *file, const pt_shard *shard, pt_error *err);
pt_status pt_hdf5_open(pt_array_file *file, const pt_shard *shard, pt_error *err);

/* For datasets without an `offset`. Threads may call these: they take turns in the library. */
pt_status pt_hdf5_attach(const pt_array_file *file, int64_t *handle, pt_error *err);
pt_status pt_hdf5_read(const pt_array_file *file, int64_t handle, int64_t first, int64_t count, void *elements,
                       pt_error *err);
void pt_hdf5_detach(int64_t handle);
void pt_hdf5_free_strings(char **strings, int64_t count);

/* Appends the path of every dataset in the file to a JSON array. */
pt_status pt_hdf5_list(const char *path, cJSON *names, pt_error *err);

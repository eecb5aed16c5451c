/* What the commands other than `run` need from input files. None of this starts MPI. */
#pragma once

#include "batch/job/job.h"
#include "core/base/array.h"

#include <cjson/cJSON.h>

/* Adds to `facts` how a file of features or labels would be read: format, rows, columns, header and so on. */
pt_status pt_shard_describe(pt_shard shard, cJSON *facts, pt_error *err);

/* A source's whole numbers, each checked to be below `limit`, as a PT_INT64 vector. */
pt_status pt_source_read_indices(const pt_source *source, int64_t limit, pt_array *indices, pt_error *err);

/* Whether the name has the suffix of a trajectory or a topology. */
bool pt_is_molecular_file(const char *path);

/* Adds to `facts` a trajectory's or a topology's frames, atoms, box and times. */
pt_status pt_molecular_file_describe(const char *path, cJSON *facts, pt_error *err);

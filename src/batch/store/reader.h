/* Reading a result file, complete or partial, without MPI. */
#pragma once

#include "batch/store/format.h"
#include "core/base/real.h"

typedef struct {
    const char *path;
    bool complete;
    pt_stored stored[PT_MAX_STORED];
    size_t stored_count;
    struct pt_result_handles *handles;
} pt_result_file;

/* Whether this is an HDF5 file that pairtile wrote. */
bool pt_is_result_file(const char *path);

/* Refuses what is no result, and a format newer than this program's. On failure too, close the file. */
pt_status pt_result_file_open(const char *path, pt_result_file *file, pt_error *err);
void pt_result_file_close(pt_result_file *file);

/* Adds the datasets whose paths start with `prefix`: "/" for all, "/@" for the file's attributes, "/labels/". */
pt_status pt_result_file_datasets(const pt_result_file *file, const char *prefix, pt_datasets *datasets, pt_error *err);

/* The same, but with their types and shapes only: their data is NULL. */
pt_status pt_result_file_shapes(const pt_result_file *file, const char *prefix, pt_datasets *datasets, pt_error *err);

/* NULL if the file has none of that name. */
const pt_stored *pt_result_file_find(const pt_result_file *file, const char *name);

/* Whole rows of a stored dataset, converted to `precision`. */
pt_status pt_result_file_read(const pt_result_file *file, const pt_stored *stored, int64_t first_row, int64_t rows,
                              pt_type precision, void *values, pt_error *err);

/* The checksum that the ledger holds for each of the dataset's tiles, or 0 for a tile that is not yet written. */
pt_status pt_result_file_ledger(const pt_result_file *file, const pt_stored *stored, uint64_t *ledger, pt_error *err);

/* Reads a tile back, and gives the checksum that it has now. */
pt_status pt_result_file_checksum(const pt_result_file *file, const pt_stored *stored, int64_t tile, uint64_t *checksum,
                                  pt_error *err);

/* Whether all of a file's datasets, as read, are the ones that were written. */
bool pt_result_datasets_intact(const pt_datasets *datasets);

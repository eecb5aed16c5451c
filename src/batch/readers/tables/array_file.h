/* An array in a .npy or HDF5 file, read by rows: a row is all that lies at one index of the first axis. */
#pragma once

#include "batch/readers/tables/array_formats.h"

/* An open file and a window of its rows. It serves one array and one thread, and starts as {0}. */
typedef struct {
    int64_t stop; /* optional: no row from this one on will be wanted, so none is read ahead */

    const pt_array_file *file;
    int64_t handle; /* a descriptor, or an HDF5 dataset */
    char *window;
    int64_t first, count, capacity; /* in rows */
} pt_array_cursor;

/* Uses the shard's file, dataset, format and transpose. A file with one dataset needs no name. Shapes are checked
 * against the file's size, but against no limit. On failure too, close the file. */
pt_status pt_array_file_open(pt_array_file *file, const pt_shard *shard, pt_error *err);

/* The same for one of the vectors of a sparse matrix in an HDF5 file, which the above refuses. */
pt_status pt_hdf5_open_part(pt_array_file *file, const char *path, const char *dataset, pt_error *err);

void pt_array_file_close(pt_array_file *file);

/* Fills count × row_elements values, row-major. An array of strings is refused. Ascending rows are fastest. */
pt_status pt_array_file_read(const pt_array_file *file, pt_array_cursor *cursor, int64_t first, int64_t count,
                             double *values, pt_error *err);

/* One element of an array of one or two axes as text, which the caller frees. */
char *pt_array_file_text(const pt_array_file *file, pt_array_cursor *cursor, int64_t row, int64_t column,
                         pt_error *err);

/* Before the file is closed. It leaves the cursor as {0}. */
void pt_array_cursor_close(pt_array_cursor *cursor);

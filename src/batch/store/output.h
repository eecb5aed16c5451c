/* The files at a job's output: who may write them, whether they fit, and how they take their names. */
#pragma once

#include "batch/store/format.h"

#include <mpi.h>

typedef struct {
    char *path; /* if the job's output is a symbolic link, its target; the other files lie beside that */
    char *partial, *draft /* the next `partial`, while it is written */, *lock, *scratch_prefix, *folder;
    int lock_descriptor; /* −1 unless held */
    MPI_Info hints;
    bool hints_were_given;
    bool collective; /* how tiles are written */

    pt_stored stored[PT_MAX_STORED];
    size_t stored_count;
    double datasets_bytes; /* the least that the rest of the result takes */
} pt_output;

/* Changes no file. `hints` holds `hint_count` strings: key, value, key, value, … On failure too, free the output. */
pt_status pt_output_init(pt_output *output, const char *name, const char *const *hints, size_t hint_count,
                         pt_error *err);
void pt_output_free(pt_output *output); /* releases the lock */

/* The tiles of the stored datasets, and their size on disk with their ledgers and indices. */
int64_t pt_output_tiles(const pt_output *output);
double pt_output_bytes(const pt_output *output);

/* A name for one of the output's files that MPI can take. Open MPI 4.1 overruns a buffer on a long path, and ROMIO
 * takes what comes before a colon for a kind of file system. Such a name goes through a descriptor. Close that, unless
 * it is −1, once MPI has closed the file. */
typedef struct {
    char text[240];
    int descriptor;
} pt_mpi_name;

pt_mpi_name pt_output_mpi_name(const pt_output *output, const char *path);

/* One rank calls the rest. */

/* Refuses an output that cannot be a file in a writable folder, and one whose files would replace `input`. */
pt_status pt_output_check_place(const pt_output *output, pt_error *err);
pt_status pt_output_check_input(const pt_output *output, const char *input, pt_error *err);

/* Refuses a result that the free space or the limit on a file's size cannot hold. */
pt_status pt_output_check_room(const pt_output *output, pt_error *err);

/* Refuses an output that another run holds. */
pt_status pt_output_lock(pt_output *output, pt_error *err);

/* Replaces the partial file, all at once, by one that holds the datasets and the stored datasets with empty ledgers.
 * Only with `reserve` do those get their space, ready for pt_tile_file_open(). */
pt_status pt_output_write_partial(const pt_output *output, const pt_datasets *datasets, bool reserve, pt_error *err);

/* Gives the partial file the output's name. */
pt_status pt_output_publish(const pt_output *output, pt_error *err);

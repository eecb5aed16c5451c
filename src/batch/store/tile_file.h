/* The partial file, open on every rank for its tiles. Only raw data is written, so a kill cannot damage its structure.
 * Every function is collective, and returns the same status on every rank. */
#pragma once

#include "batch/store/output.h"
#include "core/team/team.h"

typedef struct pt_tile_file pt_tile_file;

/* With `resumed`, the tiles in the ledger are read back, and struck from it if they fail their checksum.
 * On failure too, close a file that is not NULL. */
pt_status pt_tile_file_open(const pt_team *team, const pt_output *output, bool resumed, pt_tile_file **file,
                            pt_error *err);
pt_status pt_tile_file_close(pt_tile_file *file, pt_error *err);

/* Not collective. This rank's copy of the ledger of stored dataset number `index`. A rank enters the tiles that it has
 * written; all must strike the same tiles. */
uint64_t *pt_tile_file_ledger(pt_tile_file *file, size_t index);

/* Writes dense `values` to a region, which may have no rows. No rank's region is larger than the two bounds. */
pt_status pt_tile_file_write(pt_tile_file *file, size_t index, pt_region region, int64_t most_rows,
                             int64_t most_columns, const void *values, pt_error *err);

/* Syncs the tiles written so far, and only then writes the ranks' entries to the file's ledgers. */
pt_status pt_tile_file_commit(pt_tile_file *file, pt_error *err);

/* Overwrites PT_TIMES_SECONDS with rank 0's values, and syncs that and the ledgers. */
pt_status pt_tile_file_finish(pt_tile_file *file, const double *seconds, int64_t count, pt_error *err);

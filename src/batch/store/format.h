/* The names and the geometry of a result file. docs/result-format.md describes it for users. */
#pragma once

#include "batch/store/datasets.h"
#include "core/base/sizes.h"

enum { PT_FORMAT_VERSION = 1, PT_MAX_STORED = 3 };

#define PT_PARTIAL_SUFFIX ".partial"
#define PT_LEDGER "/ledger" /* a checksum for each stored tile; no dataset lies under it */

/* The datasets that differ between two runs of one job: the stages' names, and the seconds spent in each. */
#define PT_TIMES "/times"
#define PT_TIMES_STAGE PT_TIMES "/stage"
#define PT_TIMES_SECONDS PT_TIMES "/seconds"

#define PT_RECORDS_CHECKSUM "/@records_checksum"

/* A dataset that is written tile by tile: /train, /test, /rmsd, /best_permutation or /gradients. */
typedef struct {
    const char *name; /* without the slash */
    pt_type type;
    int axes;
    int64_t shape[3];
    int64_t rows, columns; /* as a matrix: the axes after the first are flattened */
    int64_t tile_rows, tile_columns;
    int64_t tiles, tiles_done; /* by the ledger */
} pt_stored;

/* A dataset of the array's type and shape, in tiles no larger than itself. With three axes, a tile spans its rows. */
pt_stored pt_stored_of(const char *name, pt_array array, int64_t tile_rows, int64_t tile_columns);

/* Tiles are numbered row by row. */
static inline int64_t pt_stored_across(const pt_stored *stored) {
    return pt_ceil_div(stored->columns, stored->tile_columns);
}

/* On disk an edge tile is as large as any other. */
static inline size_t pt_stored_tile_bytes(const pt_stored *stored) {
    return stored->tile_rows * stored->tile_columns * pt_type_bytes(stored->type);
}

/* A rectangle of a stored dataset. */
typedef struct {
    int64_t row, column, rows, columns;
} pt_region;

pt_region pt_stored_tile(const pt_stored *stored, int64_t number);

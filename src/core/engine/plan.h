/* Which tiles a matrix has, and which rank computes each. Arithmetic on indices, and nothing else. */
#pragma once

#include "core/base/sizes.h"

#include <stdbool.h>

typedef struct {
    int64_t rows, columns;           /* in items */
    int64_t tile_rows, tile_columns; /* equal if symmetric */
    bool symmetric;                  /* only the tiles on and above the diagonal are computed */
} pt_grid;

static inline int64_t pt_grid_down(const pt_grid *grid) { return pt_ceil_div(grid->rows, grid->tile_rows); }
static inline int64_t pt_grid_across(const pt_grid *grid) { return pt_ceil_div(grid->columns, grid->tile_columns); }

/* Tiles are numbered row by row over the whole grid: tile (i, j) is i × across + j. */
typedef struct {
    int64_t row_first, column_first, rows, columns;
    bool diagonal; /* of a symmetric grid */
} pt_tile_place;

pt_tile_place pt_grid_place(const pt_grid *grid, int64_t number);

/* How many tiles are computed, and how many pairs one of them computes. */
int64_t pt_grid_tiles(const pt_grid *grid);
double pt_tile_place_pairs(pt_tile_place place);

typedef struct {
    void *self;
    bool (*wanted)(void *self, int64_t number); /* NULL for all */
    void (*give)(void *self, int rank, int64_t number);
} pt_dealer;

/* A rank's path winds through bands of this many tile rows, so a cache of two more slabs reads one for as many tiles.
 */
enum { PT_BAND = 4 };

/* Gives every wanted tile to one rank, in the order in which that rank should compute its tiles. */
void pt_plan_deal(const pt_grid *grid, int ranks, const pt_dealer *dealer);

/* The side of a stored tile when the job gives none. It depends on the problem alone. */
int64_t pt_plan_default_tile(int64_t rows, int64_t columns, size_t record_bytes);

/* The side of what the engine computes at once for tiles of side `tile`: a multiple of it, which is 1 unless the
 * tiles are tiny and many. */
int64_t pt_plan_batched_side(int64_t rows, int64_t columns, int64_t tile);

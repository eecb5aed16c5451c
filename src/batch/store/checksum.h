/* Checksums of tiles and of datasets. They are part of the file format, so they must never change. */
#pragma once

#include "batch/store/datasets.h"

#define XXH_STATIC_LINKING_ONLY /* lets a hash's state lie on the stack */
#include <xxhash.h>

/* XXH3-64 of a tile's entries, row by row, seeded with the tile's number. */
typedef struct {
    XXH3_state_t state;
} pt_tile_checksum;

void pt_tile_checksum_start(pt_tile_checksum *checksum, int64_t number);
void pt_tile_checksum_add(pt_tile_checksum *checksum, const void *first_row, int64_t rows, size_t row_bytes,
                          size_t stride_bytes);
uint64_t pt_tile_checksum_end(const pt_tile_checksum *checksum); /* never 0, which in a ledger means "not written" */

/* Of a dataset's path, type, shape and data. The times, and the checksum of the datasets itself, give 0. */
uint64_t pt_dataset_checksum(const pt_dataset *dataset);

/* The sum of those, so their order does not matter. */
uint64_t pt_datasets_checksum(const pt_datasets *datasets);

/* A hash as it is kept in an attribute: text, because MATLAB and R round 64-bit integers. */
typedef struct {
    char text[17];
} pt_hex;

pt_hex pt_hex_of(uint64_t hash);

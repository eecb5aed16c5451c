/* The sink that stores a matrix. */
#pragma once

#include "batch/store/tile_file.h"
#include "core/engine/engine.h"

/* For each plane of a pass, the output's dataset that takes it, or NULL. */
typedef struct {
    const pt_stored *of[PT_PLANES];
} pt_destinations;

/* Collective. Runs the tiles of the pass that the ledgers lack, and writes them with their mirrors. The pass's tile is
 * a whole number of stored tiles. The caller commits the last of them. */
pt_status pt_matrix_store(const pt_team *team, pt_engine *engine, const pt_pass *pass, const pt_output *output,
                          pt_destinations destinations, pt_tile_file *file, pt_error *err);

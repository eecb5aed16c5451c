/* A pass names rows, columns and a measure; a sink takes its tiles. */
#pragma once

#include "core/engine/plan.h"
#include "core/items/items.h"
#include "kernels/backend.h"

typedef struct {
    int64_t number; /* in the pass's grid */
    pt_tile_place place;
    pt_view rows, columns; /* the tile's own part of the pass's views */
    bool mirrored;         /* above the diagonal of a symmetric pass, so it also stands for its transpose */
    pt_type precision;
    void *planes[PT_PLANES]; /* dense and row-major; a diagonal tile's values are whole and exactly symmetric */
    void *mirror;            /* for `take`, if mirrored: the values, transposed */

    /* Unless this is NULL, the values are not computed yet. See `deferred`. */
    const pt_measure *measure;
    pt_block block;
} pt_tile;

/* An optional last step on each tile's values, on the device, such as centring. */
typedef struct {
    void *self;
    pt_status (*apply)(void *self, const pt_tile *tile, pt_error *err);
} pt_finish;

typedef struct {
    const char *label; /* for progress; NULL shows none */
    pt_view rows, columns;
    bool symmetric;
    int64_t tile_rows, tile_columns;
    const pt_measure *measure;
    pt_finish finish;
    bool local; /* this rank computes every tile, and the call is not collective */

    /* Leaves a tile to `reduce` as a measure and a block, where that is all there is to computing it. */
    bool deferred;
} pt_pass;

/* A sink has either `reduce` or `take`. What is not needed may be NULL. */
typedef struct {
    void *self;
    /* False for a tile that is already done. Every rank must give the same answers. Asked before any tile is run. */
    bool (*wanted)(void *self, int64_t number);

    /* Gets each of this rank's tiles in device memory, perhaps still queued. It may queue work and wait for it. */
    pt_status (*reduce)(void *self, const pt_tile *tile, pt_error *err);

    /* Gets each tile in host memory ahead of `take`, on either thread, so perhaps during a call for the tile before. */
    void (*digest)(void *self, const pt_tile *tile);
    /* Collective, once a round: gets a tile in host memory while the next is computed, or NULL on a rank with none. */
    pt_status (*take)(void *self, const pt_tile *tile, pt_error *err);

    /* Collective: gets what has been reduced or taken so far ready to be saved. Called every few seconds and before a
     * stop, but not after the last tile. Where work is saved, a pass whose sink has none runs to its end. */
    pt_status (*checkpoint)(void *self, pt_error *err);
} pt_sink;

/* This rank's seconds in each stage, over all passes. Stages overlap, so they can add up to more than a run took. */
typedef struct {
    double slabs_s, compute_s, copy_s, write_s, checkpoint_s;
} pt_stage_times;

typedef struct pt_engine pt_engine;

static inline pt_grid pt_pass_grid(const pt_pass *pass) {
    return (pt_grid){pass->rows.count, pass->columns.count, pass->tile_rows, pass->tile_columns, pass->symmetric};
}

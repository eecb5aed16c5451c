/* The one tile loop. A pass names rows, columns and a measure; a sink takes the tiles. */
#pragma once

#include "core/engine/plan.h"
#include "core/engine/view.h"
#include "core/team/team.h"
#include "kernels/backend.h"

typedef struct {
    int64_t number; /* in the pass's grid */
    pt_tile_place place;
    pt_view rows, columns; /* the tile's own part of the pass's views */
    bool mirrored;         /* above the diagonal of a symmetric pass, so it also stands for its transpose */
    pt_type precision;
    void *planes[PT_PLANES]; /* dense and row-major; a diagonal tile's values are whole and exactly symmetric */
    void *mirror;            /* for `take`, if mirrored: the values, transposed */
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

    /* Collective: makes the tiles reduced or taken so far last. Called every few seconds and before a stop, but not
     * after the last tile. A pass whose sink has none runs to its end. */
    pt_status (*checkpoint)(void *self, pt_error *err);
} pt_sink;

/* This rank's seconds in each stage, over all passes. Stages overlap, so they can add up to more than a run took. */
typedef struct {
    double slabs_s, compute_s, copy_s, write_s, checkpoint_s;
} pt_stage_times;

typedef struct pt_engine pt_engine;

/* The budgets bound the engine's own buffers and its slab cache. On a CPU back end only `host_bytes` counts. */
pt_status pt_engine_create(const pt_team *team, pt_device *device, size_t host_bytes, size_t device_bytes,
                           pt_engine **engine, pt_error *err);
void pt_engine_destroy(pt_engine *engine);

/* Collective, unless the pass is local. Ranks agree on the status, which is PT_STOPPED after an orderly stop.
 * Buffers and slabs are kept between passes, so a long series of small passes is cheap. */
pt_status pt_engine_run(pt_engine *engine, const pt_pass *pass, const pt_sink *sink, pt_error *err);

/* Runs a pass over a small matrix, and leaves all of it on every rank: rows × columns, row-major. */
pt_status pt_engine_gather(pt_engine *engine, const pt_pass *pass, double *matrix, pt_error *err);

/* Collective. Chooses the fastest tile that fits the budgets, for a pass whose result does not depend on it: square
 * for many rows, and wide for few. A job's own `tile`, if not 0, is taken instead. */
void pt_engine_choose_tile(const pt_engine *engine, pt_pass *pass, int64_t tile);

/* Refuses, with the fix, a pass that the budgets cannot hold with a `take` sink (`taken`) or a `reduce` sink.
 * pt_engine_run() does this too. Not collective. */
pt_status pt_engine_check(const pt_engine *engine, const pt_pass *pass, bool taken, pt_error *err);

/* Empties the slab cache. Call it before destroying a measure, or when the cached views will not come again. */
void pt_engine_forget(pt_engine *engine);

/* Collective, for callers between the passes of a series: calls `checkpoint` if one is due or the job is to stop, and
 * returns PT_STOPPED in the second case. */
pt_status pt_engine_pause(pt_engine *engine, pt_status (*checkpoint)(void *self, pt_error *err), void *self,
                          pt_error *err);

pt_stage_times pt_engine_times(const pt_engine *engine);

static inline pt_grid pt_pass_grid(const pt_pass *pass) {
    return (pt_grid){pass->rows.count, pass->columns.count, pass->tile_rows, pass->tile_columns, pass->symmetric};
}

/* Resident columns: the engine's second entry, for work that asks many times for a few arbitrary rows against the same
 * columns. Nothing here is collective. */
#pragma once

#include "core/engine/engine.h"

/* Copies a set's records to the GPU, if they fit in half of what its pool has left. Until they are dropped, no pass and
 * no resident row uploads any of them. One set at a time can be kept. On a CPU this does nothing. */
pt_status pt_engine_keep_records(pt_engine *engine, const pt_items *items, pt_error *err);
void pt_engine_drop_records(pt_engine *engine);

typedef struct pt_resident pt_resident;

/* Prepares the pass's columns once, in as many slabs as `most_bytes` and the device's pool allow. Any others are
 * prepared again at each call. The pass also gives the measure and the finish; its rows say only which set they are of,
 * and a tile has up to `tile_rows` of them. The list of the columns must stay as it is. On failure too, destroy a
 * resident that is not NULL. */
pt_status pt_resident_create(pt_engine *engine, const pt_pass *pass, int64_t tile_rows, double most_bytes,
                             pt_resident **resident, pt_error *err);
void pt_resident_destroy(pt_resident *resident);

/* Queues these rows against all the columns, and hands each tile to `reduce`. With the records kept and every slab
 * resident, it sends the device only the rows' numbers, and waits for nothing. An entry has the bits that any pass
 * which is not symmetric would give it. */
pt_status pt_resident_rows(pt_resident *resident, pt_view rows,
                           pt_status (*reduce)(void *self, const pt_tile *tile, pt_error *err), void *self,
                           pt_error *err);

/* The engine's own state, which only its files see. */
#pragma once

#include "core/base/worker.h"
#include "core/engine/engine.h"
#include "core/engine/slabs.h"

/* A tile's planes, and then its mirror. */
enum { PT_MIRROR = PT_PLANES, PT_OUTPUTS };

/* While a sink takes the tile in one lane, the next is computed into the other. */
enum { PT_LANES = 2 };

typedef struct {
    size_t host_bytes, device_bytes;
} pt_need;

struct pt_engine {
    const pt_team *team;
    pt_device *device;
    pt_need budget;
    bool warned; /* of going past it */
    pt_worker *worker;

    pt_slab_cache cache;
    int64_t slab_items; /* in this pass; a tile with a longer side is computed a piece at a time */
    pt_buffer scratch, piece[PT_PLANES];
    pt_buffer outputs[PT_OUTPUTS];         /* where tiles are computed, unless that is straight into a lane */
    pt_buffer lanes[PT_LANES][PT_OUTPUTS]; /* in host memory */

    pt_stage_times times;
    double checkpoint_due_s;
    double fixed_interval_s; /* PAIRTILE_CHECKPOINT_SECONDS from the environment, or negative */
};

/* Sets `slab_items`, makes the buffers large enough for the pass, and leaves the rest of the budget to the slab cache.
 */
pt_status pt_engine_reserve(pt_engine *engine, const pt_pass *pass, bool taken, pt_error *err);

/* Leaves every buffer empty, and marked as pinned if it is to be. */
void pt_engine_release(pt_engine *engine);

/* The engine's own state, which only its files see. */
#pragma once

#include "core/base/worker.h"
#include "core/engine/pass.h"
#include "core/engine/session.h"
#include "core/engine/slabs.h"

/* A tile's planes, and then its mirror. */
enum { PT_MIRROR = PT_PLANES, PT_OUTPUTS };

/* While a sink takes the tile in one lane, the next is computed into the other. */
enum { PT_LANES = 2 };

struct pt_engine {
    pt_session *session;
    pt_device *device;
    pt_worker *worker; /* started by the first pass that needs it */
    bool in_pass;

    pt_slab_cache cache;
    int64_t slab_items; /* in this pass; a tile with a longer side is computed a piece at a time */
    size_t slab_bytes;
    double useful_cache_bytes;
    pt_need buffers; /* the sum of those below, and of the cache's own */
    pt_buffer scratch, piece[PT_PLANES];
    pt_buffer outputs[PT_OUTPUTS];         /* where tiles are computed, unless that is straight into a lane */
    pt_buffer lanes[PT_LANES][PT_OUTPUTS]; /* in host memory */

    pt_stage_times times;
    double checkpoint_due_s;
    double fixed_interval_s; /* PAIRTILE_CHECKPOINT_SECONDS from the environment, or negative */
};

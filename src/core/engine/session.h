/* A session: all that the work on some problems shares. */
#pragma once

#include "core/base/options.h"
#include "core/base/pool.h"
#include "core/team/team.h"
#include "kernels/backend.h"

#include <math.h>

struct pt_session {
    const pt_team *team;
    pt_monitor *monitor;
    pt_pool host_pool, device_pool;
    bool on_gpu; /* before there is a device, what the work is sized for */

    /* Set by pt_engine_start(). Until then, the session serves only to check and size work. */
    pt_device *device;
    struct pt_engine *engine;

    const struct pt_checkpoint_store *store; /* NULL if work is never resumed */
    struct pt_checkpoint *checkpoint;        /* the innermost that is open */
    uint32_t sparse_sets;                    /* made so far, which gives each its tag */
};

static inline pt_session pt_session_of(const pt_team *team, pt_monitor *monitor, size_t memory_bytes) {
    const double grace_bytes = 16 << 20; /* about what a program's own code and libraries leave of 64 MiB */
    return (pt_session){
        .team = team,
        .monitor = monitor,
        .host_pool = {.option = "memory", .budget_bytes = (double)memory_bytes, .grace_bytes = grace_bytes},
        .device_pool = {.option = "device_memory", .budget_bytes = INFINITY}};
}

/* The pool that the device's memory comes from. */
static inline pt_pool *pt_device_pool(pt_session *session) {
    return session->on_gpu ? &session->device_pool : &session->host_pool;
}

/* Starts a public call: clears the error and any earlier stop, and refuses the handle of this name if it is NULL. */
static inline pt_status pt_session_enter(const pt_session *session, const char *handle, pt_error *err) {
    if (!err) return PT_EUSAGE;
    *err = (pt_error){0};
    if (session && session->monitor->callbacks.stop) session->monitor->stop_requested = false;
    return pt_require(session, handle, err);
}

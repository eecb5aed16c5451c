/* What a rank gets of its machine: CPU threads, memory, and a device. */
#pragma once

#include "core/base/worker.h"
#include "core/engine/session.h"

/* Collective. This rank's share of the CPUs that it may run on. */
int pt_bind_threads(const pt_team *team);

/* Collective. The default host budget: a share of what the machine and the cgroup allow, the same on every rank. */
size_t pt_bind_memory(const pt_team *team);

/* A device that is wanted. The caller sets the first three fields. */
typedef struct {
    const char *backend; /* its name, or "auto" for the best that works */
    int ordinal;         /* taken mod the number of devices */
    int threads;
    pt_worker *worker;
    pt_device *device;
    pt_error failure;
} pt_binding;

/* Starts to open the device in the background, as a GPU takes about a second. The binding must then not move. */
void pt_bind_device_early(pt_binding *binding);

/* Collective. Opens the device or waits for it, and starts the session's engine on it (see pt_engine_start). */
pt_status pt_bind_device(pt_binding *binding, pt_session *session, size_t device_bytes, pt_error *err);

/* Closes a device that was opened early, and then not bound. */
void pt_bind_device_abandon(pt_binding *binding);

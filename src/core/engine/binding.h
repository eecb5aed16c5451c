/* What a rank gets of its machine: CPU threads, memory, and a device. */
#pragma once

#include "core/base/worker.h"
#include "core/team/team.h"
#include "kernels/backend.h"

/* Collective. This rank's share of the CPUs that it may run on. */
int pt_bind_threads(const pt_team *team);

/* Collective. The default host budget: a share of what the machine and the cgroup allow, the same on every rank. */
size_t pt_bind_memory(const pt_team *team);

/* A device that is being opened. A GPU takes about a second to start, which the caller can spend on something else. */
typedef struct {
    const pt_team *team;
    const char *backend;
    int threads;
    pt_worker *worker;
    pt_device *device;
    pt_error failure;
} pt_binding;

/* Starts to open the named back end, or the best one for "auto", on device (rank on the node) mod (devices). The
 * binding must not move until it is finished or abandoned. */
void pt_bind_device_start(pt_binding *binding, const pt_team *team, const char *backend, int threads);

/* Collective. Waits for the device, and warns if ranks share a GPU. Close the device through its back end. */
pt_status pt_bind_device_finish(pt_binding *binding, pt_device **device, pt_error *err);

/* Closes the device, unless the binding was finished. */
void pt_bind_device_abandon(pt_binding *binding);

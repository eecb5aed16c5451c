/* What a rank gets of its machine: CPU threads, memory, and a device. */
#pragma once

#include "kernels/backend.h"
#include "team/team.h"

/* Collective. This rank's share of the CPUs that it may run on. */
int pt_bind_threads(const pt_team *team);

/* Collective. The default host budget: a share of what the machine and the cgroup allow, the same on every rank. */
size_t pt_bind_memory(const pt_team *team);

/* Collective. Opens the named back end, or the best one for "auto", on device (rank on the node) mod (devices), and
 * warns if ranks share a GPU. Close the device through its back end. */
pt_status pt_bind_device(const pt_team *team, const char *backend, int threads, pt_device **device, pt_error *err);

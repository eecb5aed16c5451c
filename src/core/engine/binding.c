/* What a rank gets of its machine. */
#include "core/engine/binding.h"

#include "core/base/memory.h"
#include "core/base/sizes.h"
#include "core/engine/engine.h"
#include "kernels/backends.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The file's first number over its second, if it has one. Infinite for "max", and where there is no such file. */
static double read_limit(const char *root, const char *group, const char *name) {
    char path[2 * PATH_MAX], line[64] = "";
    snprintf(path, sizeof path, "%s%s/%s", root, group, name);
    FILE *file = fopen(path, "re");
    if (!file) return INFINITY;
    char *rest = fgets(line, sizeof line, file);
    fclose(file);
    const double limit = strtod(line, &rest), period = strtod(rest, NULL);
    return limit > 0 ? limit / (period > 0 ? period : 1) : INFINITY;
}

/* The tightest limit on the way up from this process's cgroup. `controller` is ":NAME:" in version 1, "::" in 2. */
static double cgroup_limit(const char *controller, const char *root, const char *name) {
    double limit = INFINITY;
    FILE *groups = fopen("/proc/self/cgroup", "re");
    char line[PATH_MAX];
    while (groups && fgets(line, sizeof line, groups)) {
        char *group = strstr(line, controller);
        if (!group) continue;
        group += strlen(controller);
        for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
            *end = '\0';
            limit = fmin(limit, read_limit(root, group, name));
        }
    }
    if (groups) fclose(groups);
    return limit;
}

static double positive_variable(const char *name) {
    const char *text = getenv(name);
    const double value = text ? strtod(text, NULL) : 0;
    return value >= 1 ? value : INFINITY;
}

int pt_bind_threads(const pt_team *team) {
    cpu_set_t mine;
    if (sched_getaffinity(0, sizeof mine, &mine)) memset(&mine, 0xff, sizeof mine); /* more CPUs than the set holds */
    int users[CPU_SETSIZE];
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) users[cpu] = CPU_ISSET(cpu, &mine) != 0;
    pt_team_reduce(team->node, users, CPU_SETSIZE, PT_INT32, PT_SUM);
    double share = 1e-6; /* so that thirds add up to a whole */
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &mine)) share += 1.0 / users[cpu];
    share = fmin(share, cgroup_limit("::", "/sys/fs/cgroup", "cpu.max") / team->node->size);
    share = fmin(share, fmin(positive_variable("SLURM_CPUS_PER_TASK"), positive_variable("OMP_NUM_THREADS")));
    return share < 1 ? 1 : (int)share;
}

/* What Slurm has allocated on this node, which not every site enforces by a cgroup. */
static double slurm_bytes(void) {
    const double by_cpus = positive_variable("SLURM_MEM_PER_CPU") * positive_variable("SLURM_CPUS_ON_NODE");
    const double by_gpus = positive_variable("SLURM_MEM_PER_GPU") * positive_variable("SLURM_GPUS_ON_NODE");
    return PT_MIB * fmin(positive_variable("SLURM_MEM_PER_NODE"), fmin(by_cpus, by_gpus));
}

size_t pt_bind_memory(const pt_team *team) {
    double node_bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    node_bytes = fmin(node_bytes, cgroup_limit("::", "/sys/fs/cgroup", "memory.max"));
    node_bytes = fmin(node_bytes, cgroup_limit(":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes"));
    node_bytes = fmin(node_bytes, slurm_bytes());
    /* The rest is for the libraries, the results in memory, and the pages waiting to be written. */
    uint64_t bytes = (uint64_t)(0.6 * node_bytes / team->node->size);
    pt_team_reduce(team, &bytes, 1, PT_UINT64, PT_MIN);
    return bytes;
}

static pt_status open_device(const pt_binding *binding, const char *name, pt_device **device, pt_error *err) {
    const pt_backend *backend;
    PT_TRY(pt_backend_find(name, &backend, err));
    return backend->open(binding->ordinal, binding->threads, device, err);
}

static bool slurm_gave_gpus(void) {
    return isfinite(positive_variable("SLURM_GPUS_ON_NODE")) || getenv("SLURM_STEP_GPUS") || getenv("SLURM_JOB_GPUS");
}

static pt_status share_gpu(const pt_session *session, pt_device *device, pt_error *err) {
    const pt_team *team = session->team;
    enum { UUID_BYTES = sizeof device->uuid };
    unsigned char *uuids = pt_alloc(team->node->size, UUID_BYTES, err);
    if (!pt_agree(team, err)) {
        memcpy(uuids + team->node->rank * UUID_BYTES, device->uuid, UUID_BYTES);
        pt_team_reduce(team->node, uuids, team->node->size * UUID_BYTES, PT_UINT8, PT_OR);
        int sharers = 0;
        for (int rank = 0; rank < team->node->size; rank++)
            sharers += !memcmp(uuids + rank * UUID_BYTES, device->uuid, UUID_BYTES);
        device->free_bytes /= pt_max(1, sharers);
        pt_team_reduce(team, &sharers, 1, PT_INT32, PT_MAX);
        if (sharers > 1)
            pt_tell(session->monitor, PT_WARNING,
                    "%d ranks share one GPU, which is no faster than one; start one rank a GPU", sharers);
    }
    free(uuids);
    return err->status;
}

static void open_first_choice(void *self) {
    pt_binding *binding = self;
    const char *name = strcmp(binding->backend, "auto") ? binding->backend : "cuda";
    open_device(binding, name, &binding->device, &binding->failure);
}

void pt_bind_device_early(pt_binding *binding) {
    if (!pt_worker_create(&binding->worker, &binding->failure))
        pt_worker_start(binding->worker, open_first_choice, binding);
}

static pt_device *take_device(pt_binding *binding) {
    if (binding->worker) pt_worker_wait(binding->worker);
    pt_worker_destroy(binding->worker);
    pt_device *device = binding->device;
    binding->worker = NULL;
    binding->device = NULL;
    return device;
}

void pt_bind_device_abandon(pt_binding *binding) {
    pt_device *device = take_device(binding);
    if (device) device->backend->close(device);
}

pt_status pt_bind_device(pt_binding *binding, pt_session *session, size_t device_bytes, pt_error *err) {
    const pt_team *team = session->team;
    const bool automatic = !strcmp(binding->backend, "auto");
    if (!binding->worker && !binding->failure.status) open_first_choice(binding);
    pt_device *device = take_device(binding);
    pt_error failure = binding->failure;
    if (failure.status && (!automatic || slurm_gave_gpus()))
        pt_error_set(err, failure.status, "%s: %s; fix that, or set \"backend\" to \"cpu\"",
                     automatic ? "Slurm allocated a GPU that cannot be used" : "the back end cannot be used",
                     failure.message);
    /* All ranks take the same back end, or the result's bits would depend on who computed what. */
    if (!pt_agree(team, err) && pt_agree(team, &failure)) {
        if (device) device->backend->close(device);
        device = NULL;
        open_device(binding, "cpu", &device, err);
        pt_agree(team, err);
    }
    if (!err->status && device && !device->backend->on_host) share_gpu(session, device, err);
    if (device) pt_engine_start(session, device, device_bytes, err);
    return pt_agree(team, err);
}

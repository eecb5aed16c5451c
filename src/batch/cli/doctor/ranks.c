/* What each rank gets of its machine. */
#include "batch/cli/doctor/examination.h"
#include "core/base/memory.h"
#include "core/base/units.h"
#include "core/engine/binding.h"
#include "core/engine/engine.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    char text[320];
} line;

/* The first bytes of a GPU's UUID are what `nvidia-smi -L` shows first. */
static line describe_rank(const pt_team *team, int threads, const pt_device *device) {
    char host[65] = "", gpu[64] = "";
    gethostname(host, sizeof host - 1);
    if (device && !device->backend->on_host)
        snprintf(gpu, sizeof gpu, " (GPU-%02x%02x%02x%02x), %s free", device->uuid[0], device->uuid[1], device->uuid[2],
                 device->uuid[3], pt_show_bytes((double)device->free_bytes).text);
    line described = {0};
    snprintf(described.text, sizeof described.text, "rank %d: host %s, %d of its %ld CPUs, %s%s", team->rank, host,
             threads, sysconf(_SC_NPROCESSORS_ONLN), device ? device->name : "no device", gpu);
    return described;
}

static void list_ranks(pt_examination *examination, line own, pt_error *err) {
    const pt_team *team = examination->team;
    line *lines = pt_alloc(team->size, sizeof *lines, err);
    if (!pt_agree(team, err) && lines) {
        lines[team->rank] = own;
        pt_team_gather_shares(team, lines, team->size, sizeof *lines);
        for (int rank = 0; rank < team->size; rank++) pt_finding(examination, "%s", lines[rank].text);
    }
    free(lines);
}

static void examine_crowding(pt_examination *examination) {
    const pt_team *node = examination->team->node;
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus)) memset(&cpus, 0xff, sizeof cpus);
    pt_team_reduce(node, &cpus, sizeof cpus, PT_UINT8, PT_OR);
    if (pt_team_any(examination->team, CPU_COUNT(&cpus) < node->size))
        pt_finding(examination, "A host has more ranks than CPUs that they may use, which is slow. Start fewer, or "
                                "ask for a CPU for each.");
}

/* With "auto", one rank that cannot open a GPU puts all of them on their CPUs. */
static void explain_cpus(pt_examination *examination, pt_error failure) {
    const bool some_have_gpus = pt_team_any(examination->team, !failure.status);
    if (!pt_agree(examination->team, &failure)) return;
    if (some_have_gpus)
        pt_problem_found(examination, "only some ranks have a GPU, so none is used (%s); ask for one for each rank",
                         failure.message);
    else
        pt_finding(examination, "GPUs: none is used (%s)", failure.message);
}

void pt_examine_ranks(pt_examination *examination, const char *backend) {
    const pt_team *team = examination->team;
    pt_finding(examination, "ranks: %d, on %d host%s", team->size, examination->host_count,
               examination->host_count > 1 ? "s" : "");
    const size_t memory_bytes = pt_bind_memory(team);
    pt_session session = pt_session_of(team, &examination->monitor, memory_bytes);
    pt_binding binding = {.backend = backend, .ordinal = team->node->rank, .threads = pt_bind_threads(team)};
    pt_error failure = {0};
    pt_bind_device(&binding, &session, 0, &failure);
    list_ranks(examination, describe_rank(team, binding.threads, session.device), &(pt_error){0});
    examine_crowding(examination);
    if (failure.status)
        pt_problem_found(examination, "%s", failure.message);
    else
        explain_cpus(examination, binding.failure);
    pt_finding(examination, "memory: %s a rank, unless a job sets \"memory\"",
               pt_show_bytes((double)memory_bytes).text);
    pt_engine_end(&session);
}

/* For each item of a list, the nearest item of another group. */
#include "core/analysis/clusters/outsiders.h"

#include "core/base/memory.h"
#include "kernels/outsiders.h"

#include <stdlib.h>

pt_status pt_outsiders_create(pt_outsiders *outsiders, const pt_problem *problem, int64_t count, pt_error *err) {
    *outsiders = (pt_outsiders){.problem = problem,
                                .count = count,
                                .groups = pt_alloc(count, sizeof *outsiders->groups, err),
                                .floors = pt_alloc(count, sizeof *outsiders->floors, err),
                                .found = pt_alloc(count, sizeof *outsiders->found, err),
                                .downloaded = pt_alloc(count, sizeof *outsiders->downloaded, err)};
    if (err->status) return err->status;
    for (int64_t i = 0; i < count; i++) outsiders->found[i] = INT64_MAX;
    return pt_buffer_reserve(&outsiders->on_device, problem->session->device, count * PT_OUTSIDER_DEVICE_BYTES, err);
}

void pt_outsiders_free(pt_outsiders *outsiders) {
    pt_buffer_release(&outsiders->on_device, outsiders->problem->session->device);
    free(outsiders->groups);
    free(outsiders->floors);
    free(outsiders->found);
    free(outsiders->downloaded);
}

static pt_outsider_search on_device(const pt_outsiders *outsiders) {
    uint64_t *nearest = outsiders->on_device.memory;
    const int32_t *groups = (const int32_t *)(nearest + outsiders->count);
    return (pt_outsider_search){
        .groups = groups, .floors = (const float *)(groups + outsiders->count), .nearest = nearest};
}

void pt_outsiders_upload(pt_outsiders *outsiders) {
    pt_device *device = outsiders->problem->session->device;
    const pt_outsider_search search = on_device(outsiders);
    device->backend->copy(device, (void *)search.groups, outsiders->groups, outsiders->count * sizeof *search.groups);
    device->backend->copy(device, (void *)search.floors, outsiders->floors, outsiders->count * sizeof *search.floors);
    device->backend->fill(device, search.nearest, 0xff, outsiders->count * sizeof *search.nearest);
}

void pt_outsiders_add_tile(pt_outsiders *outsiders, const pt_tile *tile, int64_t first_column) {
    pt_device *device = outsiders->problem->session->device;
    const pt_distances distances = pt_tile_distances(tile);
    pt_outsider_search search = on_device(outsiders);
    search.first_row = tile->place.row_first;
    search.first_column = first_column + tile->place.column_first;
    device->backend->outsiders->keep_nearest(device, &distances, &search);
}

static float reach_of(uint64_t key) {
    const uint32_t bits = key >> 32;
    float reach;
    memcpy(&reach, &bits, sizeof reach);
    return reach;
}

/* The key with a lower bound for its reach. Each step towards 0 undoes a rounding to float32. */
static int64_t allow_for_error(const pt_metric *metric, uint64_t key) {
    const float bound = nextafterf((float)pt_exact_at_least(metric, nextafterf(reach_of(key), 0)), 0);
    return (int64_t)pt_outsider_key(pt_outsider_reach(bound, 0, 0), (uint32_t)key);
}

pt_status pt_outsiders_merge(pt_outsiders *outsiders, pt_error *err) {
    const pt_session *session = outsiders->problem->session;
    pt_device *device = session->device;
    uint64_t *keys = outsiders->downloaded;
    device->backend->copy(device, keys, on_device(outsiders).nearest, outsiders->count * sizeof *keys);
    PT_TRY_TOGETHER(session->team, device->backend->wait(device, err));
    for (int64_t i = 0; i < outsiders->count; i++)
        if ((uint32_t)keys[i] != PT_NO_OUTSIDER)
            outsiders->found[i] = pt_min(outsiders->found[i], allow_for_error(&outsiders->problem->metric, keys[i]));
    pt_team_reduce(session->team, outsiders->found, outsiders->count, PT_INT64, PT_MIN);
    return PT_OK;
}

int64_t pt_outsiders_nearest(const pt_outsiders *outsiders, int64_t place) { return (uint32_t)outsiders->found[place]; }

double pt_outsiders_bound(const pt_outsiders *outsiders, int64_t place) { return reach_of(outsiders->found[place]); }

/* One pass of items × landmarks, whose tiles become places on the map without leaving the device. */
#include "core/analysis/map/project.h"

#include "core/analysis/map/device_memory.h"
#include "core/engine/resumable.h"

#include <string.h>

enum { TILE_BYTES = 32 << 20 };

typedef struct {
    const pt_team *team;
    pt_device_memory memory;
    pt_placement_rule rule;
    pt_buffer anchors;
    bool squared;

    /* Every item's place, on the device and on the host. One that this rank does not know is all zero bits. */
    pt_point *xy, *merged;
    size_t xy_bytes;
} projector;

static pt_status reduce(void *self, const pt_tile *tile, pt_error *err) {
    projector *p = self;
    pt_device *device = p->memory.device;
    if (pt_buffer_reserve(&p->anchors, device, tile->place.rows * (p->rule.k + 1) * sizeof(pt_anchor), err))
        return err->status;
    const pt_projection items = {.count = tile->place.rows,
                                 .precision = tile->precision,
                                 .distances = tile->planes[PT_VALUES],
                                 .squared = p->squared,
                                 .anchors = p->anchors.memory,
                                 .xy = p->xy + tile->place.row_first};
    device->backend->map->project(device, &p->rule, &items);
    return PT_OK;
}

/* Collective. */
static pt_status merge(void *self, pt_error *err) {
    projector *p = self;
    pt_device *device = p->memory.device;
    device->backend->copy(device, p->merged, p->xy, p->xy_bytes);
    PT_TRY_TOGETHER(p->team, device->backend->wait(device, err));
    pt_team_reduce(p->team, p->merged, (int64_t)p->xy_bytes / 8, PT_UINT64, PT_OR);
    return PT_OK;
}

static int64_t tile_rows(const pt_problem *problem, const pt_placement_rule *rule, const pt_items *items) {
    const size_t row_bytes = items->record_bytes + rule->count * sizeof(double) + (rule->k + 1) * sizeof(pt_anchor);
    return pt_min(pt_min(problem->tile, items->count), pt_max(1, TILE_BYTES / row_bytes));
}

static pt_status upload(projector *p, const pt_landmarks *landmarks, pt_error *err) {
    const int64_t g = landmarks->count;
    p->xy = pt_device_memory_add(&p->memory, p->merged, p->xy_bytes, err);
    p->rule.distances = pt_device_memory_add(&p->memory, landmarks->distances, g * g * sizeof(double), err);
    p->rule.xy = pt_device_memory_add(&p->memory, landmarks->xy, g * sizeof(pt_point), err);
    return pt_agree(p->team, err);
}

pt_status pt_landmarks_project(const pt_problem *problem, const pt_map *map, const pt_landmarks *landmarks,
                               const pt_items *items, pt_point *xy, pt_error *err) {
    pt_session *session = problem->session;
    projector p = {.team = session->team,
                   .memory = {.device = session->device},
                   .rule = {.count = landmarks->count,
                            .k = map->k,
                            .scale = map->scale,
                            .boost = map->boost,
                            .adjust = map->adjust},
                   .squared = problem->metric.squared,
                   .merged = memset(xy, 0, items->count * sizeof *xy),
                   .xy_bytes = items->count * sizeof *xy};
    const pt_view columns = pt_view_select(pt_items_view(problem->items), landmarks->items, landmarks->count);
    pt_pass pass = pt_metric_pass(problem, pt_items_view(items), columns, false);
    pass.label = "map";
    pass.rows.transient = true;
    pass.tile_rows = tile_rows(problem, &p.rule, items);
    pass.tile_columns = landmarks->count;

    pt_checkpoint checkpoint;
    pt_checkpoint_open(&checkpoint, session, "");
    pt_checkpoint_bind(&checkpoint, "places", PT_FLOAT64, xy, 2 * items->count);
    const pt_sink sink = {.self = &p, .reduce = reduce, .checkpoint = merge};
    if (!upload(&p, landmarks, err) && !pt_engine_run_resumably(&checkpoint, &pass, &sink, err)) merge(&p, err);
    pt_checkpoint_close(&checkpoint);
    pt_engine_forget(session->engine);
    pt_device_memory_release(&p.memory);
    pt_buffer_release(&p.anchors, session->device);
    return err->status;
}

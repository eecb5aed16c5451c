/* One pass of items × landmarks, whose tiles become places on the map without leaving the device. */
#include "core/analysis/map/device_memory.h"
#include "core/analysis/map/landmarks.h"
#include "core/base/memory.h"
#include "core/engine/resumable.h"

#include <stdio.h>
#include <stdlib.h>

enum { TILE_BYTES = 32 << 20 };

typedef struct {
    const pt_context *context;
    pt_device_memory memory;
    pt_placement_rule rule;
    pt_buffer anchors;
    bool squared;

    /* Every item's place, on the device and on the host. One that this rank does not know is all zero bits. */
    pt_point *xy;
    pt_array merged;
    size_t xy_bytes;
    char state[64], saved_path[80];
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
static pt_status merge(projector *p, pt_error *err) {
    pt_device *device = p->memory.device;
    device->backend->copy(device, p->merged.data, p->xy, p->xy_bytes);
    device->backend->wait(device, err);
    if (pt_agree(p->context->team, err)) return err->status;
    pt_combine_all(p->context->team, p->merged.data, (int64_t)p->xy_bytes / 8, MPI_UINT64_T, MPI_BOR);
    return PT_OK;
}

static pt_status checkpoint(void *self, pt_error *err) {
    projector *p = self;
    return merge(p, err) ? err->status : pt_datasets_put(p->context->records, p->saved_path, p->merged, err);
}

/* A distance's last bits can change with the tile's shape, so this depends on neither the ranks nor the budgets. */
static int64_t tile_rows(const pt_landmarks *landmarks, const pt_context *context, const pt_items *items) {
    const size_t row_bytes =
        items->record_bytes + landmarks->count * sizeof(double) + (landmarks->k + 1) * sizeof(pt_anchor);
    return pt_min(pt_min(context->tile, items->count), pt_max(1, TILE_BYTES / row_bytes));
}

static pt_status set_up(projector *p, const pt_landmarks *landmarks, int64_t n, pt_error *err) {
    const int64_t g = landmarks->count;
    p->xy_bytes = n * sizeof(pt_point);
    p->merged = pt_matrix_of(PT_FLOAT64, n, 2, pt_alloc(p->xy_bytes, 1, err));
    const void *saved = pt_datasets_data(p->context->records, p->saved_path, PT_FLOAT64, 2 * n);
    p->xy = pt_device_memory_add(&p->memory, saved, p->xy_bytes, err);
    p->rule = (pt_placement_rule){.count = g,
                                  .k = landmarks->k,
                                  .scale = landmarks->scale,
                                  .boost = landmarks->boost,
                                  .adjust = landmarks->adjust};
    p->rule.distances = pt_device_memory_add(&p->memory, landmarks->distances, g * g * sizeof(double), err);
    p->rule.xy = pt_device_memory_add(&p->memory, landmarks->xy, g * sizeof(pt_point), err);
    return pt_agree(p->context->team, err);
}

pt_status pt_landmarks_project(const pt_landmarks *landmarks, const pt_problem *problem, const pt_context *context,
                               const pt_items *items, const char *path, pt_error *err) {
    const pt_view columns = pt_view_select(pt_items_view(problem->items), landmarks->items, landmarks->count);
    pt_pass pass = pt_metric_pass(&problem->metric, pt_items_view(items), columns, false);
    pass.label = "map";
    pass.rows.transient = true;
    pass.tile_rows = tile_rows(landmarks, context, items);
    pass.tile_columns = landmarks->count;

    projector p = {.context = context, .memory = {.device = context->device}, .squared = problem->metric.squared};
    snprintf(p.state, sizeof p.state, PT_STATE "%s/", path);
    snprintf(p.saved_path, sizeof p.saved_path, "%splaces", p.state);
    const pt_sink sink = {.self = &p, .reduce = reduce, .checkpoint = checkpoint};
    if (!set_up(&p, landmarks, items->count, err) && !pt_run_resumably(context, p.state, pass, &sink, err) &&
        !merge(&p, err))
        pt_datasets_adopt(context->records, path, &p.merged, err);
    pt_engine_forget(context->engine);
    pt_device_memory_release(&p.memory);
    pt_buffer_release(&p.anchors, context->device);
    pt_array_free(&p.merged);
    return pt_agree(context->team, err);
}

/* Resident columns. */
#include "core/engine/resident.h"

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/engine/state.h"

#include <stdlib.h>

static pt_need records_need(const pt_items *items) {
    return (pt_need){.device_bytes = (double)items->count * (double)items->record_bytes};
}

/* One half of the pinned buffer is filled while the other is on its way. */
static void upload_records(pt_device *device, const pt_items *items, char *records, pt_error *err) {
    const int64_t step = pt_max(1, 8 * PT_MIB / items->record_bytes);
    pt_buffer staging = {.pinned = true};
    pt_buffer_reserve(&staging, device, 2 * pt_min(step, items->count) * items->record_bytes, err);
    for (int64_t first = 0; first < items->count && !err->status; first += step) {
        const pt_view part = pt_view_part(pt_items_view(items), first, pt_min(step, items->count - first));
        char *half = (char *)staging.memory + first / step % 2 * staging.bytes / 2;
        if (pt_view_read(&part, device->threads, half, err) || device->backend->wait(device, err)) break;
        device->backend->copy(device, records + first * items->record_bytes, half, part.count * items->record_bytes);
    }
    device->backend->wait(device, err);
    pt_buffer_release(&staging, device);
}

pt_status pt_engine_keep_records(pt_engine *engine, const pt_items *items, pt_error *err) {
    pt_device *device = engine->device;
    if (device->backend->on_host || engine->cache.on_device.items == items) return PT_OK;
    pt_engine_drop_records(engine);
    const pt_need need = records_need(items);
    if (need.device_bytes > pt_pool_left(&engine->session->device_pool) / 2) return PT_OK;
    const double start_s = pt_now_s();
    pt_session_take(engine->session, need, "the items");
    engine->cache.on_device.items = items;
    engine->cache.on_device.records = device->backend->allocate(device, (size_t)need.device_bytes, err);
    if (!err->status) upload_records(device, items, engine->cache.on_device.records, err);
    if (err->status) pt_engine_drop_records(engine);
    engine->times.slabs_s += pt_now_s() - start_s;
    return err->status;
}

void pt_engine_drop_records(pt_engine *engine) {
    if (!engine->cache.on_device.items) return;
    engine->device->backend->release(engine->device, engine->cache.on_device.records);
    pt_session_give(engine->session, records_need(engine->cache.on_device.items));
    engine->cache.on_device.items = NULL;
}

struct pt_resident {
    pt_engine *engine;
    pt_pass pass;
    pt_need taken;
    size_t rows_bytes, slab_bytes;
    int64_t kept;     /* how many of the columns' slabs stay */
    pt_buffer memory; /* a slab of rows, those of the columns that stay, and one for any others in turn */
};

static void *column_slab(const pt_resident *r, int64_t index) {
    return (char *)r->memory.memory + r->rows_bytes + pt_min(index, r->kept) * r->slab_bytes;
}

static pt_view columns_of(const pt_resident *r, int64_t index) {
    const int64_t first = index * r->pass.tile_columns;
    return pt_view_part(r->pass.columns, first, pt_min(r->pass.tile_columns, r->pass.columns.count - first));
}

/* As wide as lets a slab, its records and a tile take a small part of the room. A CPU's tile should stay in its cache.
 */
static int64_t choose_width(pt_session *session, const pt_pass *pass, int64_t tile_rows) {
    const pt_measure *measure = pass->measure;
    const double room = fmin(pt_pool_left(pt_device_pool(session)) / 4, (session->on_gpu ? 1024 : 32) * PT_MIB);
    int64_t width = 1 << 17;
    for (; width > 64; width /= 2) {
        const double records = (double)width * (double)measure->record_bytes;
        const double bytes = (double)measure->slab_bytes(measure, width) + records +
                             (double)(measure->scratch_bytes(measure, tile_rows, width) + 8 * tile_rows * width);
        const bool staged = !session->on_gpu || session->engine->cache.on_device.items != pass->columns.items;
        if (bytes <= room && (!staged || records <= fmin(64 * PT_MIB, pt_pool_left(&session->host_pool) / 2))) break;
    }
    return pt_max(1, pt_min(width, pass->columns.count));
}

pt_status pt_resident_create(pt_engine *engine, const pt_pass *pass, int64_t tile_rows, double most_bytes,
                             pt_resident **resident, pt_error *err) {
    static const int64_t any_item;
    pt_resident *r = *resident = pt_alloc(1, sizeof *r, err);
    if (!r) return PT_ENOMEM;
    const pt_measure *measure = pass->measure;
    *r = (pt_resident){.engine = engine, .pass = *pass};
    r->pass.rows = pt_view_select(pass->rows, &any_item, tile_rows);
    r->pass.tile_rows = tile_rows;
    r->pass.tile_columns = choose_width(engine->session, pass, tile_rows);
    r->rows_bytes = pt_round_up(measure->slab_bytes(measure, tile_rows), 256);
    r->slab_bytes = pt_round_up(measure->slab_bytes(measure, r->pass.tile_columns), 256);
    PT_TRY(pt_engine_reserve_buffers(engine, &r->pass, err));

    const pt_need buffers = engine->buffers;
    const double left = pt_pool_left(pt_device_pool(engine->session)) -
                        (engine->session->on_gpu ? buffers.device_bytes : buffers.host_bytes);
    const int64_t slabs = pt_ceil_div(pass->columns.count, r->pass.tile_columns);
    const int64_t affordable = (int64_t)((fmin(most_bytes, left) - (double)r->rows_bytes) / (double)r->slab_bytes);
    r->kept = slabs <= pt_max(1, affordable) ? slabs : pt_max(0, affordable - 1);
    const size_t bytes = r->rows_bytes + pt_min(r->kept + 1, slabs) * r->slab_bytes;
    r->taken.device_bytes = (double)bytes;
    pt_session_take(engine->session, r->taken, "the resident columns");
    PT_TRY(pt_buffer_reserve(&r->memory, engine->device, bytes, err));
    PT_TRY(pt_engine_reserve_buffers(engine, &r->pass, err)); /* taking may have released them */
    const double start_s = pt_now_s();
    for (int64_t j = 0; j < r->kept; j++) {
        const pt_view columns = columns_of(r, j);
        PT_TRY(pt_slabs_prepare(&engine->cache, measure, &columns, column_slab(r, j), err));
    }
    engine->times.slabs_s += pt_now_s() - start_s;
    return PT_OK;
}

void pt_resident_destroy(pt_resident *resident) {
    if (!resident) return;
    pt_buffer_release(&resident->memory, resident->engine->device);
    pt_session_give(resident->engine->session, resident->taken);
    free(resident);
}

static pt_status compute_tile(const pt_resident *r, pt_tile *tile, int64_t index, pt_error *err) {
    pt_engine *engine = r->engine;
    const pt_pass *pass = &r->pass;
    if (index >= r->kept)
        PT_TRY(pt_slabs_prepare(&engine->cache, pass->measure, &tile->columns, column_slab(r, index), err));
    tile->planes[PT_VALUES] = engine->outputs[PT_VALUES].memory;
    const pt_block block = {r->memory.memory,
                            column_slab(r, index),
                            tile->rows.count,
                            tile->columns.count,
                            .planes = {tile->planes[PT_VALUES]},
                            .scratch = engine->scratch.memory};
    pass->measure->compute(pass->measure, &block);
    return pass->finish.apply ? pass->finish.apply(pass->finish.self, tile, err) : PT_OK;
}

pt_status pt_resident_rows(pt_resident *resident, pt_view rows,
                           pt_status (*reduce)(void *self, const pt_tile *tile, pt_error *err), void *self,
                           pt_error *err) {
    const pt_pass *pass = &resident->pass;
    PT_TRY(pt_engine_reserve_buffers(resident->engine, pass, err));
    for (int64_t first = 0; first < rows.count; first += pass->tile_rows) {
        pt_tile tile = {.rows = pt_view_part(rows, first, pt_min(pass->tile_rows, rows.count - first)),
                        .precision = pass->measure->precision};
        PT_TRY(pt_slabs_prepare(&resident->engine->cache, pass->measure, &tile.rows, resident->memory.memory, err));
        for (int64_t j = 0; j * pass->tile_columns < pass->columns.count; j++) {
            tile.columns = columns_of(resident, j);
            tile.place = (pt_tile_place){first, j * pass->tile_columns, tile.rows.count, tile.columns.count, false};
            PT_TRY(compute_tile(resident, &tile, j, err));
            PT_TRY(reduce(self, &tile, err));
        }
    }
    return PT_OK;
}

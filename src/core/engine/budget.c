/* Fitting a pass into a rank's memory: its buffers, its slabs, and the size of its tiles. */
#include "core/base/log.h"
#include "core/base/units.h"
#include "core/engine/state.h"

#include <math.h>

typedef struct {
    pt_buffer *buffer;
    size_t bytes;
} demand;

enum { DEMANDS = 3 + PT_PLANES + PT_OUTPUTS * (1 + PT_LANES) };

static int64_t longer_side(const pt_pass *pass) {
    return pt_max(pt_min(pass->tile_rows, pass->rows.count), pt_min(pass->tile_columns, pass->columns.count));
}

/* What the pass asks of each of the engine's buffers, with slabs of `slab_items`. Returns the size of a slab. */
static size_t list_demands(pt_engine *engine, const pt_pass *pass, bool taken, int64_t slab_items,
                           demand demands[DEMANDS]) {
    const pt_measure *measure = pass->measure;
    const bool on_host = measure->device->backend->on_host;
    const int64_t rows = pt_min(pass->tile_rows, pass->rows.count);
    const int64_t columns = pt_min(pass->tile_columns, pass->columns.count);
    const int64_t piece_rows = pt_min(rows, slab_items), piece_columns = pt_min(columns, slab_items);
    const bool mirrors = taken && pass->symmetric && rows < pass->rows.count, cut = slab_items < longer_side(pass);
    const size_t record_bytes = slab_items * measure->record_bytes;
    *demands++ = (demand){&engine->cache.read, record_bytes};
    *demands++ = (demand){&engine->cache.uploaded, on_host ? 0 : record_bytes};
    *demands++ = (demand){&engine->scratch, measure->scratch_bytes(measure, piece_rows, piece_columns)};
    for (int p = 0; p < PT_PLANES; p++)
        *demands++ = (demand){&engine->piece[p], cut * piece_rows * piece_columns * measure->pair_bytes[p]};
    for (int output = 0; output < PT_OUTPUTS; output++) {
        const size_t pair_bytes =
            output == PT_MIRROR ? mirrors * measure->pair_bytes[PT_VALUES] : measure->pair_bytes[output];
        const size_t bytes = rows * columns * pair_bytes;
        *demands++ = (demand){&engine->outputs[output], taken && on_host ? 0 : bytes};
        for (int lane = 0; lane < PT_LANES; lane++) *demands++ = (demand){&engine->lanes[lane][output], taken * bytes};
    }
    return measure->slab_bytes(measure, slab_items);
}

/* The buffers' sizes once they have grown to the demands, and two slabs. */
static pt_need total(const demand demands[DEMANDS], size_t slab, bool on_host) {
    pt_need need = {0};
    *(on_host ? &need.host_bytes : &need.device_bytes) = 2 * slab;
    for (const demand *d = demands; d < demands + DEMANDS; d++)
        *(on_host || d->buffer->pinned ? &need.host_bytes : &need.device_bytes) += pt_max(d->bytes, d->buffer->bytes);
    return need;
}

static bool fits(const pt_engine *engine, pt_need need) {
    return need.host_bytes <= engine->budget.host_bytes && need.device_bytes <= engine->budget.device_bytes;
}

void pt_engine_release(pt_engine *engine) {
    pt_buffer_release(&engine->cache.read, engine->device);
    pt_buffer_release(&engine->cache.uploaded, engine->device);
    pt_buffer_release(&engine->scratch, engine->device);
    engine->cache.read.pinned = true;
    for (int p = 0; p < PT_PLANES; p++) pt_buffer_release(&engine->piece[p], engine->device);
    for (int output = 0; output < PT_OUTPUTS; output++) {
        pt_buffer_release(&engine->outputs[output], engine->device);
        for (int lane = 0; lane < PT_LANES; lane++) {
            pt_buffer_release(&engine->lanes[lane][output], engine->device);
            engine->lanes[lane][output].pinned = true;
        }
    }
}

static pt_need need_of(const pt_pass *pass, bool taken, int64_t slab_items) {
    pt_engine empty = {0};
    pt_engine_release(&empty);
    demand demands[DEMANDS];
    const size_t slab = list_demands(&empty, pass, taken, slab_items, demands);
    return total(demands, slab, pass->measure->device->backend->on_host);
}

/* A slab is a tile's side long, unless the budget is short and the back end's bits do not depend on a block's shape. */
static int64_t choose_slab_items(const pt_engine *engine, const pt_pass *pass, bool taken) {
    int64_t items = longer_side(pass);
    while (engine->device->backend->on_host && items > 1 && !fits(engine, need_of(pass, taken, items)))
        items = (int64_t)1 << ilogb((double)items - 1); /* the next power of two down, which needs no padding */
    return items;
}

pt_status pt_engine_check(const pt_engine *engine, const pt_pass *pass, bool taken, pt_error *err) {
    const int64_t slab_items = choose_slab_items(engine, pass, taken);
    pt_need need = need_of(pass, taken, slab_items);
    if (engine->device->backend->on_host) /* no smaller tile would make the shortest slabs fit */
        need.host_bytes -= 2 * pass->measure->slab_bytes(pass->measure, slab_items) + pass->measure->record_bytes;
    if (fits(engine, need)) return PT_OK;
    const bool host = need.host_bytes > engine->budget.host_bytes;
    const char *key = host ? "memory" : "device_memory";
    return pt_fail(err, PT_ENOMEM,
                   "a tile of %lld x %lld needs %s, and \"%s\" leaves %s for it; raise \"%s\" or lower \"tile\"",
                   (long long)pt_min(pass->tile_rows, pass->rows.count),
                   (long long)pt_min(pass->tile_columns, pass->columns.count),
                   pt_show_bytes((double)(host ? need.host_bytes : need.device_bytes)).text, key,
                   pt_show_bytes((double)(host ? engine->budget.host_bytes : engine->budget.device_bytes)).text, key);
}

pt_status pt_engine_reserve(pt_engine *engine, const pt_pass *pass, bool taken, pt_error *err) {
    if (pt_engine_check(engine, pass, taken, err)) return err->status;
    const bool on_host = engine->device->backend->on_host;
    demand demands[DEMANDS];
    engine->slab_items = choose_slab_items(engine, pass, taken);
    const size_t slab = list_demands(engine, pass, taken, engine->slab_items, demands);
    if (!fits(engine, total(demands, slab, on_host))) pt_engine_release(engine); /* an earlier pass's are too large */
    const pt_need buffers = total(demands, 0, on_host);
    const int64_t left = on_host ? (int64_t)(engine->budget.host_bytes - buffers.host_bytes)
                                 : (int64_t)(engine->budget.device_bytes - buffers.device_bytes);
    if (left < 2 * (int64_t)slab && !engine->warned)
        pt_warn("the rows are so wide that they need %s, which is more than \"memory\"",
                pt_show_bytes((double)(buffers.host_bytes + 2 * slab)).text);
    engine->warned |= left < 2 * (int64_t)slab;
    pt_slabs_set_budget(&engine->cache, pt_max(left, 2 * (int64_t)slab));
    for (const demand *d = demands; d < demands + DEMANDS; d++)
        if (pt_buffer_reserve(d->buffer, engine->device, d->bytes, err)) break;
    return err->status;
}

/* A length near `most` that cuts `count` into equal parts, which are whole blocks of the kernels where they can be. */
static int64_t even_part(int64_t count, int64_t most) {
    return pt_min(most, pt_round_up(pt_ceil_div(pt_max(1, count), pt_ceil_div(pt_max(1, count), most)), 128));
}

/* A GPU waits for the host after every tile, which a pass of a few rows feels, so there a rectangular pass gets wide
 * tiles. Their width depends on the columns alone, so that a series of passes over them finds its slabs cached. */
static void shape_tile(const pt_engine *engine, pt_pass *pass, int64_t side) {
    const int ranks = pass->local ? 1 : engine->team->size;
    if (pass->symmetric) {
        while (ranks > 1 && side > 512 &&
               pt_ceil_div(pass->rows.count, side) * pt_ceil_div(pass->rows.count, side) < 16 * ranks)
            side /= 2;
        pass->tile_rows = pass->tile_columns = even_part(pass->rows.count, side);
        return;
    }
    const int64_t slab_items = pt_max(side, (int64_t)(256 * PT_MIB / pass->measure->record_bytes));
    const int64_t widest = engine->device->backend->on_host ? side : pt_min(8 * side, slab_items);
    const int64_t share = pt_max(512, pt_ceil_div(pass->columns.count, ranks));
    pass->tile_columns = even_part(pass->columns.count, pt_min(widest, share));
    pass->tile_rows = pt_max(1, pt_min(side, side * side / pass->tile_columns));
}

void pt_engine_choose_tile(const pt_engine *engine, pt_pass *pass, int64_t tile) {
    if (tile) {
        pass->tile_rows = pass->tile_columns = pt_plan_batched_side(pass->rows.count, pass->columns.count, tile);
        return;
    }
    int64_t side = engine->device->backend->on_host ? 2048 : 8192;
    for (; side > 1; side /= 2) {
        shape_tile(engine, pass, side);
        const pt_need need = need_of(pass, false, longer_side(pass)); /* half, to leave the cache some room */
        if (fits(engine, (pt_need){2 * need.host_bytes, 2 * need.device_bytes})) break;
    }
    if (!pass->local) pt_combine_all(engine->team, &side, 1, MPI_INT64_T, MPI_MIN);
    shape_tile(engine, pass, side);
}

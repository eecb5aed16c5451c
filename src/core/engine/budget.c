/* Fitting a pass into a rank's memory: its buffers, its slabs, and the size of its tiles. */
#include "core/engine/budget.h"

#include "core/base/memory.h"
#include "core/base/units.h"
#include "core/engine/state.h"

#include <math.h>

typedef struct {
    pt_buffer *buffer;
    size_t bytes;
} demand;

/* The engine works in this much however little is left, as smaller pieces would only be slower. */
enum { LEAST_ROOM_BYTES = 8 << 20 };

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
    const bool in_place = on_host && pt_view_is_in_place(&pass->rows) && pt_view_is_in_place(&pass->columns);
    const size_t record_bytes = slab_items * measure->record_bytes;
    *demands++ = (demand){&engine->cache.read, in_place ? 0 : record_bytes};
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
    *(on_host ? &need.host_bytes : &need.device_bytes) = 2 * (double)slab;
    for (const demand *d = demands; d < demands + DEMANDS; d++)
        *(on_host || d->buffer->pinned ? &need.host_bytes : &need.device_bytes) += pt_max(d->bytes, d->buffer->bytes);
    return need;
}

static bool fits(pt_need need, pt_need room) {
    return need.host_bytes <= room.host_bytes && need.device_bytes <= room.device_bytes;
}

static double room_in(const pt_pool *pool) {
    return fmax(pt_pool_left(pool), fmin(LEAST_ROOM_BYTES, pool->budget_bytes));
}

/* What the pools have left for the engine. */
static pt_need room_of(const pt_engine *engine) {
    return (pt_need){room_in(&engine->session->host_pool), room_in(&engine->session->device_pool)};
}

void pt_engine_release(pt_engine *engine) {
    pt_buffer_release(&engine->cache.read, engine->device);
    pt_buffer_release(&engine->cache.uploaded, engine->device);
    pt_buffer_release(&engine->scratch, engine->device);
    engine->cache.read.pinned = true;
    engine->buffers = (pt_need){0};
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

/* A slab is a tile's side long, unless the budget is short on a CPU. */
static int64_t choose_slab_items(const pt_engine *engine, const pt_pass *pass, bool taken) {
    int64_t items = longer_side(pass);
    const size_t least_slab = pass->measure->slab_bytes(pass->measure, 1);
    while (engine->device->backend->on_host && pass->measure->slab_bytes(pass->measure, items) > 1.01 * least_slab &&
           !fits(need_of(pass, taken, items), room_of(engine)))
        items = (int64_t)1 << ilogb((double)items - 1); /* the next power of two down, which needs no padding */
    return items;
}

pt_status pt_engine_check(const pt_engine *engine, const pt_pass *pass, bool taken, pt_error *err) {
    const pt_session *session = engine->session;
    const bool on_host = engine->device->backend->on_host;
    pt_need need = need_of(pass, taken, on_host ? 1 : longer_side(pass));
    if (on_host) /* no smaller tile would make the shortest slabs fit */
        need.host_bytes -= 2 * (double)pass->measure->slab_bytes(pass->measure, 1) + pass->measure->record_bytes;
    const bool host_is_short = need.host_bytes > session->host_pool.budget_bytes;
    if (!host_is_short && need.device_bytes <= session->device_pool.budget_bytes) return PT_OK;
    const pt_pool *pool = host_is_short ? &session->host_pool : &session->device_pool;
    return pt_fail(err, PT_ENOMEM, "a tile of %lld x %lld needs %s, and \"%s\" is %s; raise that or lower \"tile\"",
                   (long long)pt_min(pass->tile_rows, pass->rows.count),
                   (long long)pt_min(pass->tile_columns, pass->columns.count),
                   pt_show_bytes(host_is_short ? need.host_bytes : need.device_bytes).text, pool->option,
                   pt_show_bytes(pool->budget_bytes).text);
}

/* CPU ranks that share a node's items would each end up with a prepared copy of them all. So they keep only what their
 * paths need, and their share of the columns if the rows are too few to pay for preparing those again. */
static double useful_cache_bytes(const pt_engine *engine, const pt_pass *pass) {
    enum { LEAST_BYTES = 64 << 20 };
    const pt_team *team = engine->session->team;
    if (engine->session->on_gpu || team->node->size == 1 || pass->local) return INFINITY;
    const pt_measure *measure = pass->measure;
    const bool few_rows = pass->rows.count < PT_BAND * pass->tile_columns;
    const int64_t share = few_rows ? pt_ceil_div(pass->columns.items->count, team->size) : 0;
    const double path_bytes = (PT_BAND + 2) * (double)measure->slab_bytes(measure, longer_side(pass));
    return fmax(LEAST_BYTES, path_bytes) + (double)measure->slab_bytes(measure, share);
}

/* The slabs get what the buffers leave, and at least room for a tile's two. */
static void size_cache(pt_engine *engine) {
    const bool on_host = engine->device->backend->on_host;
    const pt_need room = room_of(engine), buffers = engine->buffers;
    const double left = on_host ? room.host_bytes - buffers.host_bytes : room.device_bytes - buffers.device_bytes;
    const size_t held_bytes = engine->cache.held_bytes;
    pt_slabs_set_budget(&engine->cache,
                        (size_t)fmax(fmin(left, engine->useful_cache_bytes), 2 * (double)engine->slab_bytes));
    if (on_host && engine->cache.held_bytes < held_bytes) pt_return_freed_memory();
}

static pt_status reserve(pt_engine *engine, const demand demands[DEMANDS], pt_error *err) {
    pt_session *session = engine->session;
    const bool on_host = engine->device->backend->on_host;
    if (!fits(total(demands, engine->slab_bytes, on_host), room_of(engine)))
        pt_engine_release(engine); /* an earlier pass's buffers may be too large */
    const pt_need least = total(demands, engine->slab_bytes, on_host);
    pt_pool_warn_if_short(&session->host_pool, least.host_bytes, "a tile and its rows", session->monitor);
    pt_pool_warn_if_short(&session->device_pool, least.device_bytes, "a tile and its rows", session->monitor);
    engine->buffers = total(demands, 0, on_host);
    size_cache(engine);
    for (const demand *d = demands; d < demands + DEMANDS; d++)
        PT_TRY(pt_buffer_reserve(d->buffer, engine->device, d->bytes, err));
    return PT_OK;
}

pt_status pt_engine_reserve(pt_engine *engine, const pt_pass *pass, bool taken, pt_error *err) {
    PT_TRY(pt_engine_check(engine, pass, taken, err));
    demand demands[DEMANDS];
    engine->useful_cache_bytes = useful_cache_bytes(engine, pass);
    engine->slab_items = choose_slab_items(engine, pass, taken);
    engine->slab_bytes = list_demands(engine, pass, taken, engine->slab_items, demands);
    return reserve(engine, demands, err);
}

pt_status pt_engine_reserve_buffers(pt_engine *engine, const pt_pass *pass, pt_error *err) {
    demand demands[DEMANDS];
    list_demands(engine, pass, false, longer_side(pass), demands);
    const pt_items *kept = engine->cache.on_device.items;
    if (pass->rows.items == kept && pass->columns.items == kept) demands[0].bytes = 0; /* nothing is read on the host */
    engine->slab_bytes = 0;
    return reserve(engine, demands, err);
}

void pt_session_take(pt_session *session, pt_need need, const char *what) {
    pt_pool *device_pool = pt_device_pool(session);
    if (need.device_bytes > 0) pt_pool_warn_if_short(device_pool, need.device_bytes, what, session->monitor);
    device_pool->taken_bytes += need.device_bytes;
    if (need.host_bytes > 0) pt_pool_warn_if_short(&session->host_pool, need.host_bytes, what, session->monitor);
    session->host_pool.taken_bytes += need.host_bytes;

    pt_engine *engine = session->engine;
    if (!engine) return;
    if (!engine->in_pass) {
        engine->slab_bytes = 0;
        if (!fits(engine->buffers, room_of(engine))) pt_engine_release(engine);
    }
    size_cache(engine);
}

void pt_session_give(pt_session *session, pt_need need) {
    pt_device_pool(session)->taken_bytes -= need.device_bytes;
    session->host_pool.taken_bytes -= need.host_bytes;
}

/* A length near `most` that cuts `count` into equal parts, which are whole blocks of the kernels where they can be. */
static int64_t even_part(int64_t count, int64_t most) {
    return pt_min(most, pt_round_up(pt_ceil_div(pt_max(1, count), pt_ceil_div(pt_max(1, count), most)), 128));
}

/* A GPU waits for the host after every tile, which a pass of a few rows feels, so there a rectangular pass gets wide
 * tiles. Their width depends on the columns alone, so that a series of passes over them finds its slabs cached. */
static void shape_tile(const pt_engine *engine, pt_pass *pass, int64_t side) {
    const int ranks = pass->local ? 1 : engine->session->team->size;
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

/* A stop waits for the end of a tile. Where a caller's callback may ask for one, a CPU's tile takes well under a
 * second, which is about this many bytes of items, counted once for each pair, on each thread. */
static int64_t longest_side(const pt_engine *engine, const pt_measure *measure) {
    const double most_bytes = 2e9 * engine->device->threads;
    if (!engine->device->backend->on_host) return 8192;
    int64_t side = 2048;
    const bool may_be_stopped = engine->session->monitor->callbacks.stop && !engine->session->store;
    while (may_be_stopped && side > 256 && (double)side * (double)measure->slab_bytes(measure, side) > most_bytes)
        side /= 2;
    return side;
}

void pt_engine_choose_tile(const pt_engine *engine, pt_pass *pass, int64_t tile) {
    if (tile) {
        pass->tile_rows = pass->tile_columns = pt_plan_batched_side(pass->rows.count, pass->columns.count, tile);
        return;
    }
    int64_t side = longest_side(engine, pass->measure);
    for (; side > 1; side /= 2) {
        shape_tile(engine, pass, side);
        const pt_need need = need_of(pass, false, longer_side(pass)); /* half, to leave the cache some room */
        if (fits((pt_need){2 * need.host_bytes, 2 * need.device_bytes}, room_of(engine))) break;
    }
    if (!pass->local) pt_team_reduce(engine->session->team, &side, 1, PT_INT64, PT_MIN);
    shape_tile(engine, pass, side);
}

/* The one tile loop.
 *
 * Ranks go through a pass in rounds of one tile each, and agree on errors, checkpoints and stops between rounds. For a
 * sink that takes tiles, a worker thread computes a round ahead, so computing overlaps writing on every back end and
 * MPI is only ever called from the caller's thread. On a GPU, reading the next slab overlaps both. */
#include "core/engine/engine.h"

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/engine/checkpoint.h"
#include "core/engine/state.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

/* One pass, as one rank runs it. */
typedef struct {
    pt_engine *engine;
    const pt_pass *pass;
    const pt_sink *sink;
    pt_grid grid;

    int64_t *numbers; /* this rank's tiles, in order */
    size_t count, capacity;
    int64_t rounds;
    double pairs; /* of the wanted tiles of all ranks */

    /* While the worker runs, it owns these, apart from the lane that the sink has. */
    size_t produced; /* the tiles before this one are computed */
    pt_tile tiles[PT_LANES];
    bool digested[PT_LANES];
    pt_error failure;

    atomic_bool taking; /* the caller's thread is busy with the sink */
} running_pass;

static bool wanted(void *self, int64_t number) {
    const pt_sink *sink = ((running_pass *)self)->sink;
    return !sink->wanted || sink->wanted(sink->self, number);
}

static void give(void *self, int rank, int64_t number) {
    running_pass *run = self;
    run->pairs += pt_tile_place_pairs(pt_grid_place(&run->grid, number));
    run->rounds += rank == 0; /* no rank has more tiles than the first */
    if ((run->pass->local || rank == run->engine->session->team->rank) &&
        !pt_grow(&run->numbers, &run->capacity, run->count + 1, sizeof *run->numbers, &run->failure))
        run->numbers[run->count++] = number;
}

static pt_tile describe(const running_pass *run, int64_t number) {
    const pt_tile_place place = pt_grid_place(&run->grid, number);
    return (pt_tile){.number = number,
                     .place = place,
                     .rows = pt_view_part(run->pass->rows, place.row_first, place.rows),
                     .columns = pt_view_part(run->pass->columns, place.column_first, place.columns),
                     .mirrored = run->grid.symmetric && !place.diagonal,
                     .precision = run->pass->measure->precision};
}

static pt_status get_slabs(running_pass *run, pt_view rows, pt_view columns, pt_block *block) {
    const double start_s = pt_now_s();
    pt_slab_cache *cache = &run->engine->cache;
    block->row_slab = pt_slabs_get(cache, run->pass->measure, &rows, &run->failure);
    if (block->row_slab) block->column_slab = pt_slabs_get(cache, run->pass->measure, &columns, &run->failure);
    run->engine->times.slabs_s += pt_now_s() - start_s;
    return run->failure.status;
}

/* Queues the measure's work on the piece of a tile that starts at row i and column j, which is usually all of it. */
static pt_status measure_piece(running_pass *run, pt_tile *tile, int64_t i, int64_t j) {
    pt_engine *engine = run->engine;
    const pt_measure *measure = run->pass->measure;
    pt_block block = {.rows = pt_min(engine->slab_items, tile->place.rows - i),
                      .columns = pt_min(engine->slab_items, tile->place.columns - j),
                      .diagonal = tile->place.diagonal && i == j,
                      .scratch = engine->scratch.memory};
    const bool whole = block.rows == tile->place.rows && block.columns == tile->place.columns;
    for (int p = 0; p < PT_PLANES; p++)
        block.planes[p] = whole || !tile->planes[p] ? tile->planes[p] : engine->piece[p].memory;
    if (get_slabs(run, pt_view_part(tile->rows, i, block.rows), pt_view_part(tile->columns, j, block.columns), &block))
        return run->failure.status;
    if (run->pass->deferred && whole && !block.diagonal && !run->pass->finish.apply) {
        tile->measure = measure;
        tile->block = block;
        return PT_OK;
    }
    measure->compute(measure, &block);
    for (int p = 0; p < PT_PLANES && !whole; p++) {
        const size_t pair_bytes = measure->pair_bytes[p], row_bytes = block.columns * pair_bytes;
        if (!pair_bytes) continue;
        char *corner = (char *)tile->planes[p] + (i * tile->place.columns + j) * pair_bytes;
        engine->device->backend->copy_rows(engine->device, corner, tile->place.columns * pair_bytes, block.planes[p],
                                           row_bytes, row_bytes, block.rows);
    }
    return PT_OK;
}

/* Queues all the device's work on a tile, into `outputs`. */
static pt_status compute(running_pass *run, pt_tile *tile, const pt_buffer outputs[PT_OUTPUTS]) {
    const pt_pass *pass = run->pass;
    const pt_tile_place place = tile->place;
    pt_device *device = run->engine->device;
    for (int p = 0; p < PT_PLANES; p++) tile->planes[p] = pass->measure->pair_bytes[p] ? outputs[p].memory : NULL;
    for (int64_t i = 0; i < place.rows; i += run->engine->slab_items)
        for (int64_t j = place.diagonal ? i : 0; j < place.columns; j += run->engine->slab_items)
            if (measure_piece(run, tile, i, j)) return run->failure.status;
    if (pass->finish.apply && pass->finish.apply(pass->finish.self, tile, &run->failure)) return run->failure.status;
    if (place.diagonal) device->backend->symmetrize(device, tile->precision, tile->planes[PT_VALUES], place.rows);
    if (run->sink->reduce) return run->sink->reduce(run->sink->self, tile, &run->failure);
    if (tile->mirrored) {
        tile->mirror = outputs[PT_MIRROR].memory;
        device->backend->transpose(device, tile->precision, tile->planes[PT_VALUES], place.rows, place.columns,
                                   tile->mirror);
    }
    return PT_OK;
}

static void download(const running_pass *run, pt_tile *tile, const pt_buffer lane[PT_OUTPUTS]) {
    pt_device *device = run->engine->device;
    for (int output = 0; output < PT_OUTPUTS; output++) {
        void **memory = output == PT_MIRROR ? &tile->mirror : &tile->planes[output];
        if (!*memory) continue;
        const size_t pair_bytes = run->pass->measure->pair_bytes[output == PT_MIRROR ? PT_VALUES : output];
        device->backend->copy(device, lane[output].memory, *memory,
                              tile->place.rows * tile->place.columns * pair_bytes);
        *memory = lane[output].memory;
    }
}

/* A pass that stores its tiles comes once, and so do transient rows, so a slab that none of this rank's next tiles
 * needs is seldom wanted again. Its memory then takes the next slab, which spares a rank with few tiles from touching
 * new pages for each. */
static void drop_spent_slabs(const running_pass *run, const pt_tile *tile) {
    enum { TILES_AHEAD = 4096 };
    const int64_t across = pt_grid_across(&run->grid), i = tile->number / across, j = tile->number % across;
    bool rows_wanted = false, columns_wanted = false;
    for (size_t k = run->produced; k < run->count && k < run->produced + TILES_AHEAD; k++) {
        const int64_t later_i = run->numbers[k] / across, later_j = run->numbers[k] % across;
        rows_wanted |= later_i == i || (run->grid.symmetric && later_j == i);
        columns_wanted |= later_j == j || (run->grid.symmetric && later_i == j);
    }
    if (!rows_wanted) pt_slabs_drop(&run->engine->cache, run->pass->measure, &tile->rows);
    if (!columns_wanted && run->sink->take) pt_slabs_drop(&run->engine->cache, run->pass->measure, &tile->columns);
}

/* Computes this rank's next tile, and either reduces it or leaves it in a lane. */
static void produce(void *self) {
    running_pass *run = self;
    pt_engine *engine = run->engine;
    const pt_backend *backend = engine->device->backend;
    const pt_buffer *lane = engine->lanes[run->produced % PT_LANES];
    pt_tile *tile = &run->tiles[run->produced % PT_LANES];
    bool *digested = &run->digested[run->produced % PT_LANES];
    *tile = describe(run, run->numbers[run->produced++]);

    const double start_s = pt_now_s(), slabs_before_s = engine->times.slabs_s;
    const bool taken = run->sink->take;
    compute(run, tile, taken && backend->on_host ? lane : engine->outputs);
    const double own_slabs_s = engine->times.slabs_s - slabs_before_s;
    if (!run->failure.status && !backend->on_host && run->produced < run->count) {
        const pt_tile next = describe(run, run->numbers[run->produced]);
        get_slabs(run, next.rows, next.columns, &(pt_block){0});
    }
    backend->wait(engine->device, &run->failure);
    engine->cache.uploading = false;
    const double computed_s = pt_now_s();
    engine->times.compute_s += computed_s - start_s - own_slabs_s;
    if (taken || run->pass->rows.transient) drop_spent_slabs(run, tile);
    if (!taken || run->failure.status) return;

    if (!backend->on_host) download(run, tile, lane);
    /* Whichever thread is ahead digests the tile, so that it adds nothing to the slower stage. */
    *digested = !backend->wait(engine->device, &run->failure) && run->taking;
    if (*digested && run->sink->digest) run->sink->digest(run->sink->self, tile);
    engine->times.copy_s += pt_now_s() - computed_s;
}

static pt_status agree(const running_pass *run, pt_error *err) {
    return run->pass->local ? err->status : pt_agree(run->engine->session->team, err);
}

/* Hands a round's tile to the sink, while the worker computes the next. */
static void take_round(running_pass *run, int64_t round, pt_error *err) {
    const pt_sink *sink = run->sink;
    const pt_tile *tile = (size_t)round < run->count ? &run->tiles[round % PT_LANES] : NULL;
    run->taking = true;
    double start_s = pt_now_s();
    if (tile && !err->status && !run->digested[round % PT_LANES] && sink->digest) sink->digest(sink->self, tile);
    run->engine->times.write_s += pt_now_s() - start_s;
    /* This is the long wait, for the slowest rank's tile, so it leaves the core to the worker. */
    if (!run->pass->local) pt_agree_asleep(run->engine->session->team, INFINITY, err);
    if (!err->status) {
        start_s = pt_now_s();
        sink->take(sink->self, tile, err);
        run->engine->times.write_s += pt_now_s() - start_s;
    }
    run->taking = false;
}

static pt_status pause_between_rounds(const running_pass *run, pt_error *err) {
    const pt_sink *sink = run->sink;
    if (sink->checkpoint) return pt_engine_pause(run->engine, sink->checkpoint, sink->self, err);
    if (run->engine->session->store) return PT_OK;
    pt_stop_check(run->engine->session->monitor, "tiles", err);
    return agree(run, err);
}

static void run_rounds(running_pass *run, pt_progress *progress, pt_error *err) {
    pt_engine *engine = run->engine;
    const pt_sink *sink = run->sink;
    const bool overlaps = sink->take && run->count > 1;
    bool working = overlaps;
    if (working) pt_worker_start(engine->worker, produce, run);
    int64_t round = 0;
    while (round < run->rounds) {
        if (working) pt_worker_wait(engine->worker);
        if (!overlaps && (size_t)round < run->count) produce(run);
        if (run->failure.status) *err = run->failure;
        working = overlaps && !err->status && run->produced < run->count;
        if (working) pt_worker_start(engine->worker, produce, run);
        if (sink->take) take_round(run, round, err);
        if (agree(run, err)) break;
        round++;
        pt_progress_update(progress, progress->done_at_start + run->pairs * (double)round / (double)run->rounds);
        if (round < run->rounds && pause_between_rounds(run, err)) break;
    }
    if (working) pt_worker_wait(engine->worker);
    if (!err->status) pt_progress_finish(progress, progress->report.total);
}

pt_status pt_engine_run(pt_engine *engine, const pt_pass *pass, const pt_sink *sink, pt_error *err) {
    running_pass run = {.engine = engine, .pass = pass, .sink = sink, .grid = pt_pass_grid(pass)};
    pt_plan_deal(&run.grid, pass->local ? 1 : engine->session->team->size, &(pt_dealer){&run, wanted, give});
    if (run.failure.status) *err = run.failure;
    if (run.count) pt_engine_reserve(engine, pass, sink->take, err);
    if (sink->take && run.count > 1 && !engine->worker) pt_worker_create(&engine->worker, err);
    if (!agree(&run, err)) {
        const double pairs = pt_tile_place_pairs(
            (pt_tile_place){.rows = pass->rows.count, .columns = pass->columns.count, .diagonal = pass->symmetric});
        pt_progress progress =
            pt_progress_start(engine->session->monitor, pass->label, "pairs", pairs - run.pairs, pairs);
        engine->in_pass = true;
        run_rounds(&run, &progress, err);
        engine->in_pass = false;
    }
    pt_slabs_end_pass(&engine->cache);
    free(run.numbers);
    return err->status;
}

pt_status pt_engine_pause(pt_engine *engine, pt_status (*merge)(void *self, pt_error *err), void *self, pt_error *err) {
    enum { CHECKPOINT = 1, STOP = 2, FAILED = 4 };
    const pt_session *session = engine->session;
    const double start_s = pt_now_s();
    int due = (session->store && start_s >= engine->checkpoint_due_s) * CHECKPOINT |
              pt_stop_due(session->monitor) * STOP | (err->status != 0) * FAILED;
    pt_team_reduce(session->team, &due, 1, PT_INT32, PT_OR);
    if (!due) return PT_OK;
    if (due & FAILED) return pt_agree(session->team, err);
    if (session->store) {
        if (merge) PT_TRY_TOGETHER(session->team, merge(self, err));
        PT_TRY(pt_checkpoints_save(session, err));
        session->monitor->has_saved = true;
    }

    /* Checkpoints come as often as keeps them to a thirtieth of the time, but at least once a minute. */
    const double end_s = pt_now_s(), cost_s = end_s - start_s;
    engine->times.checkpoint_s += cost_s;
    engine->checkpoint_due_s =
        end_s + (engine->fixed_interval_s >= 0 ? engine->fixed_interval_s : fmin(fmax(1, 30 * cost_s), 60));
    return due & STOP ? pt_fail(err, PT_STOPPED, "stopped in good order") : PT_OK;
}

pt_status pt_engine_start(pt_session *session, pt_device *device, size_t device_bytes, pt_error *err) {
    const double usable_bytes = 0.9 * (double)device->free_bytes; /* CUDA's libraries allocate too */
    session->device = device;
    session->on_gpu = !device->backend->on_host;
    session->device_pool.budget_bytes = device_bytes ? fmin((double)device_bytes, usable_bytes) : usable_bytes;
    pt_engine *engine = session->engine = pt_alloc(1, sizeof *engine, err);
    if (!engine) return PT_ENOMEM;
    const char *interval = getenv("PAIRTILE_CHECKPOINT_SECONDS");
    *engine = (pt_engine){.session = session,
                          .device = device,
                          .cache.device = device,
                          .fixed_interval_s = interval ? strtod(interval, NULL) : -1};
    engine->checkpoint_due_s = pt_now_s() + (interval ? engine->fixed_interval_s : 1);
    pt_engine_release(engine);
    return PT_OK;
}

void pt_engine_end(pt_session *session) {
    pt_engine *engine = session->engine;
    if (engine) {
        pt_worker_destroy(engine->worker);
        pt_slabs_clear(&engine->cache);
        pt_engine_release(engine);
    }
    free(engine);
    if (session->device) session->device->backend->close(session->device);
    session->engine = NULL;
    session->device = NULL;
}

void pt_engine_forget(pt_engine *engine) { pt_slabs_clear(&engine->cache); }

pt_stage_times pt_engine_times(const pt_engine *engine) { return engine->times; }

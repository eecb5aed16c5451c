/* A reducing pass that a later run can take up where it stopped. */
#include "core/engine/resumable.h"

#include "core/base/memory.h"

#include <stdlib.h>

typedef struct {
    const pt_team *team;
    const pt_sink *inner;
    uint8_t *done; /* a bit a tile */
    int64_t done_bytes;
} tracker;

static bool wanted(void *self, int64_t number) {
    const tracker *t = self;
    if (t->done[number / 8] >> number % 8 & 1) return false;
    return !t->inner->wanted || t->inner->wanted(t->inner->self, number);
}

static pt_status reduce(void *self, const pt_tile *tile, pt_error *err) {
    tracker *t = self;
    t->done[tile->number / 8] |= 1 << tile->number % 8;
    return t->inner->reduce(t->inner->self, tile, err);
}

static pt_status merge(void *self, pt_error *err) {
    tracker *t = self;
    pt_team_reduce(t->team, t->done, t->done_bytes, PT_UINT8, PT_OR);
    return t->inner->checkpoint(t->inner->self, err);
}

pt_status pt_engine_run_resumably(pt_checkpoint *checkpoint, pt_pass *pass, const pt_sink *sink, pt_error *err) {
    pt_session *session = checkpoint->session;
    pt_checkpoint tiles;
    pt_checkpoint_open(&tiles, session, checkpoint->prefix);
    int64_t tile[] = {pass->tile_rows, pass->tile_columns};
    pt_checkpoint_bind(&tiles, "tile", PT_INT64, tile, 2);
    pass->tile_rows = tile[0];
    pass->tile_columns = tile[1];

    const pt_grid grid = pt_pass_grid(pass);
    tracker t = {session->team, sink, .done_bytes = pt_ceil_div(pt_grid_down(&grid) * pt_grid_across(&grid), 8)};
    t.done = pt_alloc(t.done_bytes, 1, err);
    pt_checkpoint_bind(&tiles, "tiles_done", PT_UINT8, t.done, t.done_bytes);
    const pt_sink outer = {.self = &t, .wanted = wanted, .reduce = reduce, .checkpoint = merge};
    if (!pt_agree(session->team, err)) pt_engine_run(session->engine, pass, &outer, err);
    pt_checkpoint_close(&tiles);
    free(t.done);
    return err->status;
}

void pt_forget_tiles_done(const pt_checkpoint *checkpoint) {
    pt_array done = pt_checkpoint_take(checkpoint, "tiles_done", PT_UINT8);
    pt_array_free(&done);
}

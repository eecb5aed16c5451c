/* A reducing pass that a later run can take up where it stopped. */
#include "core/engine/resumable.h"

#include "core/base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const pt_context *context;
    const pt_sink *inner;
    char done_path[128], tile_path[128];
    int64_t tile[2];
    uint8_t *done; /* a bit a tile */
    int64_t done_bytes;
} tally;

static bool wanted(void *self, int64_t number) {
    const tally *t = self;
    if (t->done[number / 8] >> number % 8 & 1) return false;
    return !t->inner->wanted || t->inner->wanted(t->inner->self, number);
}

static pt_status reduce(void *self, const pt_tile *tile, pt_error *err) {
    tally *t = self;
    t->done[tile->number / 8] |= 1 << tile->number % 8;
    return t->inner->reduce(t->inner->self, tile, err);
}

static pt_status checkpoint(void *self, pt_error *err) {
    tally *t = self;
    const pt_context *context = t->context;
    t->inner->checkpoint(t->inner->self, err);
    pt_combine_all(context->team, t->done, t->done_bytes, MPI_UINT8_T, MPI_BOR);
    pt_datasets_put(context->records, t->done_path, pt_vector_of(PT_UINT8, t->done_bytes, t->done), err);
    pt_datasets_put(context->records, t->tile_path, pt_vector_of(PT_INT64, 2, t->tile), err);
    return pt_agree(context->team, err) ? err->status : context->save(context->saver, err);
}

pt_pass pt_resumed_pass(const pt_context *context, const char *state, pt_pass pass) {
    char path[128];
    snprintf(path, sizeof path, "%stile", state);
    const int64_t *tile = pt_datasets_data(context->records, path, PT_INT64, 2);
    if (tile) {
        pass.tile_rows = tile[0];
        pass.tile_columns = tile[1];
    }
    return pass;
}

pt_status pt_run_resumably(const pt_context *context, const char *state, pt_pass pass, const pt_sink *sink,
                           pt_error *err) {
    pass = pt_resumed_pass(context, state, pass);
    tally t = {.context = context, .inner = sink, .tile = {pass.tile_rows, pass.tile_columns}};
    snprintf(t.done_path, sizeof t.done_path, "%stiles_done", state);
    snprintf(t.tile_path, sizeof t.tile_path, "%stile", state);

    const pt_grid grid = pt_pass_grid(&pass);
    t.done_bytes = pt_ceil_div(pt_grid_down(&grid) * pt_grid_across(&grid), 8);
    t.done = pt_alloc(t.done_bytes, 1, err);
    const uint8_t *saved_done = pt_datasets_data(context->records, t.done_path, PT_UINT8, t.done_bytes);
    if (t.done && saved_done) memcpy(t.done, saved_done, t.done_bytes);

    const pt_sink outer = {.self = &t, .wanted = wanted, .reduce = reduce, .checkpoint = checkpoint};
    if (!pt_agree(context->team, err) && !pt_engine_run(context->engine, &pass, &outer, err))
        pt_datasets_remove(context->records, state);
    free(t.done);
    return err->status;
}

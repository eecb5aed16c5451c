/* The sink that collects a small matrix on every rank. */
#include "core/engine/engine.h"
#include "core/engine/state.h"

#include <string.h>

typedef struct {
    double *matrix;
    int64_t columns;
} gathering;

static pt_status place_tile(void *self, const pt_tile *tile, pt_error *err) {
    (void)err;
    const gathering *g = self;
    if (!tile) return PT_OK;
    const pt_tile_place at = tile->place;
    for (int64_t i = 0; i < at.rows; i++) {
        for (int64_t j = 0; j < at.columns; j++) {
            const double value = pt_real_get(tile->precision, tile->planes[PT_VALUES], i * at.columns + j);
            g->matrix[(at.row_first + i) * g->columns + at.column_first + j] = value;
            if (tile->mirrored) g->matrix[(at.column_first + j) * g->columns + at.row_first + i] = value;
        }
    }
    return PT_OK;
}

pt_status pt_engine_gather(pt_engine *engine, const pt_pass *pass, double *matrix, pt_error *err) {
    const int64_t entries = pass->rows.count * pass->columns.count;
    memset(matrix, 0, entries * sizeof *matrix);
    gathering g = {matrix, pass->columns.count};
    if (pt_engine_run(engine, pass, &(pt_sink){.self = &g, .take = place_tile}, err)) return err->status;
    /* Each entry has its bits on one rank and zeros on the others. */
    if (!pass->local) pt_team_reduce(engine->session->team, matrix, entries, PT_UINT64, PT_OR);
    return PT_OK;
}

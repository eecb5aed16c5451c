/* /preview: the job's first matrix among evenly spaced items, for a result that stores none. */
#include "batch/run/preview.h"

#include "core/base/memory.h"

#include <stdlib.h>

enum { PREVIEW_TILE = 256 };

/* Takes the first and the last item too. The datasets keep the list. */
static pt_view spaced(pt_view all, pt_datasets *datasets, const char *path, pt_error *err) {
    int64_t items[PT_PREVIEW_SIDE];
    const int64_t count = pt_min(all.count, PT_PREVIEW_SIDE);
    for (int64_t i = 0; i < count; i++) items[i] = pt_view_item(&all, i * (all.count - 1) / pt_max(1, count - 1));
    pt_datasets_put(datasets, path, pt_vector_of(PT_INT64, count, items), err);
    return pt_view_select(all, pt_datasets_data(datasets, path, PT_INT64, count), count);
}

/* Collective. The job did not ask for a preview, so no budget that sufficed for the rest may fail it. */
static void choose_tile(const pt_running *run, pt_pass *pass) {
    int64_t side =
        pt_min(PREVIEW_TILE, pt_plan_batched_side(pass->rows.count, pass->columns.count, run->problem->tile));
    for (;; side /= 2) {
        pass->tile_rows = pass->tile_columns = side;
        if (side == 1 || !pt_team_any(run->team, pt_engine_check(run->session.engine, pass, true, &(pt_error){0})))
            return;
    }
}

pt_status pt_preview_run(pt_running *run, pt_error *err) {
    if (pt_datasets_find(&run->datasets, "/preview")) return PT_OK;
    const pt_matrix *matrix = run->matrices;
    const pt_view rows = spaced(matrix->rows, &run->datasets, "/preview_rows", err);
    const pt_view columns = spaced(matrix->columns, &run->datasets, "/preview_columns", err);
    pt_pass pass = pt_entries_pass(run->problem, rows, matrix->symmetric ? rows : columns, matrix->symmetric);
    pass.label = "preview";
    choose_tile(run, &pass);

    const int64_t entries = rows.count * columns.count;
    const pt_need need = {.host_bytes = (double)entries * (double)(sizeof(double) + pt_real_bytes(run->job.precision))};
    pt_engine_forget(run->session.engine);
    pt_session_take(&run->session, need, "the preview");
    double *exact = pt_alloc(entries, sizeof *exact, err);
    pt_array preview = pt_array_create(run->job.precision, rows.count, columns.count, err);
    if (!pt_agree(run->team, err) && !pt_engine_gather(run->session.engine, &pass, exact, err)) {
        for (int64_t i = 0; i < entries; i++) pt_real_set(preview.type, preview.data, i, exact[i]);
        pt_datasets_adopt(&run->datasets, "/preview", &preview, err);
    }
    pt_engine_forget(run->session.engine);
    pt_array_free(&preview);
    free(exact);
    pt_session_give(&run->session, need);
    return pt_agree(run->team, err);
}

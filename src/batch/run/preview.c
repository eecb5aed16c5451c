/* /preview: the job's first matrix among evenly spaced items, for a result that stores none. */
#include "batch/run/running.h"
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

pt_status pt_preview_run(const pt_problem *problem, const pt_context *context, pt_error *err) {
    if (pt_datasets_find(context->records, "/preview")) return PT_OK;
    pt_pass pass = problem->matrices[0].pass;
    pass.label = "preview";
    pass.rows = spaced(pass.rows, context->records, "/preview_rows", err);
    pass.columns = spaced(pass.columns, context->records, "/preview_columns", err);
    if (pass.symmetric) pass.columns = pass.rows;
    pass.tile_rows = pass.tile_columns =
        pt_min(PREVIEW_TILE, pt_plan_batched_side(pass.rows.count, pass.columns.count, context->tile));

    const pt_type precision = context->job->precision;
    const int64_t entries = pass.rows.count * pass.columns.count;
    double *exact = pt_alloc(entries, sizeof *exact, err);
    pt_array preview = pt_matrix_of(precision == PT_FLOAT64 ? PT_FLOAT64 : PT_FLOAT32, pass.rows.count,
                                    pass.columns.count, pt_alloc(entries, pt_real_bytes(precision), err));
    if (!pt_agree(context->team, err) && !pt_engine_gather(context->engine, &pass, exact, err)) {
        for (int64_t i = 0; i < entries; i++) pt_real_set(precision, preview.data, i, exact[i]);
        pt_datasets_adopt(context->records, "/preview", &preview, err);
    }
    pt_engine_forget(context->engine);
    pt_array_free(&preview);
    free(exact);
    return pt_agree(context->team, err);
}

/* The `neighbors` of each of a job's matrices. */
#include "core/analysis/analysis.h"
#include "core/analysis/neighbors/search.h"

#include <stdio.h>

static pt_search_path path_under(const char *root, const pt_search *search, const char *name) {
    pt_search_path path;
    snprintf(path.text, sizeof path.text, "%s/neighbors/%s/%s", root, search->matrix->name, name);
    return path;
}

pt_search_path pt_search_result(const pt_search *search, const char *name) { return path_under("", search, name); }
pt_search_path pt_search_state(const pt_search *search, const char *name) { return path_under(PT_STATE, search, name); }

size_t pt_search_entry_bytes(const pt_search *search) {
    return sizeof(int64_t) + pt_real_bytes(search->context->job->precision);
}

pt_status pt_search_record(const pt_search *search, pt_array shape, int64_t *index, void *distance, pt_error *err) {
    const pt_context *context = search->context;
    pt_array indices = shape, distances = shape;
    indices.type = PT_INT64;
    indices.data = index;
    distances.type = context->job->precision == PT_FLOAT64 ? PT_FLOAT64 : PT_FLOAT32;
    distances.data = distance;
    pt_datasets_adopt(context->records, pt_search_result(search, "index").text, &indices, err);
    pt_datasets_adopt(context->records, pt_search_result(search, "distance").text, &distances, err);
    return err->status;
}

pt_status pt_neighbors_check(const pt_problem *problem, const pt_job *job, pt_error *err) {
    for (const pt_matrix *matrix = problem->matrices; matrix < problem->matrices + problem->matrix_count; matrix++) {
        const int64_t most = matrix->column_items->count - matrix->symmetric;
        if (job->neighbors.k > most)
            return pt_fail(err, PT_EJOB,
                           "%s: \"neighbors.k\" is %lld, but a row of /%s has only %lld %sitems to choose from; %s",
                           job->path, (long long)job->neighbors.k, matrix->name, (long long)most,
                           matrix->symmetric ? "other " : "", most ? "lower it" : "leave \"neighbors\" out");
    }
    return PT_OK;
}

static pt_status search_matrix(const pt_problem *problem, const pt_context *context, const pt_matrix *matrix,
                               pt_error *err) {
    pt_search search = {.context = context,
                        .matrix = matrix,
                        .selector = pt_selector_of(context, &problem->metric, matrix->row_items, matrix->column_items),
                        .pass = pt_metric_pass(&problem->metric, pt_items_view(matrix->row_items),
                                               pt_items_view(matrix->column_items), matrix->symmetric)};
    if (pt_datasets_find(context->records, pt_search_result(&search, "distance").text)) return PT_OK;
    char label[32];
    snprintf(label, sizeof label, "%s neighbors", matrix->name);
    search.pass.label = label;
    pt_engine_choose_tile(context->engine, &search.pass, context->job->tile);
    (context->job->neighbors.k ? pt_search_nearest : pt_search_within)(&search, err);
    pt_selector_free(&search.selector);
    return pt_agree(context->team, err);
}

pt_status pt_neighbors_run(const pt_problem *problem, const pt_context *context, pt_error *err) {
    for (size_t m = 0; m < problem->matrix_count && !err->status; m++)
        search_matrix(problem, context, &problem->matrices[m], err);
    return err->status;
}

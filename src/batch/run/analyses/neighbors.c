/* A job's `neighbors`. */
#include "core/analysis/neighbors/neighbors.h"

#include "batch/run/analyses/analysis.h"
#include "batch/run/explain.h"
#include "core/analysis/clusters/percentiles.h"

#include <stdio.h>

typedef struct {
    char text[64];
} dataset_path;

static pt_neighbor_options neighbor_options(const pt_job_neighbors *keys) {
    return (pt_neighbor_options){sizeof(pt_neighbor_options), keys->k, keys->cutoff};
}

/* Each matrix is searched while the results of those before it are held. */
static pt_status plan_neighbors(const pt_running *run, pt_footprint *footprint, pt_error *err) {
    const pt_neighbor_options options = neighbor_options(&run->job.neighbors);
    *footprint = (pt_footprint){0};
    for (const pt_matrix *matrix = run->matrices; matrix < run->matrices + run->matrix_count; matrix++) {
        pt_footprint one = {0};
        pt_neighbors_plan(run->problem, matrix->rows.items, matrix->columns.items, &options, &one, err);
        footprint->work.host_bytes = fmax(footprint->work.host_bytes, footprint->result_bytes + one.work.host_bytes);
        footprint->work.device_bytes = fmax(footprint->work.device_bytes, one.work.device_bytes);
        footprint->result_bytes += one.result_bytes;
    }
    return err->status;
}

static dataset_path neighbors_path(const pt_matrix *matrix, const char *name) {
    dataset_path path;
    snprintf(path.text, sizeof path.text, "/neighbors/%s/%s", matrix->name, name);
    return path;
}

static pt_status search_matrix(pt_running *run, const pt_matrix *matrix, pt_error *err) {
    pt_datasets *datasets = &run->datasets;
    if (pt_datasets_find(datasets, neighbors_path(matrix, "distance").text)) return PT_OK;
    snprintf(run->scope, sizeof run->scope, "neighbors/%s/", matrix->name);
    const pt_neighbor_options options = neighbor_options(&run->job.neighbors);
    const pt_items *rows = matrix->rows.items, *columns = matrix->columns.items;
    /* Percentiles come before a search with a cutoff, in time to change it, and else from the lists. */
    const bool is_first = matrix == run->matrices;
    if (is_first && !options.k) PT_TRY(pt_tell_percentiles(run->problem, rows, columns, NULL, err));
    pt_neighbors *found;
    if (pt_neighbors_find(run->problem, rows, columns, &options, &found, err))
        return pt_explain(run->job.path, "neighbors", err);
    if (is_first && options.k) pt_tell_percentiles(run->problem, rows, columns, &found->distance, err);
    pt_datasets_adopt(datasets, neighbors_path(matrix, "index").text, &found->index, err);
    pt_datasets_adopt(datasets, neighbors_path(matrix, "distance").text, &found->distance, err);
    if (found->indptr.data) pt_datasets_adopt(datasets, neighbors_path(matrix, "indptr").text, &found->indptr, err);
    pt_neighbors_free(found);
    pt_count_datasets(run);
    return pt_agree(run->team, err);
}

static pt_status run_neighbors(pt_running *run, pt_error *err) {
    for (size_t m = 0; m < run->matrix_count; m++) PT_TRY(search_matrix(run, &run->matrices[m], err));
    return PT_OK;
}

const pt_analysis pt_neighbors_analysis = {
    "neighbors",         PT_WANTED(neighbors), .uses_metric = true, .visits_all_pairs = true, .plan = plan_neighbors,
    .run = run_neighbors};

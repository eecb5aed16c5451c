/* A job's `clusters`. */
#include "core/analysis/clusters/clusters.h"

#include "batch/run/analyses/analysis.h"
#include "batch/run/explain.h"
#include "core/analysis/clusters/percentiles.h"

static pt_cluster_options cluster_options(const pt_job_clusters *keys) {
    return (pt_cluster_options){.size = sizeof(pt_cluster_options),
                                .method = keys->method,
                                .cutoff = keys->cutoff,
                                .k = keys->k,
                                .min_cluster_size = keys->min_cluster_size,
                                .min_samples = keys->min_samples,
                                .max_cluster_size = keys->max_cluster_size,
                                .cluster_selection_method = keys->cluster_selection_method,
                                .cluster_selection_epsilon = keys->cluster_selection_epsilon,
                                .allow_single_cluster = keys->allow_single_cluster};
}

static pt_status plan_clusters(const pt_running *run, pt_footprint *footprint, pt_error *err) {
    const pt_cluster_options options = cluster_options(&run->job.clusters);
    return pt_clusters_plan(run->problem, &options, footprint, err);
}

static void move_dataset(pt_datasets *datasets, const char *from, const char *to, pt_error *err) {
    pt_array array = pt_datasets_take(datasets, from);
    if (array.data) pt_datasets_adopt(datasets, to, &array, err);
}

static pt_status run_clusters(pt_running *run, pt_error *err) {
    pt_datasets *datasets = &run->datasets;
    if (pt_datasets_find(datasets, "/clusters/medoid")) return PT_OK;
    /* Version 1.0.0 saved these as results while it looked for the medoids. */
    move_dataset(datasets, "/clusters/label", PT_STATE "/medoids/label", err);
    move_dataset(datasets, "/clusters/center", PT_STATE "/medoids/center", err);
    PT_TRY(pt_agree(run->team, err));
    const pt_items *items = run->problem->items;
    const bool search_has_told = run->job.neighbors.wanted && run->matrices[0].symmetric;
    if (!search_has_told) PT_TRY(pt_tell_percentiles(run->problem, items, items, NULL, err));
    const pt_cluster_options options = cluster_options(&run->job.clusters);
    pt_clusters *found;
    if (pt_clusters_find(run->problem, &options, &found, err)) return pt_explain(run->job.path, "clusters", err);
    pt_datasets_adopt(datasets, "/clusters/label", &found->label, err);
    pt_datasets_adopt(datasets, "/clusters/center", &found->center, err);
    pt_datasets_adopt(datasets, "/clusters/size", &found->size, err);
    pt_datasets_adopt(datasets, "/clusters/medoid", &found->medoid, err);
    if (found->linkage.data) {
        pt_datasets_adopt(datasets, "/clusters/probability", &found->probability, err);
        pt_datasets_adopt(datasets, "/clusters/linkage", &found->linkage, err);
    }
    pt_clusters_free(found);
    return pt_agree(run->team, err);
}

const pt_analysis pt_clusters_analysis = {
    "clusters",         PT_WANTED(clusters), .uses_metric = true, .visits_all_pairs = true, .plan = plan_clusters,
    .run = run_clusters};

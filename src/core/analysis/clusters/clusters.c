/* Clusters of a problem's items: labels and centres by the chosen method, then sizes and medoids. */
#include "core/analysis/clusters/clusters.h"

#include "core/analysis/clusters/gromos.h"
#include "core/analysis/clusters/hdbscan/hdbscan.h"
#include "core/analysis/clusters/kcenters.h"
#include "core/analysis/clusters/medoids.h"
#include "core/base/memory.h"
#include "core/engine/resident.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

static pt_status read_options(const pt_problem *problem, const pt_cluster_options *given, pt_cluster_options *o,
                              pt_error *err) {
    PT_TRY(pt_options_copy(o, sizeof *o, given, "pt_cluster_options", err));
    if (o->method == PT_GROMOS) return pt_option_real(&o->cutoff, "cutoff", 0, DBL_TRUE_MIN, DBL_MAX, err);
    if (o->method == PT_HDBSCAN) return pt_hdbscan_check_options(problem, o, err);
    if (o->method != PT_KCENTERS) return pt_fail(err, PT_EUSAGE, "\"method\" is %d, which is none", o->method);
    if (o->k > problem->items->count)
        return pt_fail(err, PT_EUSAGE, "\"k\" is %lld, but there are only %lld items; lower it", (long long)o->k,
                       (long long)problem->items->count);
    return pt_option_integer(&o->k, "k", 0, 1, PT_MAX_ITEMS, err);
}

/* All but HDBSCAN's search for neighbours, which takes its own. */
static pt_footprint own_footprint(const pt_problem *problem, pt_cluster_method method) {
    static const pt_footprint plain = {{64, 16}, 8}; /* an item's bytes, in the step that takes the most */
    const pt_footprint each = method == PT_HDBSCAN ? pt_hdbscan_item_bytes : plain;
    const double items = (double)problem->items->count;
    return (pt_footprint){
        {items * each.work.host_bytes + PT_SELECTOR_BYTES, items * each.work.device_bytes + PT_SELECTOR_BYTES},
        items * each.result_bytes};
}

pt_status pt_clusters_plan(const pt_problem *problem, const pt_cluster_options *options, pt_footprint *footprint,
                           pt_error *err) {
    pt_cluster_options o;
    PT_TRY(read_options(problem, options, &o, err));
    *footprint = own_footprint(problem, o.method);
    return o.method == PT_HDBSCAN ? pt_hdbscan_plan_search(problem, &o, &footprint->work, err) : PT_OK;
}

static bool bind_labels(pt_clustering *c, const char *prefix) {
    pt_checkpoint_close(&c->checkpoint);
    pt_checkpoint_open(&c->checkpoint, c->session, prefix);
    pt_checkpoint_bind_list(&c->checkpoint, "center", PT_INT64, c->centers, c->items.count, &c->count);
    return pt_checkpoint_bind(&c->checkpoint, "label", PT_INT64, c->labels, c->items.count);
}

/* Labels that were saved with the medoids' state are final. */
static bool bind_final_labels(pt_clustering *c) {
    const bool restored = bind_labels(c, "medoids/");
    pt_checkpoint_bind(&c->checkpoint, "probability", PT_FLOAT64, c->probabilities, c->items.count);
    pt_checkpoint_bind(&c->checkpoint, "linkage", PT_FLOAT64, c->linkage, 4 * (c->items.count - 1));
    return restored;
}

static pt_status label_items(pt_clustering *c, pt_error *err) {
    static pt_status (*const methods[])(pt_clustering *, pt_error *) = {[PT_GROMOS] = pt_clustering_gromos,
                                                                        [PT_KCENTERS] = pt_clustering_kcenters,
                                                                        [PT_HDBSCAN] = pt_clustering_hdbscan};
    for (int64_t i = 0; i < c->items.count; i++) c->labels[i] = PT_UNLABELLED;
    if (bind_final_labels(c)) return PT_OK;
    bind_labels(c, "clusters/");
    PT_TRY(methods[c->options.method](c, err));
    bind_final_labels(c);
    return PT_OK;
}

static pt_status find_sizes_and_medoids(pt_clustering *c, pt_clusters *result, pt_error *err) {
    result->center.shape[0] = c->count;
    result->size = pt_array_create(PT_INT64, c->count, 0, err);
    result->medoid = pt_array_create(PT_INT64, c->count, 0, err);
    PT_TRY(pt_agree(c->session->team, err));
    int64_t *sizes = result->size.data;
    for (int64_t i = 0; i < c->items.count; i++)
        if (c->labels[i] != PT_NOISE) sizes[c->labels[i]]++;
    return pt_clustering_medoids(c, sizes, result->medoid.data, err);
}

static void report_clusters(const pt_clustering *c, const int64_t *sizes) {
    const pt_monitor *monitor = c->session->monitor;
    int64_t largest = 0, noise = c->items.count;
    for (int64_t cluster = 0; cluster < c->count; cluster++) {
        largest = pt_max(largest, sizes[cluster]);
        noise -= sizes[cluster];
    }
    char of_noise[48] = "";
    if (noise) snprintf(of_noise, sizeof of_noise, ", and %lld %s noise", (long long)noise, noise > 1 ? "are" : "is");
    if (c->count)
        pt_tell(monitor, PT_NOTE, "clusters: %lld, the largest with %lld of the %lld items%s", (long long)c->count,
                (long long)largest, (long long)c->items.count, of_noise);
    else
        pt_tell(monitor, PT_WARNING,
                "every %s is noise; lower \"min_cluster_size\", or set \"allow_single_cluster\" if they may be one "
                "cluster",
                c->problem->kind->item);
    if (c->options.method == PT_GROMOS && largest == 1 && c->count > 1)
        pt_warn_of_small_cutoff(c->problem, c->options.cutoff);
}

static pt_status cluster(pt_problem *problem, const pt_cluster_options *options, pt_clusters *result, pt_error *err) {
    const pt_items *items = problem->items;
    result->label = pt_array_create(PT_INT64, items->count, 0, err);
    result->center = pt_array_create(PT_INT64, items->count, 0, err);
    if (options->method == PT_HDBSCAN) {
        result->probability = pt_array_create(PT_FLOAT64, items->count, 0, err);
        result->linkage = pt_array_create(PT_FLOAT64, items->count - 1, 4, err);
    }
    pt_clustering c = {.problem = problem,
                       .session = problem->session,
                       .metric = &problem->metric,
                       .options = *options,
                       .items = pt_items_view(items),
                       .selector = pt_selector_of(problem, items, items),
                       .labels = result->label.data,
                       .centers = result->center.data,
                       .probabilities = result->probability.data,
                       .linkage = result->linkage.data};
    if (!err->status) pt_engine_keep_records(c.session->engine, items, err); /* every step takes them in a new order */
    if (!pt_agree(c.session->team, err) && !label_items(&c, err) && !find_sizes_and_medoids(&c, result, err))
        report_clusters(&c, result->size.data);
    pt_checkpoint_close(&c.checkpoint);
    pt_engine_drop_records(c.session->engine);
    pt_selector_free(&c.selector);
    return err->status;
}

pt_status pt_clusters_find(pt_problem *problem, const pt_cluster_options *options, pt_clusters **clusters,
                           pt_error *err) {
    PT_TRY(pt_problem_enter(problem, err));
    PT_TRY(pt_result_clear(clusters, "clusters", err));
    pt_cluster_options o;
    PT_TRY(read_options(problem, options, &o, err));
    PT_TRY(pt_clusters_plan(problem, options, &(pt_footprint){0}, err));
    PT_TRY(pt_problem_prepare_metric(problem, err));
    const pt_footprint footprint = own_footprint(problem, o.method);
    pt_session_take(problem->session, footprint.work, "the clusters");
    pt_clusters *result = pt_alloc(1, sizeof *result, err);
    if (pt_agree(problem->session->team, err) || !result || cluster(problem, &o, result, err))
        pt_clusters_free(result);
    else
        *clusters = result;
    pt_session_give(problem->session, footprint.work);
    return err->status;
}

void pt_clusters_free(pt_clusters *clusters) {
    if (!clusters) return;
    pt_array_free(&clusters->label);
    pt_array_free(&clusters->center);
    pt_array_free(&clusters->medoid);
    pt_array_free(&clusters->size);
    pt_array_free(&clusters->probability);
    pt_array_free(&clusters->linkage);
    free(clusters);
}

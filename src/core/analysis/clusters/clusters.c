/* Clusters of a problem's items: labels and centres by the chosen method, then sizes and medoids. */
#include "core/analysis/clusters/clusters.h"

#include "core/analysis/clusters/gromos.h"
#include "core/analysis/clusters/kcenters.h"
#include "core/analysis/clusters/medoids.h"
#include "core/base/memory.h"
#include "core/engine/resident.h"

#include <float.h>
#include <stdlib.h>

static pt_status read_options(const pt_problem *problem, const pt_cluster_options *given, pt_cluster_options *o,
                              pt_error *err) {
    PT_TRY(pt_options_copy(o, sizeof *o, given, "pt_cluster_options", err));
    if (o->method == PT_GROMOS) return pt_option_real(&o->cutoff, "cutoff", 0, DBL_TRUE_MIN, DBL_MAX, err);
    if (o->method != PT_KCENTERS) return pt_fail(err, PT_EUSAGE, "\"method\" is %d, which is none", o->method);
    if (o->k > problem->items->count)
        return pt_fail(err, PT_EUSAGE, "\"k\" is %lld, but there are only %lld items; lower it", (long long)o->k,
                       (long long)problem->items->count);
    return pt_option_integer(&o->k, "k", 0, 1, PT_MAX_ITEMS, err);
}

pt_status pt_clusters_plan(const pt_problem *problem, const pt_cluster_options *options, pt_footprint *footprint,
                           pt_error *err) {
    enum { HOST_WORDS = 8, DEVICE_WORDS = 2 }; /* an item, in the step that takes the most */
    const double words = 8 * (double)problem->items->count;
    *footprint =
        (pt_footprint){{HOST_WORDS * words + PT_SELECTOR_BYTES, DEVICE_WORDS * words + PT_SELECTOR_BYTES}, words};
    return read_options(problem, options, &(pt_cluster_options){0}, err);
}

static bool bind_labels(pt_clustering *c, const char *prefix) {
    pt_checkpoint_close(&c->checkpoint);
    pt_checkpoint_open(&c->checkpoint, c->session, prefix);
    pt_checkpoint_bind_list(&c->checkpoint, "center", PT_INT64, c->centers, c->items.count, &c->count);
    return pt_checkpoint_bind(&c->checkpoint, "label", PT_INT64, c->labels, c->items.count);
}

/* Labels that were saved with the medoids' state are final. */
static pt_status label_items(pt_clustering *c, pt_error *err) {
    for (int64_t i = 0; i < c->items.count; i++) c->labels[i] = PT_UNLABELLED;
    if (bind_labels(c, "medoids/")) return PT_OK;
    bind_labels(c, "clusters/");
    PT_TRY((c->options.method == PT_GROMOS ? pt_clustering_gromos : pt_clustering_kcenters)(c, err));
    bind_labels(c, "medoids/");
    return PT_OK;
}

static pt_status describe_clusters(pt_clustering *c, pt_clusters *result, pt_error *err) {
    result->center.shape[0] = c->count;
    result->size = pt_array_create(PT_INT64, c->count, 0, err);
    result->medoid = pt_array_create(PT_INT64, c->count, 0, err);
    PT_TRY(pt_agree(c->session->team, err));
    int64_t *sizes = result->size.data, largest = 0;
    for (int64_t i = 0; i < c->items.count; i++) largest = pt_max(largest, ++sizes[c->labels[i]]);
    PT_TRY(pt_clustering_medoids(c, sizes, result->medoid.data, err));
    pt_tell(c->session->monitor, PT_NOTE, "clusters: %lld, the largest with %lld of the %lld items",
            (long long)c->count, (long long)largest, (long long)c->items.count);
    if (c->options.method == PT_GROMOS && largest == 1 && c->count > 1)
        pt_warn_of_small_cutoff(c->problem, c->options.cutoff);
    return PT_OK;
}

static pt_status cluster(const pt_problem *problem, const pt_cluster_options *options, pt_clusters *result,
                         pt_error *err) {
    const pt_items *items = problem->items;
    result->label = pt_array_create(PT_INT64, items->count, 0, err);
    result->center = pt_array_create(PT_INT64, items->count, 0, err);
    pt_clustering c = {.problem = problem,
                       .session = problem->session,
                       .metric = &problem->metric,
                       .items = pt_items_view(items),
                       .selector = pt_selector_of(problem, items, items),
                       .labels = result->label.data,
                       .centers = result->center.data};
    read_options(problem, options, &c.options, err);
    if (!err->status) pt_engine_keep_records(c.session->engine, items, err); /* every step takes them in a new order */
    if (!pt_agree(c.session->team, err) && !label_items(&c, err)) describe_clusters(&c, result, err);
    pt_checkpoint_close(&c.checkpoint);
    pt_engine_drop_records(c.session->engine);
    pt_selector_free(&c.selector);
    return err->status;
}

pt_status pt_clusters_find(pt_problem *problem, const pt_cluster_options *options, pt_clusters **clusters,
                           pt_error *err) {
    PT_TRY(pt_problem_enter(problem, err));
    PT_TRY(pt_result_clear(clusters, "clusters", err));
    pt_footprint footprint;
    PT_TRY(pt_clusters_plan(problem, options, &footprint, err));
    PT_TRY(pt_problem_prepare_metric(problem, err));
    pt_session_take(problem->session, footprint.work, "the clusters");
    pt_clusters *result = pt_alloc(1, sizeof *result, err);
    if (pt_agree(problem->session->team, err) || !result || cluster(problem, options, result, err))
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
    free(clusters);
}

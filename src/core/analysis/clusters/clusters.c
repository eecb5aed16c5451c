/* The `clusters` of a job's items: labels and centres by its method, then sizes and medoids. */
#include "core/analysis/analysis.h"
#include "core/analysis/clusters/clustering.h"
#include "core/base/log.h"
#include "core/base/memory.h"

#include <stdlib.h>
#include <string.h>

pt_status pt_clusters_check(const pt_problem *problem, const pt_job *job, pt_error *err) {
    if (job->clusters.method == PT_KCENTERS && job->clusters.k > problem->items->count)
        return pt_fail(err, PT_EJOB, "%s: \"clusters.k\" is %lld, but there are only %lld items; lower it", job->path,
                       (long long)job->clusters.k, (long long)problem->items->count);
    return PT_OK;
}

static pt_status put_list(const pt_clustering *c, const char *path, const int64_t *list, int64_t count, pt_error *err) {
    return pt_datasets_put(c->context->records, path, pt_vector_of(PT_INT64, count, list), err);
}

pt_status pt_clustering_put(const pt_clustering *clustering, pt_error *err) {
    put_list(clustering, PT_CLUSTERS_STATE "label", clustering->labels, clustering->items.count, err);
    put_list(clustering, PT_CLUSTERS_STATE "center", clustering->centers, clustering->count, err);
    return err->status;
}

int64_t pt_clustering_restore(const pt_clustering *clustering, const char *path, int64_t *list) {
    const pt_array *saved = pt_datasets_find(clustering->context->records, path);
    if (!saved || saved->type != PT_INT64 || pt_array_count(saved) > clustering->items.count) return -1;
    memcpy(list, saved->data, pt_array_count(saved) * sizeof *list);
    return pt_array_count(saved);
}

static pt_status label_items(pt_clustering *c, pt_error *err) {
    c->count = pt_clustering_restore(c, "/clusters/center", c->centers);
    if (c->count > 0 && pt_clustering_restore(c, "/clusters/label", c->labels) == c->items.count) return PT_OK;

    for (int64_t i = 0; i < c->items.count; i++) c->labels[i] = PT_UNLABELLED;
    pt_clustering_restore(c, PT_CLUSTERS_STATE "label", c->labels);
    c->count = pt_max(0, pt_clustering_restore(c, PT_CLUSTERS_STATE "center", c->centers));
    if ((c->context->job->clusters.method == PT_GROMOS ? pt_clustering_gromos : pt_clustering_kcenters)(c, err))
        return err->status;
    pt_datasets_remove(c->context->records, PT_CLUSTERS_STATE);
    put_list(c, "/clusters/label", c->labels, c->items.count, err);
    put_list(c, "/clusters/center", c->centers, c->count, err);
    return pt_agree(c->context->team, err);
}

static pt_status describe_clusters(pt_clustering *c, pt_error *err) {
    int64_t *sizes = pt_alloc(c->count, sizeof *sizes, err), *medoids = pt_alloc(c->count, sizeof *medoids, err);
    if (!pt_agree(c->context->team, err)) {
        int64_t largest = 0;
        for (int64_t i = 0; i < c->items.count; i++) largest = pt_max(largest, ++sizes[c->labels[i]]);
        if (!pt_clustering_medoids(c, sizes, medoids, err)) {
            put_list(c, "/clusters/size", sizes, c->count, err);
            put_list(c, "/clusters/medoid", medoids, c->count, err);
            pt_note("clusters: %lld, the largest with %lld of the %lld items", (long long)c->count, (long long)largest,
                    (long long)c->items.count);
            const pt_job *job = c->context->job;
            if (job->clusters.method == PT_GROMOS && largest == 1 && c->count > 1)
                pt_warn_of_small_cutoff(job, "clusters.cutoff", job->clusters.cutoff);
        }
    }
    free(sizes);
    free(medoids);
    return pt_agree(c->context->team, err);
}

pt_status pt_clusters_run(const pt_problem *problem, const pt_context *context, pt_error *err) {
    if (pt_datasets_find(context->records, "/clusters/medoid")) return PT_OK;
    const pt_items *items = problem->items;
    pt_clustering c = {.context = context,
                       .metric = &problem->metric,
                       .items = pt_items_view(items),
                       .selector = pt_selector_of(context, &problem->metric, items, items),
                       .labels = pt_alloc(items->count, sizeof *c.labels, err),
                       .centers = pt_alloc(items->count, sizeof *c.centers, err)};
    if (!pt_agree(context->team, err) && !label_items(&c, err)) describe_clusters(&c, err);
    pt_selector_free(&c.selector);
    free(c.labels);
    free(c.centers);
    return err->status;
}

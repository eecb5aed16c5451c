/* k-centers (Gonzalez, 1985): start from item 0, and add the item that is farthest from every centre so far.
 *
 * Each rank keeps its share of the items' exact distances to their nearest centres. A new centre's fast row shows the
 * few items that it may be nearer to, and only those are measured. A tie stays with the earlier centre. */
#include "core/analysis/clusters/clustering.h"
#include "core/base/log.h"
#include "core/base/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    pt_clustering *clustering;
    pt_view share;
    double *gaps; /* [items]: to the nearest centre */
    double *row;  /* [share]: fast distances to the newest centre */
    int64_t *nearer;
} traversal;

static void measure_item(void *self, pt_exact_thread *thread, int64_t i) {
    const traversal *t = self;
    const pt_clustering *c = t->clustering;
    const int64_t item = t->nearer[i];
    const double distance = pt_exact_distance(thread, c->centers[c->count - 1], item);
    if (c->count > 1 && distance >= t->gaps[item]) return;
    t->gaps[item] = distance;
    c->labels[item] = c->count - 1;
}

static pt_status add_center(traversal *t, int64_t center, pt_error *err) {
    pt_clustering *c = t->clustering;
    c->centers[c->count++] = center;
    pt_pass pass = pt_metric_pass(c->metric, pt_view_part(c->items, center, 1), t->share, false);
    pass.rows.transient = pass.local = true;
    pt_engine_choose_tile(c->context->engine, &pass, c->context->job->tile);
    if (pt_engine_gather(c->context->engine, &pass, t->row, err)) return err->status;
    int64_t count = 0;
    for (int64_t i = 0, item = t->share.first; i < t->share.count; i++, item++)
        if (c->count == 1 || t->row[i] <= pt_fast_at_most(c->metric, t->gaps[item])) t->nearer[count++] = item;
    return pt_exact_for_each(&c->selector.pairing, 0, count, measure_item, t, err);
}

/* Collective. The item with the largest gap, ties to the lowest, or PT_NO_ITEM if every gap is 0. */
static int64_t farthest_item(const traversal *t) {
    struct {
        double gap;
        int item;
    } farthest = {0, 0}; /* MPI_DOUBLE_INT */
    for (int64_t item = t->share.first; item < t->share.first + t->share.count; item++) {
        if (t->gaps[item] <= farthest.gap) continue;
        farthest.gap = t->gaps[item];
        farthest.item = (int)item;
    }
    pt_combine_all(t->clustering->context->team, &farthest, 1, MPI_DOUBLE_INT, MPI_MAXLOC);
    return farthest.gap > 0 ? farthest.item : PT_NO_ITEM;
}

static void share_labels(const pt_clustering *c) {
    pt_gather_shares(c->context->team, c->labels, c->items.count, sizeof *c->labels);
}

static pt_status save(void *self, pt_error *err) {
    const traversal *t = self;
    const pt_clustering *c = t->clustering;
    const pt_context *context = c->context;
    share_labels(c);
    pt_gather_shares(context->team, t->gaps, c->items.count, sizeof *t->gaps);
    pt_clustering_put(c, err);
    pt_datasets_put(context->records, PT_CLUSTERS_STATE "gap", pt_vector_of(PT_FLOAT64, c->items.count, t->gaps), err);
    return pt_agree(context->team, err) ? err->status : context->save(context->saver, err);
}

static pt_status traverse(traversal *t, pt_error *err) {
    pt_clustering *c = t->clustering;
    const int64_t k = c->context->job->clusters.k;
    pt_progress progress = pt_progress_start("clusters", "centers", (double)c->count, (double)k);
    while (c->count < k) {
        const int64_t center = c->count ? farthest_item(t) : 0;
        if (center == PT_NO_ITEM) {
            pt_warn("\"clusters.k\" is %lld, but only %lld of the items are distinct, so that is how many clusters "
                    "there are",
                    (long long)k, (long long)c->count);
            break;
        }
        add_center(t, center, err);
        if (pt_engine_pause(c->context->engine, save, t, err)) return err->status;
        pt_progress_update(&progress, (double)c->count);
    }
    pt_progress_finish(&progress, (double)k);
    share_labels(c);
    return PT_OK;
}

pt_status pt_clustering_kcenters(pt_clustering *clustering, pt_error *err) {
    const pt_team *team = clustering->context->team;
    const int64_t items = clustering->items.count, first = pt_share_start(items, team->rank, team->size);
    const int64_t share = pt_share_start(items, team->rank + 1, team->size) - first;
    traversal t = {.clustering = clustering,
                   .share = pt_view_part(clustering->items, first, share),
                   .gaps = pt_alloc(items, sizeof *t.gaps, err),
                   .row = pt_alloc(share, sizeof *t.row, err),
                   .nearer = pt_alloc(share, sizeof *t.nearer, err)};
    if (!pt_agree(team, err)) {
        const double *saved =
            pt_datasets_data(clustering->context->records, PT_CLUSTERS_STATE "gap", PT_FLOAT64, items);
        if (saved)
            memcpy(t.gaps, saved, items * sizeof *saved);
        else
            clustering->count = 0;
        traverse(&t, err);
    }
    free(t.gaps);
    free(t.row);
    free(t.nearer);
    return err->status;
}

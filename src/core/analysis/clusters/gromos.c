/* GROMOS clustering (Daura et al., 1999) with no neighbour graph: the item with the most neighbours leaves with them,
 * again and again.
 *
 * One pass counts every item's neighbours. Then each round chooses some clusters, and subtracts their members × the
 * remaining items from the counts, which comes to one more pass at most. The counts stay true because a pair's verdict
 * is always that of its exact distance. */
#include "core/analysis/clusters/gromos.h"

#include "core/base/log.h"
#include "core/base/memory.h"
#include "core/engine/resumable.h"

#include <stdlib.h>
#include <string.h>

static pt_status count_tile(void *self, const pt_tile *tile, pt_error *err) {
    pt_gromos *g = self;
    return pt_totals_count_within(&g->totals, &g->clustering->selector, tile, g->cutoff, err);
}

static pt_status update_counts(pt_gromos *g, pt_error *err) {
    return pt_totals_flush(&g->totals, g->clustering->context->team, g->sign, g->counts, err);
}

/* The state has a list of the remaining items only once the first pass is done. */
static pt_status put_state(const pt_gromos *g, pt_error *err) {
    const pt_clustering *c = g->clustering;
    pt_datasets *records = c->context->records;
    pt_datasets_put(records, PT_CLUSTERS_STATE "count", pt_vector_of(PT_FLOAT64, c->items.count, g->counts), err);
    if (g->sign > 0) return err->status;
    pt_datasets_put(records, PT_CLUSTERS_STATE "remaining", pt_vector_of(PT_INT64, g->remaining_count, g->remaining),
                    err);
    pt_datasets_put(records, PT_CLUSTERS_STATE "leaving", pt_vector_of(PT_INT64, g->leaving_count, g->leaving), err);
    return pt_clustering_put(c, err);
}

static pt_status save_in_pass(void *self, pt_error *err) {
    return update_counts(self, err) ? err->status : put_state(self, err);
}

static pt_status save_between_passes(void *self, pt_error *err) {
    const pt_context *context = ((pt_gromos *)self)->clustering->context;
    put_state(self, err);
    return pt_agree(context->team, err) ? err->status : context->save(context->saver, err);
}

/* Adds or subtracts each column's neighbours among the rows. */
static pt_status count_pass(pt_gromos *g, pt_pass pass, bool resumable, pt_error *err) {
    const pt_context *context = g->clustering->context;
    const pt_sink sink = {.self = g, .reduce = count_tile, .checkpoint = resumable ? save_in_pass : NULL};
    pt_totals_start(&g->totals, pass.columns);
    if (resumable ? pt_run_resumably(context, PT_CLUSTERS_STATE "pass/", pass, &sink, err)
                  : pt_engine_run(context->engine, &pass, &sink, err))
        return err->status;
    return update_counts(g, err);
}

static pt_pass pass_among(const pt_gromos *g, pt_view items, const char *label) {
    const pt_clustering *c = g->clustering;
    pt_pass pass = pt_metric_pass(c->metric, items, items, true);
    pass.label = label;
    pt_engine_choose_tile(c->context->engine, &pass, c->context->job->tile);
    return pass;
}

static pt_view passing_view(const pt_gromos *g, const int64_t *items, int64_t count) {
    pt_view view = pt_view_select(g->clustering->items, items, count);
    view.transient = true;
    return view;
}

pt_pass pt_gromos_pass(const pt_gromos *gromos, const int64_t *items, int64_t count) {
    const pt_clustering *c = gromos->clustering;
    pt_pass pass = pt_metric_pass(c->metric, passing_view(gromos, items, count),
                                  pt_view_select(c->items, gromos->remaining, gromos->remaining_count), false);
    pt_engine_choose_tile(c->context->engine, &pass, c->context->job->tile);
    return pass;
}

static int64_t count_in_play(const pt_gromos *g) {
    int64_t count = 0;
    for (int64_t i = 0; i < g->remaining_count; i++) count += pt_gromos_in_play(g, g->remaining[i]);
    return count;
}

/* A new list means new slabs, so it waits until a fifth of the old one is waste. */
static void compact(pt_gromos *g) {
    if (5 * count_in_play(g) > 4 * g->remaining_count) return;
    int64_t kept = 0;
    for (int64_t i = 0; i < g->remaining_count; i++)
        if (pt_gromos_in_play(g, g->remaining[i])) g->remaining[kept++] = g->remaining[i];
    g->remaining_count = kept;
    pt_engine_forget(g->clustering->context->engine);
}

/* A member all of whose neighbours leave with it is in nobody's count. In well separated states that is most members,
 * and a small pass among themselves finds them. */
static pt_status drop_enclosed(pt_gromos *g, pt_error *err) {
    if (8 * g->leaving_count > g->remaining_count) return PT_OK;
    if (count_pass(g, pass_among(g, passing_view(g, g->leaving, g->leaving_count), NULL), false, err))
        return err->status;
    int64_t kept = 0;
    for (int64_t i = 0; i < g->leaving_count; i++)
        if (g->counts[g->leaving[i]] > 0) g->leaving[kept++] = g->leaving[i];
    g->leaving_count = kept;
    return PT_OK;
}

static pt_status subtract_leaving(pt_gromos *g, pt_error *err) {
    if (g->leaving_count && g->remaining_count)
        count_pass(g, pt_gromos_pass(g, g->leaving, g->leaving_count), true, err);
    g->leaving_count = 0;
    return err->status;
}

static pt_status count_neighbors(pt_gromos *g, pt_error *err) {
    const pt_clustering *c = g->clustering;
    g->sign = 1;
    if (count_pass(g, pass_among(g, c->items, "counting neighbors"), true, err)) return err->status;
    g->remaining_count = 0;
    for (int64_t item = 0; item < c->items.count; item++)
        if (pt_gromos_in_play(g, item)) g->remaining[g->remaining_count++] = item;
    pt_engine_forget(c->context->engine);
    return PT_OK;
}

static pt_status form_clusters(pt_gromos *g, pt_error *err) {
    const pt_clustering *c = g->clustering;
    const double items = (double)c->items.count;
    g->sign = -1;
    pt_progress progress = pt_progress_start("clusters", "items", items - (double)count_in_play(g), items);
    while (!subtract_leaving(g, err)) {
        const int64_t in_play = count_in_play(g);
        if (!in_play) break;
        pt_progress_update(&progress, items - (double)in_play);
        if (pt_gromos_choose(g, err)) break;
        compact(g);
        if (drop_enclosed(g, err) || pt_engine_pause(c->context->engine, save_between_passes, g, err)) break;
    }
    if (!err->status) pt_progress_finish(&progress, items);
    return err->status;
}

static void label_singletons(pt_clustering *c) {
    for (int64_t item = 0; item < c->items.count; item++) {
        if (c->labels[item] != PT_UNLABELLED) continue;
        c->labels[item] = c->count;
        c->centers[c->count++] = item;
    }
}

pt_status pt_clustering_gromos(pt_clustering *clustering, pt_error *err) {
    const pt_context *context = clustering->context;
    const int64_t items = clustering->items.count;
    pt_gromos g = {.clustering = clustering,
                   .cutoff = context->job->clusters.cutoff,
                   .counts = pt_alloc(items, sizeof *g.counts, err),
                   .remaining = pt_alloc(items, sizeof *g.remaining, err),
                   .leaving = pt_alloc(items, sizeof *g.leaving, err)};
    pt_totals_create(&g.totals, context->device, items, err);
    if (pt_agree(context->team, err)) goto done;

    const double *saved = pt_datasets_data(context->records, PT_CLUSTERS_STATE "count", PT_FLOAT64, items);
    if (saved) memcpy(g.counts, saved, items * sizeof *saved);
    g.remaining_count = pt_clustering_restore(clustering, PT_CLUSTERS_STATE "remaining", g.remaining);
    g.leaving_count = pt_max(0, pt_clustering_restore(clustering, PT_CLUSTERS_STATE "leaving", g.leaving));
    if (g.remaining_count < 0) count_neighbors(&g, err);
    if (!err->status && !form_clusters(&g, err)) label_singletons(clustering);
done:
    pt_totals_free(&g.totals);
    free(g.counts);
    free(g.remaining);
    free(g.leaving);
    return err->status;
}

/* GROMOS clustering (Daura et al., 1999) with no neighbour graph: the item with the most neighbours leaves with them,
 * again and again.
 *
 * One pass counts every item's neighbours. Then each round chooses some clusters, and subtracts their members × the
 * remaining items from the counts, which comes to one more pass at most. The counts stay true because a pair's verdict
 * is always that of its exact distance. */
#include "core/analysis/clusters/gromos.h"

#include "core/analysis/clusters/gromos_centers.h"
#include "core/base/memory.h"
#include "core/engine/resumable.h"

#include <stdlib.h>

static pt_status count_tile(void *self, const pt_tile *tile, pt_error *err) {
    pt_gromos *g = self;
    return pt_totals_count_within(&g->totals, &g->clustering->selector, tile, g->cutoff, err);
}

static pt_status update_counts(void *self, pt_error *err) {
    pt_gromos *g = self;
    return pt_totals_flush(&g->totals, g->clustering->session->team, g->sign, g->counts, err);
}

/* Adds or subtracts each column's neighbours among the rows. */
static pt_status count_pass(pt_gromos *g, pt_pass pass, bool resumable, pt_error *err) {
    pt_session *session = g->clustering->session;
    const pt_sink sink = {.self = g, .reduce = count_tile, .checkpoint = resumable ? update_counts : NULL};
    pass.deferred = pt_can_screen(g->fast);
    pt_totals_start(&g->totals, pass.columns);
    pt_checkpoint checkpoint;
    pt_checkpoint_open(&checkpoint, session, "clusters/pass/");
    if (resumable)
        pt_engine_run_resumably(&checkpoint, &pass, &sink, err);
    else
        pt_engine_run(session->engine, &pass, &sink, err);
    pt_checkpoint_close(&checkpoint);
    return err->status ? err->status : update_counts(g, err);
}

static pt_pass pass_among(const pt_gromos *g, pt_view items, const char *label) {
    pt_pass pass = pt_fast_pass(g->clustering->problem, g->fast, items, items, true);
    pass.label = label;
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
    pt_engine_forget(g->clustering->session->engine);
}

/* A member all of whose neighbours leave with it is in nobody's count. In well separated states that is most members,
 * and a small pass among themselves finds them. */
static pt_status drop_enclosed(pt_gromos *g, pt_error *err) {
    if (8 * g->leaving_count > g->remaining_count) return PT_OK;
    if (count_pass(g, pass_among(g, pt_gromos_view(g, g->leaving, g->leaving_count), NULL), false, err))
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
    PT_TRY(count_pass(g, pass_among(g, c->items, "counting neighbors"), true, err));
    g->remaining_count = 0;
    for (int64_t item = 0; item < c->items.count; item++)
        if (pt_gromos_in_play(g, item)) g->remaining[g->remaining_count++] = item;
    pt_engine_forget(c->session->engine);
    return PT_OK;
}

static pt_status form_clusters(pt_gromos *g, pt_error *err) {
    const pt_clustering *c = g->clustering;
    const double items = (double)c->items.count;
    g->sign = -1;
    pt_progress progress =
        pt_progress_start(c->session->monitor, "clusters", "items", items - (double)count_in_play(g), items);
    while (!subtract_leaving(g, err)) {
        const int64_t in_play = count_in_play(g);
        if (!in_play) break;
        pt_progress_update(&progress, items - (double)in_play);
        if (pt_gromos_choose(g, err)) break;
        compact(g);
        if (drop_enclosed(g, err) || pt_engine_pause(c->session->engine, NULL, NULL, err)) break;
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

/* There is a list of the remaining items only once the first pass is done. */
static pt_status label_items(pt_gromos *g, pt_error *err) {
    pt_checkpoint *checkpoint = &g->clustering->checkpoint;
    const int64_t items = g->clustering->items.count;
    pt_checkpoint_bind(checkpoint, "count", PT_FLOAT64, g->counts, items);
    pt_checkpoint_bind_list(checkpoint, "leaving", PT_INT64, g->leaving, items, &g->leaving_count);
    if (!pt_checkpoint_bind_list(checkpoint, "remaining", PT_INT64, g->remaining, items, &g->remaining_count))
        PT_TRY(count_neighbors(g, err));
    PT_TRY(form_clusters(g, err));
    label_singletons(g->clustering);
    return PT_OK;
}

pt_status pt_clustering_gromos(pt_clustering *clustering, pt_error *err) {
    const int64_t items = clustering->items.count;
    pt_gromos g = {.clustering = clustering,
                   .cutoff = clustering->options.cutoff,
                   .counts = pt_alloc(items, sizeof *g.counts, err),
                   .remaining = pt_alloc(items, sizeof *g.remaining, err),
                   .remaining_count = -1,
                   .leaving = pt_alloc(items, sizeof *g.leaving, err)};
    pt_totals_create(&g.totals, clustering->session->device, items, err);
    const pt_problem *problem = clustering->problem;
    if (!pt_fast_open(problem, problem->items, problem->items, (pt_demand){.cutoff = g.cutoff}, &g.fast, err))
        label_items(&g, err);
    pt_fast_close(problem, g.fast);
    pt_totals_free(&g.totals);
    free(g.counts);
    free(g.remaining);
    free(g.leaving);
    return err->status;
}

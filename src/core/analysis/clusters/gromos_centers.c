/* Choosing the next GROMOS clusters.
 *
 * A pass has a price whatever its rows, too high to pay for each of thousands of small clusters. So one pass lists the
 * neighbours of the items with the highest counts, the contenders. Counts only fall, so the best contender, recounted
 * from its list, is the next centre for as long as it beats the best other item's old count. */
#include "core/analysis/clusters/gromos_centers.h"

#include "core/analysis/exact/pairs.h"

#include <stdlib.h>

/* A contender that does not become a centre has cost a row for nothing. So large clusters get few, which would mostly
 * be members of the first, and a round gets at most twice as many as the last one labelled items. */
enum { FEW_CONTENDERS = 16, MOST_CONTENDERS = 512, MOST_LISTED = 1 << 15 };

typedef struct {
    pt_gromos *gromos;
    int64_t count, items[MOST_CONTENDERS];
    /* Minus each one's count as its distance, so that the better precedes. ranks[count] is the best other item. */
    pt_neighbor ranks[MOST_CONTENDERS + 1];
    pt_pairs pairs;
    pt_sparse_rows neighbors; /* positions among the remaining items */
} center_search;

static const pt_neighbor nobody = {-1, -1}; /* behind every item in play, and ahead of every singleton */

static void pick_contenders(center_search *t) {
    const pt_gromos *g = t->gromos;
    pt_shortlist_fill(t->ranks, PT_COUNT_OF(t->ranks), nobody);
    for (int64_t i = 0; i < g->remaining_count; i++) {
        const int64_t item = g->remaining[i];
        if (pt_gromos_in_play(g, item))
            pt_shortlist_offer(t->ranks, PT_COUNT_OF(t->ranks), (pt_neighbor){-g->counts[item], item});
    }
    pt_shortlist_sort(t->ranks, PT_COUNT_OF(t->ranks));
    const int64_t most = pt_min(MOST_CONTENDERS, pt_max(FEW_CONTENDERS, 2 * g->last_labelled));
    for (double listed = 0; t->count < most && listed < MOST_LISTED; t->count++) {
        if (t->ranks[t->count].item == nobody.item) break;
        t->items[t->count] = t->ranks[t->count].item;
        listed -= t->ranks[t->count].distance;
    }
}

static pt_status list_tile(void *self, const pt_tile *tile, pt_error *err) {
    center_search *t = self;
    return pt_pairs_add_tile(&t->pairs, &t->gromos->clustering->selector, tile, err);
}

static pt_status list_neighbors(center_search *t, pt_error *err) {
    const pt_session *session = t->gromos->clustering->session;
    const pt_pass pass = pt_gromos_pass(t->gromos, t->items, t->count);
    if (pt_engine_run(session->engine, &pass, &(pt_sink){.self = t, .reduce = list_tile}, err) ||
        pt_pairs_share(&t->pairs, session->team, err))
        return err->status;
    pt_pairs_to_rows(&t->pairs, t->count, &t->neighbors, err);
    return pt_agree(session->team, err);
}

static pt_neighbor recount(const center_search *t, int64_t contender) {
    const pt_gromos *g = t->gromos;
    const int64_t *labels = g->clustering->labels;
    if (labels[t->items[contender]] != PT_UNLABELLED) return nobody;
    pt_neighbor rank = {0, t->items[contender]};
    for (int64_t i = t->neighbors.starts[contender]; i < t->neighbors.starts[contender + 1]; i++)
        rank.distance -= labels[g->remaining[t->neighbors.columns[i]]] == PT_UNLABELLED;
    return rank;
}

/* The contender that is the next centre, or −1 if that might be another item. */
static int64_t next_center(center_search *t) {
    for (;;) {
        int64_t best = t->count;
        for (int64_t i = 0; i < t->count; i++)
            if (pt_neighbor_precedes(t->ranks[i], t->ranks[best])) best = i;
        if (best == t->count) return -1;
        const pt_neighbor before = t->ranks[best];
        t->ranks[best] = recount(t, best);
        if (!pt_neighbor_precedes(before, t->ranks[best])) return best;
    }
}

static void join(pt_gromos *g, int64_t item) {
    if (g->clustering->labels[item] != PT_UNLABELLED) return;
    g->clustering->labels[item] = g->clustering->count;
    g->leaving[g->leaving_count++] = item;
}

static void form_cluster(const center_search *t, int64_t contender) {
    pt_gromos *g = t->gromos;
    join(g, t->items[contender]);
    for (int64_t i = t->neighbors.starts[contender]; i < t->neighbors.starts[contender + 1]; i++)
        join(g, g->remaining[t->neighbors.columns[i]]);
    g->clustering->centers[g->clustering->count++] = t->items[contender];
}

pt_status pt_gromos_choose(pt_gromos *gromos, pt_error *err) {
    center_search t = {.gromos = gromos, .pairs = {.cutoff = gromos->cutoff, .most = INT64_MAX}};
    pick_contenders(&t);
    if (!list_neighbors(&t, err))
        for (int64_t contender = 0; contender >= 0; contender = next_center(&t)) form_cluster(&t, contender);
    gromos->last_labelled = gromos->leaving_count;
    pt_pairs_free(&t.pairs);
    free(t.neighbors.starts);
    free(t.neighbors.columns);
    return err->status;
}

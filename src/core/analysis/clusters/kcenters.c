/* k-centers (Gonzalez, 1985): start from item 0, and add the item that is farthest from every centre so far.
 *
 * Each rank keeps its share of the items as resident columns, with each one's gap to its nearest centre. A gap stays as
 * a tile gave it until a decision lies within its error bound, and is then measured exactly. A tie stays with the
 * earlier centre.
 *
 * Going through the columns costs as much for one row as for several. So a round computes the rows of the few farthest
 * items, the contenders. Gaps only shrink, so the farthest contender is the next centre for as long as it beats the
 * farthest other item's old gap. */
#include "core/analysis/clusters/kcenters.h"

#include "core/base/memory.h"
#include "core/engine/resident.h"

#include <stdlib.h>

enum { MOST_CONTENDERS = 32, MOST_CONTENDERS_ON_CPU = 4 };

typedef struct {
    pt_clustering *clustering;
    pt_view share;
    pt_resident *columns;
    double *gaps;      /* [items] */
    uint8_t *is_rough; /* [items]: the gap is a tile's value */
    double *highs;     /* [share]: a tile's value above this cannot shorten the gap */
    pt_buffer device_highs;

    /* Minus each one's gap as its distance, so that the farther precedes. The last is the farthest other item. */
    pt_neighbor farthest[MOST_CONTENDERS + 1];
    int64_t contenders[MOST_CONTENDERS], count;
    /* The entries of their rows that may shorten a gap, with room for two shares. If the later rows have more than one
     * share, only the first row is kept. */
    pt_candidate *entries;
    int64_t entry_count, later_entries, newest;
} traversal;

static double gap_at_least(const traversal *t, int64_t item) {
    return t->is_rough[item] ? pt_exact_at_least(t->clustering->metric, t->gaps[item]) : t->gaps[item];
}

static double gap_at_most(const traversal *t, int64_t item) {
    return t->is_rough[item] ? pt_exact_at_most(t->clustering->metric, t->gaps[item]) : t->gaps[item];
}

static void measure_gap(const traversal *t, pt_exact_thread *thread, int64_t item) {
    const pt_clustering *c = t->clustering;
    if (t->is_rough[item]) t->gaps[item] = pt_exact_distance(thread, c->centers[c->labels[item]], item);
    t->is_rough[item] = false;
}

/* ---- Choosing the contenders ---- */

static const pt_neighbor nobody = {0, -1}; /* ahead of every item whose gap is 0 */

/* Ranks the share's items by the least that their gaps can be. */
static void rank_share(traversal *t, int64_t length) {
    pt_shortlist_fill(t->farthest, length, nobody);
    for (int64_t item = t->share.first; item < t->share.first + t->share.count; item++)
        if (-t->gaps[item] <= t->farthest->distance)
            pt_shortlist_offer(t->farthest, length, (pt_neighbor){-gap_at_least(t, item), item});
}

static void measure_if_far(void *self, pt_exact_thread *thread, int64_t i) {
    const traversal *t = self;
    const int64_t item = t->share.first + i;
    if (gap_at_most(t, item) >= -t->farthest->distance) measure_gap(t, thread, item);
    t->highs[i] = pt_fast_at_most(t->clustering->metric, gap_at_most(t, item));
}

/* Collective. There are none if every gap is 0. */
static pt_status choose_contenders(traversal *t, pt_error *err) {
    const pt_clustering *c = t->clustering;
    const int64_t most = pt_min(1 + c->count / 4, c->session->on_gpu ? MOST_CONTENDERS : MOST_CONTENDERS_ON_CPU);
    rank_share(t, most + 1);
    PT_TRY_TOGETHER(c->session->team,
                    pt_exact_for_each(&c->selector.pairing, 0, t->share.count, measure_if_far, t, err));
    rank_share(t, most + 1);
    pt_team_merge(c->session->team, t->farthest, 1, (most + 1) * sizeof *t->farthest, pt_shortlist_merge);
    pt_shortlist_sort(t->farthest, most + 1);
    for (t->count = 0; t->count < most && t->farthest[t->count].item != nobody.item; t->count++)
        t->contenders[t->count] = t->farthest[t->count].item;
    return PT_OK;
}

/* ---- Their rows ---- */

static pt_status list_entries(void *self, pt_candidates found, pt_error *err) {
    traversal *t = self;
    for (pt_candidate *entry = found.entries; entry < found.entries + found.count; entry++) {
        t->later_entries += entry->row > 0;
        entry->column += (int32_t)found.tile->columns.first;
        if (entry->row == 0 || t->later_entries <= t->share.count) t->entries[t->entry_count++] = *entry;
    }
    return err->status;
}

static pt_status list_tile(void *self, const pt_tile *tile, pt_error *err) {
    traversal *t = self;
    const pt_band band = {.column_highs = (const double *)t->device_highs.memory + tile->place.column_first};
    return pt_select_candidates(&t->clustering->selector, tile, band, list_entries, t, err);
}

/* Collective. */
static pt_status compute_rows(traversal *t, pt_error *err) {
    const pt_session *session = t->clustering->session;
    t->entry_count = t->later_entries = 0;
    session->device->backend->copy(session->device, t->device_highs.memory, t->highs,
                                   t->share.count * sizeof *t->highs);
    const pt_view rows = pt_view_select(t->clustering->items, t->contenders, t->count);
    PT_TRY_TOGETHER(session->team, pt_resident_rows(t->columns, rows, list_tile, t, err));
    if (pt_team_any(session->team, t->later_entries > t->share.count)) t->count = 1;
    return PT_OK;
}

/* ---- Adding centres ---- */

static void offer_entry(void *self, pt_exact_thread *thread, int64_t i) {
    const traversal *t = self;
    const pt_clustering *c = t->clustering;
    const int64_t item = t->entries[i].column;
    double gap = t->entries[i].value;
    if (t->entries[i].row != t->newest || pt_exact_at_least(c->metric, gap) >= gap_at_most(t, item)) return;
    const bool is_plainly_nearer = pt_exact_at_most(c->metric, gap) < gap_at_least(t, item);
    if (!is_plainly_nearer) {
        measure_gap(t, thread, item);
        gap = pt_exact_distance(thread, c->centers[c->count - 1], item);
        if (gap >= t->gaps[item]) return;
    }
    t->gaps[item] = gap;
    t->is_rough[item] = is_plainly_nearer;
    c->labels[item] = c->count - 1;
}

/* Every rank follows the contenders' exact gaps for itself. */
static void shorten_contender(void *self, pt_exact_thread *thread, int64_t i) {
    traversal *t = self;
    const double gap = pt_exact_distance(thread, t->contenders[t->newest], t->contenders[i]);
    t->farthest[i].distance = fmax(t->farthest[i].distance, -gap);
}

static pt_status add_centers(traversal *t, pt_error *err) {
    pt_clustering *c = t->clustering;
    for (t->newest = 0; t->newest < t->count && c->count < c->options.k;) {
        c->centers[c->count++] = t->contenders[t->newest];
        PT_TRY(pt_exact_for_each(&c->selector.pairing, 0, t->entry_count, offer_entry, t, err));
        PT_TRY(pt_exact_for_each(&c->selector.pairing, 0, t->count, shorten_contender, t, err));
        t->newest = t->count;
        for (int64_t i = 0; i < t->count; i++)
            if (pt_neighbor_precedes(t->farthest[i], t->farthest[t->newest])) t->newest = i;
    }
    return PT_OK;
}

static pt_status share_state(void *self, pt_error *err) {
    const traversal *t = self;
    const pt_clustering *c = t->clustering;
    pt_team_gather_shares(c->session->team, c->labels, c->items.count, sizeof *c->labels);
    pt_team_gather_shares(c->session->team, t->gaps, c->items.count, sizeof *t->gaps);
    pt_team_gather_shares(c->session->team, t->is_rough, c->items.count, sizeof *t->is_rough);
    return err->status;
}

/* Every gap starts infinite, so item 0 is the first centre. */
static pt_status traverse(traversal *t, pt_error *err) {
    pt_clustering *c = t->clustering;
    const int64_t k = c->options.k;
    for (int64_t item = 0; item < c->items.count; item++) t->gaps[item] = INFINITY;
    pt_checkpoint_bind(&c->checkpoint, "gap", PT_FLOAT64, t->gaps, c->items.count);
    pt_checkpoint_bind(&c->checkpoint, "is_rough", PT_UINT8, t->is_rough, c->items.count);
    pt_progress progress = pt_progress_start(c->session->monitor, "clusters", "centers", (double)c->count, (double)k);
    while (c->count < k) {
        PT_TRY(choose_contenders(t, err));
        if (!t->count) break;
        PT_TRY(compute_rows(t, err));
        add_centers(t, err);
        PT_TRY(pt_engine_pause(c->session->engine, share_state, t, err));
        pt_progress_update(&progress, (double)c->count);
    }
    pt_progress_finish(&progress, (double)k);
    if (c->count < k)
        pt_tell(c->session->monitor, PT_WARNING,
                "\"k\" is %lld, but only %lld of the items are distinct, so that is how many clusters there are",
                (long long)k, (long long)c->count);
    return share_state(t, err);
}

static pt_status keep_columns(traversal *t, pt_error *err) {
    const pt_clustering *c = t->clustering;
    const pt_pass pass = {
        .rows = c->items, .columns = t->share, .measure = c->metric->measure, .finish = c->metric->finish};
    PT_TRY(pt_buffer_reserve(&t->device_highs, c->session->device, pt_max(1, t->share.count) * sizeof *t->highs, err));
    return pt_resident_create(c->session->engine, &pass, MOST_CONTENDERS, INFINITY, &t->columns, err);
}

pt_status pt_clustering_kcenters(pt_clustering *clustering, pt_error *err) {
    const pt_team *team = clustering->session->team;
    const int64_t items = clustering->items.count, first = pt_share_start(items, team->rank, team->size);
    const int64_t share = pt_share_start(items, team->rank + 1, team->size) - first;
    traversal t = {.clustering = clustering,
                   .share = pt_view_part(clustering->items, first, share),
                   .gaps = pt_alloc(items, sizeof *t.gaps, err),
                   .is_rough = pt_alloc(items, sizeof *t.is_rough, err),
                   .highs = pt_alloc(share, sizeof *t.highs, err),
                   .entries = pt_alloc(2 * share, sizeof *t.entries, err)};
    if (!err->status) keep_columns(&t, err);
    if (!pt_agree(team, err)) traverse(&t, err);
    pt_resident_destroy(t.columns);
    pt_buffer_release(&t.device_highs, clustering->session->device);
    free(t.gaps);
    free(t.is_rough);
    free(t.highs);
    free(t.entries);
    return err->status;
}

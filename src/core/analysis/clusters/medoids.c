/* Each cluster's medoid: the member with the least sum of distances to the others, ties to the lowest index.
 *
 * With the items in order of their clusters, all the sums come from the tiles along the diagonal of one pass, however
 * many clusters there are. Members whose sums the error bound cannot tell from the least are finalists, and are summed
 * again exactly. So the fast sums' last bits, which depend on the ranks, decide nothing. */
#include "core/analysis/clusters/medoids.h"

#include "core/analysis/exact/totals.h"
#include "core/base/memory.h"
#include "core/engine/resumable.h"

#include <math.h>
#include <stdlib.h>

/* Exact sums this near, as a share of their size, differ by the rounding of their terms alone, and tie. */
static const double tie_share = 0x1p-48;

typedef struct {
    pt_clustering *clustering;
    const int64_t *sizes;
    int64_t *starts;         /* [clusters + 1], in `members`; a cluster of one or two has none there */
    int64_t *members, count; /* by cluster, then by index */
    double *sums;            /* [items] */

    pt_pass pass;
    pt_totals totals;
    pt_buffer device_labels;

    pt_neighbor *finalists; /* in the order of `members`, each with its exact sum */
    int64_t finalist_count;
} medoid_search;

static int64_t label_of(const medoid_search *s, int64_t item) { return s->clustering->labels[item]; }

/* Also makes each cluster's first member its medoid, which is the answer for clusters of one or two. */
static void sort_members(medoid_search *s, int64_t *medoids) {
    const pt_clustering *c = s->clustering;
    for (int64_t cluster = 0; cluster < c->count; cluster++)
        s->starts[cluster] = s->count += s->sizes[cluster] > 2 ? s->sizes[cluster] : 0;
    s->starts[c->count] = s->count;
    for (int64_t item = c->items.count - 1; item >= 0; item--) {
        const int64_t cluster = c->labels[item];
        if (cluster == PT_NOISE) continue;
        medoids[cluster] = item;
        if (s->sizes[cluster] > 2) s->members[--s->starts[cluster]] = item;
    }
}

static pt_status upload_labels(medoid_search *s, pt_error *err) {
    pt_device *device = s->clustering->session->device;
    int32_t *labels = pt_alloc(s->count, sizeof *labels, err);
    if (labels && !pt_buffer_reserve(&s->device_labels, device, s->count * sizeof *labels, err)) {
        for (int64_t i = 0; i < s->count; i++) labels[i] = (int32_t)label_of(s, s->members[i]);
        device->backend->copy(device, s->device_labels.memory, labels, s->count * sizeof *labels);
    }
    free(labels);
    return err->status;
}

static bool shares_a_cluster(void *self, int64_t number) {
    const medoid_search *s = self;
    const pt_grid grid = pt_pass_grid(&s->pass);
    const pt_tile_place at = pt_grid_place(&grid, number);
    return label_of(s, s->members[at.row_first + at.rows - 1]) >= label_of(s, s->members[at.column_first]);
}

static pt_status sum_tile(void *self, const pt_tile *tile, pt_error *err) {
    medoid_search *s = self;
    const int32_t *labels = s->device_labels.memory;
    pt_totals_add(
        &s->totals, tile,
        (pt_term){.row_labels = labels + tile->place.row_first, .column_labels = labels + tile->place.column_first});
    return err->status;
}

static pt_status merge(void *self, pt_error *err) {
    medoid_search *s = self;
    return pt_totals_flush(&s->totals, s->clustering->session->team, 1, s->sums, err);
}

/* Tiles much larger than the clusters would hold mostly pairs that are not needed. */
static pt_pass members_pass(const medoid_search *s) {
    enum { LEAST_SIDE = 256, MOST_TILES_A_SIDE = 256 };
    const pt_clustering *c = s->clustering;
    const pt_view members = pt_view_select(c->items, s->members, s->count);
    pt_pass pass = pt_metric_pass(c->problem, members, members, true);
    pass.label = "medoids";
    int64_t pairs = 0;
    for (int64_t cluster = 0; cluster < c->count; cluster++) pairs += s->sizes[cluster] * s->sizes[cluster];
    const int64_t side =
        pt_round_up(pt_max(pairs / s->count / 2, pt_ceil_div(s->count, MOST_TILES_A_SIDE)), LEAST_SIDE);
    pass.tile_rows = pass.tile_columns = pt_min(pass.tile_rows, side);
    return pass;
}

static pt_status sum_fast(medoid_search *s, pt_error *err) {
    pt_clustering *c = s->clustering;
    const pt_session *session = c->session;
    pt_checkpoint_bind(&c->checkpoint, "sum", PT_FLOAT64, s->sums, c->items.count);
    PT_TRY_TOGETHER(session->team, upload_labels(s, err));
    PT_TRY_TOGETHER(session->team, pt_totals_create(&s->totals, session->device, s->count, err));

    s->pass = members_pass(s);
    pt_engine_forget(session->engine);
    pt_totals_start(&s->totals, s->pass.columns);
    const pt_sink sink = {.self = s, .wanted = shares_a_cluster, .reduce = sum_tile, .checkpoint = merge};
    if (!pt_engine_run_resumably(&c->checkpoint, &s->pass, &sink, err)) merge(s, err);
    pt_engine_forget(session->engine);
    return err->status;
}

/* The error bound of one distance holds for a mean of them too, once it allows for the rounding of their sum. */
static void pick_finalists(medoid_search *s, int64_t cluster, int64_t *medoids) {
    const int64_t *members = s->members + s->starts[cluster], size = s->starts[cluster + 1] - s->starts[cluster];
    pt_metric mean = *s->clustering->metric;
    mean.relative_error += (double)size * 0x1p-52 + tie_share;
    double least = INFINITY;
    for (int64_t i = 0; i < size; i++) least = fmin(least, s->sums[members[i]] / (double)size);
    const double limit = pt_fast_at_most(&mean, pt_exact_at_most(&mean, least));
    const int64_t first = s->finalist_count;
    for (int64_t i = 0; i < size; i++)
        if (s->sums[members[i]] / (double)size <= limit) s->finalists[s->finalist_count++].item = members[i];
    if (s->finalist_count == first + 1) medoids[cluster] = s->finalists[--s->finalist_count].item;
}

/* A copy of an earlier finalist cannot beat it, and thousands of copies would each cost a whole row. */
static bool repeats_a_finalist(const medoid_search *s, pt_exact_thread *thread, int64_t finalist) {
    const int64_t item = s->finalists[finalist].item;
    for (int64_t i = finalist - 1; i >= 0 && label_of(s, s->finalists[i].item) == label_of(s, item); i--)
        if (pt_exact_copies(thread, s->finalists[i].item, item)) return true;
    return false;
}

static void sum_exactly(void *self, pt_exact_thread *thread, int64_t finalist) {
    const medoid_search *s = self;
    const int64_t item = s->finalists[finalist].item, cluster = label_of(s, item);
    long double sum = INFINITY;
    if (!repeats_a_finalist(s, thread, finalist)) {
        sum = 0;
        for (int64_t i = s->starts[cluster]; i < s->starts[cluster + 1]; i++)
            sum += pt_exact_distance(thread, item, s->members[i]);
    }
    s->finalists[finalist].distance = (double)sum;
}

static pt_status choose_medoids(medoid_search *s, int64_t *medoids, pt_error *err) {
    const pt_clustering *c = s->clustering;
    for (int64_t cluster = 0; cluster < c->count; cluster++) pick_finalists(s, cluster, medoids);
    if (pt_exact_share_out(&c->selector.pairing, "near ties", s->finalist_count, sum_exactly, s, err))
        return err->status;
    pt_team_gather_shares(c->session->team, s->finalists, s->finalist_count, sizeof *s->finalists);
    for (int64_t first = 0, end = 0; first < s->finalist_count; first = end) {
        const int64_t cluster = label_of(s, s->finalists[first].item);
        double least = INFINITY;
        for (; end < s->finalist_count && label_of(s, s->finalists[end].item) == cluster; end++)
            least = fmin(least, s->finalists[end].distance);
        for (int64_t i = end - 1; i >= first; i--)
            if (s->finalists[i].distance <= least * (1 + tie_share)) medoids[cluster] = s->finalists[i].item;
    }
    return PT_OK;
}

pt_status pt_clustering_medoids(pt_clustering *clustering, const int64_t *sizes, int64_t *medoids, pt_error *err) {
    const int64_t items = clustering->items.count;
    medoid_search s = {.clustering = clustering,
                       .sizes = sizes,
                       .starts = pt_alloc(clustering->count + 1, sizeof *s.starts, err),
                       .members = pt_alloc(items, sizeof *s.members, err),
                       .sums = pt_alloc(items, sizeof *s.sums, err),
                       .finalists = pt_alloc(items, sizeof *s.finalists, err)};
    if (!pt_agree(clustering->session->team, err)) {
        sort_members(&s, medoids);
        if (s.count && !sum_fast(&s, err)) choose_medoids(&s, medoids, err);
    }
    pt_totals_free(&s.totals);
    pt_buffer_release(&s.device_labels, clustering->session->device);
    free(s.starts);
    free(s.members);
    free(s.sums);
    free(s.finalists);
    return err->status;
}

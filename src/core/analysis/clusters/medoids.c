/* Each cluster's medoid: the member with the least sum of distances to the others, ties to the lowest index.
 *
 * With the items in order of their clusters, all the sums come from the tiles along the diagonal of one pass, however
 * many clusters there are. Members whose sums the error bound cannot tell from the least are finalists, and are summed
 * again exactly. So the fast sums' last bits, which depend on the ranks, decide nothing.
 *
 * Where a fast measure has made that pass, the members that its wider bound leaves are first summed again by the
 * metric's own. */
#include "core/analysis/clusters/medoids.h"

#include "core/analysis/exact/totals.h"
#include "core/base/memory.h"
#include "core/engine/resumable.h"

#include <math.h>
#include <stdlib.h>

/* Exact sums this near, as a share of their size, differ by the rounding of their terms alone, and tie. */
static const double tie_share = 0x1p-48;

/* The relative error that a fast measure may add. */
static const double fast_error = 5e-3;

typedef struct {
    pt_clustering *clustering;
    const int64_t *sizes;
    int64_t *starts;         /* [clusters + 1], in `members`; a cluster of one or two has none there */
    int64_t *members, count; /* by cluster, then by index */
    double *sums;            /* [items] */

    bool is_rough; /* a fast measure may have added to the sums */

    pt_pass pass; /* its rows are the members */
    pt_totals totals;
    pt_buffer device_labels; /* of the pass's rows, and then of its columns */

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
    const int64_t count = s->count + s->pass.columns.count;
    int32_t *labels = pt_alloc(count, sizeof *labels, err);
    if (labels && !pt_buffer_reserve(&s->device_labels, device, count * sizeof *labels, err)) {
        for (int64_t i = 0; i < count; i++)
            labels[i] =
                (int32_t)label_of(s, i < s->count ? s->members[i] : pt_view_item(&s->pass.columns, i - s->count));
        device->backend->copy(device, s->device_labels.memory, labels, count * sizeof *labels);
    }
    free(labels);
    return pt_agree(s->clustering->session->team, err);
}

static bool shares_a_cluster(void *self, int64_t number) {
    const medoid_search *s = self;
    const pt_grid grid = pt_pass_grid(&s->pass);
    const pt_tile_place at = pt_grid_place(&grid, number);
    const int64_t first_column = pt_view_item(&s->pass.columns, at.column_first);
    const int64_t last_column = pt_view_item(&s->pass.columns, at.column_first + at.columns - 1);
    return label_of(s, s->members[at.row_first + at.rows - 1]) >= label_of(s, first_column) &&
           label_of(s, s->members[at.row_first]) <= label_of(s, last_column);
}

static pt_status sum_tile(void *self, const pt_tile *tile, pt_error *err) {
    medoid_search *s = self;
    const int32_t *labels = s->device_labels.memory;
    pt_totals_add(&s->totals, tile,
                  (pt_term){.row_labels = labels + tile->place.row_first,
                            .column_labels = labels + s->count + tile->place.column_first});
    return err->status;
}

static pt_status merge(void *self, pt_error *err) {
    medoid_search *s = self;
    return pt_totals_flush(&s->totals, s->clustering->session->team, 1, s->sums, err);
}

/* The size of the cluster that a member is in, on average. */
static int64_t usual_size(const medoid_search *s) {
    int64_t pairs = 0;
    for (int64_t cluster = 0; cluster < s->clustering->count; cluster++) pairs += s->sizes[cluster] * s->sizes[cluster];
    return pairs / s->count;
}

/* Tiles much larger than the clusters would hold mostly pairs that are not needed. */
static pt_status sum_all(medoid_search *s, const pt_measure *fast, pt_error *err) {
    enum { LEAST_SIDE = 256, MOST_TILES_A_SIDE = 256 };
    pt_clustering *c = s->clustering;
    const pt_view members = pt_view_select(c->items, s->members, s->count);
    s->pass = pt_fast_pass(c->problem, fast, members, members, true);
    s->pass.label = "medoids";
    const int64_t side = pt_round_up(pt_max(usual_size(s) / 2, pt_ceil_div(s->count, MOST_TILES_A_SIDE)), LEAST_SIDE);
    s->pass.tile_rows = s->pass.tile_columns = pt_min(s->pass.tile_rows, side);
    PT_TRY(upload_labels(s, err));
    pt_totals_start(&s->totals, members);
    const pt_sink sink = {.self = s, .wanted = shares_a_cluster, .reduce = sum_tile, .checkpoint = merge};
    PT_TRY(pt_engine_run_resumably(&c->checkpoint, &s->pass, &sink, err));
    return merge(s, err);
}

static pt_status sum_by_tiles(medoid_search *s, pt_error *err) {
    pt_clustering *c = s->clustering;
    const pt_session *session = c->session;
    const pt_demand demand = {.relative = 2 * fast_error};
    pt_measure *fast = NULL;
    s->is_rough = pt_checkpoint_bind(&c->checkpoint, "sum", PT_FLOAT64, s->sums, c->items.count);
    PT_TRY_TOGETHER(session->team, pt_totals_create(&s->totals, session->device, s->count, err));
    pt_engine_forget(session->engine);
    if (usual_size(s) >= PT_FAST_LEAST_ITEMS)
        pt_fast_open(c->problem, c->items.items, c->items.items, demand, &fast, err);
    s->is_rough |= fast != NULL;
    if (!err->status) sum_all(s, fast, err);
    pt_fast_close(c->problem, fast);
    pt_engine_forget(session->engine);
    return err->status;
}

static double least_mean(const medoid_search *s, int64_t cluster) {
    double least = INFINITY;
    for (int64_t i = s->starts[cluster]; i < s->starts[cluster + 1]; i++) least = fmin(least, s->sums[s->members[i]]);
    return least / (double)s->sizes[cluster];
}

/* No member with a greater sum can be the medoid. The error bound of one distance holds for a mean of them too, once it
 * allows for the rounding of their sum. */
static double limit_of(const medoid_search *s, int64_t cluster, bool is_rough) {
    const double size = (double)s->sizes[cluster];
    pt_metric mean = *s->clustering->metric;
    mean.relative_error += size * 0x1p-52 + tie_share + is_rough * fast_error;
    return size * pt_fast_at_most(&mean, pt_exact_at_most(&mean, least_mean(s, cluster)));
}

/* Among near copies, the fast measure's error is less than the metric's own. */
static bool is_worth_summing_again(const medoid_search *s, int64_t cluster) {
    return fast_error * least_mean(s, cluster) > s->clustering->metric->absolute_error;
}

/* Lists the members that rough sums leave in the running, and clears their sums. The others' become infinite. */
static int64_t list_contenders(medoid_search *s, int64_t *contenders) {
    int64_t count = 0;
    for (int64_t cluster = 0; cluster < s->clustering->count; cluster++) {
        if (!is_worth_summing_again(s, cluster)) continue;
        const double limit = limit_of(s, cluster, true);
        const int64_t first = count;
        for (const int64_t *item = s->members + s->starts[cluster]; item < s->members + s->starts[cluster + 1];
             item++) {
            if (s->sums[*item] <= limit) contenders[count++] = *item;
            s->sums[*item] = s->sums[*item] <= limit ? 0 : INFINITY;
        }
        if (count == first + 1) count = first; /* it has won */
    }
    return count;
}

/* This spoils the bound sums, and so saves nothing. */
static pt_status sum_contenders(medoid_search *s, pt_error *err) {
    const pt_clustering *c = s->clustering;
    int64_t *contenders = pt_alloc(s->count, sizeof *contenders, err);
    const int64_t count = pt_agree(c->session->team, err) ? 0 : list_contenders(s, contenders);
    if (count) {
        s->pass = pt_metric_pass(c->problem, pt_view_select(c->items, s->members, s->count),
                                 pt_view_select(c->items, contenders, count), false);
        s->pass.rows.transient = true;
        pt_totals_start(&s->totals, s->pass.columns);
        const pt_sink sink = {.self = s, .wanted = shares_a_cluster, .reduce = sum_tile};
        if (!upload_labels(s, err) && !pt_engine_run(c->session->engine, &s->pass, &sink, err)) merge(s, err);
        pt_engine_forget(c->session->engine);
    }
    free(contenders);
    return err->status;
}

static void pick_finalists(medoid_search *s, int64_t cluster, int64_t *medoids) {
    const double limit = limit_of(s, cluster, s->is_rough && !is_worth_summing_again(s, cluster));
    const int64_t first = s->finalist_count;
    for (int64_t i = s->starts[cluster]; i < s->starts[cluster + 1]; i++)
        if (s->sums[s->members[i]] <= limit) s->finalists[s->finalist_count++].item = s->members[i];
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
    if (s->is_rough) PT_TRY(sum_contenders(s, err));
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
        if (s.count && !sum_by_tiles(&s, err)) choose_medoids(&s, medoids, err);
    }
    pt_totals_free(&s.totals);
    pt_buffer_release(&s.device_labels, clustering->session->device);
    free(s.starts);
    free(s.members);
    free(s.sums);
    free(s.finalists);
    return err->status;
}

/* Each cluster's medoid: the member with the least sum of distances to the others, ties to the lowest index.
 *
 * With the items in order of their clusters, all the sums come from the tiles along the diagonal of one pass, however
 * many clusters there are. Members whose sums the error bound cannot tell from the least are finalists, and are summed
 * again exactly. So the fast sums' last bits, which depend on the ranks, decide nothing. */
#include "core/analysis/clusters/clustering.h"
#include "core/analysis/exact/totals.h"
#include "core/base/memory.h"
#include "core/engine/resumable.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define STATE PT_STATE "/medoids/"

/* Exact sums this near, as a share of their size, differ by the rounding of their terms alone, and tie. */
static const double tie_share = 0x1p-48;

typedef struct {
    pt_clustering *clustering;
    const int64_t *sizes;
    int64_t *starts;         /* [clusters + 1], in `members`; a cluster of one or two has none there */
    int64_t *members, count; /* by cluster, then by index */
    double *sums;            /* [items] */

    pt_grid grid;
    pt_totals totals;
    pt_buffer device_labels;

    pt_neighbor *finalists; /* in the order of `members`, each with its exact sum */
    int64_t finalist_count;
} medoid_search;

static int64_t label_of(const medoid_search *e, int64_t item) { return e->clustering->labels[item]; }

/* Also makes each cluster's first member its medoid, which is the answer for clusters of one or two. */
static void sort_members(medoid_search *e, int64_t *medoids) {
    const pt_clustering *c = e->clustering;
    for (int64_t cluster = 0; cluster < c->count; cluster++)
        e->starts[cluster] = e->count += e->sizes[cluster] > 2 ? e->sizes[cluster] : 0;
    e->starts[c->count] = e->count;
    for (int64_t item = c->items.count - 1; item >= 0; item--) {
        const int64_t cluster = c->labels[item];
        medoids[cluster] = item;
        if (e->sizes[cluster] > 2) e->members[--e->starts[cluster]] = item;
    }
}

static pt_status upload_labels(medoid_search *e, pt_error *err) {
    pt_device *device = e->clustering->context->device;
    int32_t *labels = pt_alloc(e->count, sizeof *labels, err);
    if (labels && !pt_buffer_reserve(&e->device_labels, device, e->count * sizeof *labels, err)) {
        for (int64_t i = 0; i < e->count; i++) labels[i] = (int32_t)label_of(e, e->members[i]);
        device->backend->copy(device, e->device_labels.memory, labels, e->count * sizeof *labels);
    }
    free(labels);
    return err->status;
}

static bool shares_a_cluster(void *self, int64_t number) {
    const medoid_search *e = self;
    const pt_tile_place at = pt_grid_place(&e->grid, number);
    return label_of(e, e->members[at.row_first + at.rows - 1]) >= label_of(e, e->members[at.column_first]);
}

static pt_status sum_tile(void *self, const pt_tile *tile, pt_error *err) {
    medoid_search *e = self;
    const int32_t *labels = e->device_labels.memory;
    pt_totals_add(
        &e->totals, tile,
        (pt_term){.row_labels = labels + tile->place.row_first, .column_labels = labels + tile->place.column_first});
    return err->status;
}

static pt_status save(void *self, pt_error *err) {
    medoid_search *e = self;
    const pt_clustering *c = e->clustering;
    if (pt_totals_flush(&e->totals, c->context->team, 1, e->sums, err)) return err->status;
    return pt_datasets_put(c->context->records, STATE "sum", pt_vector_of(PT_FLOAT64, c->items.count, e->sums), err);
}

/* Tiles much larger than the clusters would hold mostly pairs that are not needed. */
static pt_pass members_pass(const medoid_search *e) {
    enum { LEAST_SIDE = 256, MOST_TILES_A_SIDE = 256 };
    const pt_clustering *c = e->clustering;
    const pt_view members = pt_view_select(c->items, e->members, e->count);
    pt_pass pass = pt_metric_pass(c->metric, members, members, true);
    pass.label = "medoids";
    pt_engine_choose_tile(c->context->engine, &pass, c->context->job->tile);
    int64_t pairs = 0;
    for (int64_t cluster = 0; cluster < c->count; cluster++) pairs += e->sizes[cluster] * e->sizes[cluster];
    const int64_t side =
        pt_round_up(pt_max(pairs / e->count / 2, pt_ceil_div(e->count, MOST_TILES_A_SIDE)), LEAST_SIDE);
    pass.tile_rows = pass.tile_columns = pt_min(pass.tile_rows, side);
    return pt_resumed_pass(c->context, STATE, pass);
}

static pt_status sum_fast(medoid_search *e, pt_error *err) {
    const pt_clustering *c = e->clustering;
    const pt_context *context = c->context;
    const double *saved = pt_datasets_data(context->records, STATE "sum", PT_FLOAT64, c->items.count);
    if (saved) memcpy(e->sums, saved, c->items.count * sizeof *saved);
    if (!upload_labels(e, err)) pt_totals_create(&e->totals, context->device, e->count, err);
    if (pt_agree(context->team, err)) return err->status;

    const pt_pass pass = members_pass(e);
    e->grid = pt_pass_grid(&pass);
    pt_engine_forget(context->engine);
    pt_totals_start(&e->totals, pass.columns);
    const pt_sink sink = {.self = e, .wanted = shares_a_cluster, .reduce = sum_tile, .checkpoint = save};
    if (!pt_run_resumably(context, STATE, pass, &sink, err))
        pt_totals_flush(&e->totals, context->team, 1, e->sums, err);
    pt_engine_forget(context->engine);
    return err->status;
}

/* The error bound of one distance holds for a mean of them too, once it allows for the rounding of their sum. */
static void pick_finalists(medoid_search *e, int64_t cluster, int64_t *medoids) {
    const int64_t *members = e->members + e->starts[cluster], size = e->starts[cluster + 1] - e->starts[cluster];
    pt_metric mean = *e->clustering->metric;
    mean.relative_error += (double)size * 0x1p-52 + tie_share;
    double least = INFINITY;
    for (int64_t i = 0; i < size; i++) least = fmin(least, e->sums[members[i]] / (double)size);
    const double exact_at_most =
        mean.relative_error < 1 ? (least + mean.absolute_error) / (1 - mean.relative_error) : INFINITY;
    const double limit = pt_fast_at_most(&mean, exact_at_most);
    const int64_t first = e->finalist_count;
    for (int64_t i = 0; i < size; i++)
        if (e->sums[members[i]] / (double)size <= limit) e->finalists[e->finalist_count++].item = members[i];
    if (e->finalist_count == first + 1) medoids[cluster] = e->finalists[--e->finalist_count].item;
}

/* A copy of an earlier finalist cannot beat it, and thousands of copies would each cost a whole row. */
static bool repeats_a_finalist(const medoid_search *e, pt_exact_thread *thread, int64_t finalist) {
    const int64_t item = e->finalists[finalist].item;
    for (int64_t i = finalist - 1; i >= 0 && label_of(e, e->finalists[i].item) == label_of(e, item); i--)
        if (pt_exact_copies(thread, e->finalists[i].item, item)) return true;
    return false;
}

static void sum_exactly(void *self, pt_exact_thread *thread, int64_t finalist) {
    const medoid_search *e = self;
    const int64_t item = e->finalists[finalist].item, cluster = label_of(e, item);
    long double sum = INFINITY;
    if (!repeats_a_finalist(e, thread, finalist)) {
        sum = 0;
        for (int64_t i = e->starts[cluster]; i < e->starts[cluster + 1]; i++)
            sum += pt_exact_distance(thread, item, e->members[i]);
    }
    e->finalists[finalist].distance = (double)sum;
}

static pt_status elect(medoid_search *e, int64_t *medoids, pt_error *err) {
    const pt_clustering *c = e->clustering;
    for (int64_t cluster = 0; cluster < c->count; cluster++) pick_finalists(e, cluster, medoids);
    if (pt_exact_share_out(&c->selector.pairing, "near ties", e->finalist_count, sum_exactly, e, err))
        return err->status;
    pt_gather_shares(c->context->team, e->finalists, e->finalist_count, sizeof *e->finalists);
    for (int64_t first = 0, end = 0; first < e->finalist_count; first = end) {
        const int64_t cluster = label_of(e, e->finalists[first].item);
        double least = INFINITY;
        for (; end < e->finalist_count && label_of(e, e->finalists[end].item) == cluster; end++)
            least = fmin(least, e->finalists[end].distance);
        for (int64_t i = end - 1; i >= first; i--)
            if (e->finalists[i].distance <= least * (1 + tie_share)) medoids[cluster] = e->finalists[i].item;
    }
    return PT_OK;
}

pt_status pt_clustering_medoids(pt_clustering *clustering, const int64_t *sizes, int64_t *medoids, pt_error *err) {
    const int64_t items = clustering->items.count;
    medoid_search e = {.clustering = clustering,
                       .sizes = sizes,
                       .starts = pt_alloc(clustering->count + 1, sizeof *e.starts, err),
                       .members = pt_alloc(items, sizeof *e.members, err),
                       .sums = pt_alloc(items, sizeof *e.sums, err),
                       .finalists = pt_alloc(items, sizeof *e.finalists, err)};
    if (!pt_agree(clustering->context->team, err)) {
        sort_members(&e, medoids);
        if (e.count && !sum_fast(&e, err)) elect(&e, medoids, err);
    }
    pt_totals_free(&e.totals);
    pt_buffer_release(&e.device_labels, clustering->context->device);
    free(e.starts);
    free(e.members);
    free(e.sums);
    free(e.finalists);
    return err->status;
}

/* HDBSCAN (Campello, Moulavi and Sander, 2013), exactly and with no matrix.
 *
 * An item's core distance is that to the last of its `min_samples` nearest items, of which it is the first itself. The
 * mutual reachability of two items is the largest of their distance and their core distances. One search for neighbours
 * gives the core distances, and most edges of that measure's minimum spanning tree. rounds.c finds the other edges, and
 * hierarchy.c takes the clusters from the tree. */
#include "core/analysis/clusters/hdbscan/hdbscan.h"

#include "core/analysis/clusters/hdbscan/hierarchy.h"
#include "core/analysis/clusters/hdbscan/rounds.h"
#include "core/analysis/clusters/outsiders.h"
#include "core/analysis/neighbors/neighbors.h"

#include <float.h>

pt_status pt_hdbscan_check_options(const pt_problem *problem, pt_cluster_options *o, pt_error *err) {
    const bool samples_given = o->min_samples;
    PT_TRY(pt_option_integer(&o->min_cluster_size, "min_cluster_size", 5, 2, PT_MAX_ITEMS, err));
    PT_TRY(pt_option_integer(&o->min_samples, "min_samples", o->min_cluster_size, 1, PT_MAX_ITEMS, err));
    PT_TRY(pt_option_integer(&o->max_cluster_size, "max_cluster_size", PT_MAX_ITEMS, 1, PT_MAX_ITEMS, err));
    PT_TRY(pt_option_real(&o->cluster_selection_epsilon, "cluster_selection_epsilon", 0, 0, DBL_MAX, err));
    if ((unsigned)o->cluster_selection_method > PT_LEAVES)
        return pt_fail(err, PT_EUSAGE, "\"cluster_selection_method\" is %d, which is none",
                       o->cluster_selection_method);
    if (o->min_samples > problem->items->count)
        return pt_fail(err, PT_EUSAGE, "\"%s\" is %lld, but there are only %lld items; lower it",
                       samples_given ? "min_samples" : "min_cluster_size", (long long)o->min_samples,
                       (long long)problem->items->count);
    return PT_OK;
}

enum { RESULT_BYTES = 7 * 8 /* a label, a centre, a probability and a row of the linkage */ };

/* The rounds take more than the hierarchy or the medoids. */
const pt_footprint pt_hdbscan_item_bytes = {
    {RESULT_BYTES + PT_FOREST_BYTES + PT_ROUNDS_BYTES + PT_OUTSIDER_HOST_BYTES, PT_OUTSIDER_DEVICE_BYTES},
    RESULT_BYTES};

/* Neighbours beyond the core distance raise the bounds, and cost far less than the passes that they spare. */
static pt_neighbor_options search_options(const pt_problem *problem, const pt_cluster_options *options) {
    enum { SPARE_NEIGHBORS = 6 };
    const int64_t k = pt_min(options->min_samples - 1 + SPARE_NEIGHBORS, problem->items->count - 1);
    return (pt_neighbor_options){.size = sizeof(pt_neighbor_options), .k = k};
}

pt_status pt_hdbscan_plan_search(const pt_problem *problem, const pt_cluster_options *options, pt_need *work,
                                 pt_error *err) {
    const pt_neighbor_options search = search_options(problem, options);
    pt_footprint footprint = {0};
    if (search.k && pt_neighbors_plan(problem, problem->items, problem->items, &search, &footprint, &(pt_error){0}))
        return pt_fail(err, PT_ENOMEM,
                       "%lld neighbors for each of %lld items do not fit in \"memory\"; raise that, or set a lower "
                       "\"min_samples\"",
                       (long long)search.k, (long long)problem->items->count);
    work->host_bytes += footprint.work.host_bytes;
    work->device_bytes += footprint.work.device_bytes;
    return PT_OK;
}

/* The tree is built on float64 distances, whatever the precision of the problem's results. */
static pt_status find_neighbors(const pt_clustering *c, pt_neighbors **neighbors, pt_error *err) {
    pt_problem *problem = c->problem;
    const pt_neighbor_options search = search_options(problem, &c->options);
    const pt_type precision = problem->precision;
    problem->precision = PT_FLOAT64;
    pt_neighbors_find(problem, problem->items, problem->items, &search, neighbors, err);
    problem->precision = precision;
    return err->status;
}

typedef struct {
    pt_forest *forest;
    const int64_t *index;
    const double *distance;
    int64_t k;
} neighbor_lists;

/* A later copy hangs on the first one, whose edges all precede its own. Leaving it out of the passes keeps two heaps of
 * copies from tying in every pair. */
static void retire_if_copy(void *self, pt_exact_thread *thread, int64_t item) {
    const neighbor_lists *lists = self;
    const int64_t nearest = lists->index[item * lists->k];
    if (lists->distance[item * lists->k] == 0 && nearest < item && pt_exact_copies(thread, item, nearest))
        lists->forest->bounds[item] = PT_NO_EDGE;
}

/* The lists go in a column at a time, since most edges of later columns then lie within a component and need no
 * sorting. An item that comes later in a list, or not at all, is no nearer, and if as near it has a higher number. */
static void offer_lists(const neighbor_lists *lists) {
    pt_forest *forest = lists->forest;
    for (int64_t column = 0; column < lists->k && forest->component_count > 1; column++) {
        for (int64_t item = 0, i = column; item < forest->items; item++, i += lists->k) {
            pt_edge edge = forest->offers[item] = pt_forest_edge(forest, item, lists->index[i], lists->distance[i]);
            edge.weight = fmax(edge.distance, forest->cores[item]);
            pt_forest_raise_bound(forest, item, edge);
        }
        pt_forest_update(forest);
    }
}

static pt_status start_forest(pt_clustering *c, pt_forest *forest, pt_error *err) {
    pt_neighbors *neighbors;
    PT_TRY(find_neighbors(c, &neighbors, err));
    neighbor_lists lists = {forest, neighbors->index.data, neighbors->distance.data, neighbors->index.shape[1]};
    const int64_t core_column = c->options.min_samples - 2;
    for (int64_t item = 0; item < forest->items && core_column >= 0; item++)
        forest->cores[item] = lists.distance[item * lists.k + core_column];
    pt_exact_for_each(&c->selector.pairing, 0, forest->items, retire_if_copy, &lists, err);
    if (!pt_agree(c->session->team, err)) offer_lists(&lists);
    pt_neighbors_free(neighbors);
    return err->status;
}

/* The forest is saved only once it has its lists, which is how a resumed run knows to skip the search. */
static pt_status grow_tree(pt_clustering *c, pt_forest *forest, pt_error *err) {
    const int64_t edge_words = forest->items * (int64_t)(sizeof(pt_edge) / sizeof(uint64_t));
    pt_checkpoint *checkpoint = &c->checkpoint;
    if (!pt_checkpoint_bind(checkpoint, "core", PT_FLOAT64, forest->cores, forest->items)) {
        pt_checkpoint_bind(checkpoint, "core", PT_FLOAT64, NULL, 0);
        PT_TRY(start_forest(c, forest, err));
        pt_checkpoint_bind(checkpoint, "core", PT_FLOAT64, forest->cores, forest->items);
    }
    pt_checkpoint_bind(checkpoint, "bound", PT_UINT64, forest->bounds, edge_words);
    pt_checkpoint_bind(checkpoint, "edge", PT_UINT64, forest->edges, edge_words);
    pt_forest_update(forest);
    return pt_complete_forest(c, forest, err);
}

pt_status pt_clustering_hdbscan(pt_clustering *clustering, pt_error *err) {
    if (clustering->items.count == 1) return PT_OK;
    const pt_team *team = clustering->session->team;
    pt_forest forest;
    pt_forest_create(&forest, clustering->items.count, err);
    if (!pt_agree(team, err) && !grow_tree(clustering, &forest, err)) pt_read_hierarchy(clustering, &forest, err);
    pt_forest_free(&forest);
    return pt_agree(team, err);
}

/* From the minimum spanning tree to clusters, by scikit-learn's rules and in linear time.
 *
 * The tree's edges, in order, are the merges of a dendrogram. Going down it, at a density λ = 1 / height, a part with
 * fewer than `min_cluster_size` items leaves its branch, and a branch ends where it splits into two larger parts. The
 * branches make the condensed tree, and some of them are selected as the clusters. */
#include "core/analysis/clusters/hdbscan/hierarchy.h"

#include "core/base/memory.h"

#include <stdlib.h>

enum { ROOT = 0, NONE = -1 };

/* A parent comes before its children. */
typedef struct {
    int32_t parent, size;
    double birth, death;    /* values of λ */
    double stability;       /* Σ over its members of (the λ at which the member leaves it − birth) */
    double stability_below; /* the greatest total stability of a selection among its descendants */
    int32_t heirs;          /* how many of its members go on into its children */
    int32_t owner;          /* the selected branch that it is, or else that it lies in; or NONE */
    int32_t wider;          /* the branch that takes its place if it is born below the epsilon */
    int32_t members, label; /* as a cluster */
    int32_t first_member;
    bool is_selected;
} branch;

typedef struct {
    const pt_cluster_options *options;
    int64_t items;
    double (*linkage)[4]; /* node items + i is the merge of row i: two nodes, the height, the size */

    int32_t *branch_of; /* by node: the last branch that it was in */
    double *exits;      /* by node: the λ at which it left that branch, or NaN while it has not */
    branch *branches;
    int32_t count;
} hierarchy;

/* ---- The dendrogram ---- */

static double size_of(const hierarchy *h, int64_t node) { return node < h->items ? 1 : h->linkage[node - h->items][3]; }

static pt_status fill_linkage(const hierarchy *h, pt_forest *forest, pt_error *err) {
    int32_t *parents = forest->components;
    int64_t *nodes = pt_alloc(h->items, sizeof *nodes, err); /* by root */
    if (!nodes) return PT_ENOMEM;
    for (int32_t item = 0; item < h->items; item++) nodes[item] = parents[item] = item;
    for (int64_t i = 0; i < h->items - 1; i++) {
        const pt_edge edge = forest->edges[i];
        const int32_t a = pt_find_root(parents, edge.low), b = pt_find_root(parents, edge.high);
        h->linkage[i][0] = (double)pt_min(nodes[a], nodes[b]);
        h->linkage[i][1] = (double)pt_max(nodes[a], nodes[b]);
        h->linkage[i][2] = edge.weight;
        h->linkage[i][3] = size_of(h, nodes[a]) + size_of(h, nodes[b]);
        parents[b] = a;
        nodes[a] = h->items + i;
    }
    free(nodes);
    return PT_OK;
}

/* ---- The condensed tree ---- */

static void split_node(hierarchy *h, int64_t node) {
    const double *merge = h->linkage[node - h->items], least = (double)h->options->min_cluster_size;
    const double lambda = merge[2] > 0 ? 1 / merge[2] : INFINITY;
    const bool is_fork = size_of(h, (int64_t)merge[0]) >= least && size_of(h, (int64_t)merge[1]) >= least;
    branch *own = &h->branches[h->branch_of[node]];
    for (int side = 0; side < 2; side++) {
        const int64_t child = (int64_t)merge[side];
        const double size = size_of(h, child);
        h->branch_of[child] = h->branch_of[node];
        h->exits[child] = h->exits[node];
        if (!isnan(h->exits[node]) || (size >= least && !is_fork)) continue;
        own->death = lambda;
        if (lambda > own->birth) own->stability += (lambda - own->birth) * size;
        if (is_fork) {
            own->heirs += (int32_t)size;
            h->branches[h->count] = (branch){.parent = h->branch_of[node], .size = (int32_t)size, .birth = lambda};
            h->branch_of[child] = h->count++;
        } else {
            h->exits[child] = lambda;
        }
    }
}

static void condense(hierarchy *h) {
    const int64_t top = 2 * h->items - 2;
    h->branches[h->count++] = (branch){.parent = NONE};
    h->exits[top] = NAN;
    for (int64_t node = top; node >= h->items; node--) split_node(h, node);
    h->branches[ROOT].size = h->branches[ROOT].heirs; /* as a cluster, the root has only the items that stay longest */
}

/* ---- Selecting ---- */

/* With `nested`, a selected branch within another keeps its own members. */
static void find_owners(const hierarchy *h, bool nested) {
    for (int32_t i = 0; i < h->count; i++) {
        branch *b = &h->branches[i];
        const int32_t outer = i == ROOT ? NONE : h->branches[b->parent].owner;
        b->is_selected &= nested || outer == NONE;
        b->owner = b->is_selected ? i : outer;
    }
}

static void select_by_excess_of_mass(const hierarchy *h) {
    for (int32_t i = h->count - 1; i >= !h->options->allow_single_cluster; i--) {
        branch *b = &h->branches[i];
        b->is_selected = b->stability >= b->stability_below && b->size <= h->options->max_cluster_size;
        if (i != ROOT) h->branches[b->parent].stability_below += b->is_selected ? b->stability : b->stability_below;
    }
}

static void select_leaves(const hierarchy *h) {
    for (int32_t i = ROOT + 1; i < h->count; i++) h->branches[i].is_selected = !h->branches[i].heirs;
}

/* A cluster that is born below the epsilon gives way to its nearest ancestor that is born above it (Malzer and Baum,
 * 2020). Ancestors come earlier, so the loop does not meet one again. */
static void widen_to_epsilon(const hierarchy *h) {
    const double epsilon = h->options->cluster_selection_epsilon;
    for (int32_t i = ROOT + 1; i < h->count; i++) {
        branch *b = &h->branches[i];
        const branch *parent = &h->branches[b->parent];
        if (b->parent == ROOT)
            b->wider = h->options->allow_single_cluster ? ROOT : i;
        else
            b->wider = 1 / parent->birth > epsilon ? b->parent : parent->wider;
        if (!b->is_selected || 1 / b->birth >= epsilon) continue;
        b->is_selected = false;
        h->branches[b->wider].is_selected = true;
    }
}

static void select_branches(const hierarchy *h) {
    (h->options->cluster_selection_method == PT_LEAVES ? select_leaves : select_by_excess_of_mass)(h);
    find_owners(h, false);
    widen_to_epsilon(h);
    find_owners(h, true);
}

/* ---- Labelling ---- */

/* NULL for noise. */
static branch *cluster_of(const hierarchy *h, int64_t item) {
    const int32_t owner = h->branches[h->branch_of[item]].owner;
    const double epsilon = h->options->cluster_selection_epsilon;
    if (owner == NONE || (owner == ROOT && h->exits[item] < (epsilon > 0 ? 1 / epsilon : h->branches[ROOT].death)))
        return NULL;
    return &h->branches[owner];
}

static int compare_clusters(const void *first, const void *second, void *branches) {
    const branch *a = (branch *)branches + *(const int64_t *)first, *b = (branch *)branches + *(const int64_t *)second;
    return a->members != b->members ? b->members - a->members : a->first_member - b->first_member;
}

/* The largest comes first, and of two as large the one with the earlier member. `order` has room for them all. */
static int64_t number_clusters(const hierarchy *h, int64_t *order) {
    int64_t count = 0;
    for (int32_t item = 0; item < h->items; item++) {
        branch *cluster = cluster_of(h, item);
        if (!cluster || cluster->members++) continue;
        cluster->first_member = item;
        order[count++] = cluster - h->branches;
    }
    qsort_r(order, count, sizeof *order, compare_clusters, h->branches);
    for (int32_t label = 0; label < count; label++) h->branches[order[label]].label = label;
    return count;
}

static void label_items(const hierarchy *h, pt_clustering *c) {
    c->count = number_clusters(h, c->centers);
    for (int64_t item = 0; item < h->items; item++) {
        const branch *cluster = cluster_of(h, item);
        if (!cluster) continue;
        c->labels[item] = cluster->label;
        c->probabilities[item] = h->exits[item] >= cluster->death ? 1 : h->exits[item] / cluster->death;
    }
}

/* The centre has the least core distance. Of equals, an end of the cluster's first merge comes first. */
static void find_centers(const pt_forest *forest, pt_clustering *c) {
    for (int64_t i = forest->items - 2; i >= 0; i--) {
        const pt_edge edge = forest->edges[i];
        const bool high_is_denser = forest->cores[edge.high] < forest->cores[edge.low];
        const int32_t ends[] = {high_is_denser ? edge.low : edge.high, high_is_denser ? edge.high : edge.low};
        for (int side = 0; side < 2; side++)
            if (c->labels[ends[side]] != PT_NOISE) c->centers[c->labels[ends[side]]] = ends[side];
    }
    for (int64_t item = 0; item < forest->items; item++) {
        const int64_t label = c->labels[item];
        if (label != PT_NOISE && forest->cores[item] < forest->cores[c->centers[label]]) c->centers[label] = item;
    }
}

pt_status pt_read_hierarchy(pt_clustering *clustering, pt_forest *forest, pt_error *err) {
    const int64_t items = forest->items, most_branches = 2 * (items / clustering->options.min_cluster_size) + 1;
    hierarchy h = {.options = &clustering->options,
                   .items = items,
                   .linkage = (double(*)[4])clustering->linkage,
                   .branch_of = pt_alloc(2 * items, sizeof *h.branch_of, err),
                   .exits = pt_alloc(2 * items, sizeof *h.exits, err),
                   .branches = pt_alloc(most_branches, sizeof *h.branches, err)};
    if (!err->status && !fill_linkage(&h, forest, err)) {
        condense(&h);
        select_branches(&h);
        label_items(&h, clustering);
        find_centers(forest, clustering);
    }
    free(h.branch_of);
    free(h.exits);
    free(h.branches);
    return err->status;
}

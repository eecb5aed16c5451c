/* What is known so far of the minimum spanning tree of the mutual reachability. Nothing here is collective.
 *
 * The forest holds the minimum spanning forest of all the edges that have been measured, and each item has a bound:
 * any edge of the true tree at that item which the forest lacks comes after it. So if a component's lightest known
 * edge out comes after none of its members' bounds, that edge is in the tree (Borůvka's rule). Components are what
 * such edges join. */
#pragma once

#include "core/base/error.h"

#include <math.h>

typedef struct {
    double weight; /* the largest of the distance and the two core distances */
    double distance;
    int32_t low, high; /* the items */
} pt_edge;

#define PT_NO_EDGE ((pt_edge){INFINITY, INFINITY, INT32_MAX, INT32_MAX}) /* it comes after every edge */

static inline bool pt_edge_exists(pt_edge edge) { return edge.low != INT32_MAX; }

/* No two edges tie, so there is one tree, however it is found. Many share a core distance as their weight. Of those the
 * shortest comes first, so that an item joins its nearest neighbour, whatever the order of the items. */
static inline bool pt_edge_precedes(pt_edge a, pt_edge b) {
    if (a.weight != b.weight) return a.weight < b.weight;
    if (a.distance != b.distance) return a.distance < b.distance;
    return a.low != b.low ? a.low < b.low : a.high < b.high;
}

typedef struct {
    int64_t items;
    double *cores;   /* [items] */
    pt_edge *bounds; /* [items]. They only rise. */
    pt_edge *edges;  /* [items], in order, and then PT_NO_EDGE to the end */
    pt_edge *offers; /* [items + 1]: a measured edge for the next update from each item, or PT_NO_EDGE */

    /* An update works these out. A component is named by its member with the least bound. */
    int64_t component_count;
    int32_t *components; /* [items] */
    int32_t *lightest;   /* by component: the place in `edges` of its lightest known edge out, or of no edge */
    pt_edge *spare;
} pt_forest;

enum { PT_FOREST_BYTES = sizeof(double) + 4 * sizeof(pt_edge) + 2 * sizeof(int32_t) }; /* an item */

/* It starts with no edges and no offers, and with cores and bounds of 0. On failure too, free it. */
pt_status pt_forest_create(pt_forest *forest, int64_t items, pt_error *err);
void pt_forest_free(pt_forest *forest);

/* Takes in the offers and clears them, and finds the components from the edges and the bounds. */
void pt_forest_update(pt_forest *forest);

static inline pt_edge pt_forest_edge(const pt_forest *forest, int64_t a, int64_t b, double distance) {
    const double weight = fmax(distance, fmax(forest->cores[a], forest->cores[b]));
    return (pt_edge){weight, distance, (int32_t)(a < b ? a : b), (int32_t)(a < b ? b : a)};
}

static inline void pt_forest_raise_bound(pt_forest *forest, int64_t item, pt_edge bound) {
    if (pt_edge_precedes(forest->bounds[item], bound)) forest->bounds[item] = bound;
}

/* The lightest known edge out of an item's component. */
static inline pt_edge pt_forest_way_out(const pt_forest *forest, int64_t item) {
    return forest->edges[forest->lightest[forest->components[item]]];
}

/* Whether an item might have a lighter one. */
static inline bool pt_forest_in_doubt(const pt_forest *forest, int64_t item) {
    return pt_edge_precedes(forest->bounds[item], pt_forest_way_out(forest, item));
}

/* The root of an item's set in a union-find structure, whose paths it halves on the way. */
static inline int32_t pt_find_root(int32_t *parents, int32_t item) {
    while (parents[item] != item) item = parents[item] = parents[parents[item]];
    return item;
}

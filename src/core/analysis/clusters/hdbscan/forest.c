/* What is known so far of the minimum spanning tree. */
#include "core/analysis/clusters/hdbscan/forest.h"

#include "core/base/memory.h"

#include <stdlib.h>
#include <string.h>

static void clear_edges(pt_edge *edges, int64_t first, int64_t end) {
    for (int64_t i = first; i < end; i++) edges[i] = PT_NO_EDGE;
}

static void separate_items(pt_forest *forest) {
    for (int32_t item = 0; item < forest->items; item++) forest->components[item] = item;
}

pt_status pt_forest_create(pt_forest *forest, int64_t items, pt_error *err) {
    *forest = (pt_forest){.items = items,
                          .cores = pt_alloc(items, sizeof *forest->cores, err),
                          .bounds = pt_alloc(items, sizeof *forest->bounds, err),
                          .edges = pt_alloc(items, sizeof *forest->edges, err),
                          .offers = pt_alloc(items + 1, sizeof *forest->offers, err),
                          .component_count = items,
                          .components = pt_alloc(items, sizeof *forest->components, err),
                          .lightest = pt_alloc(items, sizeof *forest->lightest, err),
                          .spare = pt_alloc(items, sizeof *forest->spare, err)};
    if (err->status) return err->status;
    clear_edges(forest->edges, 0, items);
    clear_edges(forest->offers, 0, items + 1);
    separate_items(forest);
    return PT_OK;
}

void pt_forest_free(pt_forest *forest) {
    free(forest->cores);
    free(forest->bounds);
    free(forest->edges);
    free(forest->offers);
    free(forest->components);
    free(forest->lightest);
    free(forest->spare);
}

static int compare_edges(const void *first, const void *second) {
    const pt_edge *a = first, *b = second;
    return pt_edge_precedes(*b, *a) - pt_edge_precedes(*a, *b);
}

/* Leaves the offers that join two components at the front, in order. */
static void sort_offers(pt_forest *forest) {
    int64_t count = 0;
    for (int64_t item = 0; item < forest->items; item++) {
        const pt_edge offer = forest->offers[item];
        if (pt_edge_exists(offer) && forest->components[offer.low] != forest->components[offer.high])
            forest->offers[count++] = offer;
    }
    qsort(forest->offers, count, sizeof *forest->offers, compare_edges);
    forest->offers[count] = PT_NO_EDGE;
}

/* Kruskal's algorithm, on the two sorted lists as they are merged. */
static void take_offers(pt_forest *forest) {
    separate_items(forest);
    int64_t count = 0;
    for (const pt_edge *known = forest->edges, *offer = forest->offers;;) {
        const pt_edge edge = pt_edge_precedes(*offer, *known) ? *offer++ : *known++;
        if (!pt_edge_exists(edge)) break;
        const int32_t a = pt_find_root(forest->components, edge.low), b = pt_find_root(forest->components, edge.high);
        if (a == b) continue;
        forest->components[b] = a;
        forest->spare[count++] = edge;
    }
    memcpy(forest->edges, forest->spare, count * sizeof *forest->edges);
}

/* The edges come in order. A component that cannot vouch for one cannot vouch for any later one either, nor can a
 * larger component that it becomes part of. So an edge that one vouches for is its lightest. */
static void find_components(pt_forest *forest) {
    int32_t *lightest = forest->lightest;
    separate_items(forest);
    for (int32_t item = 0; item < forest->items; item++) lightest[item] = (int32_t)forest->items - 1;
    forest->component_count = forest->items;
    for (int32_t i = 0; pt_edge_exists(forest->edges[i]); i++) {
        const pt_edge edge = forest->edges[i];
        const int32_t a = pt_find_root(forest->components, edge.low), b = pt_find_root(forest->components, edge.high);
        const bool b_is_surer = pt_edge_precedes(forest->bounds[a], forest->bounds[b]);
        const int32_t surer = b_is_surer ? b : a, other = b_is_surer ? a : b;
        if (pt_edge_precedes(forest->bounds[surer], edge)) {
            if (i < lightest[a]) lightest[a] = i;
            if (i < lightest[b]) lightest[b] = i;
        } else {
            forest->components[surer] = other;
            forest->component_count--;
        }
    }
    for (int32_t item = 0; item < forest->items; item++)
        forest->components[item] = pt_find_root(forest->components, item);
}

void pt_forest_update(pt_forest *forest) {
    sort_offers(forest);
    if (pt_edge_exists(*forest->offers)) take_offers(forest);
    clear_edges(forest->offers, 0, forest->items);
    find_components(forest);
}

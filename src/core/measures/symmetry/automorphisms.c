/* The automorphisms of a coloured graph, by marking vertices and refining (McKay, 1981).
 *
 * Selected vertices are pinned one after another. At each step, one automorphism is found for every image that the
 * next vertex can have while the earlier ones stay. Every automorphism is then one product of a choice from each step.
 */
#include "core/measures/symmetry/automorphisms.h"

#include "core/base/memory.h"
#include "core/base/sizes.h"

#include <stdlib.h>

typedef struct {
    const pt_graph *graph;
    int64_t *steps_left;
    int32_t *map; /* the automorphism last found */
} search;

static bool are_joined(const pt_graph *graph, int32_t a, int32_t b) {
    for (int64_t e = graph->starts[a]; e < graph->starts[a + 1]; e++)
        if (graph->neighbours[e] == b) return true;
    return false;
}

static bool keeps_edges(const pt_graph *graph, const int32_t *map) {
    for (int32_t v = 0; v < graph->count; v++)
        for (int64_t e = graph->starts[v]; e < graph->starts[v + 1]; e++)
            if (!are_joined(graph, map[v], map[graph->neighbours[e]])) return false;
    return true;
}

static bool map_colouring(const search *s, const pt_colouring *from, const pt_colouring *to, pt_error *err);

/* Whether an automorphism takes `from` to `to`, once this vertex of `to` is marked as one of `from` has been. */
/* NOLINTNEXTLINE(misc-no-recursion): each level splits a cell, and the steps are limited */
static bool map_onto(const search *s, const pt_colouring *from, const pt_colouring *to, int32_t vertex, pt_error *err) {
    pt_colouring marked = {0};
    const bool found = !pt_colouring_refine(&marked, s->graph, to->colours, vertex, s->steps_left, err) &&
                       map_colouring(s, from, &marked, err);
    pt_colouring_free(&marked);
    return found;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool map_colouring(const search *s, const pt_colouring *from, const pt_colouring *to, pt_error *err) {
    const int32_t count = s->graph->count;
    /* Pairing the vertices of each cell in their order is usually enough. */
    for (int32_t i = 0; i < count; i++) {
        if (from->sorted[i].colour != to->sorted[i].colour) return false;
        s->map[from->sorted[i].vertex] = to->sorted[i].vertex;
    }
    if (keeps_edges(s->graph, s->map)) return true;

    int32_t first = 0;
    while (first < count && pt_cell_end(from, count, first) == first + 1) first++;
    if (first == count) return false;
    const int32_t end = pt_cell_end(from, count, first);
    pt_colouring marked = {0};
    bool found = false;
    if (!pt_colouring_refine(&marked, s->graph, from->colours, from->sorted[first].vertex, s->steps_left, err))
        for (int32_t i = first; i < end && !found && !err->status; i++)
            found = map_onto(s, &marked, to, to->sorted[i].vertex, err);
    pt_colouring_free(&marked);
    return found;
}

bool pt_automorphism_between(const pt_graph *graph, int32_t from, int32_t to, int64_t *steps_left, int32_t *map,
                             pt_error *err) {
    pt_colouring marked = {0};
    const bool found =
        !pt_colouring_refine(&marked, graph, graph->colours, from, steps_left, err) &&
        map_onto(&(search){graph, steps_left, map}, &marked, &(pt_colouring){.colours = graph->colours}, to, err);
    pt_colouring_free(&marked);
    return found;
}

/* Appends each of the first `factors` rows times the map. */
static pt_status add_products(const search *s, int32_t factors, pt_automorphisms *found, pt_error *err) {
    const size_t count = s->graph->count;
    if (found->count + factors > PT_MAX_PERMUTATIONS)
        return pt_fail(err, PT_EDATA,
                       "the equivalent atoms around atom %d have more than %d permutations that depend on each other, "
                       "which is the limit; leave out the hydrogens, select fewer atoms, or list the permutations",
                       s->graph->atoms[0], PT_MAX_PERMUTATIONS);
    PT_TRY(pt_grow(&found->rows, &found->capacity, (found->count + factors) * count, sizeof *found->rows, err));
    for (int32_t k = 0; k < factors; k++, found->count++)
        for (size_t v = 0; v < count; v++) found->rows[found->count * count + v] = found->rows[k * count + s->map[v]];
    return PT_OK;
}

/* The start of a cell of several selected vertices, or else the vertices' count. */
static int32_t find_open_cell(const pt_graph *graph, const pt_colouring *colouring, const int32_t *places) {
    for (int32_t first = 0, end; first < graph->count; first = end) {
        end = pt_cell_end(colouring, graph->count, first);
        if (end > first + 1 && places[graph->atoms[colouring->sorted[first].vertex]] >= 0) return first;
    }
    return graph->count;
}

/* Pins the first vertex of a cell. */
static pt_status pin(const search *s, pt_colouring *colouring, int32_t first, pt_automorphisms *found, pt_error *err) {
    const int32_t factors = found->count, end = pt_cell_end(colouring, s->graph->count, first);
    pt_colouring pinned = {0};
    if (!pt_colouring_refine(&pinned, s->graph, colouring->colours, colouring->sorted[first].vertex, s->steps_left,
                             err))
        for (int32_t i = first + 1; i < end && !err->status; i++)
            if (map_onto(s, &pinned, colouring, colouring->sorted[i].vertex, err)) add_products(s, factors, found, err);
    pt_colouring_free(colouring);
    *colouring = pinned;
    return err->status;
}

pt_status pt_automorphisms_find(const pt_graph *graph, const int32_t *places, int64_t *steps_left,
                                pt_automorphisms *found, pt_error *err) {
    *found = (pt_automorphisms){.count = 1};
    PT_TRY(pt_grow(&found->rows, &found->capacity, graph->count, sizeof *found->rows, err));
    for (int32_t v = 0; v < graph->count; v++) found->rows[v] = v;

    const search s = {graph, steps_left, pt_alloc(graph->count, sizeof *s.map, err)};
    pt_colouring colouring = {0};
    pt_status status =
        s.map ? pt_colouring_refine(&colouring, graph, graph->colours, PT_LEFT_OUT, steps_left, err) : PT_ENOMEM;
    for (int32_t first; !status && (first = find_open_cell(graph, &colouring, places)) < graph->count;)
        status = pin(&s, &colouring, first, found, err);
    pt_colouring_free(&colouring);
    free(s.map);
    return status;
}

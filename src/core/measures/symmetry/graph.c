/* Graphs with coloured vertices: their connected parts, and colour refinement. */
#include "core/measures/symmetry/graph.h"

#include "core/base/memory.h"
#include "core/base/random.h"

#include <stdlib.h>
#include <string.h>

pt_status pt_graph_create(pt_graph *graph, int32_t count, int64_t neighbours, pt_error *err) {
    *graph = (pt_graph){.count = count,
                        .atoms = pt_alloc(count, sizeof *graph->atoms, err),
                        .colours = pt_alloc(count, sizeof *graph->colours, err),
                        .starts = pt_alloc((size_t)count + 1, sizeof *graph->starts, err),
                        .neighbours = pt_alloc(neighbours, sizeof *graph->neighbours, err)};
    return graph->atoms && graph->colours && graph->starts && graph->neighbours ? PT_OK : PT_ENOMEM;
}

void pt_graph_free(pt_graph *graph) {
    free(graph->atoms);
    free(graph->colours);
    free(graph->starts);
    free(graph->neighbours);
}

/* ---- Parts ---- */

typedef struct {
    const pt_graph *graph;
    const int32_t *links;
    int32_t *members, count; /* of the part at hand */
    int32_t *ranks;          /* by vertex: 1 + its number in its part, or 0 until it is reached */
} splitting;

static void reach(splitting *s, int32_t vertex) {
    if (s->links[vertex] == PT_LEFT_OUT || s->ranks[vertex]) return;
    s->members[s->count++] = vertex;
    s->ranks[vertex] = s->count;
}

static int by_number(const void *a, const void *b) { return *(const int32_t *)a - *(const int32_t *)b; }

/* Returns the sum of the members' degrees. */
static int64_t gather_part(splitting *s, int32_t first) {
    const pt_graph *graph = s->graph;
    int64_t degrees = 0;
    s->count = 0;
    reach(s, first);
    for (int32_t i = 0; i < s->count; i++) {
        const int32_t vertex = s->members[i];
        reach(s, s->links[vertex]);
        for (int64_t e = graph->starts[vertex]; e < graph->starts[vertex + 1]; e++) reach(s, graph->neighbours[e]);
        degrees += graph->starts[vertex + 1] - graph->starts[vertex];
    }
    qsort(s->members, s->count, sizeof *s->members, by_number);
    for (int32_t i = 0; i < s->count; i++) s->ranks[s->members[i]] = i + 1;
    return degrees;
}

static void fill_part(const splitting *s, pt_graph *part) {
    const pt_graph *graph = s->graph;
    int64_t next = 0;
    for (int32_t i = 0; i < s->count; i++) {
        const int32_t vertex = s->members[i];
        part->atoms[i] = graph->atoms[vertex];
        part->colours[i] = graph->colours[vertex];
        for (int64_t e = graph->starts[vertex]; e < graph->starts[vertex + 1]; e++)
            if (s->ranks[graph->neighbours[e]]) part->neighbours[next++] = s->ranks[graph->neighbours[e]] - 1;
        part->starts[i + 1] = next;
    }
}

pt_status pt_graph_split(const pt_graph *graph, const int32_t *links, pt_graph_fn *take, void *self, pt_error *err) {
    splitting s = {.graph = graph,
                   .links = links,
                   .members = pt_alloc(graph->count, sizeof *s.members, err),
                   .ranks = pt_alloc(graph->count, sizeof *s.ranks, err)};
    for (int32_t first = 0; s.members && s.ranks && first < graph->count && !err->status; first++) {
        const int64_t degrees = gather_part(&s, first);
        if (s.count == 0) continue;
        pt_graph part;
        if (!pt_graph_create(&part, s.count, degrees, err)) {
            fill_part(&s, &part);
            take(self, &part, err);
        }
        pt_graph_free(&part);
    }
    free(s.members);
    free(s.ranks);
    return err->status;
}

/* ---- Colours ---- */

uint64_t pt_colour_mix(uint64_t colour, uint64_t with) {
    const uint64_t scrambled = pt_random_bits(&(pt_random){colour});
    return pt_random_bits(&(pt_random){scrambled + with});
}

static int by_colour(const void *first, const void *second) {
    const pt_coloured *a = first, *b = second;
    if (a->colour != b->colour) return a->colour < b->colour ? -1 : 1;
    return a->vertex - b->vertex;
}

int32_t pt_cell_end(const pt_colouring *colouring, int32_t count, int32_t first) {
    int32_t end = first + 1;
    while (end < count && colouring->sorted[end].colour == colouring->sorted[first].colour) end++;
    return end;
}

/* Mixes each colour with the neighbours', and returns the number of cells. */
static int32_t refine_once(pt_colouring *c, const pt_graph *graph) {
    for (int32_t v = 0; v < graph->count; v++) {
        uint64_t around = 0;
        for (int64_t e = graph->starts[v]; e < graph->starts[v + 1]; e++)
            around += pt_colour_mix(c->colours[graph->neighbours[e]], 0);
        c->sorted[v] = (pt_coloured){pt_colour_mix(c->colours[v], around), v};
    }
    for (int32_t v = 0; v < graph->count; v++) c->colours[v] = c->sorted[v].colour;
    qsort(c->sorted, graph->count, sizeof *c->sorted, by_colour);
    int32_t cells = 0;
    for (int32_t first = 0; first < graph->count; first = pt_cell_end(c, graph->count, first)) cells++;
    return cells;
}

pt_status pt_colouring_refine(pt_colouring *colouring, const pt_graph *graph, const uint64_t *colours, int32_t marked,
                              int64_t *steps_left, pt_error *err) {
    colouring->colours = pt_alloc(graph->count, sizeof *colouring->colours, err);
    colouring->sorted = pt_alloc(graph->count, sizeof *colouring->sorted, err);
    if (!colouring->colours || !colouring->sorted) return PT_ENOMEM;
    memcpy(colouring->colours, colours, graph->count * sizeof *colours);
    if (marked != PT_LEFT_OUT) colouring->colours[marked] = pt_colour_mix(colours[marked], 1);
    for (int32_t before = -1, cells = 0; cells > before;) {
        *steps_left -= graph->count;
        if (*steps_left < 0)
            return pt_fail(err, PT_EDATA,
                           "the molecule of atom %d is too large and too regular to search for equivalent atoms; "
                           "list its permutations",
                           graph->atoms[0]);
        before = cells;
        cells = refine_once(colouring, graph);
    }
    return PT_OK;
}

void pt_colouring_free(pt_colouring *colouring) {
    free(colouring->colours);
    free(colouring->sorted);
    *colouring = (pt_colouring){0};
}

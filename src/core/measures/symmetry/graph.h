/* Graphs with coloured vertices: their connected parts, and colour refinement. */
#pragma once

#include "core/base/error.h"

/* Colours are hashes, so those of two colourings can be compared. */
typedef struct {
    int32_t count;
    int32_t *atoms; /* [count], rising: each vertex's number in the system */
    uint64_t *colours;
    int64_t *starts; /* [count + 1], in `neighbours` */
    int32_t *neighbours;
} pt_graph;

/* Its arrays are zeros. On failure too, free it. */
pt_status pt_graph_create(pt_graph *graph, int32_t count, int64_t neighbours, pt_error *err);
void pt_graph_free(pt_graph *graph);

enum { PT_LEFT_OUT = -1 };

typedef pt_status pt_graph_fn(void *self, pt_graph *part, pt_error *err);

/* Hands each connected part to `take`, as a graph of its own. Vertex v is also joined to links[v], unless that is
 * PT_LEFT_OUT. The links form cycles. */
pt_status pt_graph_split(const pt_graph *graph, const int32_t *links, pt_graph_fn *take, void *self, pt_error *err);

uint64_t pt_colour_mix(uint64_t colour, uint64_t with);

typedef struct {
    uint64_t colour;
    int32_t vertex;
} pt_coloured;

/* A cell is all the vertices of one colour. */
typedef struct {
    uint64_t *colours;   /* by vertex */
    pt_coloured *sorted; /* by colour, and then by vertex */
} pt_colouring;

/* Starts from `colours`, gives the vertex `marked` a colour of its own unless it is PT_LEFT_OUT, and splits cells until
 * the vertices of each have neighbours of the same colours. Every vertex visited is taken from `*steps_left`, and it
 * fails when none are left. On failure too, free the colouring. */
pt_status pt_colouring_refine(pt_colouring *colouring, const pt_graph *graph, const uint64_t *colours, int32_t marked,
                              int64_t *steps_left, pt_error *err);
void pt_colouring_free(pt_colouring *colouring);

/* One past the last place in `sorted` of the cell that starts at `first`. */
int32_t pt_cell_end(const pt_colouring *colouring, int32_t count, int32_t first);

/* The colour of each point of a map, and the key to those colours. */
#pragma once

#include "batch/cli/plot/plot.h"

typedef struct {
    char name[160];
    int64_t size;
} pt_category;

/* Items are coloured either by category, or along a scale. */
typedef struct {
    const char *label;    /* "cluster", "time (ns)"; NULL if all have one colour */
    pt_color *colors;     /* one an item; the caller frees it */
    pt_color other_color; /* of items with none of their own: faint, unless that is the background's */

    pt_category categories[PT_CATEGORY_COLORS + 1]; /* after the last, the size of all others */
    int category_count;                             /* 0 for a scale */
    int64_t noise;                                  /* how many items are in no cluster */

    double low, high; /* of the scale */
} pt_coloring;

/* For the `count` items that the request shows. */
pt_status pt_coloring_read(const pt_plot_request *request, int64_t count, pt_coloring *coloring, pt_error *err);

/* A legend or a colour bar. */
void pt_coloring_draw_key(cairo_t *figure, const pt_coloring *coloring);

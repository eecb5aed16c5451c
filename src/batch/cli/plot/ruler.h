/* What is marked along one side of a matrix: time, frames or items, and where one trajectory gives way to the next. */
#pragma once

#include "batch/cli/plot/figure.h"
#include "batch/cli/plot/item_datasets.h"

enum { PT_MOST_SEAMS = 40 };

typedef struct {
    int64_t count;               /* of rows or of columns */
    const pt_array *items;       /* the item of each, in a preview; else NULL */
    const pt_timeline *timeline; /* of the items; NULL if they have none */
    const char *noun;            /* the axis's label without a timeline */
} pt_ruler_side;

typedef struct {
    pt_axis axis;
    double seams[PT_MOST_SEAMS]; /* places, as a tick's */
    int seam_count;
} pt_ruler;

/* The items are counted instead if there are too many trajectories to show, or if time does not pass in them. */
pt_ruler pt_ruler_of(pt_ruler_side side);

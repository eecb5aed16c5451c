/* The state of GROMOS clustering, as its two halves share it. */
#pragma once

#include "core/analysis/clusters/clustering.h"
#include "core/analysis/exact/totals.h"

typedef struct {
    pt_clustering *clustering;
    double cutoff;
    pt_measure *fast; /* may be NULL */
    double *counts;   /* [items]: each unlabelled item's unlabelled neighbours, itself included */
    pt_totals totals;
    double sign; /* with which the totals goes into the counts */

    /* Ascending. It holds every item that is in play, and some that no longer are. */
    int64_t *remaining, remaining_count;
    /* Labelled, but not yet taken out of their neighbours' counts. */
    int64_t *leaving, leaving_count;
    int64_t last_labelled; /* how many items the last round labelled */
} pt_gromos;

/* An item with no neighbour left but itself can only be a singleton, and is nobody's neighbour. */
static inline bool pt_gromos_in_play(const pt_gromos *gromos, int64_t item) {
    return gromos->clustering->labels[item] == PT_UNLABELLED && gromos->counts[item] > 1;
}

static inline pt_view pt_gromos_view(const pt_gromos *gromos, const int64_t *items, int64_t count) {
    pt_view view = pt_view_select(gromos->clustering->items, items, count);
    view.transient = true;
    return view;
}

/* Collective. The pass of the listed items against the remaining ones, whose slabs stay cached from pass to pass. */
static inline pt_pass pt_gromos_pass(const pt_gromos *gromos, const int64_t *items, int64_t count) {
    const pt_clustering *c = gromos->clustering;
    const pt_view remaining = pt_view_select(c->items, gromos->remaining, gromos->remaining_count);
    return pt_fast_pass(c->problem, gromos->fast, pt_gromos_view(gromos, items, count), remaining, false);
}

/* The state of GROMOS clustering, as its two halves share it. */
#pragma once

#include "core/analysis/clusters/clustering.h"
#include "core/analysis/exact/totals.h"

typedef struct {
    pt_clustering *clustering;
    double cutoff;
    double *counts; /* [items]: each unlabelled item's unlabelled neighbours, itself included */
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

/* Collective. The pass of the listed items against the remaining ones, whose slabs stay cached from pass to pass. */
pt_pass pt_gromos_pass(const pt_gromos *gromos, const int64_t *items, int64_t count);

/* Collective. Labels the next cluster, and as many after it as follow from the same pass, and lists their members as
 * leaving. Some item must be in play, and none be leaving. */
pt_status pt_gromos_choose(pt_gromos *gromos, pt_error *err);

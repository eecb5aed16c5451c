/* Clusters while they are formed. Each step is collective, and leaves the same on every rank. */
#pragma once

#include "core/analysis/exact/candidates.h"
#include "core/engine/checkpoint.h"
#include "pairtile/clusters.h"

enum { PT_UNLABELLED = PT_NOISE };

typedef struct {
    pt_problem *problem;
    pt_session *session;
    const pt_metric *metric;
    pt_cluster_options options;
    pt_view items;
    pt_selector selector;

    /* The labels and the centres are bound in it. A method binds its own state there too, and goes on from them. */
    pt_checkpoint checkpoint;
    int64_t *labels;  /* [items] */
    int64_t *centers; /* [count], with room for one an item */
    int64_t count;
    double *probabilities, *linkage; /* as in pt_clusters; NULL if the method gives none */
} pt_clustering;

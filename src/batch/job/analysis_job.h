/* The analyses that a job of either task may ask for. */
#pragma once

#include "pairtile/clusters.h"
#include "pairtile/map.h"

typedef struct {
    bool wanted;
    int64_t k; /* one of these two; the other is 0 */
    double cutoff;
} pt_job_neighbors;

typedef struct {
    bool wanted;
    pt_cluster_method method;
    double cutoff;
    int64_t k;
    int64_t min_cluster_size, min_samples /* 0 unless given */, max_cluster_size /* the same */;
    pt_cluster_selection cluster_selection_method;
    double cluster_selection_epsilon;
    bool allow_single_cluster;
} pt_job_clusters;

typedef struct {
    bool wanted;
    int64_t landmarks, k /* 0 unless given */, seed;
    pt_layout layout;
    pt_loss loss;
    double weight_power, boost, adjust;
    pt_pin *pins;
    size_t pin_count;
} pt_job_map;

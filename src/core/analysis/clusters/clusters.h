/* Clusters: what pt_clusters_find() would refuse and take. */
#pragma once

#include "core/measures/problem.h"
#include "pairtile/clusters.h"

/* Needs only the items' shapes. */
pt_status pt_clusters_plan(const pt_problem *problem, const pt_cluster_options *options, pt_footprint *footprint,
                           pt_error *err);

/* HDBSCAN. */
#pragma once

#include "core/analysis/clusters/clustering.h"

/* Fills in the defaults too. */
pt_status pt_hdbscan_check_options(const pt_problem *problem, pt_cluster_options *options, pt_error *err);

/* What it takes for each item, besides its search for neighbours, which the function adds to `work`. */
extern const pt_footprint pt_hdbscan_item_bytes;
pt_status pt_hdbscan_plan_search(const pt_problem *problem, const pt_cluster_options *options, pt_need *work,
                                 pt_error *err);

pt_status pt_clustering_hdbscan(pt_clustering *clustering, pt_error *err);

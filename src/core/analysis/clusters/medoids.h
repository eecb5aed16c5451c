/* Each cluster's medoid. */
#pragma once

#include "core/analysis/clusters/clustering.h"

/* Fills medoids[count], given sizes[count]. */
pt_status pt_clustering_medoids(pt_clustering *clustering, const int64_t *sizes, int64_t *medoids, pt_error *err);

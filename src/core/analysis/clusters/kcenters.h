/* k-centers. */
#pragma once

#include "core/analysis/clusters/clustering.h"

pt_status pt_clustering_kcenters(pt_clustering *clustering, pt_error *err);

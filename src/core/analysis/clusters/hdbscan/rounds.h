/* Borůvka's rounds, for the edges of the tree that the neighbour lists leave in doubt. */
#pragma once

#include "core/analysis/clusters/clustering.h"
#include "core/analysis/clusters/hdbscan/forest.h"

enum { PT_ROUNDS_BYTES = 3 * sizeof(int64_t) + sizeof(int32_t) }; /* an item, besides those of its outsider */

/* Collective. Goes on until the forest is one component. The caller has bound its cores, bounds and edges. */
pt_status pt_complete_forest(pt_clustering *clustering, pt_forest *forest, pt_error *err);

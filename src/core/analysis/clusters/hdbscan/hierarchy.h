/* From the minimum spanning tree to clusters. */
#pragma once

#include "core/analysis/clusters/clustering.h"
#include "core/analysis/clusters/hdbscan/forest.h"

/* Not collective. Fills in the linkage, the labels, the probabilities and the centres, from a complete tree of two or
 * more items. The forest's components are overwritten. */
pt_status pt_read_hierarchy(pt_clustering *clustering, pt_forest *forest, pt_error *err);

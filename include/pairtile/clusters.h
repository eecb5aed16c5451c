/* Clusters of a problem's items. */
#ifndef PAIRTILE_CLUSTERS_H
#define PAIRTILE_CLUSTERS_H

#include "pairtile/problem.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { PT_GROMOS, PT_KCENTERS } pt_cluster_method;

typedef struct {
    size_t size;
    pt_cluster_method method;
    double cutoff; /* required for PT_GROMOS */
    int64_t k;     /* required for PT_KCENTERS */
} pt_cluster_options;

/* All are of PT_INT64. */
typedef struct {
    pt_array label;                /* one an item */
    pt_array center, medoid, size; /* one a cluster */
} pt_clusters;

PT_API pt_status pt_clusters_find(pt_problem *problem, const pt_cluster_options *options, pt_clusters **clusters,
                                  pt_error *err);
PT_API void pt_clusters_free(pt_clusters *clusters);

#ifdef __cplusplus
}
#endif

#endif

/* Clusters of a problem's items. */
#ifndef PAIRTILE_CLUSTERS_H
#define PAIRTILE_CLUSTERS_H

#include "pairtile/problem.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { PT_GROMOS, PT_KCENTERS, PT_HDBSCAN } pt_cluster_method;
typedef enum { PT_EXCESS_OF_MASS, PT_LEAVES } pt_cluster_selection;

enum { PT_NOISE = -1 }; /* the label of an item that is in no cluster */

typedef struct {
    size_t size;
    pt_cluster_method method;
    double cutoff; /* required for PT_GROMOS */
    int64_t k;     /* required for PT_KCENTERS */

    /* For PT_HDBSCAN. They mean what they mean to scikit-learn. */
    int64_t min_cluster_size; /* 5 */
    int64_t min_samples;      /* min_cluster_size. It counts the item itself, so 1 gives single linkage. */
    int64_t max_cluster_size; /* no limit */
    pt_cluster_selection cluster_selection_method;
    double cluster_selection_epsilon;
    bool allow_single_cluster;
} pt_cluster_options;

typedef struct {
    pt_array label;                /* one an item, of PT_INT64 */
    pt_array center, medoid, size; /* one a cluster, of PT_INT64 */

    /* Only PT_HDBSCAN gives these, of PT_FLOAT64. It numbers its clusters from the largest, and may find none. */
    pt_array probability; /* one an item */
    pt_array linkage;     /* (items − 1) × 4: SciPy's linkage matrix of the mutual reachability */
} pt_clusters;

PT_API pt_status pt_clusters_find(pt_problem *problem, const pt_cluster_options *options, pt_clusters **clusters,
                                  pt_error *err);
PT_API void pt_clusters_free(pt_clusters *clusters);

#ifdef __cplusplus
}
#endif

#endif

/* The steps of clustering. Each is collective, and leaves the same on every rank. */
#pragma once

#include "core/analysis/exact/candidates.h"

#define PT_CLUSTERS_STATE PT_STATE "/clusters/"

enum { PT_UNLABELLED = -1 };

typedef struct {
    const pt_context *context;
    const pt_metric *metric;
    pt_view items;
    pt_selector selector;

    int64_t *labels;  /* [items] */
    int64_t *centers; /* [count], with room for one an item */
    int64_t count;
} pt_clustering;

/* Two ways to label the items. Each goes on from the clusters that are there, and from its own saved state. */
pt_status pt_clustering_gromos(pt_clustering *clustering, pt_error *err);
pt_status pt_clustering_kcenters(pt_clustering *clustering, pt_error *err);

/* Puts the labels and centres so far among the records of the state. Not collective. */
pt_status pt_clustering_put(const pt_clustering *clustering, pt_error *err);

/* Copies a saved list of up to one index an item, and returns its length, or −1 if there is none. Not collective. */
int64_t pt_clustering_restore(const pt_clustering *clustering, const char *path, int64_t *list);

/* Fills medoids[count], given sizes[count]. */
pt_status pt_clustering_medoids(pt_clustering *clustering, const int64_t *sizes, int64_t *medoids, pt_error *err);

/* A kernel job's inputs: its channels' sources joined into one record an item, with the labels and ids. */
#pragma once

#include "batch/readers/feature_tables.h"

/* Collective. Opens the sources and checks their shapes against each other. On failure too, free the features. */
pt_status pt_features_open(pt_features *features, const pt_job *job, const pt_team *team, pt_error *err);

/* Collective. Decodes, encodes, checks, scales (in float64) and rounds every row; −0.0 becomes 0.0. */
pt_status pt_features_load(pt_features *features, const pt_job *job, const pt_team *team, pt_space *space,
                           pt_error *err);

/* A sparse channel is as wide as its widest file, so test files may add bins in which every training item has 0. These
 * are the bins that the channel has without them. */
pt_range pt_features_training_bins(const pt_features *features, size_t channel);

/* Whether other test files could have made the channel this wide. */
bool pt_features_may_have_bins(const pt_features *features, size_t channel, int64_t bins);

/* How a run held a channel. */
typedef struct {
    int64_t bins;
    bool is_sparse;
} pt_holding;

/* Whether the loaded training items have this identity (see pt_items_identity) if the channels are held so, with bins
 * that they may have. It decodes them again, unless that can only give their own. */
bool pt_features_have_identity(const pt_features *features, const pt_job *job, const pt_holding *holdings,
                               uint64_t identity, int threads, pt_error *err);

/* The identity that a set would have in release 1.0.0, with every channel dense, or 0 if that could not read it. It
 * decodes the set again. */
uint64_t pt_features_dense_identity(const pt_features *features, const pt_job *job, pt_item_set set, int threads,
                                    pt_error *err);

void pt_features_free(pt_features *features);

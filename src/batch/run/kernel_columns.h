/* /features/N: which columns channel number N was read from, and what was learnt from them. */
#pragma once

#include "batch/readers/features.h"
#include "batch/store/datasets.h"

typedef struct {
    char text[64];
} pt_channel_path;

pt_channel_path pt_features_path(size_t channel, const char *name);

/* What was learnt, if anything. */
pt_status pt_put_encodings(const pt_features *features, pt_datasets *datasets, pt_error *err);

/* Where the bins lay in each channel's first training file, for a channel that has learnt anything, or for `all`. */
pt_status pt_put_layouts(const pt_features *features, bool all, pt_datasets *datasets, pt_error *err);

/* A few records that stand for all: evenly spaced training items, then test items, then room for extreme ones. */
#pragma once

#include "core/measures/kernel/sweep.h"

enum { PT_SAMPLE_TRAIN = 40, PT_SAMPLE_TEST = 16, PT_SAMPLE_EXTRA = 8 };
enum { PT_SAMPLE_ROOM = PT_SAMPLE_TRAIN + PT_SAMPLE_TEST + PT_SAMPLE_EXTRA };

typedef struct {
    const pt_problem *problem;
    char *records;
    size_t record_bytes;
    int train, spaced, count; /* how many are training items, are evenly spaced, and there are */
    int64_t items[PT_SAMPLE_ROOM];
} pt_item_sample;

/* The caller frees its records. */
pt_status pt_item_sample_draw(pt_item_sample *sample, const pt_problem *problem, pt_error *err);

/* Replaces the sample's extreme items by these, leaving out those that it has already. */
pt_status pt_item_sample_add(pt_item_sample *sample, const pt_peak *peaks, int count, pt_error *err);

static inline const void *pt_item_sample_record(const pt_item_sample *sample, int i) {
    return sample->records + i * sample->record_bytes;
}

/* The mean entry of a definition over some pairs of the sample's training items; 0 if there is only one. */
double pt_item_sample_mean(const pt_item_sample *sample, const pt_feature_spec *definition);

/* One look at every item. Collective. Items are numbered through both sets: test items follow the training ones. */
#pragma once

#include "core/measures/problem.h"
#include "kernels/features.h"

/* The largest of some score over the items, and the first item that has it. */
typedef struct {
    double value;
    int64_t item;
} pt_peak;

typedef struct {
    const void *self;
    int64_t count; /* of scores an item */
    void (*score)(const void *self, const void *record, double *scores);
} pt_scorer;

typedef enum { PT_TRAIN_ITEMS, PT_TEST_ITEMS, PT_ALL_ITEMS } pt_sets;

/* Gives each score's peak, or (of PT_ALL_ITEMS) every item's scores, or both. */
pt_status pt_sweep(const pt_problem *problem, pt_sets sets, pt_scorer scorer, pt_peak *peaks, double *scores,
                   pt_error *err);

/* A channel's extremes. The least are kept as the peaks of their negatives. */
enum { PT_LARGEST_VALUE, PT_LARGEST_SUM, PT_LARGEST_SQUARE_SUM, PT_LEAST_SUM, PT_LEAST_POSITIVE, PT_EXTREMES };
typedef struct {
    pt_peak of[PT_EXTREMES]; /* values and sums are of |x| */
} pt_extremes;

/* The largest |x| of one record. */
double pt_row_largest(const pt_channel *channel, pt_type records, const void *record);

/* Each channel's, over the training items and over both sets. */
pt_status pt_find_extremes(const pt_problem *problem, const pt_feature_spec *definition, pt_extremes *train_extremes,
                           pt_extremes *extremes, pt_error *err);

/* No pair's γS (see kernels/features.h) is larger in size than this. */
double pt_channel_bound(const pt_channel *channel, const pt_extremes *extremes);

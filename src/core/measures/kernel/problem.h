/* A kernel job, as its task's files share it. Items are numbered through both sets: test items follow the training
 * ones. */
#pragma once

#include "batch/readers/features.h"
#include "core/measures/kernel/adjust.h"
#include "kernels/features.h"

/* The largest of some score over the items, and the first item that has it. */
typedef struct {
    double value;
    int64_t item;
} pt_peak;

/* A channel's extremes. The least are kept as the peaks of their negatives. */
enum { PT_LARGEST_VALUE, PT_LARGEST_SUM, PT_LARGEST_SQUARE_SUM, PT_LEAST_SUM, PT_LEAST_POSITIVE, PT_EXTREMES };
typedef struct {
    pt_peak of[PT_EXTREMES]; /* values and sums are of |x| */
} pt_extremes;

/* A few records that stand for all: evenly spaced training items, then test items, then room for extreme ones. */
enum { PT_SAMPLE_TRAIN = 40, PT_SAMPLE_TEST = 16, PT_SAMPLE_EXTRA = 8 };
enum { PT_SAMPLE_ROOM = PT_SAMPLE_TRAIN + PT_SAMPLE_TEST + PT_SAMPLE_EXTRA };
typedef struct {
    char *records;
    size_t record_bytes;
    int train, spaced, count; /* how many are training items, are evenly spaced, and there are */
    int64_t items[PT_SAMPLE_ROOM];
    pt_reader reader;
} pt_item_sample;

typedef struct {
    pt_problem base;
    const pt_job *job;
    const pt_team *team;
    pt_features features;

    pt_channel *channels; /* their definitions, with no method */
    pt_feature_spec definition, distance_definition;
    pt_extremes *extremes,
        *train_extremes; /* over both sets, and over the training items, which alone give the gammas */
    pt_item_sample sample;

    pt_measure *kernel, *distance;
    double *self_kernels;
    pt_adjustment *kernel_adjustment, *distance_adjustment;
} pt_kernel_problem;

/* ---- sweep.c: one look at every item. Collective. ---- */

typedef struct {
    const void *self;
    int64_t count; /* of scores an item */
    void (*score)(const void *self, const void *record, double *scores);
} pt_scorer;

typedef enum { PT_TRAIN_ITEMS, PT_TEST_ITEMS, PT_ALL_ITEMS } pt_sets;

/* Gives each score's peak, or (of PT_ALL_ITEMS) every item's scores, or both. */
pt_status pt_sweep(const pt_kernel_problem *problem, const pt_context *context, pt_sets sets, pt_scorer scorer,
                   pt_peak *peaks, double *scores, pt_error *err);
pt_status pt_find_extremes(pt_kernel_problem *problem, const pt_context *context, pt_error *err);

/* Each item's kernel with itself, which the problem keeps. */
pt_self_kernels pt_find_self_kernels(pt_kernel_problem *problem, const pt_context *context, pt_error *err);

/* ---- sample.c ---- */

pt_status pt_item_sample_draw(pt_kernel_problem *problem, pt_error *err);

/* Replaces the sample's extreme items by these, leaving out those that it has already. */
pt_status pt_item_sample_add(pt_kernel_problem *problem, const pt_peak *peaks, int count, pt_error *err);

static inline const void *pt_item_sample_record(const pt_item_sample *sample, int i) {
    return sample->records + i * sample->record_bytes;
}

/* The mean entry of a definition over some pairs of the sample's training items; 0 if there is only one. */
double pt_item_sample_mean(const pt_item_sample *sample, const pt_feature_spec *definition);

/* ---- means.c ---- */

/* Collective. The mean of a channel's distance over all distinct training pairs, of which there is at least one. */
pt_status pt_mean_distance(pt_kernel_problem *problem, const pt_context *context, size_t channel, double *mean,
                           pt_error *err);

/* ---- metric.c ---- */

/* Collective. Sets the problem's metric, once its weights are known. */
pt_status pt_prepare_metric(pt_kernel_problem *problem, const pt_context *context, pt_error *err);

/* ---- gammas.c ---- */

/* Collective. Settles every channel's gamma, and puts the /channels records. */
pt_status pt_settle_gammas(pt_kernel_problem *problem, const pt_context *context, pt_error *err);

/* No pair's γS (see kernels/features.h) is larger in size than this. */
double pt_channel_bound(const pt_channel *channel, const pt_extremes *extremes);

/* The definition of one channel alone, which `channel` then holds. */
static inline pt_feature_spec pt_channel_alone(const pt_kernel_problem *problem, size_t c, pt_combine combine,
                                               pt_channel *channel) {
    *channel = problem->channels[c];
    channel->share = 1;
    pt_feature_spec spec = problem->definition;
    spec.channels = channel;
    spec.count = 1;
    spec.combine = combine;
    return spec;
}

/* A kernel of one or more feature channels, as a problem. Where items are numbered through both sets, the test items
 * follow the training ones. */
#pragma once

#include "core/measures/kernel/adjust.h"
#include "core/measures/kernel/sample.h"
#include "core/measures/kernel/sweep.h"
#include "kernels/sparse.h"

/* What a channel has besides its definition. */
typedef struct {
    char *name;
    const char *source; /* where its features came from, for messages; or NULL */
    double weight;
    bool needs_gamma;
    /* Of its bins, those that its automatic gamma counts. Test items may add others, in which the rest have 0. */
    int64_t first_trained_bin, trained_bins;
    pt_extremes extremes, train_extremes; /* over both sets, and over the training items, which alone give the gammas */

    pt_sparse_channel sparse; /* if the channel is */
    pt_need taken;            /* by its packed rows */

    char method[48]; /* that computes its entries, once they are prepared */
    double error;    /* the largest in a sample */
} pt_channel_facts;

typedef struct {
    pt_problem base;
    pt_kernel_options options; /* with their defaults filled in, but for the channels, which are below */

    size_t count;
    pt_channel *channels; /* their definitions, with no method */
    pt_channel_facts *facts;
    /* Of the entries; of a product's exponent, or else the entries again; and of the metric's tiles. */
    pt_feature_spec definition, distance_definition, metric_definition;
    bool in_usual_unit;       /* the metric is the one channel's D itself */
    pt_channel plain_channel; /* which is then that channel, with a gamma of 1 */
    pt_item_sample sample;

    pt_view test_columns; /* the training items that the test matrix has as columns, unless that is all of them */
    /* With `center`: each row's mean over the training items. They may be set before the entries are prepared. */
    pt_array train_means, test_means;
    bool centers_test; /* true unless that matrix will not be asked for */
    pt_adjustment *kernel_adjustment, *distance_adjustment;
} pt_kernel_problem;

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

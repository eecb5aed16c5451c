/* What a measure must achieve, and what a method's error comes to in its entries. */
#pragma once

#include "core/measures/kernel/trial.h"

typedef enum {
    PT_FOR_MATRIX, /* the entries: the choice is reported */
    PT_FOR_METRIC, /* the distance, or for a sum its kernel, of which an exact one is at hand */
    PT_FOR_TUNING  /* one channel alone */
} pt_purpose;

typedef struct {
    pt_measure *measure;
    double absolute_error, relative_error; /* PT_FOR_METRIC: bounds, with a margin, on an entry's error */
} pt_choice;

typedef struct {
    pt_kernel_problem *problem;
    pt_purpose purpose;
    pt_feature_spec spec; /* of channels `first` onwards */
    size_t first;
    pt_channel alone; /* the spec's one channel, for tuning */

    /* The tolerance is a share of a matrix's largest entry, and the test matrix's may be far below the training one's.
     * This is, for a product, the exponent of the smaller of those; for a sum, that entry over the bound on any; and
     * for a distance, a usual one. */
    double typical;
} pt_goal;

/* Refuses entries that their type cannot hold. The goal must not move afterwards. */
pt_status pt_goal_set(pt_goal *goal, pt_kernel_problem *problem, pt_purpose purpose, size_t channel, pt_error *err);

/* The error that a model of channel `c` allows in an entry, as a share of the largest. */
double pt_goal_error(const pt_goal *goal, size_t c, pt_error_model model);

/* What is left of the tolerance after the channels are added up, finished and stored. */
double pt_goal_allowance(const pt_goal *goal);

/* Sets the choice's bounds from the models of the methods taken, a trial for each channel. */
void pt_goal_bound_errors(const pt_goal *goal, const pt_trial *trials, pt_choice *choice);

/* Trying one method on one channel: what its error can be, by analysis, and what it is, on a sample. */
#pragma once

#include "core/measures/kernel/problem.h"
#include "kernels/methods.h"

typedef struct {
    pt_channel channel; /* with the method set; the trial owns its centre */
    pt_type work;
    pt_error_model model;
    double seen;      /* the largest error on the sample: in exp(−t) where the job takes that, and else in t */
    pt_peak worst[3]; /* the items on which a product does worst */
    int worst_count;
} pt_trial;

/* Collective. Sets the trial's channel, the problem's `c`, up for the method (at this rank, for the series), and finds
 * its model. With `estimate` the model rests on the sample alone, which is quick, and never worse than the true one. */
pt_status pt_trial_start(pt_trial *trial, pt_kernel_problem *problem, size_t c, pt_method method, int rank,
                         bool estimate, pt_error *err);

/* Collective. Computes the sample and the extreme items on the device, and compares every pair with float64. Where the
 * model proves to have less than a twofold margin, it is widened to that. */
pt_status pt_trial_check(pt_trial *trial, pt_kernel_problem *problem, size_t c, pt_error *err);

void pt_trial_free(pt_trial *trial);

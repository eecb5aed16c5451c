/* Creating a kernel problem, and the steps that come before its measures. */
#pragma once

#include "core/measures/kernel/problem.h"

/* Checks the options against the records' size. `precision` is that of the records too. */
pt_status pt_kernel_problem_new(pt_session *session, const pt_items *train, const pt_items *test, pt_type precision,
                                const pt_kernel_options *options, pt_kernel_problem **problem, pt_error *err);

/* NULL for another kind of problem. */
pt_kernel_problem *pt_as_kernel_problem(const pt_problem *problem);

/* Collective, and first once the items can be read. Finds their extremes, and the gammas that are still needed. */
pt_status pt_kernel_survey(pt_kernel_problem *problem, pt_error *err);

/* After a change to a channel, has the measures and any means made anew. */
void pt_kernel_changed(pt_kernel_problem *problem);

/* Gives the channels these weights, of which one is above 0. That is such a change. */
void pt_kernel_set_weights(pt_kernel_problem *problem, const double *weights);

/* The exact mean of a channel's distance. */
#pragma once

#include "core/measures/kernel/problem.h"

/* Collective. Over all distinct training pairs, of which there is at least one. */
pt_status pt_mean_distance(pt_kernel_problem *problem, size_t channel, double *mean, pt_error *err);

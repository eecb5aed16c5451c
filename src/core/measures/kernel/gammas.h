/* Each channel's automatic gamma. */
#pragma once

#include "core/measures/kernel/problem.h"

/* Collective, once the extremes are known. Refuses values out of range, and finds the gammas that are needed. */
pt_status pt_settle_gammas(pt_kernel_problem *problem, pt_error *err);

/* Collective, once the extremes are known. Refuses values whose sums would leave float64's range. */
pt_status pt_check_magnitudes(const pt_kernel_problem *problem, pt_error *err);

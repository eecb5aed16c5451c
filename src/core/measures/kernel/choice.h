/* Choosing for each channel the fastest method that keeps the tolerance. */
#pragma once

#include "core/measures/kernel/goal.h"

/* Collective. `channel` is for PT_FOR_TUNING. The caller destroys the measure, on failure too. */
pt_status pt_choose_measure(pt_kernel_problem *problem, pt_purpose purpose, size_t channel, pt_choice *choice,
                            pt_error *err);

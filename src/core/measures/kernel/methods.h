/* Choosing for each channel the fastest method that keeps the job's tolerance. */
#pragma once

#include "core/measures/kernel/problem.h"

typedef enum {
    PT_FOR_MATRIX, /* the stored entries: the choice is printed and recorded */
    PT_FOR_METRIC, /* the job's distance, or for a sum its kernel, of which an exact one is at hand */
    PT_FOR_TUNING  /* one channel alone */
} pt_purpose;

typedef struct {
    pt_measure *measure;
    double absolute_error, relative_error; /* PT_FOR_METRIC: bounds, with a margin, on an entry's error */
} pt_choice;

/* Collective. `channel` is for PT_FOR_TUNING. */
pt_status pt_choose_measure(pt_kernel_problem *problem, const pt_context *context, pt_purpose purpose, size_t channel,
                            pt_choice *choice, pt_error *err);

/* A kernel problem's distance. */
#pragma once

#include "core/measures/kernel/problem.h"

/* Collective. For a sum, the measure gives the kernel, and the caller adds the finish that makes it a distance. */
pt_status pt_kernel_metric(pt_kernel_problem *problem, pt_metric *metric, pt_error *err);

/* `tune`: what pt_tune() would refuse and take. */
#pragma once

#include "core/measures/problem.h"
#include "pairtile/tune.h"

/* Needs only the items' shapes. */
pt_status pt_tune_plan(const pt_problem *problem, const pt_tune_options *options, pt_footprint *footprint,
                       pt_error *err);

/* The SVM: what pt_svm_train() would refuse and take. */
#pragma once

#include "core/analysis/svm/scores.h"

/* Needs only the items' shapes. With `targets` it also knows the classes; else it takes there to be two. */
pt_status pt_svm_plan(const pt_problem *problem, const pt_array *targets, const pt_svm_options *options,
                      pt_footprint *footprint, pt_error *err);

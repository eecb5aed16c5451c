/* The SVM: what pt_svm_train() would refuse and take, and what the batch program shares with it. */
#pragma once

#include "core/measures/problem.h"
#include "pairtile/svm.h"

enum { PT_MOST_CLASSES = 4096 };

/* Needs only the items' shapes. With `targets` it also knows the classes; else it takes there to be two. */
pt_status pt_svm_plan(const pt_problem *problem, const pt_array *targets, const pt_svm_options *options,
                      pt_footprint *footprint, pt_error *err);

/* The score of predictions, as scikit-learn's metric of that name. Classes lie below PT_MOST_CLASSES + 1. */
double pt_svm_score_of(pt_svm_score score, const double *targets, const double *predictions, int64_t count);

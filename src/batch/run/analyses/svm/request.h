/* A job's `svm` keys, labels, weights and folds, in the core's terms. */
#pragma once

#include "batch/readers/features.h"
#include "pairtile/svm.h"

typedef struct {
    pt_svm_options options;
    pt_array targets;                              /* no data for one class */
    pt_array classes;                              /* their labels; no data but for classification */
    pt_array class_weights, sample_weights, folds; /* which the options point to */
} pt_svm_request;

/* Its messages do not name the job. On failure too, free the request. */
pt_status pt_svm_request_make(const pt_job_svm *keys, const pt_features *features, pt_svm_request *request,
                              pt_error *err);
void pt_svm_request_free(pt_svm_request *request);

/* What a trained SVM adds to a result last: its test items' predictions, and its support vectors' features. */
#pragma once

#include "batch/run/running.h"
#include "batch/store/svm_model.h"

static inline bool pt_svm_keeps_decisions(int64_t rows, int64_t pairs) { return rows * pairs <= 1 << 27; }

/* Collective. */
pt_status pt_svm_put_predictions(pt_running *run, const pt_stored_svm *svm, pt_error *err);

pt_status pt_svm_put_vectors(pt_running *run, const pt_stored_svm *svm, pt_error *err);

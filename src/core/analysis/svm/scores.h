/* Scoring predictions. */
#pragma once

#include "core/analysis/svm/solver.h"

/* As scikit-learn's metric of that name. Classes are whole numbers from 0 to PT_MOST_CLASSES. */
double pt_svm_score_of(pt_svm_score score, const double *targets, const double *predictions, int64_t count);

static inline bool pt_svm_are_equal(const double *targets, int64_t count) {
    for (int64_t i = 1; i < count; i++)
        if (targets[i] != targets[0]) return false;
    return true;
}

/* Collective. The score of one of the solver's models on the fold that it held out. */
pt_status pt_svm_score_fold(const pt_svm_solver *solver, int64_t model, double *score, pt_error *err);

/* The class with the most votes, and of those the lowest. */
static inline int64_t pt_svm_elect(const uint16_t *votes, int64_t classes) {
    int64_t best = 0;
    for (int64_t c = 1; c < classes; c++)
        if (votes[c] > votes[best]) best = c;
    return best;
}

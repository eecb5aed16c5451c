/* A caller's SVM options, checked and with their defaults. */
#pragma once

#include "core/measures/problem.h"
#include "pairtile/svm.h"

enum { PT_MOST_CLASSES = 4096, PT_MOST_FOLDS = 4096, PT_MOST_GRID_VALUES = 256 };

/* Distinct values, in ascending order. */
typedef struct {
    double values[PT_MOST_GRID_VALUES];
    int64_t count;
} pt_svm_axis;

typedef struct {
    pt_svm_options options;
    pt_svm_axis C, gamma_factor, epsilon;
} pt_svm_settings;

/* Refuses all that does not depend on the targets. */
pt_status pt_svm_settings_read(const pt_problem *problem, const pt_svm_options *given, pt_svm_settings *settings,
                               pt_error *err);

static inline int64_t pt_svm_combinations(const pt_svm_settings *s) {
    return s->C.count * s->gamma_factor.count * s->epsilon.count;
}

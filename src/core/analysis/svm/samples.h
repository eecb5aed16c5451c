/* The items that an SVM trains on, in the solver's order: by class, and then by fold. So a pair of classes is two runs
 * of a kernel row, and a fold is one run in each class. Items of no weight are left out. */
#pragma once

#include "core/analysis/svm/settings.h"

/* An item may be in no fold, and a model may hold none out. */
enum { PT_NO_FOLD = -1, PT_NONE_HELD_OUT = -2 };

typedef struct {
    int64_t count, classes, folds; /* there is 1 class, but in classification; and 0 folds, but in a search */
    int64_t *items;                /* each one's number in the problem */
    double *targets, *weights;     /* a weight is the class's times the item's own */
    int32_t *fold;
    int64_t *starts; /* of the items in no fold and then of each fold, for each class in turn; and then the count */
    double *class_weights;
} pt_svm_samples;

/* Free them on failure too. */
pt_status pt_svm_samples_create(int64_t items, const pt_array *targets, const pt_svm_options *options,
                                pt_svm_samples *samples, pt_error *err);
void pt_svm_samples_free(pt_svm_samples *samples);

/* Deals each class's items, in a random order, to the folds in turn. */
void pt_svm_deal_folds(const pt_svm_samples *samples, int64_t folds, int64_t seed, int32_t *fold);

/* A fold ends where the next starts, and so does a class. */
static inline int64_t pt_svm_fold_start(const pt_svm_samples *s, int64_t class_number, int64_t fold) {
    return s->starts[class_number * (s->folds + 1) + fold + 1];
}

static inline int64_t pt_svm_class_start(const pt_svm_samples *s, int64_t class_number) {
    return pt_svm_fold_start(s, class_number, PT_NO_FOLD);
}

static inline int64_t pt_svm_pairs(int64_t classes) { return pt_max(1, classes * (classes - 1) / 2); }

/* Pairs of classes run (0, 1), (0, 2), … (1, 2), …. With one class, the one pair is (0, 0). */
typedef struct {
    int64_t number, first, second;
} pt_svm_pair;

static inline pt_svm_pair pt_svm_first_pair(int64_t classes) { return (pt_svm_pair){0, 0, classes > 1}; }

static inline pt_svm_pair pt_svm_next_pair(pt_svm_pair pair, int64_t classes) {
    if (pair.second + 1 < classes) return (pt_svm_pair){pair.number + 1, pair.first, pair.second + 1};
    return (pt_svm_pair){pair.number + 1, pair.first + 1, pair.first + 2};
}

#define PT_EACH_CLASS_PAIR(pair, classes)                                                                              \
    for (pt_svm_pair pair = pt_svm_first_pair(classes); (pair).number < pt_svm_pairs(classes);                         \
         (pair) = pt_svm_next_pair(pair, classes))

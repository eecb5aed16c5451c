/* Support vector machines on a problem's kernel, with the conventions of scikit-learn's SVC, SVR and OneClassSVM. */
#ifndef PAIRTILE_SVM_H
#define PAIRTILE_SVM_H

#include "pairtile/problem.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { PT_SVM_CLASSIFICATION, PT_SVM_REGRESSION, PT_SVM_ONE_CLASS } pt_svm_type;

/* The default is the accuracy for classes, and R² for regression. */
typedef enum { PT_SCORE_ACCURACY = 1, PT_SCORE_BALANCED_ACCURACY, PT_SCORE_R2 } pt_svm_score;

/* One value, several to search, or none for the default. Here 0 means 0. */
typedef struct {
    const double *values;
    int64_t count;
} pt_svm_values;

/* docs/svm.md explains these. The arrays need to last only for the call. */
typedef struct {
    size_t size;
    pt_svm_type type;
    pt_svm_values C, epsilon, gamma_factor; /* 1, 0.1, 1 */
    double nu;                              /* 0.5 */
    pt_svm_values class_weight;             /* one a class */
    bool balanced;                          /* class weights of items / (classes × the class's items) */
    const double *sample_weight;            /* one an item; 0 leaves the item out */
    int64_t folds;                          /* 5 if anything is searched, and else none */
    const int64_t *fold;                    /* instead, a number for each item; one below 0 is never held out */
    pt_svm_score score;
    bool probability;
    double gap;         /* 1e-3 */
    int64_t most_steps; /* for one pair of classes; 10⁷, or 100 an item if that is more */
    int64_t seed;
} pt_svm_options;

/* All that predicting needs besides the kernel. The arrays are PT_INT64 or PT_FLOAT64, in host memory with no gaps, and
 * a caller may fill them in itself. There is one "pair" in regression and for one class. */
typedef struct {
    pt_svm_type type;
    pt_array support;   /* which of the problem's items; with no data, all of them in order */
    pt_array n_support; /* one a class, or else their count */
    pt_array dual_coef; /* max(1, classes − 1) × support vectors */
    pt_array intercept; /* one a pair */
    /* With `center`: the intercept that gives the same decisions from the uncentred kernel, which predicting uses. */
    pt_array uncentered_intercept;
    pt_array prob_a, prob_b; /* with `probability`: each pair's sigmoid, as scikit-learn's probA_ and probB_ */
} pt_svm_model;

typedef struct {
    pt_svm_model model;
    double C, epsilon, gamma_factor; /* as chosen */
    pt_array class_weight;           /* one a class, as used */
    pt_array gap, objective, steps;  /* one a pair. A gap above the one asked for has had a warning. */

    /* With folds. Combinations are in ascending order of C, then gamma_factor, then epsilon. */
    struct {
        pt_array C, gamma_factor, epsilon; /* one a combination */
        pt_array score;                    /* combinations × folds */
        pt_array fold;                     /* each item's, counted from 0; −1 if it is never held out */
        int64_t best;
    } search;
} pt_svm;

/* Trains on the problem's items. `targets` has a number for each: its class, counted from 0, or its value. It may be
 * NULL for one class. The problem's gammas are left multiplied by the chosen factor. */
PT_API pt_status pt_svm_train(pt_problem *problem, const pt_array *targets, const pt_svm_options *options, pt_svm **svm,
                              pt_error *err);
PT_API void pt_svm_free(pt_svm *svm);

/* Each of these may be NULL. */
typedef struct {
    double *prediction;  /* one a row: a class, a value, or for one class +1 inside and −1 outside */
    double *decision;    /* rows × pairs: scikit-learn's "ovo" decisions */
    double *probability; /* rows × classes */
} pt_svm_outputs;

/* Fills the outputs for `rows`, which is the problem's items or its others. The problem is the one that was trained on,
 * or one on the support vectors alone, with the same gammas. A row's outputs do not depend on the other rows. */
PT_API pt_status pt_svm_predict(pt_problem *problem, const pt_svm_model *model, const pt_items *rows,
                                const pt_svm_outputs *outputs, pt_error *err);

#ifdef __cplusplus
}
#endif

#endif

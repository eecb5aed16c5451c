/* The kernel as the solver takes it: at some multiple of the problem's gammas, and never centred.
 *
 * With Σ b = 0, centring changes no coefficient and no decision, and only moves the intercept. */
#pragma once

#include "core/measures/kernel/kernel.h"

typedef struct {
    pt_problem *problem;
    pt_kernel_problem *channels; /* the same, or NULL for another kind of problem */
    double *gammas;              /* as they were given */
    double factor;
    bool centered;        /* the problem itself is to be */
    pt_measure *exponent; /* gives −ln K, if that was asked for */
} pt_svm_kernel;

/* Close it on failure too. The problem keeps its last factor. */
pt_status pt_svm_kernel_open(pt_svm_kernel *kernel, pt_problem *problem, pt_error *err);
void pt_svm_kernel_close(pt_svm_kernel *kernel);

/* Whether K = exp(−factor × t), so that the exponent at one factor serves them all. */
bool pt_svm_kernel_is_exponential(const pt_svm_kernel *kernel);

/* Changes the problem's gammas. Any pass from before is void. */
void pt_svm_kernel_scale(pt_svm_kernel *kernel, double factor);

/* Collective. A local pass of the kernel or its exponent, but for its views and tiles. */
pt_status pt_svm_kernel_pass(pt_svm_kernel *kernel, bool exponent, pt_pass *pass, pt_error *err);

/* Collective. Makes the problem centred again, and gives each training item's mean entry before centring. */
pt_status pt_svm_kernel_means(pt_svm_kernel *kernel, const double **means, pt_error *err);

/* The largest entry among a sample of the items, or 0 if the problem has no channels. */
double pt_svm_kernel_size(const pt_svm_kernel *kernel);

/* The likely size of an entry's error. */
double pt_svm_kernel_error(const pt_svm_kernel *kernel);

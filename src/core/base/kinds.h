/* What sets the kinds of kernel apart. */
#pragma once

#include "core/base/linkage.h"
#include "pairtile/kernel.h"

enum { PT_KERNELS = PT_TANIMOTO + 1 };

/* Sets of kernels, a bit for each. */
enum {
    /* K = exp(−γD). */
    PT_EXPONENTIAL = 1 << PT_CHI2 | 1 << PT_RBF | 1 << PT_LAPLACIAN | 1 << PT_HELLINGER | 1 << PT_EUCLIDEAN,
    /* K is a ratio of at most 1, and D = 1 − K. But two empty rows have K = 0 and D = 0. */
    PT_RATIOS = 1 << PT_COSINE | 1 << PT_TANIMOTO,
    PT_WITH_USUAL_UNIT = 1 << PT_EUCLIDEAN | PT_RATIOS,
    PT_OF_HISTOGRAMS = 1 << PT_CHI2 | 1 << PT_HELLINGER | 1 << PT_INTERSECTION | 1 << PT_TANIMOTO,
    PT_OF_DOT_PRODUCT = 1 << PT_LINEAR | 1 << PT_POLYNOMIAL,
    PT_QUADRATIC = 1 << PT_RBF | 1 << PT_EUCLIDEAN | 1 << PT_COSINE | PT_OF_DOT_PRODUCT
};

PT_SHARED bool pt_kernel_is(pt_kernel kernel, unsigned set) { return set >> kernel & 1; }
PT_SHARED bool pt_kernel_is_exponential(pt_kernel kernel) { return pt_kernel_is(kernel, PT_EXPONENTIAL); }
PT_SHARED bool pt_kernel_is_ratio(pt_kernel kernel) { return pt_kernel_is(kernel, PT_RATIOS); }
PT_SHARED bool pt_kernel_has_distance(pt_kernel kernel) { return pt_kernel_is(kernel, PT_EXPONENTIAL | PT_RATIOS); }
PT_SHARED bool pt_kernel_has_gamma(pt_kernel kernel) {
    return pt_kernel_is(kernel, PT_EXPONENTIAL | 1 << PT_POLYNOMIAL);
}
PT_SHARED bool pt_kernel_takes_negatives(pt_kernel kernel) { return !pt_kernel_is(kernel, PT_OF_HISTOGRAMS); }

/* Whether doubling the values makes its sum over the bins four times as large, and not twice. */
PT_SHARED bool pt_kernel_is_quadratic(pt_kernel kernel) { return pt_kernel_is(kernel, PT_QUADRATIC); }

static inline const char *pt_kernel_name(pt_kernel kernel) {
    static const char *const names[] = {"chi2",   "rbf",        "laplacian", "hellinger", "intersection",
                                        "linear", "polynomial", "euclidean", "cosine",    "tanimoto"};
    return names[kernel];
}

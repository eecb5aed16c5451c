/* What sets the kinds of kernel apart. */
#pragma once

#include "core/base/linkage.h"
#include "pairtile/kernel.h"

enum { PT_KERNELS = PT_POLYNOMIAL + 1 };

/* Sets of kernels, a bit for each. */
enum {
    PT_WITH_DISTANCE = 1 << PT_CHI2 | 1 << PT_RBF | 1 << PT_LAPLACIAN | 1 << PT_HELLINGER,
    PT_OF_HISTOGRAMS = 1 << PT_CHI2 | 1 << PT_HELLINGER | 1 << PT_INTERSECTION,
    PT_OF_DOT_PRODUCT = 1 << PT_LINEAR | 1 << PT_POLYNOMIAL,
    PT_QUADRATIC = 1 << PT_RBF | PT_OF_DOT_PRODUCT
};

PT_SHARED bool pt_kernel_is(pt_kernel kernel, unsigned set) { return set >> kernel & 1; }
PT_SHARED bool pt_kernel_has_distance(pt_kernel kernel) { return pt_kernel_is(kernel, PT_WITH_DISTANCE); }
PT_SHARED bool pt_kernel_has_gamma(pt_kernel kernel) {
    return pt_kernel_is(kernel, PT_WITH_DISTANCE | 1 << PT_POLYNOMIAL);
}
PT_SHARED bool pt_kernel_takes_negatives(pt_kernel kernel) { return !pt_kernel_is(kernel, PT_OF_HISTOGRAMS); }

/* Whether doubling the values makes its sum over the bins four times as large, and not twice. */
PT_SHARED bool pt_kernel_is_quadratic(pt_kernel kernel) { return pt_kernel_is(kernel, PT_QUADRATIC); }

static inline const char *pt_kernel_name(pt_kernel kernel) {
    static const char *const names[] = {"chi2",         "rbf",    "laplacian", "hellinger",
                                        "intersection", "linear", "polynomial"};
    return names[kernel];
}

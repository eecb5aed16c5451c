/* The kinds of kernel and of loss, which the job file names and the back ends compute. */
#pragma once

#include "core/base/linkage.h"

#include <stdbool.h>

/* Those with a distance come first. */
typedef enum { PT_CHI2, PT_RBF, PT_LAPLACIAN, PT_HELLINGER, PT_INTERSECTION, PT_LINEAR, PT_POLYNOMIAL } pt_kernel;

typedef enum { PT_COMBINE_PRODUCT, PT_COMBINE_SUM, PT_COMBINE_DISTANCE } pt_combine;

typedef enum { PT_LOSS_HUBER, PT_LOSS_CAUCHY, PT_LOSS_NONE } pt_loss;

PT_SHARED bool pt_kernel_has_distance(pt_kernel kernel) { return kernel <= PT_HELLINGER; }

PT_SHARED bool pt_kernel_takes_negatives(pt_kernel kernel) {
    return kernel != PT_CHI2 && kernel != PT_HELLINGER && kernel != PT_INTERSECTION;
}

static inline const char *pt_kernel_name(pt_kernel kernel) {
    static const char *const names[] = {"chi2",         "rbf",    "laplacian", "hellinger",
                                        "intersection", "linear", "polynomial"};
    return names[kernel];
}

/* Whether doubling the values makes its sum over the bins four times as large, and not twice. */
PT_SHARED bool pt_kernel_is_quadratic(pt_kernel kernel) { return kernel == PT_RBF || kernel >= PT_LINEAR; }

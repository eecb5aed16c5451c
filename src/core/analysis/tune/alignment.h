/* Centred kernel-target alignment (Cortes, Mohri and Rostamizadeh 2012) on a batch of items, on the device. */
#pragma once

#include "kernels/dense.h"

/* The caller sets the first five fields, and zeroes the rest. */
typedef struct {
    pt_device *device;
    pt_type precision;
    int64_t side; /* items in a batch, at least 4 */
    int64_t channels;
    bool exponential; /* K = exp(−Σ w_c E_c) of the channels' matrices E_c; else K = Σ w_c E_c */

    pt_buffer matrices, numbers;
    void *staging;
} pt_alignment;

/* The device memory that `create` takes, but for a few vectors. */
size_t pt_alignment_bytes(const pt_alignment *alignment);
pt_status pt_alignment_create(pt_alignment *alignment, pt_error *err); /* on failure too, free it */
void pt_alignment_free(pt_alignment *alignment);

/* E_c, which the caller fills before each of the calls below. They overwrite it. */
pt_dense pt_alignment_channel(const pt_alignment *alignment, int64_t channel);

/* Each item's class. They count from 0, and every one occurs. */
typedef struct {
    const int32_t *of_item;
    int32_t count;
} pt_classes;

/* How well channel 0 alone agrees with the classes, from −1 to 1. The diagonal is left out, so that noise scores about
 * 0 in a batch of any size. A kernel or classes that tell no items apart score 0. */
pt_status pt_alignment_score(pt_alignment *alignment, pt_classes classes, double *score, pt_error *err);

/* The alignment A of the weighted channels, and ∂A/∂w_c. Where the kernel or the classes tell no items apart, A is NaN
 * and the gradient means nothing. */
pt_status pt_alignment_gradient(pt_alignment *alignment, pt_classes classes, const double *weights, double *value,
                                double *gradient, pt_error *err);

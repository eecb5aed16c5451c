/* What is done to a kernel's tiles after its channels are combined: `normalize`, `center`, and the distance of a sum.
 */
#pragma once

#include "core/measures/problem.h"

typedef struct {
    const pt_items *train, *test; /* test may be NULL */
    /* K(x, x) of each item, before any adjustment. Lent for as long as the adjustment lives. */
    const double *train_diagonal, *test_diagonal;
} pt_self_kernels;

typedef struct pt_adjustment pt_adjustment;

/* Whether a result, which may be NULL, was centred. A job that reuses it is then centred too. */
bool pt_is_centered(const pt_datasets *records);

/* Collective. For a job with `normalize` or `center`. The means for centring come from the reused result, from the
 * records, or else from passes of `kernel` over all the training items, and are left in the records. */
pt_status pt_adjustment_for_matrices(const pt_context *context, const pt_self_kernels *items, const pt_measure *kernel,
                                     pt_adjustment **adjustment, pt_error *err);

/* Not collective. Turns a tile of K into max(0, K_ii + K_jj − 2 K_ij), with K normalised first if the job says so. */
pt_status pt_adjustment_for_distance(const pt_context *context, const pt_self_kernels *items,
                                     pt_adjustment **adjustment, pt_error *err);

/* Serves any views of the training and test items, in either precision. */
pt_finish pt_adjustment_finish(pt_adjustment *adjustment);
void pt_adjustment_destroy(pt_adjustment *adjustment); /* NULL is fine */

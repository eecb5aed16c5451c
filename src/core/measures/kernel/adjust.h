/* What is done to a kernel's tiles after its channels are combined: `normalize`, `center`, and the distance of a sum.
 */
#pragma once

#include "core/measures/problem.h"
#include "kernels/features.h"

typedef struct pt_adjustment pt_adjustment;

/* Collective. For tiles of this definition. On failure too, destroy an adjustment that is not NULL. */
pt_status pt_adjustment_create(const pt_problem *problem, const pt_feature_spec *definition, bool normalize,
                               pt_adjustment **adjustment, pt_error *err);
void pt_adjustment_destroy(pt_adjustment *adjustment);

/* Collective. Makes it centre the problem's entries, by each row's mean over the training items. Means that have no
 * data are found, and left for the caller to free. `test_means` is NULL if no tile will have test items. */
pt_status pt_adjustment_center(pt_adjustment *adjustment, const pt_feature_spec *definition, pt_array *train_means,
                               pt_array *test_means, pt_error *err);

/* Makes it turn a tile of K into max(0, K_ii + K_jj − 2 K_ij). */
pt_status pt_adjustment_to_distance(pt_adjustment *adjustment, pt_error *err);

/* Serves any views of the training and test items, in either precision. */
pt_finish pt_adjustment_finish(pt_adjustment *adjustment);

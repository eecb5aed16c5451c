/* A kernel whose matrix the caller has, for training and predicting with an SVM. */
#ifndef PAIRTILE_PRECOMPUTED_H
#define PAIRTILE_PRECOMPUTED_H

#include "pairtile/problem.h"

#ifdef __cplusplus
extern "C" {
#endif

/* `matrix` is of finite PT_FLOAT32 or PT_FLOAT64 values. It is used in place, so it must stay as it is while the
 * problem lives. The session must be on the CPU, and the problem has no distance.
 *
 * If `others` is NULL, the matrix is items × items, and symmetric. If not, it is others × items, and entries within
 * one set are NaN. The sets that are returned belong to the problem. */
PT_API pt_status pt_precomputed_problem_create(pt_session *session, const pt_array *matrix, const pt_items **items,
                                               const pt_items **others, pt_problem **problem, pt_error *err);

#ifdef __cplusplus
}
#endif

#endif

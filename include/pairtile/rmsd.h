/* The RMSD between frames. */
#ifndef PAIRTILE_RMSD_H
#define PAIRTILE_RMSD_H

#include "pairtile/problem.h"
#include "pairtile/symmetry.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The fields from `weights` to `permutation_count` are those of pt_variable_options in pairtile.h. */
typedef struct {
    size_t size;
    pt_type precision; /* of the results; PT_FLOAT64 */
    const double *weights, *fit_weights;
    bool no_fit, no_refit;
    const int32_t *permutations; /* unlike there, all their products are tried too; more than 10,000 are PT_EJOB */
    int64_t permutation_count;

    /* In place of permutations: what pt_symmetry_find() gave for these weights. Up to 10,000 products of its groups are
     * all tried. Past that, choosing each group's best alternates with fitting, which finds a local minimum. */
    const pt_symmetry *symmetry;

    /* The largest error of a matrix's entry, in Å: 1e-5 or more. With one, a faster method may compute the matrix. */
    double tolerance;
} pt_rmsd_options;

PT_API pt_status pt_rmsd_problem_create(const pt_items *items, const pt_items *others, const pt_rmsd_options *options,
                                        pt_problem **problem, pt_error *err);

#ifdef __cplusplus
}
#endif

#endif

/* A kernel of one or more channels of features. */
#ifndef PAIRTILE_KERNEL_H
#define PAIRTILE_KERNEL_H

#include "pairtile/problem.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The last three have a distance D in a usual unit: ‖x − y‖, or 1 − K. If one of them is the only channel and is given
 * no gamma, then neighbours, cutoffs and PT_COMBINE_DISTANCE are in D itself. */
typedef enum {
    PT_CHI2,
    PT_RBF,
    PT_LAPLACIAN,
    PT_HELLINGER,
    PT_INTERSECTION,
    PT_LINEAR,
    PT_POLYNOMIAL,
    PT_EUCLIDEAN,
    PT_COSINE,
    PT_TANIMOTO
} pt_kernel;

/* The default is the product if every channel's kernel is exp(−γD), and else the sum. */
typedef enum { PT_COMBINE_PRODUCT = 1, PT_COMBINE_SUM, PT_COMBINE_DISTANCE } pt_combine;

/* Some consecutive features, and the kernel that compares them. */
typedef struct {
    size_t size;
    pt_kernel kernel;
    int64_t first_column, columns; /* by default, all from the first on */
    double weight;                 /* 1 */
    double gamma;                  /* 1 / the mean distance among the items; for a polynomial, 1 / columns */
    int degree;                    /* 3 */
    double coef0;
    const char *name; /* for messages */
} pt_channel_options;

typedef struct {
    size_t size;
    const pt_channel_options *channels; /* required */
    int64_t channel_count;
    pt_combine combine;
    double gamma_scale; /* multiplies the default gammas; 1 */
    double tolerance;   /* the largest error, as a share of the largest entry; 1e-5, or 1e-12 in float64 */
    bool normalize, center;
    /* On a CPU: compute each entry from its definition, in float64. A pair then takes longer, but the items need no
     * preparing, so this is the fastest way to compare a few rows with many, as in predicting one item. */
    bool by_definition;
} pt_kernel_options;

/* Gammas and centring are learnt from `items` alone. `others`, such as test items, may be NULL. */
PT_API pt_status pt_kernel_problem_create(const pt_items *items, const pt_items *others,
                                          const pt_kernel_options *options, pt_problem **problem, pt_error *err);

/* Each channel's gamma and weight as they are used. Either may be NULL. */
PT_API pt_status pt_kernel_problem_channels(const pt_problem *problem, double *gammas, double *weights, pt_error *err);

#ifdef __cplusplus
}
#endif

#endif

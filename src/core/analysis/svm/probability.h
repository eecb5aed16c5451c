/* Probabilities from decisions. */
#pragma once

#include <stdint.h>

/* P(the first class) = 1 / (1 + exp(a × decision + b)). */
typedef struct {
    double a, b;
} pt_sigmoid;

/* Platt's fit to held-out decisions, of which the first `positives` are of the first class. */
pt_sigmoid pt_sigmoid_fit(const double *decisions, int64_t count, int64_t positives);

/* One item's probability of each class, from its decision for each pair. `scratch` holds classes². */
void pt_couple_pairs(const double *decisions, const double *a, const double *b, int64_t classes, double *scratch,
                     double *probabilities);

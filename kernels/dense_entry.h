/* What the dense operations do to one entry, on the CPU and the GPU alike. */
#pragma once

#include "kernels/dense.h"

#include <math.h>

PT_SHARED double pt_dense_get(pt_dense a, int64_t i) { return pt_real_get(a.precision, a.values, i); }
PT_SHARED void pt_dense_set(pt_dense a, int64_t i, double value) { pt_real_set(a.precision, a.values, i, value); }

PT_SHARED double pt_dense_evaluate(pt_dense_function function, double x, double constant) {
    switch (function) {
    case PT_DENSE_ADD: return x + constant;
    case PT_DENSE_AT_LEAST: return x < constant ? constant : x;
    case PT_DENSE_RECIPROCAL: return x == 0 ? 0 : 1 / x;
    case PT_DENSE_SQUARE: return x * x;
    case PT_DENSE_ROOT: return sqrt(x);
    case PT_DENSE_EXP: return exp(constant * x);
    }
    return NAN;
}

PT_SHARED bool pt_almost_equal(double x, double y, double tolerance) { return fabs(x - y) <= tolerance; }

PT_SHARED void pt_adam_update_moments(const pt_adam *adam, int64_t i, double gradient) {
    const double first = pt_dense_get(adam->first, i), second = pt_dense_get(adam->second, i);
    pt_dense_set(adam->first, i, adam->first_decay * first + (1 - adam->first_decay) * gradient);
    pt_dense_set(adam->second, i, adam->second_decay * second + (1 - adam->second_decay) * gradient * gradient);
}

/* The moments start at 0, so after t updates their weights add up to only 1 − decayᵗ. */
PT_SHARED void pt_adam_update_parameter(const pt_adam *adam, int64_t i, int64_t updates) {
    const double first = pt_dense_get(adam->first, i) / (1 - pow(adam->first_decay, (double)updates));
    const double second = pt_dense_get(adam->second, i) / (1 - pow(adam->second_decay, (double)updates));
    const double step = adam->rate * first / (sqrt(second) + adam->epsilon);
    pt_dense_set(adam->parameters, i, pt_dense_get(adam->parameters, i) + step);
}

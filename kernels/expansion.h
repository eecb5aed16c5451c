/* The arithmetic on either side of a channel's inner loop, which the CPU and the GPU share (see features.h). */
#pragma once

#include "kernels/features.h"

#include <math.h>

/* A value as the inner loop takes it, but for PT_SERIES, and before any centre is taken from it. Padding is 0. */
PT_SHARED double pt_expand(const pt_channel *channel, double value) {
    const double x = value * channel->scale, raised = x > channel->least ? x : channel->least;
    if (channel->op == PT_OP_HARMONIC) return 1 / raised;
    if (channel->op == PT_OP_INTEGER) return rint(x);
    if (channel->op == PT_OP_DOT && channel->kernel == PT_HELLINGER) return sqrt(x);
    return channel->op == PT_OP_CHI2 || channel->op == PT_OP_ROOT ? raised : x;
}

/* One step of the chi2 series. For any knots k_q > 0, with R_q(x) = Π_{p<q} (x − k_p)/(x + k_p) and
 * c_q(x) = 2 √k_q x R_q(x) / (x + k_q),
 *
 *     (x − y)²/(x + y) = Σ_q (c_q(x) − c_q(y))²,    and the terms from r on have Σ c_q(x)² = x R_r(x)².
 *
 * `rest` starts as x and holds x R_q(x). Returns c_q(x). `twice_root` is 2 √k_q. */
PT_SHARED float pt_series_step(float x, float knot, float twice_root, float *rest) {
    const float ratio = *rest / (x + knot);
    *rest = ratio * (x - knot);
    return twice_root * ratio;
}

/* How a channel's inner sum becomes its part of a tile. */
typedef struct {
    double cross, unscale, gamma, coef0;
    int degree;       /* 0 unless the part is a polynomial */
    bool distance;    /* never negative, and 0 from an item to itself */
    bool exponential; /* the caller takes exp(−part), in its own precision */
} pt_link;

/* One channel alone goes straight into the tile; several are added up first, and their total is then finished. */
PT_SHARED bool pt_spec_is_single(const pt_feature_spec *spec) { return spec->count == 1 && spec->work == spec->values; }

PT_SHARED pt_link pt_link_of(const pt_feature_spec *spec, const pt_channel *channel) {
    pt_link link;
    link.unscale = channel->unscale;
    link.gamma = channel->gamma;
    link.cross = channel->cross;
    link.coef0 = channel->coef0;
    link.degree = spec->combine == PT_COMBINE_SUM && channel->kernel == PT_POLYNOMIAL ? channel->degree : 0;
    link.distance = pt_kernel_has_distance(channel->kernel);
    link.exponential = spec->combine == PT_COMBINE_SUM ? link.distance
                                                       : spec->combine == PT_COMBINE_PRODUCT && pt_spec_is_single(spec);
    return link;
}

/* γS, from the two items' own terms and their inner sum. */
PT_SHARED double pt_link_sum(const pt_link *link, double owns, double sum) {
    const double s = owns + link->cross * sum;
    return link->gamma * (link->unscale * (link->distance && s < 0 ? 0 : s)); /* γ × unscale could underflow */
}

PT_SHARED double pt_power(double base, int exponent) {
    double power = 1;
    for (; exponent > 0; exponent /= 2, base *= base)
        if (exponent % 2) power *= base;
    return power;
}

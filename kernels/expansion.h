/* The arithmetic on either side of a channel's inner loop, which the CPU and the GPU share (see features.h). */
#pragma once

#include "kernels/features.h"

#include <math.h>

/* One bin's term in a kernel's definition. Cosine's is that of its distance, and the polynomial's that of its gap. */
PT_SHARED double pt_term(pt_kernel kernel, double x, double y) {
    const double d = x - y;
    switch (kernel) {
    case PT_CHI2: return d * (d / (x + y > 0 ? x + y : 1));
    case PT_RBF:
    case PT_COSINE: return d * d;
    case PT_LAPLACIAN: return fabs(d);
    case PT_HELLINGER: {
        const double root_gap = d / (x + y > 0 ? sqrt(x) + sqrt(y) : 1); /* √x − √y, without the cancellation */
        return root_gap * root_gap;
    }
    case PT_INTERSECTION: return x < y ? x : y;
    case PT_POLYNOMIAL: return x * d;
    default: return x * y;
    }
}

/* A value as the inner loop takes it, but for PT_SERIES, and before any centre is taken from it. Padding is 0. */
PT_SHARED double pt_expand(const pt_channel *channel, double value) {
    const double x = value * channel->scale, raised = x > channel->least ? x : channel->least;
    if (channel->method == PT_BINARY) return value > 0;
    if (channel->op == PT_OP_HARMONIC) return 1 / raised;
    if (channel->op == PT_OP_INTEGER) return rint(x);
    if (channel->op == PT_OP_DOT && channel->kernel == PT_HELLINGER) return sqrt(x);
    return channel->op == PT_OP_CHI2 || channel->op == PT_OP_ROOT ? raised : x;
}

/* What brings a row of this squared length to length 1. An empty row stays empty. */
PT_SHARED double pt_unit_factor(double square_sum) { return square_sum > 0 ? 1 / sqrt(square_sum) : 0; }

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
    pt_kernel kernel;
    double cross, unscale, gamma, coef0;
    int degree;           /* 0 unless the part is a polynomial */
    bool distance;        /* never negative, and 0 from an item to itself */
    bool exponential;     /* the caller takes exp(−part), in its own precision */
    bool of_gaps;         /* a ratio's inner sum is of the rows' differences, and not of what they share */
    double of_empty_rows; /* a ratio's part for two of them */
} pt_link;

/* One channel alone goes straight into the tile; several are added up first, and their total is then finished. */
PT_SHARED bool pt_spec_is_single(const pt_feature_spec *spec) {
    return spec->count == 1 && spec->channels->share == 1 && spec->work == spec->values;
}

PT_SHARED pt_link pt_link_of(const pt_feature_spec *spec, const pt_channel *channel) {
    const bool sum = spec->combine == PT_COMBINE_SUM;
    pt_link link;
    link.kernel = channel->kernel;
    link.unscale = channel->unscale;
    link.gamma = channel->gamma;
    link.cross = channel->cross;
    link.coef0 = channel->coef0;
    link.degree = sum && channel->kernel == PT_POLYNOMIAL ? channel->degree : 0;
    link.distance = sum ? pt_kernel_is_exponential(channel->kernel) : pt_kernel_has_distance(channel->kernel);
    link.exponential = sum ? link.distance : spec->combine == PT_COMBINE_PRODUCT && pt_spec_is_single(spec);
    link.of_gaps = channel->method == PT_DIRECT;
    link.of_empty_rows = sum && spec->empty_rows_match;
    return link;
}

/* A ratio's D or K. An item's own term is Σ |expanded x|. Σ max is Σx + Σy − Σ min, or (Σx + Σy + Σ |x − y|) / 2. */
PT_SHARED double pt_link_ratio(const pt_link *link, pt_kernel kernel, double row_own, double column_own, double sum) {
    const double owns = row_own + column_own;
    double ratio; /* D if it is of the gaps, and else K */
    if (kernel == PT_COSINE)
        ratio = link->unscale * sum * (link->of_gaps ? 0.5 : 1);
    else
        ratio = (link->of_gaps ? 2 * sum : sum) / (link->of_gaps ? owns + sum : owns - sum);
    const double most = kernel == PT_COSINE && link->of_gaps ? 2 : 1;
    ratio = ratio > most ? most : ratio < -1 ? -1 : ratio;
    const double part = link->distance == link->of_gaps ? ratio : 1 - ratio;
    return row_own > 0 && column_own > 0 ? part : owns > 0 ? (double)link->distance : link->of_empty_rows;
}

/* γS, or a ratio's K, from the two items' own terms and their inner sum. `kernel` is the link's own; a loop passes a
 * constant, so that it can be vectorised. */
PT_SHARED double pt_link_sum(const pt_link *link, pt_kernel kernel, double row_own, double column_own, double sum) {
    if (pt_kernel_is_ratio(kernel)) return pt_link_ratio(link, kernel, row_own, column_own, sum);
    const double s = row_own + column_own + link->cross * sum;
    const double unscaled = link->unscale * (link->distance && s < 0 ? 0 : s); /* γ × unscale could underflow */
    return link->gamma * (kernel == PT_EUCLIDEAN ? sqrt(unscaled) : unscaled);
}

/* The same for an item with itself, where it is known exactly. */
PT_SHARED double pt_link_self(const pt_link *link, double own, double computed) {
    if (link->distance) return 0;
    return pt_kernel_is_ratio(link->kernel) && own > 0 ? 1 : computed;
}

PT_SHARED double pt_power(double base, int exponent) {
    double power = 1;
    for (; exponent > 0; exponent /= 2, base *= base)
        if (exponent % 2) power *= base;
    return power;
}

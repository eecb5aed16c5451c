/* The best overlap and rotation of a covariance, from its characteristic polynomial (Theobald's QCP, 2005).
 *
 * The best overlap is the largest root of P(λ) = (λ² − T)² − 8Dλ − 4Q, where T = |S|², D = det S and Q = |cof S|².
 * All roots are real, so Newton's method falls to it from above. Rounding leaves it uncertain by about εT² / P′, which
 * is small unless the root is nearly repeated. Nothing here branches but pt_rotation_find(), so loops over it
 * vectorise. */
#pragma once

#include "kernels/rmsd/rotation.h"

#include <float.h>

/* Good to 2e-6, which is all that a starting value or a Newton step needs. */
#ifdef __CUDA_ARCH__
PT_SHARED double pt_rough_inverse(double x) {
    asm("rcp.approx.ftz.f64 %0, %0;" : "+d"(x));
    return x;
}

PT_SHARED double pt_rough_sqrt(double x) {
    double inverse;
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(x));
    return x * inverse;
}
#else
PT_SHARED double pt_rough_inverse(double x) { return 1 / x; }
PT_SHARED double pt_rough_sqrt(double x) { return sqrt(x); }
#endif

/* Unlike fmin and fmax, one instruction each. They give `b` if either is NaN. */
PT_SHARED double pt_lesser(double a, double b) { return a < b ? a : b; }
PT_SHARED double pt_greater(double a, double b) { return a > b ? a : b; }

typedef struct {
    double t, d8, q4; /* T, 8D and 4Q */
    double root;
    double step, inverse_slope; /* at `root`; both 0 where the slope is too small to go on */
} pt_qcp;

/* Starts from the lesser of `ceiling` and √(T + 2√(3Q)), which is never below the root. */
PT_SHARED pt_qcp pt_qcp_start(const double s[9], double ceiling) {
    double cofactors[9];
    pt_cofactors3(s, cofactors);
    const double t = pt_dot9(s, s), q4 = 4 * pt_dot9(cofactors, cofactors);
    const double bound = pt_rough_sqrt(t + pt_rough_sqrt(3 * q4)) * (1 + 1e-5);
    const pt_qcp qcp = {t, 8 * pt_dot3(s, cofactors), q4, pt_lesser(bound, ceiling), 0, 0};
    return qcp;
}

/* Takes a Newton step, unless it is so small that it will be the last. More calls then change nothing. */
PT_SHARED bool pt_qcp_advance(pt_qcp *qcp) {
    const double root = qcp->root, excess = pt_fused(root, root, -qcp->t);
    const double slope = pt_fused(4 * root, excess, -qcp->d8);
    const double inverse_slope = pt_rough_inverse(slope);
    qcp->inverse_slope = slope > 1e-4 * qcp->t * root ? inverse_slope : 0;
    qcp->step = pt_fused(excess, excess, -pt_fused(qcp->d8, root, qcp->q4)) * qcp->inverse_slope;
    const bool advanced = qcp->step > 1e-9 * root;
    qcp->root = advanced ? root - qcp->step : root;
    return advanced;
}

PT_SHARED double pt_qcp_overlap(const pt_qcp *qcp) { return qcp->root - qcp->step; }

/* How far the overlap can be from the covariance's true one. */
PT_SHARED double pt_qcp_doubt(const pt_qcp *qcp) {
    const double doubt = 16 * DBL_EPSILON * qcp->t * qcp->t * qcp->inverse_slope;
    return doubt > 0 ? doubt : HUGE_VAL;
}

/* R = ((κ + T) S + λ cof S − S SᵀS) / (κλ − D), with κ = (λ² − T) / 2 (Markley, 1993). Returns how far its entries can
 * be off, given the relative `rounding` of the covariance. */
PT_SHARED double pt_qcp_rotation(const pt_qcp *qcp, const double s[9], double rounding, double rotation[9]) {
    double cofactors[9], gram[9];
    pt_cofactors3(s, cofactors);
    pt_times_transpose3(s, s, gram);
    const double root = pt_qcp_overlap(qcp), kappa = (root * root - qcp->t) / 2;
    const double inverse = 1 / (kappa * root - qcp->d8 / 8);
    PT_UNROLL
    for (int e = 0; e < 9; e++) {
        const double column[3] = {s[e % 3], s[3 + e % 3], s[6 + e % 3]};
        rotation[e] = ((kappa + qcp->t) * s[e] + root * cofactors[e] - pt_dot3(gram + e / 3 * 3, column)) * inverse;
    }
    return 4 * qcp->t * fabs(inverse) * (pt_qcp_doubt(qcp) + rounding * root);
}

/* The best rotation, to rounding, for any covariance. */
PT_SHARED void pt_rotation_find(const double s[9], double rotation[9]) {
    pt_qcp qcp = pt_qcp_start(s, HUGE_VAL);
    while (pt_qcp_advance(&qcp)) continue;
    double rough[9], gram[9];
    if (!(pt_qcp_rotation(&qcp, s, 0, rough) < 1e-9)) {
        pt_rotation_by_jacobi(s, rotation);
        return;
    }
    /* The root's error stretches the matrix without turning it, and (3I − R Rᵀ) R / 2 squares that stretch. */
    pt_times_transpose3(rough, rough, gram);
    PT_UNROLL
    for (int e = 0; e < 9; e++) {
        const double column[3] = {rough[e % 3], rough[3 + e % 3], rough[6 + e % 3]};
        rotation[e] = (3 * rough[e] - pt_dot3(gram + e / 3 * 3, column)) / 2;
    }
}

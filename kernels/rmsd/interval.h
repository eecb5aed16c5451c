/* An interval that is sure to hold a pair's RMSD, in float32 alone.
 *
 * RMSD² is the least eigenvalue of Kearsley's 4 × 4 matrix M (1989), whose eigenvector is the rotation's quaternion.
 * With both frames as the reference plus a deviation, M is the sum of each frame's terms and of the nine products
 * Σ δa δbᵀ. Its first entry is the RMSD² as the frames lie, and the size of the molecule appears only in the other
 * rows. So nothing large cancels.
 *
 * The frames' terms come with margins taken off the diagonal, which outweigh all rounding (see fast.h). Then:
 * - if the LDLᵀ factors of M − σ have positive pivots, RMSD² > σ (Rump, 2006);
 * - any vector's Rayleigh quotient, with twice the margins put back, is above RMSD².
 * Both ends hold after any number of steps, which only narrow the interval. A NaN fails every test, and so proves
 * nothing. Nothing here branches, so loops over it vectorise. */
#pragma once

#include "kernels/rmsd/fast.h"

#include <math.h>

#ifdef __CUDA_ARCH__
PT_SHARED float pt_fusedf(float a, float b, float c) { return fmaf(a, b, c); }

/* Both are good to two roundings. */
PT_SHARED float pt_inversef(float x) {
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

PT_SHARED float pt_rootf(float x) {
    asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

PT_SHARED float pt_lesserf(float a, float b) { return fminf(a, b); }
PT_SHARED float pt_greaterf(float a, float b) { return fmaxf(a, b); }
#else
PT_SHARED float pt_fusedf(float a, float b, float c) { return a * b + c; }
PT_SHARED float pt_inversef(float x) { return 1 / x; }
PT_SHARED float pt_rootf(float x) { return sqrtf(x); }

/* They give `b` if `a` is NaN. */
PT_SHARED float pt_lesserf(float a, float b) { return a < b ? a : b; }
PT_SHARED float pt_greaterf(float a, float b) { return a > b ? a : b; }
#endif

/* M's first entry, the rest of its first row, and the 3 × 3 block of the axes. */
typedef struct {
    float first, twist[3], diagonal[3], off_diagonal[3];
    float squares; /* g, less its margin */
} pt_kearsley;

PT_SHARED pt_kearsley pt_kearsley_of(const pt_frame_terms *a, const pt_frame_terms *b, const float products[9]) {
    const float factor = -2 * a->unit * b->unit, squares = a->squares + b->squares;
    const float trace = products[0] + (products[4] + products[8]);
    pt_kearsley matrix = {pt_fusedf(factor, trace, squares), {0}, {0}, {0}, squares};
    PT_UNROLL
    for (int k = 0; k < 3; k++) {
        const int l = (k + 1) % 3, m = (k + 2) % 3;
        const float lm = products[3 * l + m], ml = products[3 * m + l], across = products[4 * l] + products[4 * m];
        matrix.twist[k] = pt_fusedf(factor, ml - lm, a->twist[k] - b->twist[k]);
        matrix.diagonal[k] = pt_fusedf(-2 * factor, across, a->diagonal[k] + b->diagonal[k] + matrix.first);
        matrix.off_diagonal[k] = pt_fusedf(factor, lm + ml, a->off_diagonal[k] + b->off_diagonal[k]);
    }
    return matrix;
}

/* M − σ with the axes eliminated. If `axes_hold`, their three pivots are positive; `last` is then the fourth, and
 * (1, −turn) is the vector whose quadratic form it is. */
typedef struct {
    bool axes_hold;
    float last, turn[3];
} pt_factors;

PT_SHARED pt_factors pt_kearsley_factor(const pt_kearsley *matrix, float shift) {
    const float xy = matrix->off_diagonal[2], xz = matrix->off_diagonal[1], *twist = matrix->twist;
    const float pivot_x = matrix->diagonal[0] - shift, per_x = pt_inversef(pivot_x);
    const float l_yx = xy * per_x, l_zx = xz * per_x, l_x = twist[0] * per_x;

    const float pivot_y = pt_fusedf(-l_yx, xy, matrix->diagonal[1] - shift), per_y = pt_inversef(pivot_y);
    const float yz = pt_fusedf(-l_yx, xz, matrix->off_diagonal[0]), twist_y = pt_fusedf(-l_yx, twist[0], twist[1]);
    const float l_zy = yz * per_y, l_y = twist_y * per_y;

    const float pivot_z = pt_fusedf(-l_zy, yz, pt_fusedf(-l_zx, xz, matrix->diagonal[2] - shift));
    const float twist_z = pt_fusedf(-l_zy, twist_y, pt_fusedf(-l_zx, twist[0], twist[2]));
    const float l_z = twist_z * pt_inversef(pivot_z);

    const float last =
        pt_fusedf(-l_z, twist_z, pt_fusedf(-l_y, twist_y, pt_fusedf(-l_x, twist[0], matrix->first - shift)));
    const float turn_y = pt_fusedf(-l_zy, l_z, l_y), turn_x = pt_fusedf(-l_yx, turn_y, pt_fusedf(-l_zx, l_z, l_x));
    const pt_factors factors = {(bool)((pivot_x > 0) & (pivot_y > 0) & (pivot_z > 0)), last, {turn_x, turn_y, l_z}};
    return factors;
}

/* The search for the least eigenvalue. RMSD² is between `low` and `high`. The others only steer: the eigenvalue of M
 * with its margins is thought to be under `ceiling`, and the next step tries `shift`. */
typedef struct {
    float low, high, ceiling, shift;
} pt_bracket;

/* Most pairs take one step, and halving takes 16 at worst. */
enum { PT_BRACKET_STEPS = 24 };

/* A bracket this narrow is not worth another step. */
PT_SHARED float pt_bracket_goal(const pt_fast_plan *plan, const pt_kearsley *matrix) {
    return pt_fusedf(plan->margin, matrix->squares, 0x1p-16f * matrix->first);
}

PT_SHARED bool pt_bracket_is_open(const pt_bracket *bracket, const pt_fast_plan *plan, const pt_kearsley *matrix) {
    return bracket->ceiling - bracket->low > pt_bracket_goal(plan, matrix);
}

/* Twice the margin of the first entry. The excess over 2 makes up for the margin that `squares` itself lacks. */
PT_SHARED float pt_bracket_slack(const pt_fast_plan *plan, const pt_kearsley *matrix) {
    return 2.1f * plan->margin * matrix->squares;
}

/* A bracket from M's first row alone, at a third of the cost. It is narrow where the best rotation is small.
 *
 * With m the first entry and I the row frame's least moment of inertia, any half turn leaves an RMSD of 2√I − √m or
 * more. So the axes' block exceeds m by at least 2I − 2m, and the rotation gains no more than |twist|² over that. The
 * factor of 1.1, and what is taken off the divisor, cover the twist's own error. */
PT_SHARED pt_bracket pt_bracket_quick(const pt_fast_plan *plan, const pt_kearsley *matrix, bool fit, float stiffness) {
    const float *twist = matrix->twist;
    /* The pull is never 0, so that without resistance the gain is infinite. */
    const float pull =
        pt_fusedf(twist[0], twist[0], pt_fusedf(twist[1], twist[1], pt_fusedf(twist[2], twist[2], 1e-36f)));
    const float resistance = pt_fusedf(-128 * plan->margin, matrix->squares, pt_fusedf(-2, matrix->first, stiffness));
    const float low = pt_fusedf(-1.1f * pull, pt_inversef(pt_greaterf(resistance, 0)), matrix->first);
    const pt_bracket bracket = {fit ? low : matrix->first, matrix->first + pt_bracket_slack(plan, matrix),
                                matrix->first, 0};
    return bracket;
}

/* Nothing above `ceiling` is of interest, as another permutation has reached that. */
PT_SHARED pt_bracket pt_bracket_start(const pt_fast_plan *plan, const pt_kearsley *matrix, bool fit, float ceiling) {
    const float high = matrix->first + pt_bracket_slack(plan, matrix);
    ceiling = pt_lesserf(matrix->first, ceiling);
    PT_UNROLL
    for (int k = 0; k < 3; k++) ceiling = fit ? pt_lesserf(matrix->diagonal[k], ceiling) : ceiling;
    const pt_bracket bracket = {fit ? 0 : matrix->first, high, ceiling,
                                pt_fusedf(-0.25f, pt_bracket_goal(plan, matrix), ceiling)};
    return bracket;
}

/* A Newton step on the last pivot, which falls at least as fast as the shift rises. Where that gains nothing, the next
 * step halves the bracket. */
PT_SHARED pt_bracket pt_bracket_step(const pt_fast_plan *plan, const pt_kearsley *matrix, pt_bracket before) {
    const pt_factors factors = pt_kearsley_factor(matrix, before.shift);
    float norm = 1, margins = 0;
    PT_UNROLL
    for (int k = 0; k < 3; k++) {
        const float square = factors.turn[k] * factors.turn[k];
        norm += square;
        margins = pt_fusedf(square, plan->axis_margins[k], margins);
    }
    margins = pt_fusedf(PT_AXIS_MARGIN * matrix->squares, norm - 1, margins);
    const float share = pt_inversef(norm), quotient = pt_fusedf(factors.last, share, before.shift);
    const float low = before.shift + (factors.last > 0 ? 0 : factors.last);
    const float high = pt_fusedf(2.1f * margins, share, quotient + pt_bracket_slack(plan, matrix));

    pt_bracket after;
    after.low = factors.axes_hold ? pt_greaterf(low, before.low) : before.low;
    after.high = (factors.axes_hold & (share > 0)) ? pt_lesserf(high, before.high) : before.high;
    after.ceiling = pt_lesserf(factors.axes_hold ? quotient : before.shift, before.ceiling);
    after.shift = (factors.axes_hold & (quotient < before.ceiling))
                      ? pt_fusedf(-0.25f, pt_bracket_goal(plan, matrix), quotient)
                      : (after.low + after.ceiling) / 2;
    return after;
}

typedef struct {
    float low, high;
} pt_interval;

/* Covers the few roundings between an RMSD² and an end of an interval. */
#define PT_END_MARGIN 0x1p-20f

/* Of pt_rmsd_pair()'s RMSD, from the bounds on the rounded frames' RMSD². A rotation that is not quite the best can
 * only raise that RMSD, so its own error counts on that side alone. */
PT_SHARED pt_interval pt_interval_of(float low_square, float high_square, float rounding) {
    const float low = pt_fusedf(pt_rootf(pt_greaterf(low_square, 0)), 1 - PT_END_MARGIN, -rounding);
    const float high = pt_rootf(high_square) + (rounding + (float)PT_RMSD_ERROR_ANGSTROM);
    const pt_interval interval = {pt_greaterf(low, 0), high * (1 + PT_END_MARGIN)};
    return interval;
}

/* The tile's entry, or PT_IN_DOUBT if the interval does not meet the demand. A quick one must be four times as
 * narrow as a relative demand asks: a search has more candidates the lower its bounds are. */
PT_SHARED float pt_interval_entry(const pt_fast_plan *plan, pt_interval interval, bool is_quick) {
    const float relative = is_quick ? plan->relative / 4 : plan->relative;
    const bool will_do = (interval.high - interval.low <= pt_fusedf(relative, interval.low, plan->absolute)) |
                         (interval.high < plan->band_low) | (interval.low > plan->band_high);
    const float entry = plan->from_below ? interval.low : (interval.low + interval.high) / 2;
    return will_do ? entry : (float)PT_IN_DOUBT;
}

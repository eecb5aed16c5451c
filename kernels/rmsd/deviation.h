/* Preparing a frame for the fast measure: lay it on the reference, round its deviation, and sum its terms in float64.
 *
 * From here on the frame is the reference plus the rounded deviation. RMSD is a metric, so that changes a pair's RMSD
 * by no more than the two frames have moved.
 *
 * Before including this, a back end defines:
 *   PT_DEVIATION_FUNCTION   how to declare a function;
 *   pt_deviation            where a frame's deviation goes, which starts as zeros;
 *   pt_deviation_put(deviation, slot, axis, value)   stores a double of less than 2¹⁵, and returns what it became. */
#pragma once

#include "kernels/rmsd/fast.h"
#include "kernels/rmsd/overlay.h"

/* How far float64's own rounding can move a frame, here or in pt_rmsd_pair(). That grows with the distance from the
 * origin, which only the record shows. */
PT_DEVIATION_FUNCTION double pt_deviation_noise(const pt_rmsd_plan *accurate, pt_threads threads,
                                                const double *record) {
    double squares = 0;
    for (int32_t slot = threads.lane; slot < accurate->slots; slot += threads.lanes) {
        const double *xyz = record + 3 * accurate->atom[slot];
        squares += accurate->scale[slot] * accurate->scale[slot] * pt_dot3(xyz, xyz);
    }
    pt_threads_sum(threads, &squares, 1);
    return pt_rmsd_noise(2 * squares) + (accurate->slots + 16) * DBL_EPSILON * sqrt(squares);
}

/* By Gershgorin's circles, from Σ a aᵀ. What it leaves out covers the rounding of the twists. */
PT_DEVIATION_FUNCTION float pt_deviation_stiffness(const pt_fast_plan *plan, const double shape[9]) {
    double least = HUGE_VAL;
    PT_UNROLL
    for (int k = 0; k < 3; k++) {
        const int l = (k + 1) % 3, m = (k + 2) % 3;
        least = pt_lesser(shape[4 * l] + shape[4 * m] - fabs(shape[3 * k + l]) - fabs(shape[3 * k + m]), least);
    }
    return (float)(2 * least * (1 - 0x1p-20) - 0x1p-20 * (plan->inertia[0] + plan->inertia[1] + plan->inertia[2]));
}

/* `moments` is Σ δ rᵀ. */
PT_DEVIATION_FUNCTION pt_frame_terms pt_deviation_terms(const pt_fast_plan *plan, const double moments[9],
                                                        double squares, double unit, double rounding) {
    pt_frame_terms terms = {(float)(squares * (1 - (double)plan->margin)), (float)unit, 0, 0, {0}, {0}, {0}, {0}};
    PT_UNROLL
    for (int k = 0; k < 3; k++) {
        const int l = (k + 1) % 3, m = (k + 2) % 3;
        const double margin = plan->axis_margins[k] / 2 + PT_AXIS_MARGIN * squares;
        terms.diagonal[k] = (float)(2 * plan->inertia[k] + 4 * (moments[4 * l] + moments[4 * m]) - margin);
        terms.off_diagonal[k] = (float)(-2 * (plan->products[k] + moments[3 * l + m] + moments[3 * m + l]));
        terms.twist[k] = (float)(-2 * (moments[3 * m + l] - moments[3 * l + m]));
    }
    const bool may_overflow = !(squares + plan->inertia[0] + plan->inertia[1] < 1e24);
    terms.rounding = may_overflow ? INFINITY : (float)(rounding * (1 + 0x1p-20));
    return terms;
}

/* `frame` is the record as the accurate measure has prepared it. */
PT_DEVIATION_FUNCTION pt_frame_terms pt_deviation_prepare(const pt_rmsd_plan *accurate, const pt_fast_plan *plan,
                                                          pt_threads threads, const double *record, pt_slots frame,
                                                          pt_deviation *deviation) {
    const pt_slots_pair pair = {{plan->reference, pt_steps_even(3, 1)}, frame, 0};
    const pt_overlay lay = pt_overlay_try(accurate, threads, &pair, 0);
    const double unit = lay.rmsd > 0 && lay.rmsd < 1e12 ? ldexp(1.0, ilogb(lay.rmsd) - 14) : 0;
    const double per_unit = unit > 0 ? 1 / unit : 0;

    double moments[9] = {0, 0, 0, 0, 0, 0, 0, 0, 0}, shape[9] = {0, 0, 0, 0, 0, 0, 0, 0, 0};
    double sums[2] = {0, 0}, *squares = sums, *lost = sums + 1;
    for (int32_t slot = threads.lane; slot < accurate->slots; slot += threads.lanes) {
        const double *r = plan->reference + 3 * slot;
        double landed[3], toward_reference[3], a[3];
        pt_overlay_land(&pair, &lay, slot, slot, landed, toward_reference);
        PT_UNROLL
        for (int k = 0; k < 3; k++) {
            const double exact = -toward_reference[k];
            const double rounded =
                unit * pt_deviation_put(deviation, pt_fast_slot(accurate, plan, slot), k, exact * per_unit);
            *squares += rounded * rounded;
            *lost += (rounded - exact) * (rounded - exact);
            PT_UNROLL
            for (int l = 0; l < 3; l++) moments[3 * k + l] += rounded * r[l];
            a[k] = r[k] + rounded;
        }
        PT_UNROLL
        for (int e = 0; e < 9; e++) shape[e] += a[e / 3] * a[e % 3];
    }
    pt_threads_sum(threads, moments, 9);
    pt_threads_sum(threads, shape, 9);
    pt_threads_sum(threads, sums, 2);
    const double noise = pt_deviation_noise(accurate, threads, record) + 4 * DBL_EPSILON * lay.rmsd;
    pt_frame_terms terms = pt_deviation_terms(plan, moments, *squares, unit, sqrt(*lost) + noise);
    terms.stiffness = pt_deviation_stiffness(plan, shape);
    return terms;
}

/* One pair of prepared frames, done with care: rotate, sum the residual, and differentiate. Nothing here cancels.
 * Tiles come here for gradients and for the few pairs that the polynomial leaves in doubt; the variable always does. */
#pragma once

#include "kernels/rmsd/frame.h"
#include "kernels/rmsd/qcp.h"

typedef struct {
    pt_slots row, column;
    double squares; /* of both frames' measured slots */
} pt_slots_pair;

/* The column's frame, permuted and laid on the row's. */
typedef struct {
    int32_t permutation;
    double covariance[9], rotation[9]; /* of the fit */
    double rmsd;
} pt_overlay;

PT_SHARED int32_t pt_overlay_fitted_as(const pt_rmsd_plan *plan, const pt_overlay *lay) {
    return plan->refit ? lay->permutation : 0;
}

PT_SHARED void pt_overlay_fit(const pt_rmsd_plan *plan, pt_threads threads, const pt_slots_pair *pair,
                              pt_overlay *lay) {
    double sum[9] = {0, 0, 0, 0, 0, 0, 0, 0, 0}, a[3], b[3];
    for (int32_t slot = plan->fitted.start + threads.lane; slot < plan->fitted.end; slot += threads.lanes) {
        pt_slots_get(pair->row, slot, a);
        pt_slots_get(pair->column, pt_section_partner(&plan->fitted, pt_overlay_fitted_as(plan, lay), slot), b);
        PT_UNROLL
        for (int e = 0; e < 9; e++) sum[e] += a[e / 3] * b[e % 3];
    }
    pt_threads_sum(threads, sum, 9);
    for (int e = 0; e < 9; e++) lay->covariance[e] = sum[e];
    pt_rotation_find(sum, lay->rotation);
}

/* Where the column's slot `partner` lands, and how far the row's `slot` is from there. */
PT_SHARED void pt_overlay_land(const pt_slots_pair *pair, const pt_overlay *lay, int32_t slot, int32_t partner,
                               double landed[3], double deviation[3]) {
    double a[3], b[3];
    pt_slots_get(pair->row, slot, a);
    pt_slots_get(pair->column, partner, b);
    pt_apply3(lay->rotation, b, landed);
    PT_UNROLL
    for (int axis = 0; axis < 3; axis++) deviation[axis] = a[axis] - landed[axis];
}

PT_SHARED pt_overlay pt_overlay_try(const pt_rmsd_plan *plan, pt_threads threads, const pt_slots_pair *pair,
                                    int32_t permutation) {
    pt_overlay lay = {permutation, {0}, {1, 0, 0, 0, 1, 0, 0, 0, 1}, 0};
    if (plan->fit != PT_FIT_NONE) pt_overlay_fit(plan, threads, pair, &lay);
    double sum = 0, landed[3], deviation[3];
    for (int32_t slot = plan->measured.start + threads.lane; slot < plan->measured.end; slot += threads.lanes) {
        pt_overlay_land(pair, &lay, slot, pt_section_partner(&plan->measured, permutation, slot), landed, deviation);
        sum += pt_dot3(deviation, deviation);
    }
    pt_threads_sum(threads, &sum, 1);
    /* What is only rounding becomes 0, or its gradient would be noise. */
    lay.rmsd = sqrt(sum) < pt_rmsd_noise(pair->squares) ? 0 : sqrt(sum);
    return lay;
}

/* A later permutation has to win by more than rounding. */
PT_SHARED bool pt_overlay_beats(const pt_slots_pair *pair, double rmsd, double best_rmsd) {
    return rmsd < best_rmsd - pt_rmsd_noise(pair->squares);
}

/* The best of the permutations first … end − 1. */
PT_SHARED pt_overlay pt_overlay_search(const pt_rmsd_plan *plan, const pt_slots_pair *pair, int32_t first,
                                       int32_t end) {
    pt_overlay best = {first, {0}, {0}, 0};
    for (int32_t p = first; p < end; p++) {
        const pt_overlay lay = pt_overlay_try(plan, pt_one_thread(), pair, p);
        if (p == first || pt_overlay_beats(pair, lay.rmsd, best.rmsd)) best = lay;
    }
    return best;
}

/* atoms × 3 entries, all told. */
typedef struct {
    void *values;
    pt_type precision;
    pt_steps steps;
} pt_gradient;

PT_SHARED void pt_gradient_add(const pt_rmsd_plan *plan, pt_gradient gradient, int32_t slot, const double term[3]) {
    if (plan->scale[slot] == 0) return;
    PT_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const int64_t at = pt_steps_to(gradient.steps, plan->atom[slot], axis);
        pt_real_set(gradient.precision, gradient.values, at,
                    pt_real_get(gradient.precision, gradient.values, at) + term[axis]);
    }
}

/* d RMSD / d (the row's atoms). A measured atom gets w (a − Rb) / RMSD. The sum of those terms acts on the fitted
 * atoms through the centre, and their torque through the rotation; both vanish when the fit minimises this RMSD. */
PT_SHARED void pt_overlay_differentiate(const pt_rmsd_plan *plan, pt_threads threads, const pt_slots_pair *pair,
                                        const pt_overlay *lay, pt_gradient gradient) {
    for (int32_t k = threads.lane; k < 3 * plan->atoms; k += threads.lanes)
        pt_real_set(gradient.precision, gradient.values, k, 0);
    if (lay->rmsd == 0) return;
    pt_threads_barrier(threads);

    const double inverse = 1 / lay->rmsd;
    double load[6] = {0, 0, 0, 0, 0, 0}, *force = load, *torque = load + 3;
    double landed[3], deviation[3], turn[3], term[3], spin[3];
    for (int32_t slot = plan->measured.start + threads.lane; slot < plan->measured.end; slot += threads.lanes) {
        pt_overlay_land(pair, lay, slot, pt_section_partner(&plan->measured, lay->permutation, slot), landed,
                        deviation);
        pt_cross3(landed, deviation, turn);
        PT_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            term[axis] = plan->scale[slot] * inverse * deviation[axis];
            force[axis] += term[axis];
            torque[axis] += inverse * turn[axis];
        }
        pt_gradient_add(plan, gradient, slot, term);
    }
    if (plan->fit != PT_FIT_APART) return;

    pt_threads_sum(threads, load, 6);
    pt_rotation_spin(lay->covariance, lay->rotation, torque, spin);
    for (int32_t slot = plan->fitted.start + threads.lane; slot < plan->fitted.end; slot += threads.lanes) {
        const int32_t partner = pt_section_partner(&plan->fitted, pt_overlay_fitted_as(plan, lay), slot);
        pt_overlay_land(pair, lay, slot, partner, landed, deviation);
        pt_cross3(spin, landed, turn);
        PT_UNROLL
        for (int axis = 0; axis < 3; axis++)
            term[axis] = -plan->scale[slot] * (plan->scale[slot] * force[axis] + turn[axis]);
        pt_gradient_add(plan, gradient, slot, term);
    }
}

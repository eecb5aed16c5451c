/* The RMSDs of a batch of pairs, under every listed permutation.
 *
 * The few pairs whose value or best permutation stays in doubt are done again by overlay.h. A pair's result depends on
 * its two frames alone.
 *
 * Besides what batch_steps.h needs, a back end defines:
 *   pt_batch_multiply(batch, start, end, partners, sums)
 *                            adds Σ a bᵀ over slots start … end − 1 to double sums[9][PT_BATCH]. Unless `partners` is
 *                            NULL, b comes from slot partners[slot − start]. */
#pragma once

#include "kernels/rmsd/batch_steps.h"

/* The covariances of the slots that no permutation moves. */
PT_BATCH_FUNCTION void pt_batch_covary_still(const pt_batch *batch, const pt_section *section, pt_batch_matrices *out) {
    PT_UNROLL
    for (int e = 0; e < 9; e++) {
        PT_EACH_PAIR (batch, i) out->entries[e][i] = 0;
    }
    pt_batch_multiply(batch, section->start, section->moved, NULL, out->entries);
}

/* Those of all the slots under a permutation: `still` itself without symmetry, or else `room`. */
PT_BATCH_FUNCTION const pt_batch_matrices *pt_batch_covary(const pt_batch *batch, bool symmetry,
                                                           const pt_section *section, int32_t permutation,
                                                           const pt_batch_matrices *still, pt_batch_matrices *room) {
    if (!symmetry) return still;
    PT_UNROLL
    for (int e = 0; e < 9; e++) {
        PT_EACH_PAIR (batch, i) room->entries[e][i] = still->entries[e][i];
    }
    pt_batch_multiply(batch, section->moved, section->end, pt_section_partners(section, permutation), room->entries);
    return room;
}

/* `fit` and `symmetry` repeat what the plan says, so that a caller can make them constants. */
PT_BATCH_FUNCTION void pt_batch_measure(const pt_rmsd_plan *plan, pt_fit_kind fit, bool symmetry, const pt_batch *batch,
                                        double rmsds[PT_BATCH], int32_t permutations[PT_BATCH]) {
    pt_batch_matrices still_fitted, still_measured, room, rotations;
    double rotation_doubts[PT_BATCH];
    pt_batch_standings best;
    if (fit == PT_FIT_APART) pt_batch_covary_still(batch, &plan->fitted, &still_fitted);
    int32_t p = 0;
    do {
        if (fit == PT_FIT_APART && (p == 0 || plan->refit))
            pt_batch_fit(plan, batch, pt_batch_covary(batch, symmetry, &plan->fitted, p, &still_fitted, &room),
                         &rotations, rotation_doubts);
        if (p == 0) pt_batch_covary_still(batch, &plan->measured, &still_measured);
        const pt_batch_matrices *covariances =
            pt_batch_covary(batch, symmetry, &plan->measured, p, &still_measured, &room);
        pt_batch_overlaps overlaps;
        if (fit == PT_FIT_MEASURED)
            pt_batch_overlap_best(batch, covariances, &overlaps);
        else if (fit == PT_FIT_APART)
            pt_batch_overlap_rotated(batch, covariances, &rotations, rotation_doubts, &overlaps);
        else
            pt_batch_overlap_unfitted(batch, covariances, &overlaps);
        pt_batch_rank(plan, batch, p, &overlaps, &best);
    } while (symmetry && ++p < plan->permutation_count);
    pt_batch_judge(batch, symmetry, &best, rmsds, permutations);
}

/* The steps from a batch's covariances to its RMSDs, each for all its pairs: in vectors on a CPU, in one thread's
 * registers on a GPU. RMSD² = squares − 2 · overlap cancels, so each value comes with its doubt.
 *
 * Before including this, a back end defines:
 *   PT_BATCH                 the most pairs in a batch;
 *   PT_BATCH_FUNCTION        how to declare a function;
 *   PT_EACH_PAIR(batch, i)   a loop over the pairs of a batch;
 *   pt_batch                 where a batch's frames lie;
 *   pt_batch_squares(batch, i)   the sum of squares of both frames of a pair. */
#pragma once

#include "kernels/rmsd/entry.h"

/* Arrays run over the pairs, so that loops over them vectorise. */
typedef struct {
    double entries[9][PT_BATCH];
} pt_batch_matrices;

typedef struct {
    double t[PT_BATCH], d8[PT_BATCH], q4[PT_BATCH], root[PT_BATCH], step[PT_BATCH], inverse_slope[PT_BATCH];
} pt_batch_roots;

typedef struct {
    double value[PT_BATCH], doubt[PT_BATCH];
} pt_batch_overlaps;

/* The least RMSD² so far, and the permutation that gave it. The truth lies between `low` and `high`, and every other
 * permutation gives `next_low` or more. */
typedef struct {
    double least[PT_BATCH], low[PT_BATCH], high[PT_BATCH], next_low[PT_BATCH];
    int32_t permutation[PT_BATCH];
} pt_batch_standings;

PT_BATCH_FUNCTION void pt_batch_get(const pt_batch_matrices *matrices, int i, double matrix[9]) {
    PT_UNROLL
    for (int e = 0; e < 9; e++) matrix[e] = matrices->entries[e][i];
}

PT_BATCH_FUNCTION pt_qcp pt_batch_get_root(const pt_batch_roots *roots, int i) {
    const pt_qcp qcp = {roots->t[i],    roots->d8[i],   roots->q4[i],
                        roots->root[i], roots->step[i], roots->inverse_slope[i]};
    return qcp;
}

/* For the `measured` slots, half the squares is a ceiling on the root. */
PT_BATCH_FUNCTION void pt_batch_solve(const pt_batch *batch, const pt_batch_matrices *covariances, bool measured,
                                      pt_batch_roots *roots) {
    PT_EACH_PAIR (batch, i) {
        double s[9];
        pt_batch_get(covariances, i, s);
        const pt_qcp qcp = pt_qcp_start(s, measured ? pt_batch_squares(batch, i) / 2 : HUGE_VAL);
        roots->t[i] = qcp.t, roots->d8[i] = qcp.d8, roots->q4[i] = qcp.q4, roots->root[i] = qcp.root;
    }
    for (int advanced = 1; advanced;) {
        advanced = 0;
        PT_EACH_PAIR (batch, i) {
            pt_qcp qcp = {roots->t[i], roots->d8[i], roots->q4[i], roots->root[i], 0, 0};
            advanced |= pt_qcp_advance(&qcp);
            roots->root[i] = qcp.root, roots->step[i] = qcp.step, roots->inverse_slope[i] = qcp.inverse_slope;
        }
    }
}

PT_BATCH_FUNCTION void pt_batch_fit(const pt_rmsd_plan *plan, const pt_batch *batch,
                                    const pt_batch_matrices *covariances, pt_batch_matrices *rotations,
                                    double doubts[PT_BATCH]) {
    pt_batch_roots roots;
    pt_batch_solve(batch, covariances, false, &roots);
    PT_EACH_PAIR (batch, i) {
        double s[9], rotation[9];
        pt_batch_get(covariances, i, s);
        const pt_qcp qcp = pt_batch_get_root(&roots, i);
        doubts[i] = pt_qcp_rotation(&qcp, s, plan->rounding, rotation);
        PT_UNROLL
        for (int e = 0; e < 9; e++) rotations->entries[e][i] = rotation[e];
    }
}

PT_BATCH_FUNCTION void pt_batch_overlap_best(const pt_batch *batch, const pt_batch_matrices *covariances,
                                             pt_batch_overlaps *out) {
    pt_batch_roots roots;
    pt_batch_solve(batch, covariances, true, &roots);
    PT_EACH_PAIR (batch, i) {
        const pt_qcp qcp = pt_batch_get_root(&roots, i);
        out->value[i] = pt_qcp_overlap(&qcp);
        out->doubt[i] = pt_qcp_doubt(&qcp);
    }
}

PT_BATCH_FUNCTION void pt_batch_overlap_rotated(const pt_batch *batch, const pt_batch_matrices *covariances,
                                                const pt_batch_matrices *rotations, const double doubts[PT_BATCH],
                                                pt_batch_overlaps *out) {
    PT_EACH_PAIR (batch, i) {
        double s[9], rotation[9];
        pt_batch_get(covariances, i, s);
        pt_batch_get(rotations, i, rotation);
        out->value[i] = pt_dot9(s, rotation);
        out->doubt[i] = doubts[i] * pt_batch_squares(batch, i);
    }
}

PT_BATCH_FUNCTION void pt_batch_overlap_unfitted(const pt_batch *batch, const pt_batch_matrices *covariances,
                                                 pt_batch_overlaps *out) {
    PT_EACH_PAIR (batch, i) {
        out->value[i] = covariances->entries[0][i] + covariances->entries[4][i] + covariances->entries[8][i];
        out->doubt[i] = 0;
    }
}

/* Enters a permutation in the standings. A NaN counts as no knowledge at all. */
PT_BATCH_FUNCTION void pt_batch_rank(const pt_rmsd_plan *plan, const pt_batch *batch, int32_t permutation,
                                     const pt_batch_overlaps *overlaps, pt_batch_standings *best) {
    const bool first = permutation == 0;
    PT_EACH_PAIR (batch, i) {
        const double value = pt_batch_squares(batch, i) - 2 * overlaps->value[i];
        const double doubt = plan->rounding * pt_batch_squares(batch, i) + 2 * overlaps->doubt[i];
        const double low = pt_greater(value - doubt, -HUGE_VAL), high = pt_lesser(value + doubt, HUGE_VAL);
        if (first) {
            best->least[i] = value, best->low[i] = low, best->high[i] = high, best->next_low[i] = HUGE_VAL;
            best->permutation[i] = 0;
        } else {
            best->permutation[i] = value < best->least[i] ? permutation : best->permutation[i];
            best->least[i] = pt_lesser(value, best->least[i]);
            best->next_low[i] = pt_lesser(best->next_low[i], pt_greater(low, best->low[i]));
            best->low[i] = pt_lesser(low, best->low[i]);
            best->high[i] = pt_lesser(high, best->high[i]);
        }
    }
}

/* A value stands if it is within a tenth of PT_RMSD_ERROR_ANGSTROM, and within a share of 2e-6 of itself. */
PT_BATCH_FUNCTION void pt_batch_judge(const pt_batch *batch, bool symmetry, const pt_batch_standings *best,
                                      double rmsds[PT_BATCH], int32_t permutations[PT_BATCH]) {
    PT_EACH_PAIR (batch, i) {
        const double rmsd = sqrt(pt_greater(best->least[i], 0));
        const double allowed = pt_lesser(PT_RMSD_ERROR_ANGSTROM / 10, 2e-6 * rmsd);
        rmsds[i] = best->high[i] - best->low[i] < 4 * rmsd * allowed ? rmsd : PT_IN_DOUBT;
        permutations[i] = best->permutation[i];
        if (!symmetry) continue;
        const double noise = pt_rmsd_noise(pt_batch_squares(batch, i));
        permutations[i] =
            best->next_low[i] > best->high[i] + 8 * noise * (rmsd + noise) ? permutations[i] : PT_IN_DOUBT;
    }
}

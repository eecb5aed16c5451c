/* The search of pair.h for a batch of pairs, from their covariances.
 *
 * Its rounding differs from that of pair.h, so a choice stands only if it wins by more than both roundings. The two
 * searches then take the same path. A pair with any closer choice is left in doubt, and is done again by pair.h.
 *
 * Besides what batch_steps.h needs, a back end defines:
 *   pt_batch_load(batch, which, sums)   sets double sums[9][PT_BATCH] to a pt_covariance;
 *   pt_batch_fetch(batch, section, term)   gives a term's pt_term_operands;
 *   pt_batch_add_term(batch, operands, sums)   adds their product to the sums. */
#pragma once

#include "kernels/rmsd/batch_steps.h"
#include "kernels/rmsd/groups/measure.h"
#include "kernels/rmsd/groups/pair.h"

/* The choice within the group at hand. Gains are in overlap, over the identity's. */
typedef struct {
    pt_batch_matrices change, best_change;
    double best[PT_BATCH], runner_up[PT_BATCH];
    double least_lead[PT_BATCH], largest_change[PT_BATCH]; /* of all groups so far; the second is squared */
} pt_batch_choice;

typedef struct {
    pt_batch_matrices rotations, covariances;
    double rotation_doubts[PT_BATCH];
    int64_t in_doubt[PT_BATCH];
} pt_batch_search;

PT_BATCH_FUNCTION void pt_batch_start_group(pt_batch_choice *choice, int i) {
    PT_UNROLL
    for (int e = 0; e < 9; e++) choice->change.entries[e][i] = choice->best_change.entries[e][i] = 0;
    choice->best[i] = 0;
    choice->runner_up[i] = -HUGE_VAL;
}

PT_BATCH_FUNCTION void pt_batch_end_permutation(const pt_batch_search *search, pt_batch_choice *choice, int i) {
    double change[9], rotation[9];
    pt_batch_get(&choice->change, i, change);
    pt_batch_get(&search->rotations, i, rotation);
    const double gain = pt_dot9(change, rotation), best = choice->best[i];
    PT_UNROLL
    for (int e = 0; e < 9; e++) {
        const double kept = choice->best_change.entries[e][i];
        choice->best_change.entries[e][i] = gain > best ? change[e] : kept;
        choice->change.entries[e][i] = 0;
    }
    choice->runner_up[i] = pt_greater(choice->runner_up[i], pt_lesser(gain, best));
    choice->best[i] = pt_greater(gain, best);
    choice->largest_change[i] = pt_greater(choice->largest_change[i], pt_dot9(change, change));
}

PT_BATCH_FUNCTION void pt_batch_end_group(pt_batch_search *search, pt_batch_choice *choice, int i) {
    PT_UNROLL
    for (int e = 0; e < 9; e++) search->covariances.entries[e][i] += choice->best_change.entries[e][i];
    choice->least_lead[i] = pt_lesser(choice->least_lead[i], choice->best[i] - choice->runner_up[i]);
    pt_batch_start_group(choice, i);
}

/* Both of the above for a group of two, as nearly all of a protein's are, in half the instructions. */
PT_BATCH_FUNCTION void pt_batch_end_swap(pt_batch_search *search, pt_batch_choice *choice, int i) {
    double change[9], rotation[9];
    pt_batch_get(&choice->change, i, change);
    pt_batch_get(&search->rotations, i, rotation);
    const double gain = pt_dot9(change, rotation), taken = gain > 0;
    PT_UNROLL
    for (int e = 0; e < 9; e++) {
        search->covariances.entries[e][i] = pt_fused(taken, change[e], search->covariances.entries[e][i]);
        choice->change.entries[e][i] = 0;
    }
    choice->least_lead[i] = pt_lesser(choice->least_lead[i], fabs(gain));
    choice->largest_change[i] = pt_greater(choice->largest_change[i], pt_dot9(change, change));
}

/* Operands are fetched one term before they are multiplied. */
PT_BATCH_FUNCTION void pt_batch_try_terms(const pt_batch *batch, const pt_section *section, pt_terms terms,
                                          pt_batch_search *search, pt_batch_choice *choice) {
    pt_term_operands operands = pt_batch_fetch(batch, section, terms.terms[0]);
    for (int32_t k = 0; k < terms.count; k++) {
        const int32_t ends = terms.terms[k].ends;
        const pt_term next = terms.terms[k + 1 < terms.count ? k + 1 : k];
        pt_batch_add_term(batch, &operands, choice->change.entries);
        operands = pt_batch_fetch(batch, section, next);
        if (ends == PT_ENDS_SWAP) {
            PT_EACH_PAIR (batch, i) pt_batch_end_swap(search, choice, i);
        } else if (ends == PT_ENDS_PERMUTATION) {
            PT_EACH_PAIR (batch, i) pt_batch_end_permutation(search, choice, i);
        } else if (ends == PT_ENDS_GROUP) {
            PT_EACH_PAIR (batch, i) {
                pt_batch_end_permutation(search, choice, i);
                pt_batch_end_group(search, choice, i);
            }
        }
    }
}

/* Takes the covariances of a section from the identity to each group's best permutation under the rotations. */
PT_BATCH_FUNCTION void pt_batch_choose(const pt_rmsd_plan *plan, const pt_batch *batch, const pt_section *section,
                                       pt_terms terms, pt_batch_search *search) {
    if (terms.count == 0) return;
    pt_batch_choice choice;
    PT_EACH_PAIR (batch, i) {
        pt_batch_start_group(&choice, i);
        choice.least_lead[i] = HUGE_VAL;
        choice.largest_change[i] = 0;
    }
    pt_batch_try_terms(batch, section, terms, search, &choice);
    /* Errors of δ in a rotation's entries move a lead by at most 6δ |change|. A margin costs little, so it is wide. */
    PT_EACH_PAIR (batch, i) {
        const double from_rotation = (1e-9 + 256 * search->rotation_doubts[i]) * sqrt(choice.largest_change[i]);
        const double from_sums = plan->rounding * pt_batch_squares(batch, i);
        search->in_doubt[i] |= !(choice.least_lead[i] > from_rotation + from_sums);
    }
}

/* Steps 1 to 3. Further rounds change nothing for a pair that has settled. */
PT_BATCH_FUNCTION void pt_batch_fit_groups(const pt_rmsd_plan *plan, const pt_group_plan *groups, const pt_batch *batch,
                                           pt_batch_search *search) {
    pt_batch_load(batch, plan->refit ? PT_OF_STILL_FITTED : PT_OF_FITTED, search->covariances.entries);
    for (int64_t round = 1, changed = 1; changed; round++) {
        pt_batch_fit(plan, batch, &search->covariances, &search->rotations, search->rotation_doubts);
        if (!plan->refit) return;
        const pt_batch_matrices last = search->covariances;
        pt_batch_load(batch, PT_OF_FITTED, search->covariances.entries);
        pt_batch_choose(plan, batch, &plan->fitted, groups->fitted, search);
        changed = 0;
        PT_EACH_PAIR (batch, i) {
            int64_t differs = 0;
            PT_UNROLL
            for (int e = 0; e < 9; e++) differs |= search->covariances.entries[e][i] != last.entries[e][i];
            search->in_doubt[i] |= differs & (round == PT_MOST_ROUNDS / 2);
            changed |= differs & ~search->in_doubt[i];
        }
    }
}

/* Gives RMSDs, or PT_IN_DOUBT. */
PT_BATCH_FUNCTION void pt_batch_measure_groups(const pt_rmsd_plan *plan, const pt_group_plan *groups,
                                               const pt_batch *batch, double rmsds[PT_BATCH]) {
    pt_batch_search search;
    PT_EACH_PAIR (batch, i) {
        PT_UNROLL
        for (int e = 0; e < 9; e++) search.rotations.entries[e][i] = e % 4 == 0;
        search.rotation_doubts[i] = 0;
        search.in_doubt[i] = 0;
    }
    if (plan->fit != PT_FIT_NONE) pt_batch_fit_groups(plan, groups, batch, &search);

    pt_batch_overlaps overlaps;
    if (plan->fit == PT_FIT_MEASURED) {
        pt_batch_overlap_best(batch, &search.covariances, &overlaps);
    } else {
        pt_batch_load(batch, pt_covariance_of_measured(plan), search.covariances.entries);
        pt_batch_choose(plan, batch, &plan->measured, groups->measured, &search);
        pt_batch_overlap_rotated(batch, &search.covariances, &search.rotations, search.rotation_doubts, &overlaps);
    }
    pt_batch_standings standings;
    int32_t permutations[PT_BATCH];
    pt_batch_rank(plan, batch, 0, &overlaps, &standings);
    pt_batch_judge(batch, false, &standings, rmsds, permutations);
    PT_EACH_PAIR (batch, i) rmsds[i] = search.in_doubt[i] ? (double)PT_IN_DOUBT : rmsds[i];
}

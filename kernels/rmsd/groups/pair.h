/* The RMSD of one pair over groups of equivalent atoms, by its definition:
 *
 *   1. Fit on the atoms that no group moves.
 *   2. Give each group the permutation that suits the fitted atoms best under that rotation, and fit again on all.
 *   3. Repeat step 2 until nothing changes.
 *   4. Give each group the permutation that suits the measured atoms best, and measure.
 *
 * A near tie can send that search to another local minimum. So this code gives the same bits on the host and on a GPU:
 * its sums are in a fixed order, and its files are compiled to fuse nothing. */
#pragma once

#include "kernels/rmsd.h"
#include "kernels/rmsd/rotation.h"

/* Each round lowers the fitted atoms' RMSD, and three are usual. */
enum { PT_MOST_ROUNDS = 100 };

/* A centre is held as an offset from a fitted atom, which keeps it accurate far from the origin. */
typedef struct {
    const double *xyz;
    double origin[3], centre[3];
} pt_centred;

typedef struct {
    const pt_rmsd_spec *spec;
    pt_centred row, column;
} pt_centred_pair;

PT_SHARED void pt_centred_get(const pt_centred *frame, int64_t atom, double out[3]) {
    PT_UNROLL
    for (int k = 0; k < 3; k++) out[k] = frame->xyz[3 * atom + k] - frame->origin[k] - frame->centre[k];
}

PT_SHARED pt_centred pt_centred_of(const pt_rmsd_spec *spec, const double *xyz) {
    pt_centred frame = {xyz, {0, 0, 0}, {0, 0, 0}};
    if (!spec->fit_weights) return frame;
    int64_t first = 0;
    while (spec->fit_weights[first] == 0) first++;
    for (int k = 0; k < 3; k++) frame.origin[k] = xyz[3 * first + k];
    double total = 0;
    for (int64_t i = first; i < spec->atoms; i++) {
        total += spec->fit_weights[i];
        PT_UNROLL
        for (int k = 0; k < 3; k++) frame.centre[k] += spec->fit_weights[i] * (xyz[3 * i + k] - frame.origin[k]);
    }
    for (int k = 0; k < 3; k++) frame.centre[k] /= total;
    return frame;
}

PT_SHARED void pt_centred_covary(const pt_centred_pair *pair, double weight, int64_t atom, int64_t partner,
                                 double sum[9]) {
    double a[3], b[3];
    pt_centred_get(&pair->row, atom, a);
    pt_centred_get(&pair->column, partner, b);
    PT_UNROLL
    for (int e = 0; e < 9; e++) sum[e] += weight * a[e / 3] * b[e % 3];
}

/* Adds the covariance of a group's atoms under one of its rows. */
PT_SHARED void pt_group_covary(const pt_centred_pair *pair, const double *weights, pt_symmetry_group group,
                               const int32_t *partners, double sum[9]) {
    const int32_t *atoms = pair->spec->symmetry.table + group.start;
    for (int32_t i = 0; i < group.atoms; i++) pt_centred_covary(pair, weights[atoms[i]], atoms[i], partners[i], sum);
}

/* The row with the greatest overlap; of equals, the first. */
PT_SHARED const int32_t *pt_group_choose(const pt_centred_pair *pair, const double *weights, pt_symmetry_group group,
                                         const double rotation[9]) {
    const int32_t *partners = pair->spec->symmetry.table + group.start, *best = partners;
    double greatest = -HUGE_VAL;
    for (int32_t k = 0; k < group.order; k++, partners += group.atoms) {
        double covariance[9] = {0, 0, 0, 0, 0, 0, 0, 0, 0}, overlap = 0;
        pt_group_covary(pair, weights, group, partners, covariance);
        PT_UNROLL
        for (int e = 0; e < 9; e++) overlap += covariance[e] * rotation[e];
        if (overlap > greatest) greatest = overlap, best = partners;
    }
    return best;
}

/* Steps 1 to 3. Without `refit` there is one fit, on all the atoms in their order. */
PT_SHARED void pt_groups_fit(const pt_centred_pair *pair, double rotation[9]) {
    const pt_rmsd_spec *spec = pair->spec;
    double start[9] = {0, 0, 0, 0, 0, 0, 0, 0, 0}, last[9], next[9];
    for (int64_t i = 0; i < spec->atoms; i++)
        if (!spec->refit || !spec->symmetry.moves[i]) pt_centred_covary(pair, spec->fit_weights[i], i, i, start);
    for (int e = 0; e < 9; e++) next[e] = start[e];
    bool changed = true;
    for (int round = 0; changed && round < PT_MOST_ROUNDS; round++) {
        pt_rotation_by_jacobi(next, rotation);
        for (int e = 0; e < 9; e++) last[e] = next[e], next[e] = start[e];
        for (int64_t g = 0; spec->refit && g < spec->symmetry.group_count; g++) {
            const pt_symmetry_group group = spec->symmetry.groups[g];
            pt_group_covary(pair, spec->fit_weights, group, pt_group_choose(pair, spec->fit_weights, group, rotation),
                            next);
        }
        changed = false;
        for (int e = 0; e < 9; e++) changed |= next[e] != last[e];
    }
}

typedef struct {
    double weight, deviations, squares;
} pt_residual;

PT_SHARED void pt_residual_add(const pt_centred_pair *pair, const double rotation[9], int64_t atom, int64_t partner,
                               pt_residual *sum) {
    const double weight = pair->spec->weights[atom];
    double a[3], b[3], deviation = 0, square = 0;
    pt_centred_get(&pair->row, atom, a);
    pt_centred_get(&pair->column, partner, b);
    PT_UNROLL
    for (int k = 0; k < 3; k++) {
        const double landed = rotation[3 * k] * b[0] + rotation[3 * k + 1] * b[1] + rotation[3 * k + 2] * b[2];
        deviation += (a[k] - landed) * (a[k] - landed);
        square += landed * landed;
    }
    sum->weight += weight;
    sum->deviations += weight * deviation;
    sum->squares += weight * square;
}

/* Step 4. What is only rounding counts as 0. */
PT_SHARED double pt_groups_measure(const pt_centred_pair *pair, const double rotation[9]) {
    const pt_rmsd_spec *spec = pair->spec;
    pt_residual sum = {0, 0, 0};
    for (int64_t i = 0; i < spec->atoms; i++)
        if (!spec->symmetry.moves[i]) pt_residual_add(pair, rotation, i, i, &sum);
    for (int64_t g = 0; g < spec->symmetry.group_count; g++) {
        const pt_symmetry_group group = spec->symmetry.groups[g];
        const int32_t *atoms = spec->symmetry.table + group.start;
        const int32_t *partners = pt_group_choose(pair, spec->weights, group, rotation);
        for (int32_t i = 0; i < group.atoms; i++) pt_residual_add(pair, rotation, atoms[i], partners[i], &sum);
    }
    const double rmsd = sqrt(sum.deviations / sum.weight);
    return rmsd < pt_rmsd_noise(2 * sum.squares / sum.weight) ? 0 : rmsd;
}

/* Also gives the rotation that lays the column's centred frame on the row's. The records are taken in an order of their
 * own, so the value is exactly symmetric in them, whichever way a tie goes. */
PT_SHARED double pt_groups_pair(const pt_rmsd_spec *spec, const double *row, const double *column, double rotation[9]) {
    double turn[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1}, rmsd = 0;
    int64_t k = 0;
    while (k < 3 * spec->atoms && row[k] == column[k]) k++;
    const bool differ = k < 3 * spec->atoms, swap = differ && row[k] > column[k];
    if (differ) {
        const pt_centred_pair pair = {spec, pt_centred_of(spec, swap ? column : row),
                                      pt_centred_of(spec, swap ? row : column)};
        if (spec->fit_weights) pt_groups_fit(&pair, turn);
        rmsd = pt_groups_measure(&pair, turn);
    }
    for (int e = 0; e < 9; e++) rotation[e] = turn[swap ? e % 3 * 3 + e / 3 : e];
    return rmsd;
}

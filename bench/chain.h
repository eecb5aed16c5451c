/* Seeded frames for the RMSD benchmarks: a compact chain with a protein's spacing, shaken by a few Å and turned. */
#pragma once

#include "core/base/random.h"

#include <math.h>

enum { CHAIN_PERMUTATIONS = 8, CHAIN_LEAST_ATOMS = 6 };

/* frames × atoms × 3 */
static inline void make_chains(double *xyz, int64_t frames, int64_t atoms) {
    pt_random motion = {1};
    for (int64_t f = 0; f < frames; f++) {
        pt_random shape = {0};
        const double angle = 2 * M_PI * pt_random_unit(&motion), cosine = cos(angle), sine = sin(angle);
        double link[3] = {0}, at[3];
        for (int64_t i = 0; i < atoms; i++, xyz += 3) {
            for (int axis = 0; axis < 3; axis++) {
                link[axis] = 0.98 * link[axis] + 7.6 * (pt_random_unit(&shape) - 0.5);
                at[axis] = link[axis] + 4 * pt_random_unit(&motion);
            }
            xyz[0] = cosine * at[0] - sine * at[1];
            xyz[1] = sine * at[0] + cosine * at[1];
            xyz[2] = at[2];
        }
    }
}

/* CHAIN_PERMUTATIONS × atoms: every way to swap atoms 0 and 1, 2 and 3, 4 and 5. */
static inline void make_permutations(int32_t *permutations, int64_t atoms) {
    for (int p = 0; p < CHAIN_PERMUTATIONS; p++)
        for (int32_t i = 0; i < atoms; i++) *permutations++ = i < CHAIN_LEAST_ATOMS ? i ^ (p >> i / 2 & 1) : i;
}

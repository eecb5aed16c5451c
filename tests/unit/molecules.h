/* Seeded frames and RMSD specifications, for the tests of the measures and of the variable. */
#pragma once

#include "core/base/random.h"
#include "kernels/rmsd.h"

#include <math.h>
#include <string.h>

enum { MOST_ATOMS = 301, PERMUTATIONS = 6 };

static inline double random_signed(pt_random *random) { return 2 * pt_random_unit(random) - 1; }

/* Moves each coordinate by up to `reach`. */
static inline void shake(pt_random *random, double *xyz, int64_t atoms, double reach) {
    for (int64_t k = 0; k < 3 * atoms; k++) xyz[k] += reach * random_signed(random);
}

static inline void scatter(pt_random *random, double *xyz, int64_t atoms, double reach) {
    memset(xyz, 0, 3 * atoms * sizeof *xyz);
    shake(random, xyz, atoms, reach);
}

/* A turn about each axis, and a shift of up to `reach` along it. */
static inline void move_rigidly(pt_random *random, double *xyz, int64_t atoms, double reach) {
    for (int axis = 0; axis < 3; axis++) {
        const double angle = M_PI * random_signed(random), shift = reach * random_signed(random);
        for (double *atom = xyz; atom < xyz + 3 * atoms; atom += 3) {
            const double u = atom[(axis + 1) % 3], v = atom[(axis + 2) % 3];
            atom[(axis + 1) % 3] = cos(angle) * u - sin(angle) * v;
            atom[(axis + 2) % 3] = sin(angle) * u + cos(angle) * v;
            atom[axis] += shift;
        }
    }
}

/* Every mix of these is a number below MIXES. */
enum { WEIGHTED = 1, SYMMETRY = 2, NO_REFIT = 4, NO_FIT = 8, FIT_APART = 16, MIXES = 24 };

typedef struct {
    pt_rmsd_spec spec;
    double weights[MOST_ATOMS], fit_weights[MOST_ATOMS];
    int32_t permutations[PERMUTATIONS * MOST_ATOMS];
} molecule;

/* For 11 atoms or more. The symmetry turns atoms 0, 1, 2 and swaps 3 with 4 and the last two with each other. A fit
 * apart leaves out atoms 3, 4 and 5, and the last two are then only fitted. */
static inline pt_rmsd_spec *describe_molecule(molecule *m, int32_t atoms, int mix) {
    for (int32_t i = 0; i < atoms; i++) {
        const bool is_last = i >= atoms - 2;
        const double weight = !(mix & WEIGHTED) ? 1 : i < 3 ? 1.008 : i < 5 || is_last ? 15.999 : 12 + i % 3;
        m->weights[i] = (mix & FIT_APART) && is_last ? 0 : weight;
        m->fit_weights[i] = (mix & FIT_APART) && i >= 3 && i <= 5 ? 0 : weight;
        for (int p = 0; p < PERMUTATIONS; p++) {
            const int32_t swapped = i == 3 || i == 4 ? 7 - i : is_last ? 2 * atoms - 3 - i : i;
            m->permutations[p * atoms + i] = i < 3 ? (i + p) % 3 : p >= 3 ? swapped : i;
        }
    }
    m->spec = (pt_rmsd_spec){.atoms = atoms,
                             .weights = m->weights,
                             .fit_weights = mix & NO_FIT ? NULL : m->fit_weights,
                             .permutations = mix & SYMMETRY ? m->permutations : NULL,
                             .permutation_count = mix & SYMMETRY ? PERMUTATIONS : 0,
                             .refit = !(mix & NO_REFIT),
                             .precision = PT_FLOAT64};
    return &m->spec;
}

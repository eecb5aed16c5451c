/* Seeded trials of the collective variable against the plain float64 pair, for the host's tests and the GPU's. */
#pragma once

#include "pairtile.h"
#include "tests/unit/check.h"
#include "tests/unit/molecules.h"

/* What a call reads and writes, in one piece so that it is easy to copy. */
typedef struct {
    double positions[3 * MOST_ATOMS], rmsd, gradients[3 * MOST_ATOMS];
    int32_t best;
} call;

typedef struct {
    molecule molecule;
    pt_random random;
    double reference[3 * MOST_ATOMS], frame[3 * MOST_ATOMS]; /* atoms × 3 */
    pt_variable *variable;
} trial;

static inline void to_planes(const double *xyz, int64_t atoms, double *planes) {
    for (int64_t k = 0; k < 3 * atoms; k++) planes[k % 3 * atoms + k / 3] = xyz[k];
}

static inline void start_trial(trial *t, const char *backend, int atoms, int mix) {
    const pt_rmsd_spec *spec = describe_molecule(&t->molecule, atoms, mix);
    t->random = (pt_random){mix};
    double planes[3 * MOST_ATOMS];
    scatter(&t->random, t->reference, atoms, 10);
    to_planes(t->reference, atoms, planes);
    const pt_variable_options options = {.backend = backend,
                                         .atoms = atoms,
                                         .reference = planes,
                                         .weights = mix & (WEIGHTED | FIT_APART) ? spec->weights : NULL,
                                         .fit_weights = mix & FIT_APART ? spec->fit_weights : NULL,
                                         .no_fit = !spec->fit_weights,
                                         .permutations = spec->permutations,
                                         .permutation_count = spec->permutation_count,
                                         .no_refit = !spec->refit};
    assert_ok(pt_variable_create(&options, &t->variable, err));
}

/* Step 0 is the reference itself, moved if there is a fit. Later steps are permuted and shaken too. */
static inline void make_step(trial *t, int step, call *c) {
    const int64_t atoms = t->molecule.spec.atoms;
    const int32_t *permutation = t->molecule.permutations + step % PERMUTATIONS * atoms;
    for (int64_t k = 0; k < 3 * atoms; k++) t->frame[k] = t->reference[3 * permutation[k / 3] + k % 3];
    shake(&t->random, t->frame, atoms, 0.2 * step);
    if (t->molecule.spec.fit_weights) move_rigidly(&t->random, t->frame, atoms, 100);
    memset(c, 0xff, sizeof *c);
    to_planes(t->frame, atoms, c->positions);
}

static inline void check_step(const trial *t, const call *c) {
    const int64_t atoms = t->molecule.spec.atoms;
    double gradient[3 * MOST_ATOMS];
    int32_t best;
    const double rmsd = pt_rmsd_pair(&t->molecule.spec, t->frame, t->reference, &best, gradient);
    assert_near(c->rmsd, rmsd, 1e-10 * rmsd);
    assert_int_equal(c->best, best);
    for (int64_t k = 0; k < 3 * atoms; k++) assert_near(c->gradients[k % 3 * atoms + k / 3], gradient[k], 1e-10);
}

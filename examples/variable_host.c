/* The RMSD as a collective variable, in host memory: a harmonic restraint pulls a bent molecule to its reference. */
#define PAIRTILE_NO_MPI
#include <pairtile.h>

#include <stdio.h>

enum { ATOMS = 4, STEPS = 5 };

int main(void) {
    /* x…x y…y z…z. Atoms 0 and 1 are equivalent, and the molecule starts with them the other way round. */
    const double reference[3 * ATOMS] = {0, 1, 0, 0, 0, 0, 2, 0, 0, 0, 0, 3};
    double positions[3 * ATOMS] = {1, 0, 0, 0, 0, 0, 2, 1, 0, 0, 0, 4};
    const int32_t permutations[2 * ATOMS] = {0, 1, 2, 3, 1, 0, 2, 3};
    const pt_variable_options options = {
        .atoms = ATOMS, .reference = reference, .permutations = permutations, .permutation_count = 2};

    pt_variable *variable;
    pt_error err = {0};
    pt_variable_create(&options, &variable, &err);
    for (int step = 0; step < STEPS && !err.status; step++) {
        double rmsd, gradients[3 * ATOMS];
        int32_t best;
        if (pt_variable_compute(variable, positions, &rmsd, &best, gradients, NULL, &err)) break;
        printf("step %d: RMSD %.6f, permutation %d\n", step, rmsd, best);
        /* The restraint's energy is k RMSD² / 2, and its force −k RMSD × the gradient. */
        const double k = 2;
        for (int i = 0; i < 3 * ATOMS; i++) positions[i] -= k * rmsd * gradients[i];
    }
    pt_variable_destroy(variable);
    if (err.status) fprintf(stderr, "variable_host: %s\n", err.message);
    return err.status;
}

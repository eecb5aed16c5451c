/* Making and checking the specification of an RMSD. */
#include "kernels/rmsd.h"

#include "core/base/memory.h"
#include "core/base/sizes.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static pt_status check_weights(const char *name, const double *weights, int64_t atoms, pt_error *err) {
    if (!weights) return PT_OK;
    double total = 0;
    for (int64_t i = 0; i < atoms; i++) {
        if (!(weights[i] >= 0 && isfinite(weights[i])))
            return pt_fail(err, PT_EDATA, "%s: atom %" PRId64 " has %g; give finite weights of 0 or more", name, i,
                           weights[i]);
        total += weights[i];
    }
    if (!(total > 0 && isfinite(total)))
        return pt_fail(err, PT_EDATA, "%s add up to %g; their sum must be above 0, and finite", name, total);
    return PT_OK;
}

static bool differ(const double *weights, int64_t i, int64_t j) { return weights && weights[i] != weights[j]; }

/* `seen_in` holds, for each atom, 1 + the last permutation that named it. */
static pt_status check_permutation(const pt_rmsd_options *options, int64_t atoms, int32_t p, int32_t *seen_in,
                                   pt_error *err) {
    for (int32_t i = 0; i < atoms; i++) {
        const int32_t j = options->permutations[p * atoms + i];
        if (j < 0 || j >= atoms)
            return pt_fail(err, PT_EDATA, "permutation %d: entry %d is %d; atoms count from 0 to %" PRId64, p, i, j,
                           atoms - 1);
        if (seen_in[j] == p + 1)
            return pt_fail(err, PT_EDATA, "permutation %d names atom %d twice; list every atom once", p, j);
        if (p == 0 && j != i) return pt_fail(err, PT_EDATA, "permutation 0 moves atom %d; put the identity first", i);
        if (differ(options->weights, i, j) || differ(options->fit_weights, i, j))
            return pt_fail(err, PT_EDATA,
                           "permutation %d pairs atoms %d and %d, whose weights differ; equivalent atoms need equal "
                           "weights and equal fit_weights",
                           p, i, j);
        seen_in[j] = p + 1;
    }
    return PT_OK;
}

static pt_status check_options(const pt_rmsd_options *options, int64_t atoms, pt_error *err) {
    if (options->permutation_count < 0 || options->permutation_count > PT_MAX_PERMUTATIONS)
        return pt_fail(err, PT_EUSAGE, "permutation_count is %" PRId64 "; set it from 0 to %d",
                       options->permutation_count, PT_MAX_PERMUTATIONS);
    if (!options->permutations != !options->permutation_count)
        return pt_fail(err, PT_EUSAGE, "permutations and permutation_count go together; set both, or neither");
    if (options->no_fit && options->fit_weights)
        return pt_fail(err, PT_EUSAGE, "no_fit is set and fit_weights is given; drop one of them");
    if (options->precision && options->precision != PT_FLOAT32 && options->precision != PT_FLOAT64)
        return pt_fail(err, PT_EUSAGE, "precision must be PT_FLOAT32 or PT_FLOAT64");
    PT_TRY(check_weights("weights", options->weights, atoms, err));
    PT_TRY(check_weights("fit_weights", options->fit_weights, atoms, err));
    int32_t *seen_in = pt_alloc(atoms, sizeof *seen_in, err);
    for (int32_t p = 0; seen_in && p < options->permutation_count; p++)
        if (check_permutation(options, atoms, p, seen_in, err)) break;
    free(seen_in);
    return err->status;
}

void *pt_rmsd_spec_create(int64_t atoms, const pt_rmsd_options *options, pt_rmsd_spec *spec, pt_error *err) {
    double *ones = check_options(options, atoms, err) ? NULL : pt_alloc(atoms, sizeof *ones, err);
    if (!ones) return NULL;
    for (int64_t i = 0; i < atoms; i++) ones[i] = 1;
    *spec = (pt_rmsd_spec){.atoms = atoms,
                           .weights = options->weights ? options->weights : ones,
                           .permutations = options->permutations,
                           .permutation_count = options->permutation_count,
                           .refit = !options->no_refit,
                           .precision = options->precision ? options->precision : PT_FLOAT64};
    if (!options->no_fit) spec->fit_weights = options->fit_weights ? options->fit_weights : spec->weights;
    return ones;
}

void *pt_rmsd_spec_copy(const pt_rmsd_spec *from, pt_rmsd_spec *to, pt_error *err) {
    const size_t weight_bytes = from->atoms * sizeof(double);
    const size_t permutation_bytes = from->permutation_count * from->atoms * sizeof(int32_t);
    char *arrays = pt_alloc(1, 2 * weight_bytes + permutation_bytes, err);
    if (!arrays) return NULL;
    *to = *from;
    to->weights = memcpy(arrays, from->weights, weight_bytes);
    if (from->fit_weights) to->fit_weights = memcpy(arrays + weight_bytes, from->fit_weights, weight_bytes);
    if (from->permutations) to->permutations = memcpy(arrays + 2 * weight_bytes, from->permutations, permutation_bytes);
    return arrays;
}

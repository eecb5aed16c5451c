/* Making and checking the specification of an RMSD. */
#include "kernels/rmsd.h"

#include "core/base/memory.h"
#include "core/base/sizes.h"
#include "kernels/rmsd/groups/symmetry.h"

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

static pt_status check_symmetry(const pt_rmsd_options *options, int64_t atoms, pt_error *err) {
    const pt_symmetry *symmetry = options->symmetry;
    if (options->permutations) return pt_fail(err, PT_EUSAGE, "permutations and symmetry are both set; drop one");
    if (symmetry->frame_atoms != atoms)
        return pt_fail(err, PT_EUSAGE, "the symmetry is of %" PRId64 " atoms, but a frame has %" PRId64,
                       symmetry->frame_atoms, atoms);
    for (int64_t g = 0; g < symmetry->group_count; g++) {
        const pt_symmetry_group group = symmetry->groups[g];
        const int32_t *rows = symmetry->table + group.start;
        for (int32_t k = group.atoms; k < group.order * group.atoms; k++) {
            const int32_t i = rows[k % group.atoms], j = rows[k];
            if (differ(options->weights, i, j) || differ(options->fit_weights, i, j))
                return pt_fail(err, PT_EDATA,
                               "the symmetry pairs atoms %d and %d, whose weights differ; give pt_symmetry_find() the "
                               "same weights and fit_weights",
                               i, j);
        }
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
    if (options->tolerance != 0 && !(options->tolerance >= PT_RMSD_LEAST_TOLERANCE && isfinite(options->tolerance)))
        return pt_fail(err, PT_EUSAGE, "\"tolerance\" is %g; it must be finite and at least %g angstrom",
                       options->tolerance, PT_RMSD_LEAST_TOLERANCE);
    PT_TRY(check_weights("weights", options->weights, atoms, err));
    PT_TRY(check_weights("fit_weights", options->fit_weights, atoms, err));
    if (options->symmetry) return check_symmetry(options, atoms, err);
    int32_t *seen_in = pt_alloc(atoms, sizeof *seen_in, err);
    for (int32_t p = 0; seen_in && p < options->permutation_count; p++)
        if (check_permutation(options, atoms, p, seen_in, err)) break;
    free(seen_in);
    return err->status;
}

void *pt_rmsd_spec_create(int64_t atoms, const pt_rmsd_options *options, pt_rmsd_spec *spec, pt_error *err) {
    if (check_options(options, atoms, err)) return NULL;
    const int64_t products = options->symmetry ? pt_symmetry_permutation_count(options->symmetry) : 0;
    double *ones = pt_alloc(atoms, sizeof *ones + products * sizeof(int32_t), err);
    if (!ones) return NULL;
    for (int64_t i = 0; i < atoms; i++) ones[i] = 1;
    *spec = (pt_rmsd_spec){.atoms = atoms,
                           .weights = options->weights ? options->weights : ones,
                           .permutations = options->permutations,
                           .permutation_count = options->permutation_count,
                           .refit = !options->no_refit,
                           .tolerance = options->tolerance,
                           .precision = options->precision ? options->precision : PT_FLOAT64};
    if (!options->no_fit) spec->fit_weights = options->fit_weights ? options->fit_weights : spec->weights;
    if (products > 0) {
        int32_t *permutations = (int32_t *)(ones + atoms);
        pt_symmetry_multiply(options->symmetry, permutations);
        spec->permutations = permutations;
        spec->permutation_count = products;
    } else if (options->symmetry) {
        spec->symmetry = *options->symmetry;
    }
    if (!pt_rmsd_check_search(spec, err)) return ones;
    free(ones);
    return NULL;
}

size_t pt_rmsd_spec_bytes(const pt_rmsd_spec *spec) {
    const pt_symmetry *symmetry = &spec->symmetry;
    const size_t indices = spec->permutation_count * spec->atoms + symmetry->table_length;
    return spec->atoms * (2 * sizeof(double) + sizeof(bool)) + indices * sizeof(int32_t) +
           symmetry->group_count * sizeof(pt_symmetry_group);
}

/* Copies an array to `*next`, and moves that past it. NULL stays NULL. */
static const void *append(pt_device *device, char **next, const void *array, size_t bytes) {
    if (!array) return NULL;
    char *copy = *next;
    *next += bytes;
    if (!device) return memcpy(copy, array, bytes);
    device->backend->copy(device, copy, array, bytes);
    return copy;
}

pt_rmsd_spec pt_rmsd_spec_copy_to(const pt_rmsd_spec *from, pt_device *device, void *memory) {
    pt_rmsd_spec to = *from;
    pt_symmetry *symmetry = &to.symmetry;
    char *next = memory;
    to.weights = append(device, &next, to.weights, to.atoms * sizeof(double));
    to.fit_weights = append(device, &next, to.fit_weights, to.atoms * sizeof(double));
    to.permutations = append(device, &next, to.permutations, to.permutation_count * to.atoms * sizeof(int32_t));
    symmetry->groups = append(device, &next, symmetry->groups, symmetry->group_count * sizeof(pt_symmetry_group));
    symmetry->table = append(device, &next, symmetry->table, symmetry->table_length * sizeof(int32_t));
    symmetry->moves = append(device, &next, symmetry->moves, to.atoms * sizeof(bool));
    return to;
}

void *pt_rmsd_spec_copy(const pt_rmsd_spec *from, pt_rmsd_spec *to, pt_error *err) {
    void *arrays = pt_alloc(1, pt_rmsd_spec_bytes(from), err);
    if (arrays) *to = pt_rmsd_spec_copy_to(from, NULL, arrays);
    return arrays;
}

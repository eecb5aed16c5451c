/* The collective variable's public calls: checking the options, and setting up all the memory that it will need. */
#include "kernels/variable.h"

#include "core/base/memory.h"
#include "core/base/sizes.h"

#include <inttypes.h>
#include <stdlib.h>

static pt_status check_counts(const pt_variable_options *options, pt_error *err) {
    if (options->atoms < 1 || options->atoms > PT_MAX_WIDTH)
        return pt_fail(err, PT_EUSAGE, "atoms is %" PRId64 "; set it from 1 to %d", options->atoms, PT_MAX_WIDTH);
    if (options->permutation_count < 0 || options->permutation_count > PT_MAX_PERMUTATIONS)
        return pt_fail(err, PT_EUSAGE, "permutation_count is %" PRId64 "; set it from 0 to %d",
                       options->permutation_count, PT_MAX_PERMUTATIONS);
    if (!options->permutations != !options->permutation_count)
        return pt_fail(err, PT_EUSAGE, "permutations and permutation_count go together; set both, or neither");
    if (!options->reference) return pt_fail(err, PT_EUSAGE, "reference is NULL; give atoms × 3 coordinates");
    if (options->no_fit && options->fit_weights)
        return pt_fail(err, PT_EUSAGE, "no_fit is set and fit_weights is given; drop one of them");
    if (options->device < 0) return pt_fail(err, PT_EUSAGE, "device is %d; GPUs count from 0", options->device);
    return PT_OK;
}

static pt_status check_reference(const pt_variable_options *options, pt_error *err) {
    for (int64_t k = 0; k < 3 * options->atoms; k++)
        if (!isfinite(options->reference[k]))
            return pt_fail(err, PT_EDATA, "reference: %c of atom %" PRId64 " is %g; give finite coordinates",
                           "xyz"[k / options->atoms], k % options->atoms, options->reference[k]);
    return PT_OK;
}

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
static pt_status check_permutation(const pt_variable_options *options, int32_t p, int32_t *seen_in, pt_error *err) {
    for (int32_t i = 0; i < options->atoms; i++) {
        const int32_t j = options->permutations[p * options->atoms + i];
        if (j < 0 || j >= options->atoms)
            return pt_fail(err, PT_EDATA, "permutation %d: entry %d is %d; atoms count from 0 to %" PRId64, p, i, j,
                           options->atoms - 1);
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

static pt_status check_options(const pt_variable_options *options, pt_error *err) {
    if (check_counts(options, err) || check_reference(options, err) ||
        check_weights("weights", options->weights, options->atoms, err) ||
        check_weights("fit_weights", options->fit_weights, options->atoms, err))
        return err->status;
    int32_t *seen_in = pt_alloc(options->atoms, sizeof *seen_in, err);
    for (int32_t p = 0; seen_in && p < options->permutation_count; p++)
        if (check_permutation(options, p, seen_in, err)) break;
    free(seen_in);
    return err->status;
}

static pt_status make_plan(pt_variable *variable, const pt_variable_options *options, pt_error *err) {
    double *ones = pt_alloc(options->atoms, sizeof *ones, err);
    if (!ones) return PT_ENOMEM;
    for (int64_t i = 0; i < options->atoms; i++) ones[i] = 1;
    pt_rmsd_spec spec = {.atoms = options->atoms,
                         .weights = options->weights ? options->weights : ones,
                         .permutations = options->permutations,
                         .permutation_count = options->permutation_count,
                         .refit = !options->no_refit};
    if (!options->no_fit) spec.fit_weights = options->fit_weights ? options->fit_weights : spec.weights;
    pt_rmsd_plan_create(variable->device, &spec, &variable->plan, err);
    free(ones);
    return err->status;
}

/* One allocation, which starts with the positions' slots, holds all that a call works in. */
static pt_status allocate_workspace(pt_variable *variable, pt_error *err) {
    const size_t frame_doubles = 3 * (size_t)variable->plan.slots;
    const size_t bytes =
        (2 * frame_doubles + 2) * sizeof(double) + variable->plan.permutation_count * sizeof(pt_overlay);
    double *memory = variable->device->backend->allocate(variable->device, bytes, err);
    if (!memory) return PT_ENOMEM;
    variable->slots[PT_POSITIONS] = memory;
    variable->slots[PT_REFERENCE] = memory + frame_doubles;
    variable->squares = memory + 2 * frame_doubles;
    variable->overlays = (pt_overlay *)(variable->squares + 2);
    return PT_OK;
}

static pt_status load_reference(const pt_variable *variable, const double *reference, pt_error *err) {
    pt_device *device = variable->device;
    const size_t bytes = 3 * sizeof *reference * variable->plan.atoms;
    double *uploaded = device->backend->allocate(device, bytes, err);
    if (!uploaded) return PT_ENOMEM;
    device->backend->copy(device, uploaded, reference, bytes);
    device->backend->variable->start(variable, uploaded);
    device->backend->wait(device, err);
    device->backend->release(device, uploaded);
    return err->status;
}

pt_status pt_variable_create(const pt_variable_options *options, pt_variable **variable, pt_error *err) {
    *variable = NULL;
    *err = (pt_error){0};
    const pt_backend *backend;
    if (check_options(options, err) || pt_backend_find(options->backend ? options->backend : "cpu", &backend, err))
        return err->status;
    pt_variable *made = pt_alloc(1, sizeof *made, err);
    if (!made) return PT_ENOMEM;
    if (backend->open(options->device, 0, &made->device, err) || make_plan(made, options, err) ||
        allocate_workspace(made, err) || load_reference(made, options->reference, err))
        pt_variable_destroy(made);
    else
        *variable = made;
    return err->status;
}

pt_status pt_variable_compute(pt_variable *variable, const double *positions, double *rmsd, int32_t *best_permutation,
                              double *gradients, void *stream, pt_error *err) {
    err->status = PT_OK;
    if (!variable || !positions || !rmsd)
        return pt_fail(err, PT_EUSAGE, "pt_variable_compute needs a variable, positions and a place for the RMSD");
    const pt_variable_outputs outputs = {rmsd, best_permutation, gradients};
    return variable->device->backend->variable->compute(variable, positions, outputs, stream, err);
}

void pt_variable_destroy(pt_variable *variable) {
    if (variable && variable->device) {
        pt_device *device = variable->device;
        device->backend->release(device, variable->slots[PT_POSITIONS]);
        pt_rmsd_plan_release(&variable->plan, device);
        device->backend->close(device);
    }
    free(variable);
}

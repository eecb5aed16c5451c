/* The collective variable's public calls: checking the options, and setting up all the memory that it will need. */
#include "kernels/variable.h"

#include "core/base/memory.h"
#include "core/base/sizes.h"
#include "kernels/backends.h"

#include <inttypes.h>
#include <stdlib.h>

static pt_status check_counts(const pt_variable_options *options, pt_error *err) {
    if (options->atoms < 1 || options->atoms > PT_MAX_WIDTH)
        return pt_fail(err, PT_EUSAGE, "atoms is %" PRId64 "; set it from 1 to %d", options->atoms, PT_MAX_WIDTH);
    if (!options->reference) return pt_fail(err, PT_EUSAGE, "reference is NULL; give atoms × 3 coordinates");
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

static pt_status check_options(const pt_variable_options *options, pt_rmsd_spec *spec, void **arrays, pt_error *err) {
    PT_TRY(check_counts(options, err));
    PT_TRY(check_reference(options, err));
    const pt_rmsd_options rmsd = {.weights = options->weights,
                                  .fit_weights = options->fit_weights,
                                  .no_fit = options->no_fit,
                                  .no_refit = options->no_refit,
                                  .permutations = options->permutations,
                                  .permutation_count = options->permutation_count};
    *arrays = pt_rmsd_spec_create(options->atoms, &rmsd, spec, err);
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

static pt_status set_up(pt_variable *variable, const pt_variable_options *options, const pt_rmsd_spec *spec,
                        pt_error *err) {
    const pt_backend *backend;
    PT_TRY(pt_backend_find(options->backend ? options->backend : "cpu", &backend, err));
    PT_TRY(backend->open(options->device, 0, &variable->device, err));
    PT_TRY(pt_rmsd_plan_create(variable->device, spec, &variable->plan, err));
    PT_TRY(allocate_workspace(variable, err));
    return load_reference(variable, options->reference, err);
}

pt_status pt_variable_create(const pt_variable_options *options, pt_variable **variable, pt_error *err) {
    *variable = NULL;
    *err = (pt_error){0};
    pt_rmsd_spec spec;
    void *arrays = NULL;
    PT_TRY(check_options(options, &spec, &arrays, err));
    pt_variable *made = pt_alloc(1, sizeof *made, err);
    if (!made || set_up(made, options, &spec, err))
        pt_variable_destroy(made);
    else
        *variable = made;
    free(arrays);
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

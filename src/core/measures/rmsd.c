/* The RMSD of frames, as a problem: both its entries and its metric. */
#include "core/measures/rmsd.h"

#include "core/base/memory.h"

#include <stdlib.h>

typedef struct {
    pt_problem base;
    pt_rmsd_spec spec;
    void *arrays; /* of the specification */
} rmsd_problem;

static double exact_rmsd(const void *spec, const void *a, const void *b) {
    return pt_rmsd_pair(spec, a, b, NULL, NULL);
}

static pt_status prepare_entries(pt_problem *problem, pt_error *err) {
    pt_device *device = problem->session->device;
    return device->backend->measure_rmsd(device, &((rmsd_problem *)problem)->spec, &problem->measure, err);
}

static pt_status prepare_metric(pt_problem *problem, pt_error *err) {
    const rmsd_problem *self = (rmsd_problem *)problem;
    pt_device *device = problem->session->device;
    pt_rmsd_spec spec = self->spec;
    spec.precision = PT_FLOAT32;
    spec.best_permutation = spec.gradients = false;
    problem->metric = (pt_metric){.absolute_error = PT_RMSD_ERROR_ANGSTROM,
                                  .relative_error = 2 * pt_real_roundoff(PT_FLOAT32),
                                  .exact = exact_rmsd,
                                  .self = &self->spec};
    return device->backend->measure_rmsd(device, &spec, &problem->metric.measure, err);
}

static void destroy(pt_problem *problem) {
    free(((rmsd_problem *)problem)->arrays);
    free(problem);
}

static const pt_problem_kind kind = {"frame", "angstrom", prepare_entries, prepare_metric, destroy};

pt_status pt_rmsd_problem_new(pt_session *session, const pt_items *frames, const pt_items *others,
                              const pt_rmsd_spec *spec, pt_problem **problem, pt_error *err) {
    rmsd_problem *self = pt_alloc(1, sizeof *self, err);
    if (!self) return PT_ENOMEM;
    self->base = pt_problem_of(&kind, session, frames, others, spec->precision);
    self->arrays = pt_rmsd_spec_copy(spec, &self->spec, err);
    if (!self->arrays) {
        free(self);
        return PT_ENOMEM;
    }
    *problem = &self->base;
    return PT_OK;
}

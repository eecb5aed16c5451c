/* The RMSD of frames, as a problem: both its entries and its metric. */
#include "core/measures/rmsd.h"

#include "core/base/memory.h"

#include <stdlib.h>

typedef struct {
    pt_problem base;
    pt_rmsd_spec spec;
    void *arrays; /* of the specification */
    pt_rmsd_method method;
} rmsd_problem;

static double exact_rmsd(const void *spec, const void *a, const void *b) {
    return pt_rmsd_pair(spec, a, b, NULL, NULL);
}

static pt_status prepare_entries(pt_problem *problem, pt_error *err) {
    rmsd_problem *self = (rmsd_problem *)problem;
    pt_device *device = problem->session->device;
    if (self->spec.tolerance > 0) return pt_rmsd_choose_measure(problem, &self->spec, &self->method, err);
    return device->backend->measure_rmsd(device, &self->spec, &problem->measure, err);
}

static pt_rmsd_spec metric_spec(const pt_rmsd_spec *of_entries) {
    pt_rmsd_spec spec = *of_entries;
    spec.precision = PT_FLOAT32;
    spec.best_permutation = spec.gradients = false;
    return spec;
}

static pt_status open_fast(const pt_problem *problem, pt_demand demand, pt_measure **fast, pt_error *err) {
    demand.absolute += 2 * PT_RMSD_ERROR_ANGSTROM; /* the accurate measure's own interval */
    return pt_rmsd_create_fast(problem, metric_spec(&((const rmsd_problem *)problem)->spec), demand, fast, err);
}

static pt_status prepare_metric(pt_problem *problem, pt_error *err) {
    pt_device *device = problem->session->device;
    const pt_rmsd_spec spec = metric_spec(&((const rmsd_problem *)problem)->spec);
    problem->metric = (pt_metric){.absolute_error = PT_RMSD_ERROR_ANGSTROM,
                                  .relative_error = 2 * pt_real_roundoff(PT_FLOAT32),
                                  .exact = exact_rmsd,
                                  .self = &((rmsd_problem *)problem)->spec,
                                  .open_fast = pt_rmsd_has_fast(problem, &spec) ? open_fast : NULL};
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
    if (pt_rmsd_is_searched(spec)) self->base.cpu_slab_bytes *= 2; /* its slabs keep the records too */
    const pt_rmsd_spec of_metric = metric_spec(spec);
    self->base.cpu_fast_bytes = pt_rmsd_can_be_fast(&of_metric) ? self->base.cpu_slab_bytes / 2 : 0;
    self->arrays = pt_rmsd_spec_copy(spec, &self->spec, err);
    if (!self->arrays) {
        free(self);
        return PT_ENOMEM;
    }
    *problem = &self->base;
    return PT_OK;
}

pt_rmsd_method pt_rmsd_problem_method(const pt_problem *problem) { return ((const rmsd_problem *)problem)->method; }

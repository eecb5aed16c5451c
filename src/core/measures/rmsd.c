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

static pt_rmsd_spec metric_spec(const pt_rmsd_spec *of_entries) {
    pt_rmsd_spec spec = *of_entries;
    spec.precision = PT_FLOAT32;
    spec.best_permutation = spec.gradients = false;
    return spec;
}

static bool has_fast_measure(const pt_problem *problem, const pt_rmsd_spec *spec) {
    const bool is_tuned = problem->session->device->backend->feature_methods;
    return is_tuned && pt_rmsd_can_be_fast(spec);
}

/* The sample is spread evenly over the frames, and is the same on every rank. */
static pt_status create_fast_measure(const pt_problem *problem, pt_rmsd_spec spec, pt_measure **fast, pt_error *err) {
    enum { MOST_SAMPLED = 32, MOST_SAMPLE_BYTES = 4 << 20 };
    const pt_items *frames = problem->items;
    pt_device *device = problem->session->device;
    const int64_t count = pt_max(1, pt_min(MOST_SAMPLED, MOST_SAMPLE_BYTES / (int64_t)frames->record_bytes));
    int64_t chosen[MOST_SAMPLED];
    for (int64_t i = 0; i < count; i++) chosen[i] = frames->count * (2 * i + 1) / (2 * count);
    const pt_view view = pt_view_select(pt_items_view(frames), chosen, count);
    double *sample = pt_alloc(count, frames->record_bytes, err);
    spec.sample = sample;
    spec.sample_count = count;
    if (sample && !pt_view_read(&view, 1, sample, err)) device->backend->measure_rmsd(device, &spec, fast, err);
    free(sample);
    return err->status;
}

static pt_status open_fast(const pt_problem *problem, pt_demand demand, pt_measure **fast, pt_error *err) {
    pt_rmsd_spec spec = metric_spec(&((const rmsd_problem *)problem)->spec);
    spec.demand = demand;
    spec.demand.absolute += 2 * PT_RMSD_ERROR_ANGSTROM; /* the accurate measure's own interval */
    return create_fast_measure(problem, spec, fast, err);
}

static pt_status prepare_metric(pt_problem *problem, pt_error *err) {
    pt_device *device = problem->session->device;
    const pt_rmsd_spec spec = metric_spec(&((const rmsd_problem *)problem)->spec);
    problem->metric = (pt_metric){.absolute_error = PT_RMSD_ERROR_ANGSTROM,
                                  .relative_error = 2 * pt_real_roundoff(PT_FLOAT32),
                                  .exact = exact_rmsd,
                                  .self = &((rmsd_problem *)problem)->spec,
                                  .open_fast = has_fast_measure(problem, &spec) ? open_fast : NULL};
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

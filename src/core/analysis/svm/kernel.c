/* The kernel as the solver takes it. */
#include "core/analysis/svm/kernel.h"

#include "core/base/memory.h"

#include <stdlib.h>

static void set_centering(pt_svm_kernel *kernel, bool center) {
    if (!kernel->channels || kernel->channels->options.center == center) return;
    kernel->channels->options.center = center;
    pt_problem_unprepare(kernel->problem);
}

static void drop_exponent(pt_svm_kernel *kernel) {
    if (!kernel->exponent) return;
    pt_engine_forget(kernel->problem->session->engine);
    pt_measure_destroy(kernel->exponent);
    kernel->exponent = NULL;
}

pt_status pt_svm_kernel_open(pt_svm_kernel *kernel, pt_problem *problem, pt_error *err) {
    pt_kernel_problem *channels = pt_as_kernel_problem(problem);
    *kernel = (pt_svm_kernel){problem, channels, .factor = 1, .centered = channels && channels->options.center};
    if (!channels) return PT_OK;
    set_centering(kernel, false);
    kernel->gammas = pt_alloc(channels->count, sizeof *kernel->gammas, err);
    for (size_t c = 0; kernel->gammas && c < channels->count; c++) kernel->gammas[c] = channels->channels[c].gamma;
    return err->status;
}

void pt_svm_kernel_close(pt_svm_kernel *kernel) {
    drop_exponent(kernel);
    set_centering(kernel, kernel->centered);
    free(kernel->gammas);
}

bool pt_svm_kernel_is_exponential(const pt_svm_kernel *kernel) {
    const pt_kernel_problem *channels = kernel->channels;
    if (!channels || channels->options.combine != PT_COMBINE_PRODUCT) return false;
    /* The exponent's measure is made from the entries' own, which must be the back end's dense one. */
    if (channels->options.by_definition) return false;
    for (size_t c = 0; c < channels->count; c++)
        if (!pt_kernel_has_gamma(channels->channels[c].kernel) || channels->channels[c].sparse) return false;
    return true;
}

void pt_svm_kernel_scale(pt_svm_kernel *kernel, double factor) {
    drop_exponent(kernel);
    if (factor == kernel->factor) return;
    kernel->factor = factor;
    for (size_t c = 0; c < kernel->channels->count; c++) {
        pt_channel *channel = &kernel->channels->channels[c];
        if (pt_kernel_has_gamma(channel->kernel)) channel->gamma = kernel->gammas[c] * factor;
    }
    pt_kernel_changed(kernel->channels);
}

/* The exponent is computed by the methods that keep the kernel's tolerance. `normalize` does nothing to exp(−t). */
pt_status pt_svm_kernel_pass(pt_svm_kernel *kernel, bool exponent, pt_pass *pass, pt_error *err) {
    pt_problem *problem = kernel->problem;
    PT_TRY(pt_problem_prepare_entries(problem, err));
    *pass = (pt_pass){.measure = problem->measure, .finish = problem->finish, .local = true};
    if (!exponent) return PT_OK;
    pt_device *device = problem->session->device;
    pt_feature_spec spec = *pt_spec_of(problem->measure);
    spec.combine = PT_COMBINE_DISTANCE;
    drop_exponent(kernel);
    device->backend->measure_features(device, &spec, &kernel->exponent, err);
    *pass = (pt_pass){.measure = kernel->exponent, .local = true};
    return pt_agree(problem->session->team, err);
}

pt_status pt_svm_kernel_means(pt_svm_kernel *kernel, const double **means, pt_error *err) {
    set_centering(kernel, true);
    PT_TRY(pt_problem_prepare_entries(kernel->problem, err));
    *means = kernel->channels->train_means.data;
    return PT_OK;
}

double pt_svm_kernel_size(const pt_svm_kernel *kernel) {
    const pt_kernel_problem *channels = kernel->channels;
    double largest = 0;
    for (int i = 0; channels && i < channels->sample.train; i++) {
        const void *record = pt_item_sample_record(&channels->sample, i);
        largest = fmax(largest, fabs(pt_features_pair(&channels->definition, record, record)));
    }
    return channels && channels->options.normalize ? 1 : largest;
}

double pt_svm_kernel_error(const pt_svm_kernel *kernel) {
    const pt_kernel_problem *channels = kernel->channels;
    double error = pt_real_roundoff(PT_FLOAT32);
    for (size_t c = 0; channels && c < channels->count; c++) error = fmax(error, channels->facts[c].error);
    return error * pt_svm_kernel_size(kernel);
}

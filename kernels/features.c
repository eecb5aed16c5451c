/* Setting up feature channels and their measures, for every back end. */
#include "kernels/features.h"

#include "core/base/memory.h"

#include <math.h>
#include <stdlib.h>

const char *pt_method_name(pt_method method) {
    static const char *const names[] = {"direct",     "fixed point", "harmonic", "gemm",
                                        "split gemm", "half gemm",   "series"};
    return names[method];
}

bool pt_method_serves(const pt_backend *backend, pt_method method, pt_kernel kernel) {
    if (!(backend->feature_methods & 1U << method)) return false;
    if (method == PT_HARMONIC || method == PT_SERIES) return kernel == PT_CHI2;
    if (method == PT_FIXED_POINT) return kernel == PT_INTERSECTION || kernel == PT_LAPLACIAN;
    const bool dot = kernel == PT_LINEAR || kernel == PT_POLYNOMIAL;
    return method == PT_DIRECT ? !dot : dot || kernel == PT_RBF || kernel == PT_HELLINGER;
}

static pt_op op_of(pt_kernel kernel, pt_method method) {
    static const pt_op direct[] = {
        [PT_CHI2] = PT_OP_CHI2,      [PT_RBF] = PT_OP_SQUARE,       [PT_LAPLACIAN] = PT_OP_ABSOLUTE,
        [PT_HELLINGER] = PT_OP_ROOT, [PT_INTERSECTION] = PT_OP_MIN, [PT_LINEAR] = PT_OP_DOT,
        [PT_POLYNOMIAL] = PT_OP_DOT};
    if (method == PT_FIXED_POINT) return PT_OP_INTEGER;
    return method == PT_DIRECT ? direct[kernel] : method == PT_HARMONIC ? PT_OP_HARMONIC : PT_OP_DOT;
}

static double cross_of(pt_kernel kernel, pt_op op) {
    if (op == PT_OP_HARMONIC) return -4;
    if (op == PT_OP_INTEGER && kernel == PT_INTERSECTION) return -0.5;
    return op == PT_OP_DOT && pt_kernel_has_distance(kernel) ? -2 : 1;
}

void pt_channel_set_method(pt_channel *channel, pt_method method, pt_type work, double largest) {
    const bool quadratic = pt_kernel_is_quadratic(channel->kernel), wide = work == PT_FLOAT64;
    /* The largest value is brought to just under 2^top, and the least is 2^bottom. The harmonic form multiplies four
     * sums of reciprocals; a float16 factor, which is a value or about its root, must stay under 2^15 once centred. */
    int top = wide ? 100 : 40, bottom = wide ? -900 : -100;
    if (method == PT_HARMONIC) top = wide ? 100 : 30, bottom = -top;
    if (pt_method_uses_float16(method)) top = quadratic ? 13 : 26;
    /* Two rows' sums must fit 32 bits together, even if rounding adds a half to each of 2²⁴ bins. */
    if (method == PT_FIXED_POINT) top = 31, largest *= 1 + 0x1p-6;
    int exponent;
    frexp(largest, &exponent);

    channel->method = method;
    channel->op = op_of(channel->kernel, method);
    channel->scale = ldexp(1, top - exponent);
    channel->unscale = ldexp(1, (exponent - top) * (quadratic ? 2 : 1));
    channel->least = ldexp(1, bottom);
    channel->cross = cross_of(channel->kernel, channel->op);
    channel->rank = 1;
    channel->centre = NULL;
}

static void destroy(pt_measure *measure) {
    const pt_feature_spec *spec = pt_spec_of(measure);
    for (size_t c = 0; c < spec->count; c++)
        measure->device->backend->release(measure->device, (void *)spec->channels[c].centre);
    free((void *)spec->channels);
    free(measure);
}

static const float *upload_centre(pt_device *device, const pt_channel *channel, pt_error *err) {
    if (!channel->centre) return NULL;
    const size_t bytes = channel->rank * channel->bins * sizeof(float);
    float *centre = device->backend->allocate(device, bytes, err);
    if (centre) device->backend->copy(device, centre, channel->centre, bytes);
    return centre;
}

pt_measure *pt_feature_measure_create(pt_device *device, const pt_feature_spec *spec, pt_error *err) {
    pt_feature_measure *measure = pt_alloc(1, sizeof *measure, err);
    pt_channel *channels = pt_alloc(spec->count, sizeof *channels, err);
    if (!measure || !channels) {
        free(measure);
        free(channels);
        return NULL;
    }
    measure->base = (pt_measure){.device = device,
                                 .precision = spec->values,
                                 .record_bytes = spec->record_bytes,
                                 .pair_bytes = {pt_real_bytes(spec->values)},
                                 .destroy = destroy};
    measure->spec = *spec;
    measure->spec.channels = channels;
    measure->spec.count = 0;
    for (const pt_channel *channel = spec->channels; channel < spec->channels + spec->count; channel++) {
        if (channel->share == 0) continue;
        channels[measure->spec.count] = *channel;
        channels[measure->spec.count++].centre = upload_centre(device, channel, err);
    }
    if (!err->status) return &measure->base;
    destroy(&measure->base);
    return NULL;
}

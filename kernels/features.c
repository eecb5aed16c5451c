/* What every back end's measure of feature channels starts from. */
#include "kernels/features.h"

#include "core/base/memory.h"

#include <stdlib.h>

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

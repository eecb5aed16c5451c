/* Seeded sets of frames that are hard for the fast RMSD measure, each in its own way. */
#pragma once

#include "core/base/sizes.h"
#include "tests/unit/check.h"
#include "tests/unit/molecules.h"

typedef enum { BASIN, TWO_STATES, UNRELATED, PLANAR, LINEAR, MIRRORED, RIGID, COPIES, OF_ALL_SIZES, SHAPES } shape;

/* The caller frees them. They lie up to `distance` Å from the origin, and are turned at random if they are `fitted`. */
static inline double *make_frames(shape kind, int64_t count, int64_t atoms, double distance, bool fitted) {
    const int64_t width = 3 * atoms;
    pt_random random = {kind + SHAPES * atoms};
    double *frames = malloc((count + 2) * width * sizeof *frames), *states = frames + count * width;
    scatter(&random, states, 2 * atoms, 20);
    for (int64_t f = 0; f < count; f++) {
        double *xyz = memcpy(frames + f * width, states + (kind == TWO_STATES && f % 2) * width, width * sizeof *xyz);
        const double reach = kind == UNRELATED ? 100 : kind == RIGID ? 1e-6 : kind == TWO_STATES ? 0.01 : 1;
        if (kind != COPIES) shake(&random, xyz, atoms, reach);
        for (int64_t k = 0; k < width; k++) {
            if ((kind == PLANAR && k % 3 == 2) || (kind == LINEAR && k % 3 > 0)) xyz[k] = 0;
            if (kind == MIRRORED && f % 2 && k % 3 == 0) xyz[k] = -xyz[k];
            if (kind == OF_ALL_SIZES) xyz[k] *= pow(10, (double)(f % 9 - 6));
            xyz[k] += distance;
        }
        if (fitted && !(kind == COPIES && f % 2)) move_rigidly(&random, xyz, atoms, distance);
    }
    return frames;
}

/* Its sample is the first few frames. */
static inline pt_measure *fast_measure(pt_device *device, pt_rmsd_spec spec, const double *frames, pt_demand demand) {
    assert_true(pt_rmsd_can_be_fast(&spec));
    spec.sample = frames;
    spec.sample_count = 7;
    spec.demand = demand;
    pt_measure *measure;
    assert_ok(device->backend->measure_rmsd(device, &spec, &measure, err));
    return measure;
}

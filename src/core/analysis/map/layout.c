/* From the landmarks' distances to their places on the map. The work is done in units of their mean distance. */
#include "core/analysis/map/layout.h"

#include "core/analysis/map/landmarks.h"
#include "core/base/memory.h"
#include "kernels/map_plane.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double TOLERANCE = 1e-5;
static const double FARTHEST_PIN = 1e9; /* past this, float64 cannot resolve the layout */

/* Returns the unit. */
static double set_targets(const pt_landmarks *landmarks, pt_layout layout, int threads, double *targets,
                          pt_error *err) {
    const int64_t g = landmarks->count;
    if (layout == PT_LAYOUT_LOCAL)
        pt_layout_geodesics(landmarks->distances, g, threads, targets, err);
    else
        memcpy(targets, landmarks->distances, g * g * sizeof *targets);
    const double unit = pt_pairwise_mean(targets, g);
    for (int64_t i = 0; i < g * g; i++) targets[i] /= unit;
    return unit;
}

static pt_status set_pins(const pt_job *job, double unit, pt_point *pins, pt_error *err) {
    for (size_t a = 0; a < job->map.pin_count; a++) {
        pins[a] = pt_point_at(job->map.pins[a].x / unit, job->map.pins[a].y / unit);
        if (!(hypot(pins[a].x, pins[a].y) <= FARTHEST_PIN))
            return pt_fail(err, PT_EJOB,
                           "%s: \"map.pins.%zu\" is too far out for landmarks that are about %.3g apart; give pins in "
                           "the distance's units",
                           job->path, a, unit);
    }
    return PT_OK;
}

/* What takes the points to the RMS radius of a square grid of as many, one apart. */
static double grid_scale(const pt_point *xy, int64_t count) {
    const pt_point center = pt_layout_centroid(xy, count);
    double squares = 0;
    for (int64_t a = 0; a < count; a++) {
        const pt_point offset = pt_point_minus(xy[a], center);
        squares += pt_point_dot(offset, offset);
    }
    return squares > 0 ? (double)count / sqrt(6 * squares) : 1;
}

/* A map with pins is in the distance's own units. Any other is centred, and has the size of the grid. */
static void set_final_units(pt_landmarks *landmarks, const pt_job_map *settings, double unit) {
    const pt_point center = pt_layout_centroid(landmarks->xy, landmarks->count);
    const double scale = grid_scale(landmarks->xy, landmarks->count);
    for (int64_t a = 0; a < landmarks->count; a++)
        landmarks->xy[a] = settings->pin_count ? pt_point_scaled(landmarks->xy[a], unit)
                                               : pt_point_scaled(pt_point_minus(landmarks->xy[a], center), scale);
    for (size_t a = 0; a < settings->pin_count; a++)
        landmarks->xy[a] = pt_point_at(settings->pins[a].x, settings->pins[a].y);
    landmarks->scale = settings->pin_count ? scale / unit : 1;
}

pt_status pt_landmarks_lay_out(pt_device *device, const pt_job *job, pt_landmarks *landmarks, pt_error *err) {
    const pt_job_map *settings = &job->map;
    const int64_t g = landmarks->count, pinned = (int64_t)settings->pin_count;
    double *targets = pt_alloc(g * g, sizeof *targets, err), cost;
    pt_point *pins = pt_alloc(pinned, sizeof *pins, err);
    if (!targets || !pins) goto done;
    const double unit = set_targets(landmarks, settings->layout, device->threads, targets, err);
    if (err->status || set_pins(job, unit, pins, err) || pt_layout_start(targets, g, landmarks->xy, err)) goto done;
    if (pinned) pt_layout_pin(landmarks->xy, g, pins, pinned);
    const pt_layout_goal goal = {g, pinned, targets, settings->loss, settings->weight_power, TOLERANCE};
    if (!pt_layout_optimize(device, &goal, landmarks->xy, &cost, err)) set_final_units(landmarks, settings, unit);
done:
    free(targets);
    free(pins);
    return err->status;
}

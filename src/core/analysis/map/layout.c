/* From the landmarks' distances to their places on the map. The work is done in units of their mean distance. */
#include "core/analysis/map/layout.h"

#include "core/analysis/map/geodesics.h"
#include "core/analysis/map/optimize.h"
#include "core/analysis/map/start.h"
#include "core/base/memory.h"
#include "kernels/map_plane.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double TOLERANCE = 1e-5;
static const double FARTHEST_PIN = 1e9; /* past this, float64 cannot resolve the layout */

/* Returns the unit. */
static double set_targets(const pt_session *session, const pt_landmarks *landmarks, pt_layout layout, double *targets,
                          pt_error *err) {
    const int64_t g = landmarks->count;
    if (layout == PT_LAYOUT_LOCAL)
        pt_layout_geodesics(session, landmarks->distances, g, targets, err);
    else
        memcpy(targets, landmarks->distances, g * g * sizeof *targets);
    const double unit = pt_pairwise_mean(targets, g);
    for (int64_t i = 0; i < g * g; i++) targets[i] /= unit;
    return unit;
}

static pt_status set_pins(const pt_map_options *settings, double unit, pt_point *pins, pt_error *err) {
    for (int64_t a = 0; a < settings->pin_count; a++) {
        pins[a] = pt_point_at(settings->pins[a].x / unit, settings->pins[a].y / unit);
        if (!(hypot(pins[a].x, pins[a].y) <= FARTHEST_PIN))
            return pt_fail(err, PT_EUSAGE,
                           "\"pins.%lld\" is too far out for landmarks that are about %.3g apart; give pins in "
                           "the distance's units",
                           (long long)a, unit);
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
static void set_final_units(pt_landmarks *landmarks, const pt_map_options *settings, double unit) {
    const pt_point center = pt_layout_centroid(landmarks->xy, landmarks->count);
    const double scale = grid_scale(landmarks->xy, landmarks->count);
    for (int64_t a = 0; a < landmarks->count; a++)
        landmarks->xy[a] = settings->pin_count ? pt_point_scaled(landmarks->xy[a], unit)
                                               : pt_point_scaled(pt_point_minus(landmarks->xy[a], center), scale);
    for (int64_t a = 0; a < settings->pin_count; a++)
        landmarks->xy[a] = pt_point_at(settings->pins[a].x, settings->pins[a].y);
    landmarks->scale = settings->pin_count ? scale / unit : 1;
}

static pt_status lay_out(const pt_session *session, const pt_map_options *settings, pt_landmarks *landmarks,
                         double *targets, pt_point *pins, pt_error *err) {
    const int64_t g = landmarks->count, pinned = settings->pin_count;
    const double unit = set_targets(session, landmarks, settings->layout, targets, err);
    if (err->status) return err->status;
    PT_TRY(set_pins(settings, unit, pins, err));
    PT_TRY(pt_layout_start(targets, g, landmarks->xy, err));
    if (pinned) pt_layout_pin(landmarks->xy, g, pins, pinned);
    const pt_layout_goal goal = {g, pinned, targets, settings->loss, settings->weight_power, TOLERANCE};
    PT_TRY(pt_layout_optimize(session, &goal, landmarks->xy, &(double){0}, err));
    set_final_units(landmarks, settings, unit);
    return PT_OK;
}

pt_status pt_landmarks_lay_out(const pt_session *session, const pt_map_options *settings, pt_landmarks *landmarks,
                               pt_error *err) {
    double *targets = pt_alloc(landmarks->count * landmarks->count, sizeof *targets, err);
    pt_point *pins = pt_alloc(settings->pin_count, sizeof *pins, err);
    if (targets && pins) lay_out(session, settings, landmarks, targets, pins, err);
    free(targets);
    free(pins);
    return err->status;
}

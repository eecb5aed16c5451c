/* A periodic box, and the nearest image of a vector in it. */
#include "batch/readers/molecules/box.h"

#include <math.h>
#include <string.h>

static const double least_volume_cubic_angstrom = 1.001;

pt_box pt_box_from_vectors(const pt_point a, const pt_point b, const pt_point c) {
    pt_box box = {.periodic = true, .safe_squared = INFINITY};
    for (int k = 0; k < 3; k++) box.vectors[0][k] = a[k], box.vectors[1][k] = b[k], box.vectors[2][k] = c[k];
    for (int i = 0; i < 3; i++) pt_point_cross(box.vectors[(i + 1) % 3], box.vectors[(i + 2) % 3], box.reciprocal[i]);
    const double volume = pt_point_dot(a, box.reciprocal[0]);
    if (!isfinite(volume) || fabs(volume) < least_volume_cubic_angstrom) return (pt_box){0};
    for (int i = 0; i < 3; i++) {
        for (int k = 0; k < 3; k++) box.reciprocal[i][k] /= volume;
        /* Opposite faces lie 1 / |reciprocal| apart. */
        box.safe_squared = fmin(box.safe_squared, 0.25 / pt_point_dot(box.reciprocal[i], box.reciprocal[i]));
    }
    return box;
}

void pt_box_open_axes(pt_box *box, const bool open[3]) {
    if (open[0] && open[1] && open[2]) *box = (pt_box){0};
    if (box->periodic) memcpy(box->open, open, sizeof box->open);
}

void pt_box_make_crystal_cell(pt_box *box) {
    for (int k = 0; k < 3; k++) box->open[k] = box->periodic;
}

/* Moves a point by whole box vectors, and returns its squared distance from the target. */
static double shift(const pt_box *box, const pt_point from, const double steps[3], const pt_point target, pt_point to) {
    pt_point gap;
    for (int k = 0; k < 3; k++)
        to[k] =
            from[k] + (steps[0] * box->vectors[0][k] + steps[1] * box->vectors[1][k] + steps[2] * box->vectors[2][k]);
    pt_point_subtract(to, target, gap);
    return pt_point_dot(gap, gap);
}

void pt_box_bring_near(const pt_box *box, const pt_point target, pt_point point) {
    pt_point gap, nearest, image;
    pt_point_subtract(target, point, gap);
    if (pt_point_dot(gap, gap) <= box->safe_squared) return;
    double steps[3];
    for (int i = 0; i < 3; i++) steps[i] = box->open[i] ? 0 : nearbyint(pt_point_dot(box->reciprocal[i], gap));
    double least = shift(box, point, steps, target, nearest);
    /* In a slanted box, rounding can miss the nearest image by one cell. */
    for (int cell = 0; cell < 27 && least > box->safe_squared; cell++) {
        const int offsets[3] = {cell % 3 - 1, cell / 3 % 3 - 1, cell / 9 - 1};
        double trial[3];
        for (int i = 0; i < 3; i++) trial[i] = box->open[i] ? 0 : steps[i] + offsets[i];
        const double squared = shift(box, point, trial, target, image);
        if (squared < least) least = squared, memcpy(nearest, image, sizeof image);
    }
    memcpy(point, nearest, sizeof nearest);
}

double pt_box_distance(const pt_box *box, const pt_point a, const pt_point b) {
    pt_point gap = {b[0], b[1], b[2]};
    if (box->periodic) pt_box_bring_near(box, a, gap);
    pt_point_subtract(gap, a, gap);
    return sqrt(pt_point_dot(gap, gap));
}

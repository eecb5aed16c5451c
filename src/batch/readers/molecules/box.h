/* A periodic box, and the nearest image of a vector in it. */
#pragma once

#include <stdbool.h>

typedef double pt_point[3];

typedef struct {
    bool periodic;          /* false: there is no box, and the rest is zero */
    bool open[3];           /* it does not repeat along this vector, as a slab does not */
    pt_point vectors[3];    /* a, b and c, in Å */
    pt_point reciprocal[3]; /* reciprocal[i] · vectors[j] is 1 if i = j, else 0 */
    double safe_squared;    /* a vector no longer than the root of this is its own nearest image */
} pt_box;

/* A box without volume is none, and so is the 1 Å cube that PDB files have in place of none. */
pt_box pt_box_from_vectors(const pt_point a, const pt_point b, const pt_point c);

void pt_box_open_axes(pt_box *box, const bool open[3]);

/* A crystal's cell is shown as a box, but it has split no molecule, and moves none. */
void pt_box_make_crystal_cell(pt_box *box);

/* Adds to `point` the lattice vector that brings it nearest to `target`. */
void pt_box_bring_near(const pt_box *box, const pt_point target, pt_point point);

/* Between the nearest images, if there is a box. */
double pt_box_distance(const pt_box *box, const pt_point a, const pt_point b);

static inline double pt_point_dot(const pt_point a, const pt_point b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline void pt_point_subtract(const pt_point a, const pt_point b, pt_point difference) {
    for (int k = 0; k < 3; k++) difference[k] = a[k] - b[k];
}

static inline void pt_point_cross(const pt_point a, const pt_point b, pt_point product) {
    for (int k = 0; k < 3; k++) product[k] = a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3];
}

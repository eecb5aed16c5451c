/* Points and symmetric matrices in the plane, for the CPU and the GPU. */
#pragma once

#include "kernels/map.h"

PT_SHARED pt_point pt_point_at(double x, double y) {
    const pt_point point = {x, y};
    return point;
}

PT_SHARED pt_point pt_point_minus(pt_point a, pt_point b) { return pt_point_at(a.x - b.x, a.y - b.y); }
PT_SHARED pt_point pt_point_times(pt_point a, pt_point b) { return pt_point_at(a.x * b.x, a.y * b.y); }
PT_SHARED pt_point pt_point_scaled(pt_point a, double factor) { return pt_point_at(a.x * factor, a.y * factor); }
PT_SHARED double pt_point_dot(pt_point a, pt_point b) { return a.x * b.x + a.y * b.y; }

/* a + factor × b */
PT_SHARED pt_point pt_point_step(pt_point a, double factor, pt_point b) {
    return pt_point_at(a.x + factor * b.x, a.y + factor * b.y);
}

/* m += weight × v vᵀ */
PT_SHARED void pt_symmetric_add_outer(pt_symmetric *m, double weight, pt_point v) {
    m->xx += weight * v.x * v.x;
    m->xy += weight * v.x * v.y;
    m->yy += weight * v.y * v.y;
}

PT_SHARED pt_point pt_symmetric_apply(pt_symmetric m, pt_point v) {
    return pt_point_at(m.xx * v.x + m.xy * v.y, m.xy * v.x + m.yy * v.y);
}

/* For a positive definite matrix. */
PT_SHARED pt_symmetric pt_symmetric_inverse(pt_symmetric m) {
    const double determinant = m.xx * m.yy - m.xy * m.xy;
    const pt_symmetric inverse = {m.yy / determinant, -m.xy / determinant, m.xx / determinant};
    return inverse;
}

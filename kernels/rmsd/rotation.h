/* The best rotation between two sets of centred atoms, for any covariance however degenerate, and its derivative.
 *
 * Matrices are 3 × 3 and row-major. The covariance of atoms a and b is S = Σ w a bᵀ. The best rotation R turns b onto
 * a: it maximises the overlap Σ w a·Rb, which is the sum of the entries of R times those of S. */
#pragma once

#include "core/base/linkage.h"

#include <math.h>
#include <stdbool.h>

/* a b + c. The GPU's tiles fuse only where told to: left to itself, the compiler fuses differently for the pairs of
 * one thread, and an entry's last bit then depends on its place in the tile. */
PT_SHARED double pt_fused(double a, double b, double c) {
#ifdef __CUDA_ARCH__
    return fma(a, b, c);
#else
    return a * b + c;
#endif
}

PT_SHARED double pt_dot3(const double a[3], const double b[3]) {
    return pt_fused(a[2], b[2], pt_fused(a[1], b[1], a[0] * b[0]));
}

PT_SHARED void pt_cross3(const double a[3], const double b[3], double out[3]) {
    out[0] = pt_fused(a[1], b[2], -a[2] * b[1]);
    out[1] = pt_fused(a[2], b[0], -a[0] * b[2]);
    out[2] = pt_fused(a[0], b[1], -a[1] * b[0]);
}

PT_SHARED void pt_apply3(const double matrix[9], const double vector[3], double out[3]) {
    out[0] = pt_dot3(matrix, vector);
    out[1] = pt_dot3(matrix + 3, vector);
    out[2] = pt_dot3(matrix + 6, vector);
}

/* a bᵀ */
PT_SHARED void pt_times_transpose3(const double a[9], const double b[9], double out[9]) {
    pt_apply3(b, a, out);
    pt_apply3(b, a + 3, out + 3);
    pt_apply3(b, a + 6, out + 6);
}

PT_SHARED void pt_cofactors3(const double matrix[9], double out[9]) {
    pt_cross3(matrix + 3, matrix + 6, out);
    pt_cross3(matrix + 6, matrix, out + 3);
    pt_cross3(matrix, matrix + 3, out + 6);
}

PT_SHARED double pt_dot9(const double a[9], const double b[9]) {
    double sum = a[0] * b[0];
    PT_UNROLL
    for (int e = 1; e < 9; e++) sum = pt_fused(a[e], b[e], sum);
    return sum;
}

/* An RMSD, or a difference between two, that is only rounding. `squares` is both frames' mean squared radii, added. */
PT_SHARED double pt_rmsd_noise(double squares) { return 1e-10 + 1e-12 * sqrt(squares); }

/* One step of Jacobi's method: the plane rotation that clears k[p][q]. The rows of `vectors` turn with it. */
PT_SHARED void pt_jacobi_turn(double k[4][4], double vectors[4][4], int p, int q) {
    const double half_gap = (k[q][q] - k[p][p]) / 2, off = k[p][q];
    const double tangent = off / (half_gap + copysign(sqrt(half_gap * half_gap + off * off), half_gap));
    const double cosine = 1 / sqrt(1 + tangent * tangent), sine = tangent * cosine;
    k[p][p] -= tangent * off;
    k[q][q] += tangent * off;
    k[p][q] = k[q][p] = 0;
    PT_UNROLL
    for (int r = 0; r < 4; r++) {
        const double vp = vectors[p][r], vq = vectors[q][r], kp = k[p][r], kq = k[q][r];
        vectors[p][r] = cosine * vp - sine * vq;
        vectors[q][r] = sine * vp + cosine * vq;
        if (r == p || r == q) continue;
        k[p][r] = k[r][p] = cosine * kp - sine * kq;
        k[q][r] = k[r][q] = sine * kp + cosine * kq;
    }
}

/* An eigenvector of the largest eigenvalue of the symmetric matrix `k`, which is overwritten. */
PT_SHARED void pt_jacobi_top(double k[4][4], double negligible, double top[4]) {
    enum { MOST_SWEEPS = 30 }; /* five is usual */
    double vectors[4][4] = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}};
    bool turned = true;
    for (int sweep = 0; sweep < MOST_SWEEPS && turned; sweep++) {
        turned = false;
        PT_UNROLL
        for (int turn = 0; turn < 6; turn++) {
            /* (0,1) (2,3), (0,2) (1,3), (0,3) (1,2): the turns of each couple are independent, and so overlap. */
            const int p = turn % 2 == 0 ? 0 : turn == 1 ? 2 : 1, q = turn % 2 == 0 ? turn / 2 + 1 : turn == 5 ? 2 : 3;
            if (!(fabs(k[p][q]) > negligible)) continue;
            pt_jacobi_turn(k, vectors, p, q);
            turned = true;
        }
    }
    double largest = 0;
    PT_UNROLL
    for (int p = 0; p < 4; p++) {
        if (p > 0 && !(k[p][p] > largest)) continue;
        largest = k[p][p];
        PT_UNROLL
        for (int r = 0; r < 4; r++) top[r] = vectors[p][r];
    }
}

/* The overlap is a quadratic form in the rotation's quaternion (Horn, 1987), so the best is its top eigenvector. */
PT_SHARED void pt_rotation_by_jacobi(const double s[9], double rotation[9]) {
    double k[4][4] = {{s[0] + s[4] + s[8], s[7] - s[5], s[2] - s[6], s[3] - s[1]},
                      {s[7] - s[5], s[0] - s[4] - s[8], s[1] + s[3], s[2] + s[6]},
                      {s[2] - s[6], s[1] + s[3], s[4] - s[0] - s[8], s[5] + s[7]},
                      {s[3] - s[1], s[2] + s[6], s[5] + s[7], s[8] - s[0] - s[4]}};
    double size = 0, q[4];
    for (int e = 0; e < 9; e++) size += fabs(s[e]);
    pt_jacobi_top(k, 0x1p-54 * size + 0x1p-500, q);
    const double w = q[0], x = q[1], y = q[2], z = q[3], norm = w * w + x * x + y * y + z * z;
    const double scaled[3][3] = {{w * w + x * x - y * y - z * z, 2 * (x * y - w * z), 2 * (x * z + w * y)},
                                 {2 * (x * y + w * z), w * w - x * x + y * y - z * z, 2 * (y * z - w * x)},
                                 {2 * (x * z - w * y), 2 * (y * z + w * x), w * w - x * x - y * y + z * z}};
    for (int e = 0; e < 9; e++) rotation[e] = scaled[e / 3][e % 3] / norm;
}

/* How the best rotation passes a torque on to the fitted atoms.
 *
 * With r = Rb, the best rotation keeps Σ w r × a = 0. So moving the atoms by δa turns it by the vector ω that solves
 * Hω = Σ w r × δa, where H = tr(P) I − P and P = R Sᵀ. A quantity that changes by torque·ω therefore has the gradient
 * w (spin × r) on each atom, with spin = H⁻¹ torque. H is singular for atoms in a line; the ridge keeps spin finite
 * along that line, where it has no effect. */
PT_SHARED void pt_rotation_spin(const double s[9], const double rotation[9], const double torque[3], double spin[3]) {
    double h[9], cofactors[9];
    pt_times_transpose3(rotation, s, h);
    const double trace = h[0] + h[4] + h[8];
    for (int e = 0; e < 9; e++) h[e] = (e % 4 == 0 ? trace * (1 + 1e-13) : 0) - h[e];
    pt_cofactors3(h, cofactors);
    pt_apply3(cofactors, torque, spin);
    const double determinant = pt_dot3(h, cofactors);
    for (int axis = 0; axis < 3; axis++) spin[axis] = determinant > 0 ? spin[axis] / determinant : 0;
}

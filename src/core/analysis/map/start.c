/* Where the landmarks start from: classical scaling, moved onto the pins. */
#include "core/analysis/map/start.h"

#include "core/base/memory.h"
#include "core/base/random.h"
#include "kernels/host/blas.h"
#include "kernels/map_plane.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

/* LAPACK's, which OpenBLAS holds but does not declare. The last three arguments are the lengths of the first three. */
void dsyevr_(const char *job, const char *range, const char *triangle, const blasint *n, double *a, const blasint *lda,
             const double *low, const double *high, const blasint *first, const blasint *last, const double *tolerance,
             blasint *found, double *values, double *vectors, const blasint *ldz, blasint *support, double *work,
             const blasint *work_count, blasint *integers, const blasint *integer_count, blasint *info, size_t, size_t,
             size_t);

enum { REAL_WORK = 64, INTEGER_WORK = 10 }; /* a row: enough for dsyevr's blocked reduction */

/* B = −½ H (δ∘δ) H, where H subtracts the mean: the inner products of centred points that are δ apart. */
static void inner_products(const double *targets, int64_t count, double *row_means, double *products) {
    double mean = 0;
    for (int64_t a = 0; a < count; a++) {
        const double *row = targets + a * count;
        row_means[a] = 0;
        for (int64_t b = 0; b < count; b++) row_means[a] += row[b] * row[b] / (double)count;
        mean += row_means[a] / (double)count;
    }
    for (int64_t a = 0; a < count; a++)
        for (int64_t b = 0; b < count; b++) {
            const double target = targets[a * count + b];
            products[a * count + b] = (row_means[a] + row_means[b] - mean - target * target) / 2;
        }
}

/* The two largest eigenvalues, in rising order, and their vectors. Overwrites the matrix. `values` holds `count`. */
static pt_status top_eigenpairs(double *matrix, int64_t count, double *values, double *vectors, pt_error *err) {
    const blasint n = (blasint)count, first = n - 1, work_count = REAL_WORK * n, integer_count = INTEGER_WORK * n;
    double *work = pt_alloc(work_count, sizeof *work, err);
    blasint *integers = pt_alloc(integer_count, sizeof *integers, err);
    if (work && integers) {
        const double unused = 0, default_tolerance = 0;
        blasint found, support[4], info;
        pt_blas_enter();
        dsyevr_("V", "I", "L", &n, matrix, &n, &unused, &unused, &first, &n, &default_tolerance, &found, values,
                vectors, &n, support, work, &work_count, integers, &integer_count, &info, 1, 1, 1);
        pt_blas_leave();
        if (info)
            pt_error_set(err, PT_EDATA, "the map's landmarks have no first layout (LAPACK's dsyevr gave %d); %s",
                         (int)info, "try another \"seed\"");
    }
    free(work);
    free(integers);
    return err->status;
}

/* What turns an eigenvector into an axis. Its sign is LAPACK's choice, so the largest entry is made positive. */
static double axis_factor(double value, const double *vector, int64_t count) {
    return copysign(sqrt(fmax(value, 0)), vector[cblas_idamax((blasint)count, vector, 1)]);
}

/* Two points in one place have no direction in which to part, and symmetric data would keep them there. */
static void part_coincident(const double *targets, int64_t count, pt_point *xy) {
    pt_random random = {0};
    for (int64_t a = 0; a < count; a++)
        for (int64_t b = 0; b < a; b++) {
            const double nudge = 1e-3 * targets[a * count + b];
            const pt_point gap = pt_point_minus(xy[a], xy[b]);
            if (pt_point_dot(gap, gap) >= 1e-6 * nudge * nudge) continue;
            const double angle = 2 * M_PI * pt_random_unit(&random);
            xy[a] = pt_point_step(xy[a], nudge, pt_point_at(cos(angle), sin(angle)));
        }
}

pt_status pt_layout_start(const double *targets, int64_t count, pt_point *xy, pt_error *err) {
    double *products = pt_alloc((count + 4) * count, sizeof *products, err);
    if (!products) return PT_ENOMEM;
    double *row_means = products + count * count, *values = row_means + count;
    double *second = values + count, *first = second + count;
    inner_products(targets, count, row_means, products);
    if (!top_eigenpairs(products, count, values, second, err)) {
        const pt_point factors = {axis_factor(values[1], first, count), axis_factor(values[0], second, count)};
        for (int64_t a = 0; a < count; a++) xy[a] = pt_point_times(factors, pt_point_at(first[a], second[a]));
        part_coincident(targets, count, xy);
    }
    free(products);
    return err->status;
}

static double complex offset(pt_point point, pt_point origin) { return point.x - origin.x + I * (point.y - origin.y); }

/* As complex numbers about their centroids, the best turn of points p onto pins q is the angle of Σ q p̄, and that of
 * their mirror images is the angle of Σ q p. The longer sum is the better fit. */
void pt_layout_pin(pt_point *xy, int64_t count, const pt_point *pins, int64_t pinned) {
    const pt_point from = pt_layout_centroid(xy, pinned), to = pt_layout_centroid(pins, pinned);
    double complex plain = 0, mirrored = 0;
    for (int64_t a = 0; a < pinned; a++) {
        const double complex p = offset(xy[a], from), q = offset(pins[a], to);
        plain += q * conj(p);
        mirrored += q * p;
    }
    /* One or two pins fit both ways equally well, and rounding must not be what decides. */
    const bool mirror = cabs(mirrored) > cabs(plain) * (1 + 1e-9);
    const double complex turn = cexp(I * carg(mirror ? mirrored : plain));
    for (int64_t a = 0; a < count; a++) {
        const double complex p = offset(xy[a], from), moved = turn * (mirror ? conj(p) : p);
        xy[a] = a < pinned ? pins[a] : pt_point_at(to.x + creal(moved), to.y + cimag(moved));
    }
}

/* The dense operations in host memory. Those that see whole tiles are threaded and vectorised. */
#include "core/base/sizes.h"
#include "kernels/dense_entry.h"
#include "kernels/host/blas.h"
#include "kernels/host/host.h"

enum {
    PARALLEL_ENTRIES = 1 << 17,
    RUN = 1024,        /* columns that a thread takes at once */
    PRODUCT_ROWS = 64, /* and rows, in a product */
    LANES = 16         /* partial sums of a row */
};

/* Up to `most` entries of a row, from a column on. */
static pt_dense run_of(pt_dense a, int64_t row, int64_t column, int64_t most) {
    char *first = (char *)a.values + (row * a.columns + column) * pt_real_bytes(a.precision);
    return (pt_dense){first, 1, pt_min(most, a.columns - column), a.precision};
}

static bool is_large(pt_dense a) { return pt_dense_count(a) > PARALLEL_ENTRIES; }

static void multiply(pt_device *device, pt_dense a, pt_dense b, bool transposed, pt_dense c) {
    const CBLAS_TRANSPOSE form = transposed ? CblasTrans : CblasNoTrans;
    pt_blas_enter();
#pragma omp parallel for collapse(2) num_threads(device->threads) if (is_large(c))
    for (int64_t i = 0; i < c.rows; i += PRODUCT_ROWS)
        for (int64_t j = 0; j < c.columns; j += RUN) {
            const pt_dense out = run_of(c, i, j, RUN);
            const void *left = run_of(a, i, 0, 1).values;
            const void *right = run_of(b, transposed ? j : 0, transposed ? 0 : j, 1).values;
            const int64_t rows = pt_min(PRODUCT_ROWS, c.rows - i);
            if (c.precision == PT_FLOAT64)
                cblas_dgemm(CblasRowMajor, CblasNoTrans, form, rows, out.columns, a.columns, 1, left, a.columns, right,
                            b.columns, 0, out.values, c.columns);
            else
                cblas_sgemm(CblasRowMajor, CblasNoTrans, form, rows, out.columns, a.columns, 1, left, a.columns, right,
                            b.columns, 0, out.values, c.columns);
        }
    pt_blas_leave();
}

static void scale(pt_device *device, pt_dense a, double factor) {
    (void)device;
    pt_blas_enter();
    if (a.precision == PT_FLOAT64)
        cblas_dscal(pt_dense_count(a), factor, a.values, 1);
    else
        cblas_sscal(pt_dense_count(a), (float)factor, a.values, 1);
    pt_blas_leave();
}

static void add_scaled(pt_device *device, pt_dense a, double factor, pt_dense b) {
    (void)device;
    pt_blas_enter();
    if (a.precision == PT_FLOAT64)
        cblas_daxpy(pt_dense_count(a), factor, b.values, 1, a.values, 1);
    else
        cblas_saxpy(pt_dense_count(a), (float)factor, b.values, 1, a.values, 1);
    pt_blas_leave();
}

static void hadamard(pt_device *device, pt_dense a, pt_dense b) {
    (void)device;
    for (int64_t i = 0; i < pt_dense_count(a); i++) pt_dense_set(a, i, pt_dense_get(a, i) * pt_dense_get(b, i));
}

PT_SHARED void evaluate_run(pt_dense run, pt_dense_function function, double constant) {
    for (int64_t j = 0; j < run.columns; j++)
        pt_dense_set(run, j, pt_dense_evaluate(function, pt_dense_get(run, j), constant));
}

/* The one function that is applied to whole tiles gets a loop of its own, which vectorises. */
PT_VECTORIZED static void apply_to_run(pt_dense run, pt_dense_function function, double constant) {
    if (function == PT_DENSE_AT_LEAST)
        evaluate_run(run, PT_DENSE_AT_LEAST, constant);
    else
        evaluate_run(run, function, constant);
}

static void apply(pt_device *device, pt_dense a, pt_dense_function function, double constant) {
    const pt_dense all = {a.values, 1, pt_dense_count(a), a.precision};
#pragma omp parallel for num_threads(device->threads) if (is_large(a))
    for (int64_t j = 0; j < all.columns; j += RUN) apply_to_run(run_of(all, 0, j, RUN), function, constant);
}

PT_VECTORIZED static void scale_run(pt_dense run, double u, const double *v) {
    for (int64_t j = 0; j < run.columns; j++) pt_dense_set(run, j, pt_dense_get(run, j) * (u * v[j]));
}

static void scale_outer(pt_device *device, pt_dense a, const double *u, const double *v) {
#pragma omp parallel for collapse(2) num_threads(device->threads) if (is_large(a))
    for (int64_t i = 0; i < a.rows; i++)
        for (int64_t j = 0; j < a.columns; j += RUN) scale_run(run_of(a, i, j, RUN), u[i], v + j);
}

PT_VECTORIZED static void add_to_run(pt_dense run, double factor, double u, const double *v) {
    for (int64_t j = 0; j < run.columns; j++) pt_dense_set(run, j, factor * pt_dense_get(run, j) + (u + v[j]));
}

static void add_outer(pt_device *device, pt_dense a, double factor, const double *u, const double *v) {
#pragma omp parallel for collapse(2) num_threads(device->threads) if (is_large(a))
    for (int64_t i = 0; i < a.rows; i++)
        for (int64_t j = 0; j < a.columns; j += RUN) add_to_run(run_of(a, i, j, RUN), factor, u[i], v + j);
}

static void set_diagonal(pt_device *device, pt_dense a, const double *diagonal) {
    (void)device;
    for (int64_t i = 0; i < a.rows; i++) pt_dense_set(a, i * a.columns + i, diagonal ? diagonal[i] : 0);
}

PT_SHARED double sum_in_lanes(pt_type precision, const void *values, int64_t count) {
    double lanes[LANES] = {0}, sum = 0;
    int64_t j = 0;
    for (; j + LANES <= count; j += LANES)
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++) lanes[lane] += pt_real_get(precision, values, j + lane);
    for (; j < count; j++) sum += pt_real_get(precision, values, j);
    for (int lane = 0; lane < LANES; lane++) sum += lanes[lane];
    return sum;
}

PT_VECTORIZED static double sum_of_run(pt_dense run) {
    return run.precision == PT_FLOAT64 ? sum_in_lanes(PT_FLOAT64, run.values, run.columns)
                                       : sum_in_lanes(PT_FLOAT32, run.values, run.columns);
}

static void row_sums(pt_device *device, pt_dense a, double *sums) {
#pragma omp parallel for num_threads(device->threads) if (is_large(a))
    for (int64_t i = 0; i < a.rows; i++) sums[i] = sum_of_run(run_of(a, i, 0, a.columns));
}

PT_VECTORIZED static void accumulate_run(pt_dense run, double *sums) {
    for (int64_t j = 0; j < run.columns; j++) sums[j] += pt_dense_get(run, j);
}

static void column_sums(pt_device *device, pt_dense a, double *sums) {
    device->backend->fill(device, sums, 0, a.columns * sizeof *sums);
    const int64_t band = pt_round_up(pt_ceil_div(a.columns, device->threads), LANES);
#pragma omp parallel for num_threads(device->threads) if (is_large(a))
    for (int64_t j = 0; j < a.columns; j += band)
        for (int64_t i = 0; i < a.rows; i++) accumulate_run(run_of(a, i, j, band), sums + j);
}

static void almost_equal(pt_device *device, pt_dense a, pt_dense b, double tolerance, bool *equal) {
    (void)device;
    int64_t i = 0;
    while (i < pt_dense_count(a) && pt_almost_equal(pt_dense_get(a, i), pt_dense_get(b, i), tolerance)) i++;
    *equal = i == pt_dense_count(a);
}

static void adam_moments(pt_device *device, const pt_adam *adam, pt_dense gradient) {
    (void)device;
    for (int64_t i = 0; i < pt_dense_count(gradient); i++) pt_adam_update_moments(adam, i, pt_dense_get(gradient, i));
}

static void adam_parameters(pt_device *device, const pt_adam *adam, int64_t updates) {
    (void)device;
    for (int64_t i = 0; i < pt_dense_count(adam->parameters); i++) pt_adam_update_parameter(adam, i, updates);
}

const pt_dense_ops pt_host_dense = {
    .multiply = multiply,
    .scale = scale,
    .add_scaled = add_scaled,
    .hadamard = hadamard,
    .apply = apply,
    .scale_outer = scale_outer,
    .add_outer = add_outer,
    .set_diagonal = set_diagonal,
    .row_sums = row_sums,
    .column_sums = column_sums,
    .almost_equal = almost_equal,
    .adam_moments = adam_moments,
    .adam_parameters = adam_parameters,
};

/* The dense operations, against plain loops and hand calculation, in both precisions. */
#include "core/base/random.h"
#include "core/base/sizes.h"
#include "kernels/dense.h"
#include "tests/unit/backends.h"

#include <string.h>

/* One entry, a ragged tile large enough for threads, and very skinny tiles both ways. */
static const int64_t SHAPES[][2] = {{1, 1}, {131, 1061}, {2, 40003}, {5003, 3}};

/* A matrix on the device, and its entries on the host. */
typedef struct {
    pt_dense dense;
    double *entries;
} matrix;

static matrix matrix_of(pt_type precision, int64_t rows, int64_t columns, const double *entries) {
    matrix m = {{NULL, rows, columns, precision}, calloc(rows * columns, sizeof(double))};
    void *rounded = calloc(rows * columns, sizeof(double));
    for (int64_t i = 0; i < rows * columns; i++) {
        pt_real_set(precision, rounded, i, entries ? entries[i] : NAN);
        m.entries[i] = pt_real_get(precision, rounded, i);
    }
    m.dense.values = to_device(test_device, rounded, pt_dense_bytes(m.dense));
    free(rounded);
    return m;
}

/* Whole numbers from −8 to 7 keep every sum and product exact, so that results can be compared for equality. */
static matrix random_matrix(pt_type precision, int64_t rows, int64_t columns, bool whole) {
    static pt_random random = {7};
    double *entries = calloc(rows * columns, sizeof *entries);
    for (int64_t i = 0; i < rows * columns; i++)
        entries[i] = whole ? (double)pt_random_below(&random, 16) - 8 : pt_random_unit(&random);
    const matrix m = matrix_of(precision, rows, columns, entries);
    free(entries);
    return m;
}

static void download(matrix m) {
    void *rounded = malloc(pt_dense_bytes(m.dense));
    from_device(test_device, rounded, m.dense.values, pt_dense_bytes(m.dense));
    for (int64_t i = 0; i < pt_dense_count(m.dense); i++) m.entries[i] = pt_real_get(m.dense.precision, rounded, i);
    free(rounded);
}

/* The device's entries are the host's, within a share of each. */
static void assert_agrees(matrix m, double tolerance) {
    void *got = malloc(pt_dense_bytes(m.dense));
    from_device(test_device, got, m.dense.values, pt_dense_bytes(m.dense));
    for (int64_t i = 0; i < pt_dense_count(m.dense); i++)
        assert_near(pt_real_get(m.dense.precision, got, i), m.entries[i], tolerance * fabs(m.entries[i]));
    free(got);
}

static void release_all(const matrix *matrices, size_t count) {
    for (size_t i = 0; i < count; i++) {
        test_device->backend->release(test_device, matrices[i].dense.values);
        free(matrices[i].entries);
    }
}

#define RELEASE(...) release_all((matrix[]){__VA_ARGS__}, PT_COUNT_OF(((matrix[]){__VA_ARGS__})))

static void multiplies_plain_and_transposed(void **state) {
    pt_device *device = *state;
    enum { INNER = 5 };
    for (pt_type precision = PT_FLOAT32; precision <= PT_FLOAT64; precision++)
        for (size_t s = 0; s < PT_COUNT_OF(SHAPES); s++)
            for (int transposed = 0; transposed < 2; transposed++) {
                const int64_t rows = SHAPES[s][0], columns = SHAPES[s][1];
                const matrix a = random_matrix(precision, rows, INNER, true),
                             c = matrix_of(precision, rows, columns, NULL);
                const matrix b =
                    random_matrix(precision, transposed ? columns : INNER, transposed ? INNER : columns, true);
                device->backend->dense->multiply(device, a.dense, b.dense, transposed, c.dense);
                for (int64_t e = 0; e < rows * columns; e++) {
                    const int64_t i = e / columns, j = e % columns;
                    c.entries[e] = 0;
                    for (int k = 0; k < INNER; k++)
                        c.entries[e] +=
                            a.entries[i * INNER + k] * b.entries[transposed ? j * INNER + k : k * columns + j];
                }
                assert_agrees(c, 0);
                RELEASE(a, b, c);
            }
}

static void combines_matrices_entry_by_entry(void **state) {
    pt_device *device = *state;
    const pt_dense_ops *dense = device->backend->dense;
    for (pt_type precision = PT_FLOAT32; precision <= PT_FLOAT64; precision++)
        for (size_t s = 0; s < PT_COUNT_OF(SHAPES); s++) {
            const matrix a = random_matrix(precision, SHAPES[s][0], SHAPES[s][1], true);
            const matrix b = random_matrix(precision, SHAPES[s][0], SHAPES[s][1], true);
            dense->scale(device, a.dense, 3);
            dense->add_scaled(device, a.dense, -0.5, b.dense);
            dense->hadamard(device, a.dense, b.dense);
            dense->apply(device, a.dense, PT_DENSE_AT_LEAST, -2);
            for (int64_t i = 0; i < pt_dense_count(a.dense); i++)
                a.entries[i] = fmax((3 * a.entries[i] - 0.5 * b.entries[i]) * b.entries[i], -2);
            assert_agrees(a, 0);
            assert_agrees(b, 0);
            RELEASE(a, b);
        }
}

static void applies_each_function(void **state) {
    pt_device *device = *state;
    const double entries[] = {0, 0.25, 4};
    const double want[][3] = {
        [PT_DENSE_ADD] = {2, 2.25, 6},        [PT_DENSE_AT_LEAST] = {2, 2, 4},
        [PT_DENSE_RECIPROCAL] = {0, 4, 0.25}, [PT_DENSE_SQUARE] = {0, 0.0625, 16},
        [PT_DENSE_ROOT] = {0, 0.5, 2},        [PT_DENSE_EXP] = {1, 1.6487212707001282, 2980.9579870417283}};
    for (pt_type precision = PT_FLOAT32; precision <= PT_FLOAT64; precision++)
        for (size_t function = 0; function < PT_COUNT_OF(want); function++) {
            const matrix a = matrix_of(precision, 3, 1, entries);
            device->backend->dense->apply(device, a.dense, function, 2);
            memcpy(a.entries, want[function], sizeof want[function]);
            assert_agrees(a, 4 * pt_real_roundoff(precision));
            RELEASE(a);
        }
}

static void scales_and_shifts_rows_and_columns(void **state) {
    pt_device *device = *state;
    for (pt_type precision = PT_FLOAT32; precision <= PT_FLOAT64; precision++)
        for (size_t s = 0; s < PT_COUNT_OF(SHAPES); s++) {
            const int64_t rows = SHAPES[s][0], columns = SHAPES[s][1];
            const matrix a = random_matrix(precision, rows, columns, true);
            const matrix u = random_matrix(PT_FLOAT64, 1, rows, true), v = random_matrix(PT_FLOAT64, 1, columns, true);
            device->backend->dense->scale_outer(device, a.dense, u.dense.values, v.dense.values);
            device->backend->dense->add_outer(device, a.dense, -2, u.dense.values, v.dense.values);
            for (int64_t e = 0; e < rows * columns; e++) {
                const double of_row = u.entries[e / columns], of_column = v.entries[e % columns];
                a.entries[e] = -2 * a.entries[e] * of_row * of_column + of_row + of_column;
            }
            assert_agrees(a, 0);
            RELEASE(a, u, v);
        }
}

static void keeps_a_symmetric_matrix_exactly_so(void **state) {
    pt_device *device = *state;
    enum { SIDE = 45 };
    for (pt_type precision = PT_FLOAT32; precision <= PT_FLOAT64; precision++) {
        const matrix a = random_matrix(precision, SIDE, SIDE, false), u = random_matrix(PT_FLOAT64, 1, SIDE, false);
        device->backend->symmetrize(device, precision, a.dense.values, SIDE);
        device->backend->dense->scale_outer(device, a.dense, u.dense.values, u.dense.values);
        device->backend->dense->add_outer(device, a.dense, 0.3, u.dense.values, u.dense.values);
        download(a);
        for (int i = 0; i < SIDE; i++)
            for (int j = 0; j < i; j++) assert_near(a.entries[i * SIDE + j], a.entries[j * SIDE + i], 0);
        RELEASE(a, u);
    }
}

static void sets_the_diagonal_alone(void **state) {
    pt_device *device = *state;
    for (pt_type precision = PT_FLOAT32; precision <= PT_FLOAT64; precision++) {
        const matrix a = matrix_of(precision, 2, 2, (double[]){1, 2, 3, 4});
        const matrix diagonal = matrix_of(PT_FLOAT64, 1, 2, (double[]){7, 9});
        device->backend->dense->set_diagonal(device, a.dense, diagonal.dense.values);
        a.entries[0] = 7;
        a.entries[3] = 9;
        assert_agrees(a, 0);
        device->backend->dense->set_diagonal(device, a.dense, NULL);
        a.entries[0] = a.entries[3] = 0;
        assert_agrees(a, 0);
        RELEASE(a, diagonal);
    }
}

/* Float32 sums would miss this tolerance by a factor of a million. */
static void sums_in_float64(void **state) {
    pt_device *device = *state;
    for (pt_type precision = PT_FLOAT32; precision <= PT_FLOAT64; precision++)
        for (size_t s = 0; s < PT_COUNT_OF(SHAPES); s++) {
            const int64_t rows = SHAPES[s][0], columns = SHAPES[s][1];
            const matrix a = random_matrix(precision, rows, columns, false);
            const matrix sums = matrix_of(PT_FLOAT64, 1, rows + columns + 1, NULL);
            double *on_device = sums.dense.values;
            device->backend->dense->row_sums(device, a.dense, on_device);
            device->backend->dense->column_sums(device, a.dense, on_device + rows);
            pt_dense_total(device, a.dense, on_device + rows + columns);
            memset(sums.entries, 0, pt_dense_bytes(sums.dense));
            for (int64_t e = 0; e < rows * columns; e++) {
                sums.entries[e / columns] += a.entries[e];
                sums.entries[rows + e % columns] += a.entries[e];
                sums.entries[rows + columns] += a.entries[e];
            }
            assert_agrees(sums, 1e-13);
            RELEASE(a, sums);
        }
}

static void gives_the_same_bits_on_any_number_of_threads(void **state) {
    pt_device *device = *state;
    enum { SIDE = 397 };
    const int threads = device->threads;
    for (pt_type precision = PT_FLOAT32; precision <= PT_FLOAT64; precision++) {
        const matrix a = random_matrix(precision, SIDE, SIDE, false), c = matrix_of(precision, SIDE, SIDE, NULL);
        const matrix sums = matrix_of(PT_FLOAT64, 2, SIDE, NULL);
        for (device->threads = 1; device->threads <= 3; device->threads++) {
            device->backend->dense->multiply(device, a.dense, a.dense, false, c.dense);
            device->backend->dense->row_sums(device, c.dense, sums.dense.values);
            device->backend->dense->column_sums(device, c.dense, (double *)sums.dense.values + SIDE);
            if (device->threads == 1) download(c), download(sums);
            assert_agrees(c, 0);
            assert_agrees(sums, 0);
        }
        RELEASE(a, c, sums);
    }
    device->threads = threads;
}

static bool almost_equal(pt_type precision, double x, double y) {
    const matrix a = matrix_of(precision, 3, 1, (double[]){0, -5, x});
    const matrix b = matrix_of(precision, 3, 1, (double[]){0, -5, y});
    bool equal, *on_device = to_device(test_device, NULL, sizeof equal);
    test_device->backend->dense->almost_equal(test_device, a.dense, b.dense, 0.01, on_device);
    from_device(test_device, &equal, on_device, sizeof equal);
    test_device->backend->release(test_device, on_device);
    RELEASE(a, b);
    return equal;
}

static void compares_within_a_tolerance(void **state) {
    (void)state;
    for (pt_type precision = PT_FLOAT32; precision <= PT_FLOAT64; precision++) {
        assert_true(almost_equal(precision, 3, 3.009));
        assert_false(almost_equal(precision, 3, 3.011));
        assert_false(almost_equal(precision, 3.011, 3));
        assert_false(almost_equal(precision, NAN, NAN));
        assert_false(almost_equal(precision, 1, INFINITY));
    }
}

/* With both decays ½, gradients g and h leave corrected moments (g + 2h) / 3 and (g² + 2h²) / 3. */
static void takes_two_steps_of_adam(void **state) {
    pt_device *device = *state;
    const double gradients[][3] = {{1, -5, 0}, {11, 1, 0}}, zeros[3] = {0};
    const double want[][3] = {{1 + 0.1 * 1 / 2, 2 - 0.1 * 5 / 6, 3}, {1.05 + 0.1 * 23 / 30, 2 - 0.5 / 6 - 0.1 / 4, 3}};
    for (pt_type precision = PT_FLOAT32; precision <= PT_FLOAT64; precision++) {
        const matrix parameters = matrix_of(precision, 1, 3, (double[]){1, 2, 3});
        const matrix first = matrix_of(precision, 1, 3, zeros), second = matrix_of(precision, 1, 3, zeros);
        const pt_adam adam = {parameters.dense,   first.dense,         second.dense, .rate = 0.1,
                              .first_decay = 0.5, .second_decay = 0.5, .epsilon = 1};
        for (int step = 0; step < 2; step++) {
            const matrix gradient = matrix_of(precision, 1, 3, gradients[step]);
            device->backend->dense->adam_moments(device, &adam, gradient.dense);
            device->backend->dense->adam_parameters(device, &adam, step + 1);
            memcpy(parameters.entries, want[step], sizeof want[step]);
            assert_agrees(parameters, 8 * pt_real_roundoff(precision));
            RELEASE(gradient);
        }
        RELEASE(parameters, first, second);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(multiplies_plain_and_transposed),
        cmocka_unit_test(combines_matrices_entry_by_entry),
        cmocka_unit_test(applies_each_function),
        cmocka_unit_test(scales_and_shifts_rows_and_columns),
        cmocka_unit_test(keeps_a_symmetric_matrix_exactly_so),
        cmocka_unit_test(sets_the_diagonal_alone),
        cmocka_unit_test(sums_in_float64),
        cmocka_unit_test(gives_the_same_bits_on_any_number_of_threads),
        cmocka_unit_test(compares_within_a_tolerance),
        cmocka_unit_test(takes_two_steps_of_adam),
    };
    return RUN_ON_BACKEND(argc, argv, tests);
}

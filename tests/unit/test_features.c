/* The feature measures: every kernel by every method of the back end, against hand values and plain float64. */
#include "core/base/random.h"
#include "core/base/sizes.h"
#include "kernels/methods.h"
#include "tests/unit/backends.h"

#include <string.h>

static bool has_method(const pt_device *device, pt_kernel kernel, pt_method method) {
    const unsigned methods = device->backend->feature_methods;
    if (method == PT_BINARY) return false; /* it is only for rows of bits, with which its own test tries it */
    return methods ? methods >> method & 1 && pt_method_serves(method, kernel) : method == PT_DIRECT;
}

/* The series gets knots at every factor of 2.2 down from the largest value, and a centre of 0. */
static pt_channel channel_of(pt_kernel kernel, int64_t bins, double gamma, pt_method method, pt_type work,
                             double largest) {
    static const float zeros[PT_MAX_RANK * 20000];
    pt_channel channel = {.kernel = kernel, .bins = bins, .share = 1, .gamma = gamma, .coef0 = 1, .degree = 3};
    pt_channel_set_method(&channel, method, work, largest * (method == PT_FIXED_POINT ? (double)bins : 1));
    if (method == PT_SERIES) {
        channel.rank = 9;
        channel.centre = zeros;
        for (int q = 0; q < channel.rank; q++) channel.knots[q] = (float)(0.8 * largest * channel.scale / pow(2.2, q));
    }
    return channel;
}

/* rows × columns of float64 records, which the spec takes in its own type, as float64. NULL columns: a diagonal tile.
 */
static double *tile_of(pt_device *device, pt_feature_spec spec, int64_t width, const double *rows, int64_t row_count,
                       const double *columns, int64_t column_count) {
    spec.record_bytes = width * pt_real_bytes(spec.records);
    void *x = malloc(row_count * spec.record_bytes), *y = malloc(column_count * spec.record_bytes);
    for (int64_t k = 0; k < row_count * width; k++) pt_real_set(spec.records, x, k, rows[k]);
    for (int64_t k = 0; columns && k < column_count * width; k++) pt_real_set(spec.records, y, k, columns[k]);
    pt_measure *measure = NULL;
    assert_ok(device->backend->measure_features(device, &spec, &measure, err));
    double *values = calloc(row_count * column_count, sizeof *values);
    compute_tile(measure, x, row_count, columns ? y : NULL, column_count, (void *[PT_PLANES]){values});
    void *raw =
        memcpy(malloc(row_count * column_count * sizeof *values), values, row_count * column_count * sizeof *values);
    for (int64_t k = 0; k < row_count * column_count; k++) values[k] = pt_real_get(spec.values, raw, k);
    pt_measure_destroy(measure);
    free(raw), free(x), free(y);
    return values;
}

static double pair_of(pt_device *device, pt_channel channel, pt_type precision, const double *x, const double *y) {
    const pt_feature_spec spec = {&channel,           1, PT_COMBINE_DISTANCE, .records = precision, .work = precision,
                                  .values = precision};
    double *tile = tile_of(device, spec, channel.bins, x, 1, y, 1);
    const double value = *tile;
    free(tile);
    return value;
}

static double tolerance_of(pt_method method, pt_type work) {
    return method >= PT_HALF_GEMM ? 3e-3 : work == PT_FLOAT64 ? 1e-13 : 3e-6;
}

/* Declares `method` and `work` for the statement that follows. */
#define FOR_EACH_METHOD(device, kernel)                                                                                \
    for (pt_method method = PT_DIRECT; method <= PT_SERIES; method++)                                                  \
        for (pt_type work = PT_FLOAT32; work <= (pt_methods[method].is_narrow ? PT_FLOAT32 : PT_FLOAT64); work++)      \
            if (has_method(device, kernel, method))

static void sums_are_those_worked_by_hand(void **state) {
    const double x[] = {1, 0, 4, 9, 0}, y[] = {4, 0, 1, 9, 16};
    const double want[] = {
        [PT_CHI2] = 1.8 + 1.8 + 16,   [PT_RBF] = 9 + 9 + 256,        [PT_LAPLACIAN] = 3 + 3 + 16,
        [PT_HELLINGER] = 1 + 1 + 16,  [PT_INTERSECTION] = 1 + 1 + 9, [PT_LINEAR] = 4 + 4 + 81,
        [PT_POLYNOMIAL] = 4 + 4 + 81, [PT_EUCLIDEAN] = sqrt(274),    [PT_COSINE] = 1 - 89 / sqrt(98 * 354),
        [PT_TANIMOTO] = 1 - 11.0 / 33};
    for (pt_kernel kernel = PT_CHI2; kernel <= PT_TANIMOTO; kernel++) FOR_EACH_METHOD((pt_device *)*state, kernel) {
            const double got = pair_of(*state, channel_of(kernel, 5, 1, method, work, 16), work, x, y);
            assert_near(got, want[kernel], want[kernel] * tolerance_of(method, work));
        }
}

static void ratios_of_empty_equal_and_disjoint_rows(void **state) {
    const double rows[] = {0, 0, 0, 1, 1, 0, 0, 0, 1, 0, 1, 1};
    const pt_device *device = *state;
    for (pt_kernel kernel = PT_COSINE; kernel <= PT_TANIMOTO; kernel++) {
        const double half = kernel == PT_COSINE ? 0.5 : 1.0 / 3, most = kernel == PT_COSINE ? sqrt(0.5) : 0.5;
        const double want[] = {0, 0, 0, 0, 0, 1, 0, half, 0, 0, 1, most, 0, half, most, 1};
        for (pt_method method = PT_DIRECT; method <= PT_SERIES; method++) {
            const bool binary = method == PT_BINARY && kernel == PT_TANIMOTO && device->backend->feature_methods;
            if (!binary && !has_method(device, kernel, method)) continue;
            const pt_channel channel = channel_of(kernel, 3, 1, method, PT_FLOAT32, 1);
            for (pt_combine combine = PT_COMBINE_SUM; combine <= PT_COMBINE_DISTANCE; combine++) {
                const pt_feature_spec spec = {
                    &channel, 1, combine, .records = PT_FLOAT32, .work = PT_FLOAT32, .values = PT_FLOAT32};
                double *got = tile_of(*state, spec, 3, rows, 4, rows, 4);
                for (int k = 0; k < 16; k++)
                    assert_near(got[k], combine == PT_COMBINE_SUM || k == 0 ? want[k] : 1 - want[k],
                                tolerance_of(method, PT_FLOAT32));
                free(got);
            }
        }
    }
}

static void the_last_bin_counts(void **state) {
    static double ones[16385], last[16385];
    const int64_t widths[] = {1025, 16385};
    for (size_t w = 0; w < PT_COUNT_OF(widths); w++) {
        const int64_t bins = widths[w];
        for (int64_t k = 0; k < bins; k++) ones[k] = 1, last[k] = k == bins - 1 ? 3 : 1;
        assert_near(pair_of(*state, channel_of(PT_CHI2, bins, 1, PT_DIRECT, PT_FLOAT32, 3), PT_FLOAT32, ones, last), 1,
                    1e-6);
        assert_near(pair_of(*state, channel_of(PT_CHI2, bins, 1, PT_HARMONIC, PT_FLOAT64, 3), PT_FLOAT64, ones, last),
                    1, 1e-9);
        assert_near(
            pair_of(*state, channel_of(PT_INTERSECTION, bins, 1, PT_DIRECT, PT_FLOAT32, 3), PT_FLOAT32, last, last),
            bins + 2, 0);
    }
}

static void the_direct_form_keeps_its_accuracy_on_near_rows(void **state) {
    const double x[] = {1000, 1000}, y[] = {1000.0625, 999.9375};
    assert_near(pair_of(*state, channel_of(PT_CHI2, 2, 1, PT_DIRECT, PT_FLOAT32, 1001), PT_FLOAT32, x, y), 3.906250e-6,
                4e-12);
    assert_near(pair_of(*state, channel_of(PT_HELLINGER, 2, 1, PT_DIRECT, PT_FLOAT32, 1001), PT_FLOAT32, x, y),
                1.953125e-6, 4e-12);
}

/* Rows of opposite signs are twice the largest sum apart, which takes all 32 bits if that is near a power of two. */
static void fixed_point_sums_do_not_overflow(void **state) {
    enum { BINS = 1024 };
    if (!has_method(*state, PT_LAPLACIAN, PT_FIXED_POINT)) skip();
    const double sizes[] = {1, 1 - 0x1p-24, 63.0 / 64, 0.75};
    for (size_t s = 0; s < PT_COUNT_OF(sizes); s++) {
        double x[BINS], y[BINS];
        for (int k = 0; k < BINS; k++) x[k] = k % 2 ? sizes[s] : -sizes[s], y[k] = -x[k];
        const pt_channel channel = channel_of(PT_LAPLACIAN, BINS, 1, PT_FIXED_POINT, PT_FLOAT32, sizes[s]);
        assert_near(pair_of(*state, channel, PT_FLOAT32, x, y), 2 * BINS * sizes[s], 1e-3);
        const pt_channel one_bin = channel_of(PT_LAPLACIAN, 1, 1, PT_FIXED_POINT, PT_FLOAT32, sizes[s]);
        assert_near(pair_of(*state, one_bin, PT_FLOAT32, x, y), 2 * sizes[s], 1e-6);
    }
}

static void magnitude_does_not_matter(void **state) {
    const double sizes[] = {1e-35, 1e35};
    for (size_t s = 0; s < PT_COUNT_OF(sizes); s++) {
        const double x[] = {sizes[s], 0, 0}, y[] = {sizes[s] / 2, sizes[s] / 2, 0};
        FOR_EACH_METHOD((pt_device *)*state, PT_CHI2) {
            const pt_channel channel = channel_of(PT_CHI2, 3, 1 / sizes[s], method, work, sizes[s]);
            assert_near(pair_of(*state, channel, work, x, y), 2.0 / 3, tolerance_of(method, work));
        }
    }
}

/* Multiples of 2⁻¹⁰ below 1, which either type holds, half of them 0. */
static double *random_rows(int64_t count, uint64_t seed) {
    pt_random random = {seed};
    double *rows = malloc(count * sizeof *rows);
    for (int64_t k = 0; k < count; k++) rows[k] = (double)pt_max(0, pt_random_below(&random, 2048) - 1024) / 1024;
    return rows;
}

/* Resident columns rest on this. The blocks are thin, ragged and large, which a library would treat differently. */
static void an_entry_has_the_same_bits_in_any_block(void **state) {
    enum { BINS = 1100, ROWS = 300, COLUMNS = 530 };
    const pt_device *device = *state;
    const struct {
        int64_t top, left, rows, columns;
    } blocks[] = {{7, 0, 1, COLUMNS}, {0, 201, ROWS, 1}, {131, 77, 33, 129}, {299, 529, 1, 1}};
    const pt_kernel kernels[] = {PT_CHI2, PT_RBF, PT_INTERSECTION};
    double *x = random_rows(ROWS * BINS, 1), *y = random_rows(COLUMNS * BINS, 2);
    for (int64_t k = 0; k < ROWS * BINS; k++) x[k] /= 3;
    for (size_t k = 0; k < PT_COUNT_OF(kernels) && device->backend->feature_methods; k++)
        FOR_EACH_METHOD(device, kernels[k]) {
            const pt_channel channel = channel_of(kernels[k], BINS, 1, method, work, 1);
            const pt_feature_spec spec = {&channel,      1, PT_COMBINE_DISTANCE, .records = work, .work = work,
                                          .values = work};
            double *whole = tile_of(*state, spec, BINS, x, ROWS, y, COLUMNS);
            for (size_t b = 0; b < PT_COUNT_OF(blocks); b++) {
                const int64_t top = blocks[b].top, left = blocks[b].left, columns = blocks[b].columns;
                double *part = tile_of(*state, spec, BINS, x + top * BINS, blocks[b].rows, y + left * BINS, columns);
                for (int64_t i = 0; i < blocks[b].rows; i++)
                    assert_memory_equal(part + i * columns, whole + (top + i) * COLUMNS + left, columns * sizeof *part);
                free(part);
            }
            free(whole);
        }
    free(x), free(y);
}

static void check_tile(pt_device *device, pt_feature_spec spec, int64_t width, int64_t rows, int64_t columns,
                       bool diagonal, double tolerance) {
    double *x = random_rows(rows * width, 1), *y = random_rows(columns * width, diagonal ? 1 : 2);
    double *got = tile_of(device, spec, width, x, rows, diagonal ? NULL : y, columns);
    spec.records = PT_FLOAT64;
    for (int64_t i = 0; i < rows; i++) {
        for (int64_t j = i % 3; j < columns; j += 3) {
            const double want = pt_features_pair(&spec, x + i * width, y + j * width);
            assert_near(got[i * columns + j], want, tolerance * fmax(1, fabs(want)));
        }
        if (diagonal && spec.combine != PT_COMBINE_SUM)
            assert_near(got[i * columns + i], spec.combine == PT_COMBINE_PRODUCT, 0);
    }
    free(x), free(y), free(got);
}

static void ragged_tiles_agree_with_float64(void **state) {
    enum { BINS = 261 };
    for (pt_kernel kernel = PT_CHI2; kernel <= PT_TANIMOTO; kernel++) FOR_EACH_METHOD((pt_device *)*state, kernel) {
            const pt_channel channel =
                channel_of(kernel, BINS, pt_kernel_is_ratio(kernel) ? 1 : 4.0 / BINS, method, work, 1);
            const pt_feature_spec spec = {&channel,
                                          1,
                                          pt_kernel_is_exponential(kernel) ? PT_COMBINE_PRODUCT : PT_COMBINE_SUM,
                                          .records = work,
                                          .work = work,
                                          .values = work};
            check_tile(*state, spec, BINS, 131, 259, false, tolerance_of(method, work));
            check_tile(*state, spec, BINS, 263, 263, true, tolerance_of(method, work));
        }
}

static void channels_combine_in_each_form_and_type(void **state) {
    const pt_kernel kernels[] = {PT_CHI2, PT_RBF, PT_LAPLACIAN, PT_HELLINGER, PT_POLYNOMIAL};
    const pt_method methods[] = {PT_HARMONIC, PT_GEMM, PT_DIRECT, PT_DIRECT, PT_GEMM};
    const int64_t bins[] = {7, 1100, 1, 30, 5};
    const double shares[] = {0.5, 0.25, 0, 0.125, 0.125};
    for (pt_type work = PT_FLOAT32; work <= PT_FLOAT64; work++) {
        pt_channel channels[PT_COUNT_OF(kernels)];
        int64_t width = 0;
        for (size_t c = 0; c < PT_COUNT_OF(kernels); width += bins[c++]) {
            channels[c] = channel_of(kernels[c], bins[c], 2.0 / (double)bins[c], methods[c], work, 1);
            channels[c].offset = width;
            channels[c].share = shares[c];
        }
        for (pt_combine combine = PT_COMBINE_PRODUCT; combine <= PT_COMBINE_DISTANCE; combine++) {
            const pt_feature_spec spec = {channels,     combine == PT_COMBINE_SUM ? 5 : 4,
                                          combine,      .records = PT_FLOAT32,
                                          .work = work, .values = PT_FLOAT32};
            check_tile(*state, spec, width, 70, 33, false, work == PT_FLOAT64 ? 1e-7 : 3e-6);
            check_tile(*state, spec, width, 135, 135, true, work == PT_FLOAT64 ? 1e-7 : 3e-6);
        }
    }
}

/* For x = 1 and y = 1 + h: (x² + 1)³ + (y² + 1)³ − 2 (xy + 1)³ = 24 h² + O(h³). */
static void the_gap_of_a_polynomial_does_not_cancel(void **state) {
    (void)state;
    const pt_channel channel = {.kernel = PT_POLYNOMIAL, .bins = 1, .share = 1, .gamma = 1, .coef0 = 1, .degree = 3};
    const pt_feature_spec spec = {&channel, 1, PT_COMBINE_SUM, .records = PT_FLOAT64};
    assert_near(pt_features_gap(&spec, &(double){1}, &(double){2}), 8 + 125 - 2 * 27, 1e-12);
    assert_near(pt_features_gap(&spec, &(double){1}, &(double){1 + 0x1p-30}) / 0x1p-60, 24, 1e-5);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_are_those_worked_by_hand),
        cmocka_unit_test(ratios_of_empty_equal_and_disjoint_rows),
        cmocka_unit_test(the_last_bin_counts),
        cmocka_unit_test(the_direct_form_keeps_its_accuracy_on_near_rows),
        cmocka_unit_test(fixed_point_sums_do_not_overflow),
        cmocka_unit_test(magnitude_does_not_matter),
        cmocka_unit_test(an_entry_has_the_same_bits_in_any_block),
        cmocka_unit_test(ragged_tiles_agree_with_float64),
        cmocka_unit_test(channels_combine_in_each_form_and_type),
        cmocka_unit_test(the_gap_of_a_polynomial_does_not_cancel),
    };
    return RUN_ON_BACKEND(argc, argv, tests);
}

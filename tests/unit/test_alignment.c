/* Kernel-target alignment, on four items worked out in float64. */
#include "core/analysis/tune/alignment.h"
#include "tests/unit/backends.h"

enum { SIDE = 4, PAIRS = 6 };

/* Two channels' distances over the pairs 01, 02, 03, 12, 13, 23, and their means. */
static const double DISTANCES[2][PAIRS] = {{1, 4, 5, 3, 4, 2}, {3, 1, 2, 2, 1, 3}}, MEANS[2] = {19.0 / 6, 2};
static const double WEIGHTS[2] = {0.5, 0.5}, TOLERANCE = 1.5e-6;
static const pt_classes CLASSES = {(const int32_t[]){0, 0, 1, 2}, 3};

static pt_alignment create(pt_type precision, int64_t channels, bool exponential) {
    pt_alignment alignment = {test_device, precision, SIDE, channels, .exponential = exponential};
    assert_ok(pt_alignment_create(&alignment, err));
    return alignment;
}

/* D / mean for the exponential form, and size × exp(−D / mean) for the summed one. */
static void load(const pt_alignment *alignment, int64_t channel, const double *distances, double mean, double size) {
    double values[SIDE * SIDE];
    for (int i = 0; i < SIDE; i++)
        for (int j = i; j < SIDE; j++) {
            const double scaled = i == j ? 0 : *distances++ / mean;
            const double entry = alignment->exponential ? scaled : size * exp(-scaled);
            pt_real_set(alignment->precision, values, i * SIDE + j, entry);
            pt_real_set(alignment->precision, values, j * SIDE + i, entry);
        }
    const pt_dense matrix = pt_alignment_channel(alignment, channel);
    test_device->backend->copy(test_device, matrix.values, values, pt_dense_bytes(matrix));
}

static void check_gradient(bool exponential, double size, double want_value, double want_first, double want_second) {
    for (pt_type precision = PT_FLOAT32; precision <= PT_FLOAT64; precision++) {
        pt_alignment alignment = create(precision, 2, exponential);
        for (int c = 0; c < 2; c++) load(&alignment, c, DISTANCES[c], MEANS[c], size);
        double value, gradient[2];
        assert_ok(pt_alignment_gradient(&alignment, CLASSES, WEIGHTS, &value, gradient, err));
        assert_near(value, want_value, TOLERANCE);
        assert_near(gradient[0], want_first, TOLERANCE);
        assert_near(gradient[1], want_second, TOLERANCE);
        pt_alignment_free(&alignment);
    }
}

static void aligns_the_exponential_form(void **state) {
    (void)state;
    check_gradient(true, 1, 0.810476, 0.223442, -0.228484);
}

/* The squares of the last two sizes are outside float32's range. */
static void aligns_the_summed_form_whatever_its_size(void **state) {
    (void)state;
    check_gradient(false, 1, 0.839603, 0.229301, -0.229301);
    check_gradient(false, 1e30, 0.839603, 0.229301, -0.229301);
    check_gradient(false, 1e-30, 0.839603, 0.229301, -0.229301);
}

static void check_score(const double *distances, double mean, pt_classes classes, double want, double tolerance) {
    for (pt_type precision = PT_FLOAT32; precision <= PT_FLOAT64; precision++)
        for (int exponential = 0; exponential < 2; exponential++) {
            pt_alignment alignment = create(precision, 1, exponential);
            load(&alignment, 0, distances, mean, 1);
            double score;
            assert_ok(pt_alignment_score(&alignment, classes, &score, err));
            assert_near(score, want, tolerance);
            pt_alignment_free(&alignment);
        }
}

static void scores_each_channel(void **state) {
    (void)state;
    check_score(DISTANCES[0], MEANS[0], CLASSES, 0.999347, TOLERANCE);
    check_score(DISTANCES[1], MEANS[1], CLASSES, -0.787489, TOLERANCE);
}

/* Off the diagonal, equal distances are all mean, and so is one item against the rest. */
static void scores_zero_where_only_rounding_is_left(void **state) {
    (void)state;
    check_score((double[]){1, 1, 1, 1, 1, 1}, 3, CLASSES, 0, 0);
    check_score(DISTANCES[0], MEANS[0], (pt_classes){(const int32_t[]){0, 0, 0, 1}, 2}, 0, 0);
}

static void has_no_alignment_for_equal_items_or_one_class(void **state) {
    (void)state;
    const double zeros[PAIRS] = {0};
    for (pt_type precision = PT_FLOAT32; precision <= PT_FLOAT64; precision++)
        for (int equal_items = 0; equal_items < 2; equal_items++) {
            pt_alignment alignment = create(precision, 2, false);
            for (int c = 0; c < 2; c++) load(&alignment, c, equal_items ? zeros : DISTANCES[c], MEANS[c], 0.3);
            const pt_classes classes = equal_items ? CLASSES : (pt_classes){(const int32_t[SIDE]){0}, 1};
            double value = 0, gradient[2];
            assert_ok(pt_alignment_gradient(&alignment, classes, WEIGHTS, &value, gradient, err));
            assert_true(isnan(value));
            pt_alignment_free(&alignment);
        }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(aligns_the_exponential_form),
        cmocka_unit_test(aligns_the_summed_form_whatever_its_size),
        cmocka_unit_test(scores_each_channel),
        cmocka_unit_test(scores_zero_where_only_rounding_is_left),
        cmocka_unit_test(has_no_alignment_for_equal_items_or_one_class),
    };
    return RUN_ON_BACKEND(argc, argv, tests);
}

/* The SVM through the public interface: by hand, and against the conditions of optimality in plain float64. */
#include "core/analysis/svm/probability.h"
#include "core/analysis/svm/svm.h"
#include "core/base/random.h"
#include "pairtile/core.h"
#include "tests/unit/backends.h"

#include <string.h>

enum { COUNT = 2400, BINS = 6, CLASSES = 3, PAIRS = 3 };

static const double GAMMA = 0.8;
static float features[COUNT][BINS];
static double classes[COUNT], values[COUNT], weights[COUNT];

typedef struct {
    pt_session *session;
    pt_items *items;
    pt_problem *problem;
    pt_svm *svm;
    char warnings[4096];
} scene;

static void keep_warning(void *user, pt_severity severity, const char *text) {
    char *warnings = ((scene *)user)->warnings;
    if (severity == PT_WARNING) snprintf(warnings + strlen(warnings), 512, "%s\n", text);
}

static void begin(scene *s, pt_array array, pt_channel_options channel, pt_kernel_options kernel, bool cramped) {
    *s = (scene){0};
    pt_session_options options = {sizeof options, test_device->backend->name, .threads = cramped ? 2 : 1,
                                  .callbacks = {s, keep_warning}};
    *(test_device->backend->on_host ? &options.memory_bytes : &options.device_memory_bytes) = cramped ? 20 << 20 : 0;
    channel.size = sizeof channel;
    kernel = (pt_kernel_options){sizeof kernel,          &channel, 1, kernel.combine, .normalize = kernel.normalize,
                                 .center = kernel.center};
    assert_ok(pt_session_create(&options, &s->session, err));
    assert_ok(pt_items_create(s->session, &array, PT_FLOAT32, &s->items, err));
    assert_ok(pt_kernel_problem_create(s->items, NULL, &kernel, &s->problem, err));
}

static void begin_rbf(scene *s, int64_t count, double gamma, pt_kernel_options kernel, bool cramped) {
    begin(s, pt_matrix_of(PT_FLOAT32, count, BINS, features), (pt_channel_options){.kernel = PT_RBF, .gamma = gamma},
          kernel, cramped);
}

static pt_status try_to_train(scene *s, const double *targets, pt_svm_options options, pt_error *err) {
    const pt_array list = pt_vector_of(PT_FLOAT64, s->items->count, targets);
    options.size = sizeof options;
    pt_svm_free(s->svm);
    return pt_svm_train(s->problem, &list, &options, &s->svm, err);
}

static void end(scene *s) {
    pt_svm_free(s->svm);
    pt_problem_destroy(s->problem);
    pt_items_destroy(s->items);
    pt_session_destroy(s->session);
}

#define AT(array, i) pt_array_number(&(array), i)
#define VALUES(...)                                                                                                    \
    { (double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double) }

/* The margin between x = 1 and x = 3 gives the decision x − 2, so both coefficients are ½ in size. */
static void solves_four_points_on_a_line(void **state) {
    (void)state;
    scene s;
    begin(&s, pt_matrix_of(PT_FLOAT32, 4, 1, (float[]){3, 0, 5, 1}), (pt_channel_options){.kernel = PT_LINEAR},
          (pt_kernel_options){0}, false);
    assert_ok(try_to_train(&s, (double[]){1, 0, 1, 0}, (pt_svm_options){.C = VALUES(10), .gap = 1e-9}, err));
    const pt_svm_model *model = &s.svm->model;
    assert_int_equal(model->support.shape[0], 2);
    assert_memory_equal(model->support.data, ((int64_t[]){3, 0}), 2 * sizeof(int64_t));
    assert_near(AT(model->dual_coef, 0), -0.5, 1e-5);
    assert_near(AT(model->dual_coef, 1), 0.5, 1e-5);
    assert_near(AT(model->intercept, 0), -2, 1e-5);
    assert_near(AT(s.svm->objective, 0), -0.5, 1e-5);
    double predictions[4], decisions[4];
    assert_ok(pt_svm_predict(s.problem, model, s.items, &(pt_svm_outputs){predictions, decisions}, err));
    assert_memory_equal(predictions, ((double[]){1, 0, 1, 0}), sizeof predictions);
    assert_near(decisions[2], 3, 1e-4);
    end(&s);
}

static double rbf(int64_t i, int64_t j) {
    double sum = 0;
    for (int k = 0; k < BINS; k++) sum += ((double)features[i][k] - features[j][k]) * (features[i][k] - features[j][k]);
    return exp(-GAMMA * sum);
}

/* An item's coefficient b lies in its box. Its decision is at least `lower` unless b is at the top, and at most `upper`
 * unless b is at the bottom. */
static void check_item(double b, double least, double most, double decision, double lower, double upper) {
    const double slack = 1.5e-3;
    assert_true(b >= least && b <= most);
    assert_true(b == most || decision >= lower - slack);
    assert_true(b == least || decision <= upper + slack);
}

static void check_pair(const scene *s, pt_svm_type type, pt_svm_pair pair, const double *predicted, int64_t pairs) {
    const pt_svm_model *model = &s->svm->model;
    const int64_t vectors = model->support.shape[0], *support = model->support.data;
    double b[COUNT] = {0}, sum = 0, weight = 0;
    for (int64_t k = 0; k < vectors; k++) {
        const int64_t c = type == PT_SVM_CLASSIFICATION ? (int64_t)classes[support[k]] : 0;
        if (c == pair.first) b[support[k]] = AT(model->dual_coef, pt_max(0, pair.second - 1) * vectors + k);
        if (c == pair.second && c) b[support[k]] = AT(model->dual_coef, pair.first * vectors + k);
    }
    for (int64_t i = 0; i < COUNT; i++) sum += b[i], weight += weights[i];
    assert_near(sum, type == PT_SVM_ONE_CLASS ? 0.2 * weight : 0, 1e-9);
    for (int64_t i = 0; i < COUNT; i += 3) {
        double decision = AT(model->intercept, pair.number);
        for (int64_t j = 0; j < COUNT; j++)
            if (b[j] != 0) decision += b[j] * rbf(i, j);
        assert_near(predicted[i * pairs + pair.number], decision, 5e-4);
        const double size = 2 * weights[i] * (type == PT_SVM_CLASSIFICATION && classes[i] == 1 ? 3 : 1);
        if (type == PT_SVM_ONE_CLASS)
            check_item(b[i], 0, weights[i], decision, 0, 0);
        else if (type == PT_SVM_REGRESSION)
            check_item(b[i], -size, size, decision - values[i], b[i] < 0 ? 0.1 : -0.1, b[i] > 0 ? -0.1 : 0.1);
        else if (classes[i] == pair.first)
            check_item(b[i], 0, size, decision, 1, 1);
        else if (classes[i] == pair.second)
            check_item(b[i], -size, 0, decision, -1, -1);
    }
}

static void assert_same(const pt_array *a, const pt_array *b) {
    assert_int_equal(pt_array_count(a), pt_array_count(b));
    assert_memory_equal(a->data, b->data, pt_array_count(a) * 8);
}

/* The cramped session caches rows, and has too little room to keep them. */
static void is_optimal_with_the_same_bits_in_any_memory(void **state) {
    (void)state;
    for (pt_svm_type type = PT_SVM_CLASSIFICATION; type <= PT_SVM_ONE_CLASS; type++) {
        const bool classifies = type == PT_SVM_CLASSIFICATION;
        pt_svm_options options = {.type = type, .C = VALUES(2), .nu = 0.2, .sample_weight = weights};
        const double class_weights[] = {1, 3, 1};
        if (classifies) options.class_weight = (pt_svm_values){class_weights, CLASSES};
        scene s[2];
        static double decisions[2][COUNT * PAIRS];
        for (int k = 0; k < 2; k++) {
            begin_rbf(&s[k], COUNT, GAMMA, (pt_kernel_options){0}, k);
            assert_ok(try_to_train(&s[k], classifies ? classes : values, options, err));
            assert_ok(pt_svm_predict(s[k].problem, &s[k].svm->model, s[k].items,
                                     &(pt_svm_outputs){.decision = decisions[k]}, err));
        }
        assert_string_equal(s->warnings, "");
        PT_EACH_CLASS_PAIR (pair, classifies ? CLASSES : 1)
            check_pair(s, type, pair, *decisions, classifies ? PAIRS : 1);
        assert_same(&s[0].svm->model.dual_coef, &s[1].svm->model.dual_coef);
        assert_same(&s[0].svm->model.intercept, &s[1].svm->model.intercept);
        assert_memory_equal(decisions[0], decisions[1], sizeof *decisions);
        end(&s[0]);
        end(&s[1]);
    }
}

/* A fold's score is that of a model which gave the fold no weight. A sum of one channel takes the search's other way.
 */
static void scores_folds_as_separate_models_do(void **state) {
    (void)state;
    enum { FEW = 450 };
    const double factors[] = {0.25, 2}, Cs[] = {0.5, 8};
    for (pt_combine combine = PT_COMBINE_PRODUCT; combine <= PT_COMBINE_SUM; combine++) {
        scene s, alone;
        begin_rbf(&s, FEW, GAMMA, (pt_kernel_options){.combine = combine}, false);
        const pt_svm_options options = {
            .type = PT_SVM_REGRESSION, .C = VALUES(8, 0.5), .gamma_factor = {factors, 2}, .folds = 3, .gap = 1e-5};
        assert_ok(try_to_train(&s, values, options, err));
        assert_non_null(strstr(s.warnings, "edge of the grid"));
        double gamma, kept[FEW], predictions[FEW], held[2][FEW];
        assert_ok(pt_kernel_problem_channels(s.problem, &gamma, NULL, err));
        assert_near(gamma, GAMMA * s.svm->gamma_factor, 0);
        for (int64_t k = 0; k < 4; k++) {
            int64_t count = 0;
            for (int i = 0; i < FEW; i++) kept[i] = AT(s.svm->search.fold, i) != k % 3;
            begin_rbf(&alone, FEW, GAMMA * factors[k % 2], (pt_kernel_options){0}, false);
            const pt_svm_options one = {
                .type = PT_SVM_REGRESSION, .C = {&Cs[k / 2], 1}, .sample_weight = kept, .gap = 1e-5};
            assert_ok(try_to_train(&alone, values, one, err));
            assert_ok(
                pt_svm_predict(alone.problem, &alone.svm->model, alone.items, &(pt_svm_outputs){predictions}, err));
            for (int i = 0; i < FEW; i++)
                if (kept[i] == 0) held[0][count] = values[i], held[1][count++] = predictions[i];
            assert_int_equal(count, FEW / 3);
            assert_near(AT(s.svm->search.score, 3 * k + k % 3), pt_svm_score_of(PT_SCORE_R2, held[0], held[1], count),
                        1e-4);
            end(&alone);
        }
        end(&s);
    }
}

static void gives_a_centered_kernel_its_own_intercept(void **state) {
    (void)state;
    enum { FEW = 120 };
    scene s;
    begin_rbf(&s, FEW, GAMMA, (pt_kernel_options){.center = true}, false);
    assert_ok(try_to_train(&s, values, (pt_svm_options){.type = PT_SVM_REGRESSION}, err));
    static double centered[FEW][FEW], predictions[FEW];
    const pt_array matrix = pt_matrix_of(PT_FLOAT64, FEW, FEW, centered);
    const pt_svm_model *model = &s.svm->model;
    assert_ok(pt_svm_predict(s.problem, model, s.items, &(pt_svm_outputs){predictions}, err));
    assert_ok(pt_matrix_compute(s.problem, s.items, s.items, &matrix, err));
    for (int i = 0; i < FEW; i++) {
        double want = AT(model->intercept, 0);
        for (int64_t k = 0; k < model->support.shape[0]; k++)
            want += AT(model->dual_coef, k) * centered[i][(int64_t)AT(model->support, k)];
        assert_near(predictions[i], want, 1e-4);
    }
    end(&s);
}

/* The solver mirrors half of a matrix, but computes a cached row whole. */
static void every_kernel_is_symmetric_to_the_bit(void **state) {
    (void)state;
    enum { ROWS = 150, WIDTH = 600, MOST = 60 };
    static float dense[ROWS][WIDTH], entries[ROWS * MOST], got[ROWS][ROWS];
    static int32_t indices[ROWS * MOST], indptr[ROWS + 1];
    pt_random random = {1};
    for (int k = 0; k < ROWS * WIDTH; k++) dense[k / WIDTH][k % WIDTH] = (float)pt_random_unit(&random);
    for (int k = 0; k < ROWS * MOST; k++) {
        indices[k] = (int32_t)pt_random_below(&random, 1 << k % 16);
        entries[k] = (float)pt_random_unit(&random);
        indptr[k / MOST + 1] = k + 1;
    }
    const pt_array array = pt_matrix_of(PT_FLOAT32, ROWS, WIDTH, dense),
                   matrix = pt_matrix_of(PT_FLOAT32, ROWS, ROWS, got);
    const pt_csr csr = {ROWS, 1 << 16, pt_vector_of(PT_INT32, ROWS + 1, indptr),
                        pt_vector_of(PT_INT32, ROWS * MOST, indices), pt_vector_of(PT_FLOAT32, ROWS * MOST, entries)};
    pt_session *session;
    assert_ok(pt_session_create(&(pt_session_options){sizeof(pt_session_options), test_device->backend->name}, &session,
                                err));
    for (int variant = 0; variant < 3 * (PT_TANIMOTO + 1); variant++) {
        pt_items *sets[2];
        pt_problem *problem;
        for (int k = 0; k < 2; k++)
            assert_ok(variant % 3 == 2 ? pt_items_create_sparse(session, &csr, NULL, PT_FLOAT32, &sets[k], err)
                                       : pt_items_create(session, &array, PT_FLOAT32, &sets[k], err));
        const pt_channel_options channel = {sizeof channel, (pt_kernel)(variant / 3)};
        const pt_kernel_options kernel = {sizeof kernel, &channel, 1, .tolerance = variant % 3 == 1 ? 1e-3 : 2e-5,
                                          .normalize = channel.kernel == PT_POLYNOMIAL};
        assert_ok(pt_kernel_problem_create(sets[0], sets[1], &kernel, &problem, err));
        assert_ok(pt_matrix_compute(problem, sets[1], sets[0], &matrix, err));
        for (int k = 0; k < ROWS * ROWS; k++)
            if (got[k / ROWS][k % ROWS] != got[k % ROWS][k / ROWS])
                fail_msg("kernel %d, form %d", variant / 3, variant % 3);
        pt_problem_destroy(problem);
        pt_items_destroy(sets[0]);
        pt_items_destroy(sets[1]);
    }
    pt_session_destroy(session);
}

static void never_calls_a_stall_convergence(void **state) {
    (void)state;
    scene s;
    begin_rbf(&s, 300, GAMMA, (pt_kernel_options){0}, false);
    assert_ok(try_to_train(&s, classes, (pt_svm_options){.most_steps = 5}, err));
    assert_non_null(strstr(s.warnings, "did not converge"));
    assert_true(AT(s.svm->gap, 0) > 1 && AT(s.svm->steps, 0) == 5);
    *s.warnings = 0;
    assert_ok(try_to_train(&s, classes, (pt_svm_options){.gap = 1e-300, .most_steps = 20000}, err));
    assert_non_null(strstr(s.warnings, "did not converge"));
    assert_near(AT(s.svm->gap, 0), 0, 1e-10);
    end(&s);
}

static void refuses_bad_arguments(void **state) {
    (void)state;
    scene s;
    begin_rbf(&s, 4, GAMMA, (pt_kernel_options){0}, false);
    const double two[] = {0, 1, 0, 1};
    const struct {
        const double *targets;
        pt_svm_options options;
        const char *words;
    } cases[] = {{two, {.C = VALUES(1, 0)}, "\"C\" is 0"},
                 {two, {.C = VALUES(1, 2)}, "too few for 5 folds"},
                 {two, {.fold = (int64_t[]){3, 3, 3, 3}}, "hold out every item"},
                 {two, {.sample_weight = (double[]){1, 0, 1, 0}}, "all of one class"},
                 {two, {.sample_weight = (double[]){1, -1, 1, 1}}, "of item 1 is -1"},
                 {two, {.class_weight = VALUES(1, 2, 3)}, "each of the 2 classes"},
                 {two, {.score = PT_SCORE_R2}, "\"score\" must be"},
                 {two, {.type = PT_SVM_ONE_CLASS, .gamma_factor = VALUES(1, 2)}, "no score"},
                 {(double[]){0, 1, 0.5, 1}, {0}, "class of item 2"},
                 {(double[]){0, NAN, 0, 1}, {.type = PT_SVM_REGRESSION}, "must be finite"}};
    pt_error failure;
    for (size_t i = 0; i < PT_COUNT_OF(cases); i++) {
        assert_int_not_equal(try_to_train(&s, cases[i].targets, cases[i].options, &failure), PT_OK);
        if (s.svm || !strstr(failure.message, cases[i].words)) fail_msg("%s", failure.message);
    }
    assert_ok(try_to_train(&s, two, (pt_svm_options){0}, err));
    *(int64_t *)s.svm->model.support.data = 4;
    assert_int_equal(pt_svm_predict(s.problem, &s.svm->model, s.items, &(pt_svm_outputs){0}, &failure), PT_EUSAGE);
    end(&s);
}

/* Two decisions are fitted exactly, to the targets 4/5 and 1/3. Pairs that agree with (½, ⅓, ⅙) give it back. */
static void turns_decisions_into_probabilities(void **state) {
    (void)state;
    const pt_sigmoid fit = pt_sigmoid_fit((double[]){1, 1, 1, -1}, 4, 3);
    assert_near(fit.a + fit.b, -log(4), 1e-4);
    assert_near(fit.b - fit.a, log(2), 1e-4);
    double scratch[9], p[3];
    pt_couple_pairs((double[]){log(1.5), log(3), log(2)}, (double[]){-1, -1, -1}, (double[3]){0}, 3, scratch, p);
    for (int c = 0; c < 3; c++) assert_near(p[c], (3 - c) / 6.0, 1e-12);
}

static void scores_by_hand(void **state) {
    (void)state;
    const double targets[] = {0, 0, 0, 2}, predictions[] = {0, 0, 1, 2};
    assert_near(pt_svm_score_of(PT_SCORE_ACCURACY, targets, predictions, 4), 0.75, 0);
    assert_near(pt_svm_score_of(PT_SCORE_BALANCED_ACCURACY, targets, predictions, 4), 5.0 / 6, 1e-15);
    assert_near(pt_svm_score_of(PT_SCORE_R2, targets, predictions, 4), 2.0 / 3, 1e-15);
}

int main(int argc, char **argv) {
    pt_random random = {14};
    for (int i = 0; i < COUNT; i++) {
        classes[i] = (double)pt_random_below(&random, CLASSES);
        for (int k = 0; k < BINS; k++) features[i][k] = (float)(pt_random_unit(&random) + 0.7 * (k == classes[i]));
        values[i] = sin(3.0 * features[i][0]) + features[i][4] + 0.3 * pt_random_unit(&random);
        weights[i] = i % 50 ? 0.5 + pt_random_unit(&random) : 0;
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(solves_four_points_on_a_line),
                                       cmocka_unit_test(is_optimal_with_the_same_bits_in_any_memory),
                                       cmocka_unit_test(scores_folds_as_separate_models_do),
                                       cmocka_unit_test(gives_a_centered_kernel_its_own_intercept),
                                       cmocka_unit_test(every_kernel_is_symmetric_to_the_bit),
                                       cmocka_unit_test(never_calls_a_stall_convergence),
                                       cmocka_unit_test(refuses_bad_arguments),
                                       cmocka_unit_test(turns_decisions_into_probabilities),
                                       cmocka_unit_test(scores_by_hand)};
    return RUN_ON_BACKEND(argc, argv, tests);
}

/* The public interface of the core, as a program uses it. */
#include "core/base/random.h"
#include "core/base/sizes.h"
#include "pairtile/core.h"
#include "tests/unit/backends.h"

#include <pthread.h>
#include <string.h>

enum { COUNT = 200, BINS = 12 };

static double features[COUNT][BINS];

typedef struct {
    pt_session *session;
    pt_items *items, *others;
    pt_problem *problem;
} scene;

static pt_array array_of(pt_type type, int64_t rows, int64_t columns, void *data) {
    return (pt_array){type, 2, {rows, columns}, .data = data};
}

static scene session_with(pt_session_options options) {
    scene s = {0};
    options.size = sizeof options;
    options.backend = test_device->backend->name;
    assert_ok(pt_session_create(&options, &s.session, err));
    assert_string_equal(pt_session_backend(s.session), options.backend);
    return s;
}

/* The squared Euclidean distances of the array's rows. */
static void add_problem(scene *s, pt_array array) {
    const pt_channel_options channel = {sizeof channel, PT_RBF, .gamma = 1};
    const pt_kernel_options options = {sizeof options, &channel, 1, .combine = PT_COMBINE_DISTANCE};
    assert_ok(pt_items_create(s->session, &array, PT_FLOAT64, &s->items, err));
    assert_ok(pt_kernel_problem_create(s->items, s->others, &options, &s->problem, err));
}

static scene usual_scene(void) {
    scene s = session_with((pt_session_options){0});
    add_problem(&s, array_of(PT_FLOAT64, COUNT, BINS, features));
    return s;
}

static void end(scene s) {
    pt_problem_destroy(s.problem);
    pt_items_destroy(s.items);
    pt_items_destroy(s.others);
    pt_session_destroy(s.session);
}

static double squared_distance(int64_t i, int64_t j) {
    double sum = 0;
    for (int k = 0; k < BINS; k++) sum += (features[i][k] - features[j][k]) * (features[i][k] - features[j][k]);
    return sum;
}

static void check_distances(const scene *s) {
    double *got = malloc(sizeof(double[COUNT][COUNT]));
    const pt_array matrix = array_of(PT_FLOAT64, COUNT, COUNT, got);
    assert_ok(pt_matrix_compute(s->problem, s->items, s->items, &matrix, err));
    for (int i = 0; i < COUNT * COUNT; i++) assert_near(got[i], squared_distance(i / COUNT, i % COUNT), 1e-9);
    free(got);
}

/* The mean chi2 distance of the two training rows is 2. The test row's dot products with them are 2 and 5. */
static void sums_channels_into_a_strided_matrix(void **state) {
    (void)state;
    scene s = session_with((pt_session_options){0});
    const pt_array train = array_of(PT_INT32, 2, 3, (int32_t[]){1, 3, 2, 3, 1, 5});
    const pt_array test = array_of(PT_UINT8, 1, 3, (uint8_t[]){1, 3, 1});
    const pt_channel_options channels[] = {{sizeof *channels, PT_CHI2, .columns = 2, .weight = 3},
                                           {sizeof *channels, PT_LINEAR, .first_column = 2}};
    assert_ok(pt_items_create(s.session, &train, PT_FLOAT32, &s.items, err));
    assert_ok(pt_items_create(s.session, &test, PT_FLOAT32, &s.others, err));
    assert_ok(pt_kernel_problem_create(s.items, s.others,
                                       &(pt_kernel_options){sizeof(pt_kernel_options), channels, .channel_count = 2},
                                       &s.problem, err));
    double gammas[2], got[3] = {NAN, 7, NAN};
    assert_ok(pt_kernel_problem_channels(s.problem, gammas, NULL, err));
    assert_near(gammas[0], 0.5, 1e-7);
    const pt_array matrix = {PT_FLOAT64, 2, {1, 2}, &got[2], .strides = (int64_t[]){0, -16}};
    assert_ok(pt_matrix_compute(s.problem, s.others, s.items, &matrix, err));
    assert_near(got[2], (3 * 1 + 2) / 4.0, 1e-5);
    assert_near(got[1], 7, 0);
    assert_near(got[0], (3 * exp(-1) + 5) / 4, 1e-5);
    end(s);
}

/* The second budget is too small for a copy. */
static void takes_column_major_arrays_under_any_budget(void **state) {
    (void)state;
    enum { TALL = 50 * COUNT };
    static float columns[BINS][TALL];
    static double got[TALL];
    for (int i = 0; i < TALL * BINS; i++) columns[i % BINS][i / BINS] = (float)features[i / BINS % COUNT][i % BINS];
    const pt_array tall = {PT_FLOAT32, 2, {TALL, BINS}, columns, .strides = (int64_t[]){4, sizeof *columns}};
    const pt_array first = array_of(PT_FLOAT64, 1, BINS, features), matrix = array_of(PT_FLOAT64, 1, TALL, got);
    const size_t budgets[] = {0, 3 * sizeof columns};
    for (size_t b = 0; b < PT_COUNT_OF(budgets); b++) {
        scene s = session_with((pt_session_options){.memory_bytes = budgets[b]});
        assert_ok(pt_items_create(s.session, &first, PT_FLOAT64, &s.others, err));
        add_problem(&s, tall);
        assert_ok(pt_matrix_compute(s.problem, s.others, s.items, &matrix, err));
        for (int j = 0; j < TALL; j++) assert_near(got[j], squared_distance(0, j % COUNT), 1e-9);
        end(s);
    }
}

static void gives_the_rmsd_of_a_mirror_image(void **state) {
    (void)state;
    float frames[2][4][3] = {{{0, 0, 0}, {1, 0, 0}, {0, 2, 0}, {0, 0, 3}},
                             {{0, 0, 0}, {-1, 0, 0}, {0, 2, 0}, {0, 0, 3}}};
    scene s = session_with((pt_session_options){0});
    assert_ok(
        pt_items_create(s.session, &(pt_array){PT_FLOAT32, 3, {2, 4, 3}, .data = frames}, PT_FLOAT64, &s.items, err));
    const pt_rmsd_options options[] = {{.size = sizeof *options}, {sizeof *options, .no_fit = true}};
    const double want[] = {0.671302, 1};
    for (size_t o = 0; o < PT_COUNT_OF(options); o++) {
        double got[4];
        const pt_array matrix = array_of(PT_FLOAT64, 2, 2, got);
        pt_problem_destroy(s.problem);
        assert_ok(pt_rmsd_problem_create(s.items, NULL, &options[o], &s.problem, err));
        assert_ok(pt_matrix_compute(s.problem, s.items, s.items, &matrix, err));
        assert_near(got[2], want[o], 1e-6);
    }
    end(s);
}

static void finds_neighbors_and_clusters(void **state) {
    (void)state;
    scene s = usual_scene();
    pt_neighbors *neighbors;
    pt_clusters *clusters;
    assert_ok(pt_neighbors_find(s.problem, s.items, s.items,
                                &(pt_neighbor_options){sizeof(pt_neighbor_options), .k = 1}, &neighbors, err));
    assert_ok(pt_clusters_find(s.problem, &(pt_cluster_options){sizeof(pt_cluster_options), PT_KCENTERS, .k = 150},
                               &clusters, err));
    const int64_t *nearest = neighbors->index.data, *labels = clusters->label.data, *centers = clusters->center.data;
    for (int i = 0; i < COUNT; i++) {
        for (int j = 0; j < COUNT; j++)
            assert_true(i == j || squared_distance(i, j) >= squared_distance(i, nearest[i]));
        for (int c = 0; c < 150; c++)
            assert_true(squared_distance(i, centers[c]) >= squared_distance(i, centers[labels[i]]));
    }
    pt_neighbors_free(neighbors);
    pt_clusters_free(clusters);
    end(s);
}

static void pins_a_map(void **state) {
    (void)state;
    scene s = usual_scene();
    const pt_map_options options = {sizeof options, 16, .pins = &(pt_pin){5, 100, -200}, .pin_count = 1};
    pt_map *map;
    double xy[COUNT][2];
    assert_ok(pt_map_create(s.problem, &options, &map, err));
    assert_ok(pt_map_place(s.problem, map, s.items, *xy, err));
    assert_memory_equal(map->xy.data, ((double[]){100, -200}), 2 * sizeof(double));
    assert_true(hypot(xy[5][0] - 100, xy[5][1] + 200) < map->mean_distance / 4);
    map->mean_distance *= 2;
    assert_int_equal(pt_map_place(s.problem, map, s.items, *xy, &(pt_error){0}), PT_EUSAGE);
    pt_map_free(map);
    end(s);
}

static void tuning_favours_the_channel_that_holds_the_labels(void **state) {
    (void)state;
    scene s = usual_scene();
    int32_t labels[COUNT];
    for (int i = 0; i < COUNT; i++) labels[i] = features[i][0] > 8;
    const pt_channel_options channels[] = {{sizeof *channels, PT_RBF, .first_column = 1},
                                           {sizeof *channels, PT_RBF, .columns = 1}};
    pt_problem *problem;
    pt_tuning *tuning;
    double weights[2];
    assert_ok(pt_kernel_problem_create(
        s.items, NULL, &(pt_kernel_options){sizeof(pt_kernel_options), channels, .channel_count = 2}, &problem, err));
    assert_ok(pt_tune(problem, &(pt_array){PT_INT32, 1, {COUNT}, .data = labels},
                      &(pt_tune_options){sizeof(pt_tune_options), .steps = 5}, &tuning, err));
    assert_ok(pt_kernel_problem_channels(problem, NULL, weights, err));
    assert_true(weights[1] > 0.9);
    assert_int_equal(tuning->alignment.shape[0], 5);
    pt_tuning_free(tuning);
    pt_problem_destroy(problem);
    end(s);
}

#define assert_refused(call, code, word)                                                                               \
    do {                                                                                                               \
        pt_error refusal = {0}, *err = &refusal;                                                                       \
        assert_int_equal(call, code);                                                                                  \
        if (!strstr(refusal.message, word)) fail_msg("%s", refusal.message);                                           \
    } while (0)

static void refuses_bad_arrays_and_stays_usable(void **state) {
    (void)state;
    scene s = usual_scene();
    pt_items *items = s.items;
    const pt_array empty = array_of(PT_FLOAT64, 0, 3, features),
                   with_nan = array_of(PT_FLOAT64, 2, 1, (double[]){1, NAN});
    const pt_array huge = array_of(PT_FLOAT64, 1, 1, &(double){1e300}), small = array_of(PT_FLOAT64, 2, 2, features);
    assert_refused(pt_items_create(NULL, &small, PT_FLOAT64, &items, err), PT_EUSAGE, "session");
    assert_refused(pt_items_create(s.session, NULL, PT_FLOAT64, &items, err), PT_EUSAGE, "array");
    assert_null(items);
    assert_refused(pt_items_create(s.session, &empty, PT_FLOAT64, &items, err), PT_EUSAGE, "0 x 3");
    assert_refused(pt_items_create(s.session, &small, PT_INT32, &items, err), PT_EUSAGE, "precision");
    assert_refused(pt_items_create(s.session, &with_nan, PT_FLOAT64, &items, err), PT_EDATA, "row 1");
    assert_refused(pt_items_create(s.session, &huge, PT_FLOAT32, &items, err), PT_EDATA, "float32");
    assert_refused(pt_matrix_compute(s.problem, s.items, s.items, &small, err), PT_EUSAGE, "200 x 200");
    assert_refused(pt_matrix_compute(s.problem, NULL, s.items, &small, err), PT_EUSAGE, "rows");
    assert_int_equal(pt_matrix_compute(s.problem, s.items, s.items, &small, NULL), PT_EUSAGE);
    check_distances(&s);
    end(s);
}

static void refuses_bad_options(void **state) {
    (void)state;
    scene s = usual_scene();
    const pt_array negative = array_of(PT_FLOAT64, 1, BINS, (double[BINS]){[3] = -1});
    assert_ok(pt_items_create(s.session, &negative, PT_FLOAT64, &s.others, err));
    const struct {
        pt_channel_options channel;
        pt_status status;
        const char *word;
    } channels[] = {{{.size = 0}, PT_EUSAGE, "size"},
                    {{sizeof(pt_channel_options), .kernel = (pt_kernel)99}, PT_EUSAGE, "kernel"},
                    {{sizeof(pt_channel_options), .first_column = 10, .columns = 3}, PT_EUSAGE, "columns"},
                    {{sizeof(pt_channel_options), .gamma = NAN}, PT_EUSAGE, "gamma"},
                    {{sizeof(pt_channel_options), .weight = PT_ZERO}, PT_EUSAGE, "weight"},
                    {{sizeof(pt_channel_options), .kernel = PT_CHI2}, PT_EDATA, "negative"}};
    void *out;
    for (size_t c = 0; c < PT_COUNT_OF(channels); c++) {
        const pt_kernel_options options = {sizeof options, &channels[c].channel, .channel_count = 1};
        assert_refused(pt_kernel_problem_create(s.items, s.others, &options, (pt_problem **)&out, err),
                       channels[c].status, channels[c].word);
    }
    const pt_neighbor_options too_many = {sizeof too_many, .k = COUNT};
    assert_refused(pt_kernel_problem_create(s.items, NULL, NULL, (pt_problem **)&out, err), PT_EUSAGE, "channels");
    assert_refused(pt_rmsd_problem_create(s.items, NULL, NULL, (pt_problem **)&out, err), PT_EUSAGE, "frames");
    assert_refused(pt_neighbors_find(s.problem, s.items, s.items, &too_many, (pt_neighbors **)&out, err), PT_EUSAGE,
                   "199");
    assert_refused(pt_neighbors_find(s.problem, s.items, s.others, &too_many, (pt_neighbors **)&out, err), PT_EUSAGE,
                   "columns");
    assert_refused(pt_clusters_find(s.problem, NULL, (pt_clusters **)&out, err), PT_EUSAGE, "cutoff");
    assert_refused(pt_map_place(s.problem, &(pt_map){0}, s.items, *features, err), PT_EDATA, "map");
    assert_refused(pt_tune(s.problem, NULL, NULL, (pt_tuning **)&out, err), PT_EUSAGE, "tuned");
    assert_refused(pt_session_create(&(pt_session_options){sizeof(pt_session_options), .backend = "abacus"},
                                     (pt_session **)&out, err),
                   PT_EUSAGE, "abacus");
    end(s);
}

typedef struct {
    bool wants_stop;
    int warnings;
} watcher;

static bool wants_stop(void *user) { return ((watcher *)user)->wants_stop; }

static void count_warning(void *user, pt_severity severity, const char *text) {
    ((watcher *)user)->warnings += severity == PT_WARNING && strstr(text, "alone");
}

static void stops_and_warns_through_its_callbacks(void **state) {
    (void)state;
    watcher w = {.wants_stop = true};
    scene s = session_with((pt_session_options){.callbacks = {&w, count_warning, .stop = wants_stop}});
    add_problem(&s, array_of(PT_FLOAT64, COUNT, BINS, features));
    const pt_neighbor_options options = {sizeof options, .cutoff = 1e-9};
    pt_neighbors *neighbors;
    const pt_cluster_options many_steps = {sizeof many_steps, PT_KCENTERS, .k = 50};
    pt_clusters *clusters;
    assert_refused(pt_clusters_find(s.problem, &many_steps, &clusters, err), PT_STOPPED, "stopped");
    w = (watcher){0};
    assert_ok(pt_neighbors_find(s.problem, s.items, s.items, &options, &neighbors, err));
    assert_int_equal(w.warnings, 1);
    pt_neighbors_free(neighbors);
    end(s);
}

static void *compute_alone(void *unused) {
    for (int again = 0; again < 5; again++) {
        const scene s = usual_scene();
        check_distances(&s);
        end(s);
    }
    return unused;
}

static void two_sessions_run_in_two_threads(void **state) {
    pthread_t other;
    assert_int_equal(pthread_create(&other, NULL, compute_alone, NULL), 0);
    compute_alone(state);
    pthread_join(other, NULL);
}

static void takes_and_fills_arrays_on_the_gpu(void **state) {
    pt_device *device = *state;
    if (device->backend->on_host) skip();
    static double got[COUNT][COUNT];
    pt_array rows = array_of(PT_FLOAT64, COUNT, BINS, to_device(device, features, sizeof features));
    pt_array matrix = array_of(PT_FLOAT64, COUNT, COUNT, to_device(device, NULL, sizeof got));
    rows.on_gpu = matrix.on_gpu = true;
    assert_ok(device->backend->wait(device, err));
    scene s = session_with((pt_session_options){.device_memory_bytes = 200000}); /* so that there are several tiles */
    add_problem(&s, rows);
    assert_ok(pt_matrix_compute(s.problem, s.items, s.items, &matrix, err));
    from_device(device, got, matrix.data, sizeof got);
    for (int i = 0; i < COUNT * COUNT; i++)
        assert_near(got[i / COUNT][i % COUNT], squared_distance(i / COUNT, i % COUNT), 1e-9);
    end(s);
    device->backend->release(device, rows.data);
    device->backend->release(device, matrix.data);
}

static void compares_one_row_by_definition(void **state) {
    (void)state;
    scene s = session_with((pt_session_options){0});
    const pt_array rows = array_of(PT_FLOAT64, COUNT, BINS, features), one = array_of(PT_FLOAT64, 1, BINS, features[7]);
    const pt_channel_options channel = {sizeof channel, PT_RBF, .gamma = 1e-3};
    const pt_kernel_options options = {sizeof options, &channel, 1, .by_definition = true};
    assert_ok(pt_items_create(s.session, &rows, PT_FLOAT64, &s.items, err));
    assert_ok(pt_items_create(s.session, &one, PT_FLOAT64, &s.others, err));
    assert_ok(pt_kernel_problem_create(s.items, s.others, &options, &s.problem, err));
    double got[COUNT] = {0};
    const pt_array matrix = array_of(PT_FLOAT64, 1, COUNT, got);
    assert_ok(pt_matrix_compute(s.problem, s.others, s.items, &matrix, err));
    for (int j = 0; j < COUNT; j++) assert_near(got[j], exp(-1e-3 * squared_distance(7, j)), 1e-12);
    end(s);
}

static void looks_up_a_precomputed_kernel(void **state) {
    (void)state;
    scene s = session_with((pt_session_options){0});
    const pt_array given = array_of(PT_FLOAT64, COUNT, BINS, features);
    const pt_items *items, *others;
    pt_error refusal = {0};
    assert_int_equal(pt_precomputed_problem_create(s.session, &given, &items, NULL, &s.problem, &refusal), PT_EUSAGE);
    if (test_device->backend->on_host) {
        double got[BINS][COUNT] = {0};
        const pt_array transposed = array_of(PT_FLOAT64, BINS, COUNT, got);
        assert_ok(pt_precomputed_problem_create(s.session, &given, &items, &others, &s.problem, err));
        assert_ok(pt_matrix_compute(s.problem, items, others, &transposed, err));
        for (int i = 0; i < COUNT * BINS; i++) assert_near(got[i % BINS][i / BINS], features[i / BINS][i % BINS], 0);
    }
    end(s);
}

int main(int argc, char **argv) {
    pt_random random = {1};
    for (int i = 0; i < COUNT * BINS; i++) features[i / BINS][i % BINS] = (double)pt_random_below(&random, 1024) / 64;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_channels_into_a_strided_matrix),
        cmocka_unit_test(takes_column_major_arrays_under_any_budget),
        cmocka_unit_test(gives_the_rmsd_of_a_mirror_image),
        cmocka_unit_test(finds_neighbors_and_clusters),
        cmocka_unit_test(pins_a_map),
        cmocka_unit_test(compares_one_row_by_definition),
        cmocka_unit_test(looks_up_a_precomputed_kernel),
        cmocka_unit_test(tuning_favours_the_channel_that_holds_the_labels),
        cmocka_unit_test(refuses_bad_arrays_and_stays_usable),
        cmocka_unit_test(refuses_bad_options),
        cmocka_unit_test(stops_and_warns_through_its_callbacks),
        cmocka_unit_test(two_sessions_run_in_two_threads),
        cmocka_unit_test(takes_and_fills_arrays_on_the_gpu),
    };
    return RUN_ON_BACKEND(argc, argv, tests);
}

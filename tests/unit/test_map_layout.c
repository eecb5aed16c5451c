/* Laying out landmarks: the start, the pins, the graph distances and Levenberg–Marquardt on the device. */
#include "core/analysis/map/geodesics.h"
#include "core/analysis/map/optimize.h"
#include "core/analysis/map/start.h"
#include "core/base/random.h"
#include "tests/unit/backends.h"

enum { MOST = 530 }; /* more than two blocks of the GPU's solver, and enough for the CPU's threads */

static pt_point truth[MOST], xy[MOST];
static double targets[MOST * MOST];

static double apart(pt_point a, pt_point b) { return hypot(a.x - b.x, a.y - b.y); }

static void measure_truth(int count) {
    for (int i = 0; i < count * count; i++) targets[i] = apart(truth[i / count], truth[i % count]);
}

/* Random points of a plane, their distances, and a start that is off by up to `noise`. */
static void scatter(int count, double noise) {
    pt_random random = {7};
    for (int a = 0; a < count; a++) {
        truth[a].x = 2 * pt_random_unit(&random);
        truth[a].y = 2 * pt_random_unit(&random);
        xy[a].x = truth[a].x + noise * pt_random_unit(&random);
        xy[a].y = truth[a].y + noise * pt_random_unit(&random);
    }
    measure_truth(count);
}

static double relative_error(int count) {
    double errors = 0, squares = 0;
    for (int i = 0; i < count * count; i++) {
        const double want = apart(truth[i / count], truth[i % count]);
        errors += pow(apart(xy[i / count], xy[i % count]) - want, 2);
        squares += want * want;
    }
    return sqrt(errors / squares);
}

#define SESSION_ON(on) (&(pt_session){.monitor = &(pt_monitor){0}, .device = (on)})

static double optimize(pt_device *device, pt_layout_goal goal) {
    double cost = NAN;
    goal.targets = targets;
    assert_ok(pt_layout_optimize(SESSION_ON(device), &goal, xy, &cost, err));
    return cost;
}

/* F = 4 (s − 1)² + 2 (s√2 − 1)² is least at s = (2 + √2) / 4, where it is 3 − 2√2. */
static void flattens_a_tetrahedron_into_a_square(void **state) {
    for (int i = 0; i < 16; i++) targets[i] = i / 4 != i % 4;
    xy[0] = (pt_point){0, 0}, xy[1] = (pt_point){1, 0}, xy[2] = (pt_point){1, 1.2}, xy[3] = (pt_point){0, 1};
    assert_near(optimize(*state, (pt_layout_goal){.count = 4, .loss = PT_LOSS_NONE, .tolerance = 1e-14}), 0.171573,
                1e-6);
    for (int a = 0; a < 4; a++) assert_near(apart(xy[a], xy[(a + 1) % 4]), 0.853553, 1e-6);
    assert_near(apart(xy[0], xy[2]), 0.853553 * sqrt(2), 1e-6);
}

/* One free point at x, between pins at 0 and 10 that want it 1 and 4 away: the residuals are x − 1 and 6 − x. */
static double tug_of_war(pt_device *device, pt_loss loss, double weight_power, double start) {
    const double wanted[] = {0, 10, 1, 10, 0, 4, 1, 4, 0};
    for (int i = 0; i < 9; i++) targets[i] = wanted[i];
    xy[0] = (pt_point){0, 0}, xy[1] = (pt_point){10, 0}, xy[2] = (pt_point){start, 0};
    return optimize(device, (pt_layout_goal){3, 2, .loss = loss, .weight_power = weight_power, .tolerance = 1e-15});
}

static void weighs_each_factor(void **state) {
    assert_near(tug_of_war(*state, PT_LOSS_NONE, 0, 2), 12.5, 1e-9);
    assert_near(xy[2].x, 3.5, 1e-6);
    /* (x − 1)² + (6 − x)² / 4 */
    assert_near(tug_of_war(*state, PT_LOSS_NONE, 1, 5), 5, 1e-9);
    assert_near(xy[2].x, 2, 1e-6);
}

static void applies_the_robust_losses(void **state) {
    /* (x − 1)² + (6 − x) / 2 − 1/4, the far pin being past the knee. */
    assert_near(tug_of_war(*state, PT_LOSS_HUBER, 1, 3), 2.1875, 1e-9);
    assert_near(xy[2].x, 1.25, 1e-6);
    /* With u = x − 1, the two pulls u / (1 + 4u²) and (5 − u) / (1 + 4 (5 − u)²) are equal where u (5 − u) = 1/4. */
    const double u = 2.5 - sqrt(6);
    assert_near(tug_of_war(*state, PT_LOSS_CAUCHY, 0, 2), log((1 + 4 * u * u) * (1 + 4 * (5 - u) * (5 - u))) / 4, 1e-9);
    assert_near(xy[2].x, 1 + u, 1e-6);
}

static void recovers_a_plane_around_its_pins(void **state) {
    scatter(MOST, 0.3);
    for (int a = 0; a < 3; a++) xy[a] = truth[a];
    optimize(*state, (pt_layout_goal){.count = MOST, .pinned = 3, .loss = PT_LOSS_HUBER, .tolerance = 0.5});
    for (int a = 0; a < MOST; a++) assert_near(apart(xy[a], truth[a]), 0, a < 3 ? 0 : 1e-9);
}

static void gives_the_same_bits_on_any_number_of_threads(void **state) {
    pt_device *device = *state;
    static pt_point first[MOST];
    for (device->threads = 1;; device->threads++) {
        scatter(MOST, 0.3);
        optimize(device, (pt_layout_goal){.count = MOST, .loss = PT_LOSS_HUBER, .tolerance = INFINITY});
        if (device->threads == 2) break;
        for (int a = 0; a < MOST; a++) first[a] = xy[a];
    }
    assert_memory_equal(first, xy, sizeof first);
}

static void a_robust_loss_resists_wrong_distances(void **state) {
    enum { COUNT = 60 };
    double errors[3];
    for (pt_loss loss = PT_LOSS_HUBER; loss <= PT_LOSS_NONE; loss++) {
        scatter(COUNT, 0.1);
        pt_random random = {3};
        for (int a = 0; a < COUNT; a++)
            for (int b = 0; b < a; b++)
                if (pt_random_below(&random, 20) == 0) targets[b * COUNT + a] = targets[a * COUNT + b] *= 4;
        optimize(*state, (pt_layout_goal){.count = COUNT, .loss = loss, .tolerance = 1e-8});
        errors[loss] = relative_error(COUNT);
    }
    assert_true(errors[PT_LOSS_HUBER] < errors[PT_LOSS_NONE] / 4);
    assert_true(errors[PT_LOSS_CAUCHY] < errors[PT_LOSS_HUBER] / 2);
}

static void starts_from_the_plane_if_there_is_one(void **state) {
    (void)state;
    scatter(50, 1);
    assert_ok(pt_layout_start(targets, 50, xy, err));
    assert_near(relative_error(50), 0, 1e-12);
}

/* The two tips of a flat bipyramid project onto one point. */
static void parts_points_that_start_in_one_place(void **state) {
    (void)state;
    const double space[6][3] = {{3, 0, 0}, {-3, 0, 0}, {0, 2, 0}, {0, -2, 0}, {0, 0, 1}, {0, 0, -1}};
    for (int i = 0; i < 36; i++) {
        const double *a = space[i / 6], *b = space[i % 6];
        targets[i] = hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]);
    }
    assert_ok(pt_layout_start(targets, 6, xy, err));
    assert_near(apart(xy[4], xy[5]), 2e-3, 1e-9);
}

static void moves_rigidly_onto_the_pins(void **state) {
    (void)state;
    for (int mirror = -1; mirror <= 1; mirror += 2) {
        scatter(10, 0);
        for (int a = 0; a < 10; a++)
            xy[a] = (pt_point){mirror * (0.6 * truth[a].x - 0.8 * truth[a].y) + 5, 0.8 * truth[a].x + 0.6 * truth[a].y};
        pt_layout_pin(xy, 10, truth, 3);
        for (int a = 0; a < 10; a++) assert_near(apart(xy[a], truth[a]), 0, 1e-12);
    }
}

/* Two rows of six, each of whose points has its five nearest in its own row. Only the spanning tree joins the rows,
 * where their ends are nearest: (5, 0) and (15, 1). */
static void measures_along_the_graph(void **state) {
    (void)state;
    for (int a = 0; a < 6; a++) truth[a] = (pt_point){a, 0}, truth[a + 6] = (pt_point){15, a + 1};
    measure_truth(12);
    double paths[12 * 12];
    assert_ok(pt_layout_geodesics(SESSION_ON(test_device), targets, 12, paths, err));
    for (int a = 0; a < 12; a++)
        for (int b = 0; b < 12; b++)
            assert_near(paths[a * 12 + b], abs(a - b) + (a / 6 == b / 6 ? 0 : sqrt(101) - 1), 1e-12);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flattens_a_tetrahedron_into_a_square),
        cmocka_unit_test(weighs_each_factor),
        cmocka_unit_test(applies_the_robust_losses),
        cmocka_unit_test(recovers_a_plane_around_its_pins),
        cmocka_unit_test(gives_the_same_bits_on_any_number_of_threads),
        cmocka_unit_test(a_robust_loss_resists_wrong_distances),
        cmocka_unit_test(starts_from_the_plane_if_there_is_one),
        cmocka_unit_test(parts_points_that_start_in_one_place),
        cmocka_unit_test(moves_rigidly_onto_the_pins),
        cmocka_unit_test(measures_along_the_graph),
    };
    return RUN_ON_BACKEND(argc, argv, tests);
}

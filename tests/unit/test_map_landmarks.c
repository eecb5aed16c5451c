/* Drawing landmarks from points on a line. */
#include "core/analysis/map/draw.h"
#include "tests/unit/check.h"

#include <stdatomic.h>

static atomic_long distances_taken;

static double gap(const void *self, const void *a, const void *b) {
    (void)self;
    distances_taken++;
    return fabs(*(const double *)a - *(const double *)b);
}

/* The caller frees the landmarks. */
static pt_landmarks draw(double *points, int64_t count, pt_map_options settings, int threads) {
    const pt_items items = {.count = count, .record_bytes = sizeof *points, .memory = (char *)points};
    pt_session session = {.monitor = &(pt_monitor){0}, .device = &(pt_device){.threads = threads}};
    const pt_problem problem = {.session = &session, .items = &items, .metric = {.exact = gap}};
    pt_landmarks landmarks = {0};
    assert_ok(pt_landmarks_allocate(&landmarks, settings.landmarks, err));
    assert_ok(pt_landmarks_draw(&problem, &settings, &landmarks, err));
    return landmarks;
}

/* With 0 pinned, the second landmark is 1, 2 or 3 in the ratio 1 : 4 : 9. The third then follows the squared distances
 * to the nearer of the two, which the first bounds overstate. */
static void draws_in_proportion_to_squared_distance(void **state) {
    (void)state;
    enum { TRIALS = 20000 };
    const double want[4][4] = {
        {0}, {0, 0, 1 / 14. * 1 / 5, 1 / 14. * 4 / 5}, {0, 2 / 14., 0, 2 / 14.}, {0, 4.5 / 14, 4.5 / 14, 0}};
    double points[] = {0, 1, 2, 3}, got[4][4] = {{0}};
    for (int seed = 0; seed < TRIALS; seed++) {
        pt_landmarks landmarks =
            draw(points, 4, (pt_map_options){.landmarks = 3, .seed = seed, .pins = &(pt_pin){0}, .pin_count = 1}, 1);
        assert_int_equal(landmarks.items[0], 0);
        got[landmarks.items[1]][landmarks.items[2]] += 1.0 / TRIALS;
        pt_landmarks_free(&landmarks);
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) assert_near(got[i][j], want[i][j], 4 * sqrt(want[i][j] / TRIALS));
}

/* There are far more items than a pool holds, and all but five are copies of one. */
static void finds_every_distinct_item_and_no_copy(void **state) {
    (void)state;
    enum { COUNT = 30011 };
    static double points[COUNT];
    points[0] = 1, points[1] = 2, points[777] = 3, points[20000] = 4, points[COUNT - 1] = 5;
    pt_landmarks landmarks = draw(points, COUNT, (pt_map_options){.landmarks = 10}, 1);
    assert_int_equal(landmarks.count, 6);
    int seen = 0;
    for (int a = 0; a < 6; a++) seen |= 1 << (int)points[landmarks.items[a]];
    assert_int_equal(seen, 63);
    pt_landmarks_free(&landmarks);
}

static void takes_few_distances_and_the_same_on_any_threads(void **state) {
    (void)state;
    enum { COUNT = 100000, LANDMARKS = 128, POOL = 4096 };
    static double points[COUNT];
    for (int i = 0; i < COUNT; i++) points[i] = i;
    distances_taken = 0;
    pt_landmarks one = draw(points, COUNT, (pt_map_options){.landmarks = LANDMARKS}, 1);
    assert_in_range(distances_taken, POOL, POOL * LANDMARKS / 2);
    pt_landmarks two = draw(points, COUNT, (pt_map_options){.landmarks = LANDMARKS}, 2);
    assert_int_equal(one.count, LANDMARKS);
    assert_memory_equal(one.items, two.items, LANDMARKS * sizeof *one.items);
    pt_landmarks_free(&one);
    pt_landmarks_free(&two);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(draws_in_proportion_to_squared_distance),
        cmocka_unit_test(finds_every_distinct_item_and_no_copy),
        cmocka_unit_test(takes_few_distances_and_the_same_on_any_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

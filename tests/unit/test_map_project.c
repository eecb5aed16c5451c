/* Placing items among landmarks that are already laid out. */
#include "core/base/random.h"
#include "kernels/map.h"
#include "tests/unit/backends.h"

enum { MOST_LANDMARKS = 9, MOST_ITEMS = 300 };

typedef struct {
    int64_t count, k;
    double space[MOST_LANDMARKS][3];
    pt_point xy[MOST_LANDMARKS];
    double scale;
} scene;

static const scene worked = {.count = 5,
                             .k = 4,
                             .space = {{0, 0, 0}, {2, 0, 0}, {0, 2, 0}, {2, 2, 1}, {0, 0, 3}},
                             .xy = {{0, 0}, {1, 0}, {0, 1}, {1.5, 1.5}, {-1, -1}},
                             .scale = 1};

static double distance(const double *a, const double *b) { return hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]); }

/* `items` is count × 3. */
static void project(pt_device *device, const scene *s, const double *items, int64_t count, pt_type precision,
                    bool squared, pt_point *places) {
    static double among[MOST_LANDMARKS * MOST_LANDMARKS], tile[MOST_ITEMS * MOST_LANDMARKS];
    const int64_t g = s->count;
    for (int64_t i = 0; i < g * g; i++) among[i] = distance(s->space[i / g], s->space[i % g]);
    for (int64_t i = 0; i < count * g; i++)
        pt_real_set(precision, tile, i, pow(distance(items + 3 * (i / g), s->space[i % g]), squared ? 2 : 1));
    void *memory[] = {to_device(device, among, sizeof among), to_device(device, s->xy, sizeof s->xy),
                      to_device(device, tile, sizeof tile),
                      to_device(device, NULL, count * (s->k + 1) * sizeof(pt_anchor)),
                      to_device(device, NULL, count * sizeof *places)};
    const pt_placement_rule rule = {g, s->k, memory[0], memory[1], s->scale, .boost = exp(-1), .adjust = 1};
    device->backend->map->project(device, &rule,
                                  &(pt_projection){count, precision, memory[2], squared, memory[3], memory[4]});
    from_device(device, places, memory[4], count * sizeof *places);
    for (size_t i = 0; i < sizeof memory / sizeof *memory; i++) device->backend->release(device, memory[i]);
}

/* In both precisions, from distances and from their squares. */
static void assert_placed(pt_device *device, const scene *s, const double item[3], pt_point want, double tolerance) {
    for (int form = 0; form < 4; form++) {
        pt_point got;
        project(device, s, item, 1, form & 1 ? PT_FLOAT64 : PT_FLOAT32, form & 2, &got);
        assert_near(got.x, want.x, tolerance);
        assert_near(got.y, want.y, tolerance);
    }
}

static void places_the_worked_example(void **state) {
    assert_placed(*state, &worked, (double[]){0.5, 0.75, 0.25}, (pt_point){0.355955, 0.468043}, 1e-6);
}

static void fades_no_landmark_when_all_are_used(void **state) {
    scene all = worked;
    all.k = 5;
    assert_placed(*state, &all, (double[]){0.5, 0.75, 0.25}, (pt_point){0.284323, 0.406603}, 1e-6);
}

static void places_a_landmark_like_any_other_item(void **state) {
    assert_placed(*state, &worked, (double[]){2, 0, 0}, (pt_point){1.110871, 0.061033}, 1e-6);
}

static void follows_a_map_in_other_units(void **state) {
    scene moved = worked;
    moved.scale = 0.25;
    for (int a = 0; a < 5; a++) moved.xy[a] = (pt_point){4 * worked.xy[a].x + 10, 4 * worked.xy[a].y - 3};
    assert_placed(*state, &moved, (double[]){0.5, 0.75, 0.25}, (pt_point){4 * 0.355955 + 10, 4 * 0.468043 - 3}, 4e-6);
}

/* Five are equally far, so the first four count, and the fifth's odd place does not. */
static void breaks_ties_by_index_among_equally_far_landmarks(void **state) {
    const scene ring = {.count = 5,
                        .k = 4,
                        .space = {{1, 0, 0}, {0, 1, 0}, {-1, 0, 0}, {0, -1, 0}, {0, 0, 1}},
                        .xy = {{3, 5}, {2, 6}, {1, 5}, {2, 4}, {-7, 0}},
                        .scale = 1};
    assert_placed(*state, &ring, (double[]){0, 0, 0}, (pt_point){2, 5}, 1e-6);
}

static void takes_the_mean_when_the_landmarks_coincide(void **state) {
    const scene heap = {.count = 4, .k = 4, .xy = {{0, 0}, {4, 0}, {0, 2}, {4, 2}}, .scale = 1};
    assert_placed(*state, &heap, (double[]){0, 0, 0}, (pt_point){2, 1}, 1e-6);
    assert_placed(*state, &heap, (double[]){1, 2, 3}, (pt_point){2, 1}, 1e-6);
}

static void stays_on_the_line_of_collinear_landmarks(void **state) {
    const scene line = {.count = 4,
                        .k = 4,
                        .space = {{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {3, 0, 0}},
                        .xy = {{0, 0}, {0.6, 0.8}, {1.2, 1.6}, {1.8, 2.4}},
                        .scale = 1};
    assert_placed(*state, &line, (double[]){1.25, 0.5, 0}, (pt_point){0.75, 1}, 1e-4);
}

/* When the map is the plane itself, every pair agrees on the item's own place, and only gravity moves it. */
static void reproduces_a_plane(void **state) {
    scene grid = {.count = 9, .k = 6, .scale = 1};
    for (int a = 0; a < 9; a++) {
        const int column = a % 3, row = a / 3;
        grid.xy[a] = (pt_point){grid.space[a][0] = column, grid.space[a][1] = row};
    }
    static double items[3 * MOST_ITEMS];
    static pt_point got[MOST_ITEMS];
    pt_random random = {1};
    for (int i = 0; i < 3 * MOST_ITEMS; i++) items[i] = 2 * pt_random_unit(&random);
    project(*state, &grid, items, MOST_ITEMS, PT_FLOAT32, true, got);
    for (int i = 0; i < MOST_ITEMS; i++) {
        assert_near(got[i].x, items[3 * i], 1e-4);
        assert_near(got[i].y, items[3 * i + 1], 1e-4);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(places_the_worked_example),
        cmocka_unit_test(fades_no_landmark_when_all_are_used),
        cmocka_unit_test(places_a_landmark_like_any_other_item),
        cmocka_unit_test(follows_a_map_in_other_units),
        cmocka_unit_test(breaks_ties_by_index_among_equally_far_landmarks),
        cmocka_unit_test(takes_the_mean_when_the_landmarks_coincide),
        cmocka_unit_test(stays_on_the_line_of_collinear_landmarks),
        cmocka_unit_test(reproduces_a_plane),
    };
    return RUN_ON_BACKEND(argc, argv, tests);
}

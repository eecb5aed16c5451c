/* RMSD measures: values known by hand, then seeded frames against the plain float64 pair. */
#include "tests/unit/backends.h"
#include "tests/unit/molecules.h"

static const double ones[] = {1, 1, 1, 1, 1};
static const double corner[] = {0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 3};
static const double mirrored[] = {0, 0, 0, -1, 0, 0, 0, 2, 0, 0, 0, 3};
static const double mirror_rmsd = 0.671302391;

static pt_rmsd_spec fitted(int64_t atoms) {
    return (pt_rmsd_spec){.atoms = atoms, .weights = ones, .fit_weights = ones, .refit = true, .precision = PT_FLOAT64};
}

static pt_rmsd_spec unfitted(int64_t atoms) {
    return (pt_rmsd_spec){.atoms = atoms, .weights = ones, .precision = PT_FLOAT64};
}

static void measure_tile(pt_device *device, const pt_rmsd_spec *spec, const double *rows, int64_t row_count,
                         const double *columns, int64_t column_count, void *const planes[PT_PLANES]) {
    pt_measure *measure;
    assert_ok(device->backend->measure_rmsd(device, spec, &measure, err));
    compute_tile(measure, rows, row_count, columns, column_count, planes);
    pt_measure_destroy(measure);
}

static double rmsd_of(void **state, pt_rmsd_spec spec, const double *row, const double *column) {
    double rmsd;
    measure_tile(*state, &spec, row, 1, column, 1, (void *[PT_PLANES]){&rmsd});
    return rmsd;
}

/* ---- By hand ---- */

static void a_mirror_image_is_not_a_fit(void **state) {
    assert_near(rmsd_of(state, fitted(4), corner, mirrored), mirror_rmsd, 1e-9);
    const double a[] = {-1, 0, 0, 0, 2, 0, 0, 1, 0, 0, 1, 1}, b[] = {0, -1, -1, 0, -1, 0, 0, 0, 0, -1, 0, 0};
    assert_near(rmsd_of(state, fitted(4), a, b), 0.694771022, 1e-9);
}

static void repeated_roots(void **state) {
    const double tetrahedron[] = {1, 1, 1, 1, -1, -1, -1, 1, -1, -1, -1, 1};
    const double image[] = {-1, 1, 1, -1, -1, -1, 1, 1, -1, 1, -1, 1};
    assert_near(rmsd_of(state, fitted(4), tetrahedron, image), 2, 1e-12);
    const double line[] = {0, 0, 0, 1, 0, 0, 3, 0, 0};
    assert_near(rmsd_of(state, fitted(3), line, (double[]){0, 0, 0, 0, 1, 0, 0, 3, 0}), 0, 0);
    assert_near(rmsd_of(state, fitted(3), line, (double[]){0, 0, 0, 0, 2, 0, 0, 6, 0}), 1.247219129, 1e-9);
}

static void one_and_two_atoms(void **state) {
    const double here[] = {1, 2, 3}, there[] = {4, 6, 3};
    assert_near(rmsd_of(state, fitted(1), here, there), 0, 0);
    assert_near(rmsd_of(state, unfitted(1), here, there), 5, 1e-12);
    const double bond[] = {0, 0, 0, 1, 0, 0}, longer[] = {0, 0, 0, 2, 0, 0};
    pt_rmsd_spec spec = fitted(2);
    assert_near(rmsd_of(state, spec, bond, longer), 0.5, 1e-12);
    spec.weights = spec.fit_weights = (double[]){1, 3};
    assert_near(rmsd_of(state, spec, bond, longer), 0.433012702, 1e-9);
}

static void a_half_turn_and_a_copy(void **state) {
    const double turned[] = {0, 0, 0, -1, 0, 0, 0, -2, 0, 0, 0, 3};
    assert_near(rmsd_of(state, fitted(4), corner, turned), 0, 0);
    assert_near(rmsd_of(state, unfitted(4), corner, turned), 2.236067977, 1e-9);
    assert_near(rmsd_of(state, fitted(4), corner, corner), 0, 0);
    assert_near(rmsd_of(state, unfitted(4), corner, corner), 0, 0);
}

static void equivalent_atoms(void **state) {
    const double swapped[] = {1, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 3};
    pt_rmsd_spec spec = fitted(4);
    assert_near(rmsd_of(state, spec, corner, swapped), 0.707107, 1e-6);
    spec.permutations = (int32_t[]){0, 1, 2, 3, 1, 0, 2, 3};
    spec.permutation_count = 2;
    assert_near(rmsd_of(state, spec, corner, swapped), 0, 0);
}

static void every_frame_is_centred(void **state) {
    double far[12], set[3][12], got[3];
    for (int k = 0; k < 12; k++) {
        far[k] = corner[k] + 10000;
        set[0][k] = corner[k];
        set[1][k] = corner[k] + (k % 3 == 0 ? 10 : 0);
        set[2][k] = mirrored[k] + (k % 3 == 1 ? 20 : 0);
    }
    const pt_rmsd_spec spec = fitted(4);
    measure_tile(*state, &spec, far, 1, (const double *)set, 3, (void *[PT_PLANES]){got});
    assert_near(got[0], 0, 0);
    assert_near(got[1], 0, 0);
    assert_near(got[2], mirror_rmsd, 1e-9);
}

static void fits_on_some_atoms_and_measures_others(void **state) {
    const double a[] = {1, 1, 1, 0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 3};
    const double b[] = {-1, 1, 3, 0, 0, 0, 0, 1, 0, -2, 0, 0, 0, 0, 3};
    pt_rmsd_spec spec = fitted(5);
    spec.fit_weights = (double[]){0, 1, 1, 1, 1};
    assert_near(rmsd_of(state, spec, a, b), 0.894427191, 1e-9);
    spec.weights = (double[]){1, 0, 0, 0, 0};
    assert_near(rmsd_of(state, spec, a, b), 2, 1e-12);
}

/* The column's atoms 0, 1 and 2 lie on one spot, so turning them changes nothing. */
static void tied_permutations_give_the_lowest(void **state) {
    enum { ATOMS = 11, ROWS = 40 };
    pt_random random = {1};
    double rows[ROWS * ATOMS * 3], column[ATOMS * 3];
    scatter(&random, rows, ROWS * ATOMS, 10);
    scatter(&random, column, ATOMS, 10);
    for (int k = 3; k < 9; k++) column[k] = column[k % 3];
    for (int mix = SYMMETRY; mix < MIXES; mix += 2 * SYMMETRY) {
        molecule m;
        describe_molecule(&m, ATOMS, mix)->best_permutation = true;
        int32_t best[ROWS], swaps = 0;
        measure_tile(*state, &m.spec, rows, ROWS, column, 1, (void *[PT_PLANES]){NULL, best});
        for (int i = 0; i < ROWS; i++) {
            assert_true(best[i] == 0 || best[i] == 3);
            swaps += best[i] == 3;
        }
        assert_in_range(swaps, 1, ROWS - 1);
    }
}

static void the_pair_is_exact_on_simple_ties(void **state) {
    (void)state;
    const pt_rmsd_spec bonds = fitted(2), spec = fitted(5);
    for (int a = 1; a < 9; a++)
        for (int b = 1; b < 9; b++)
            assert_near(pt_rmsd_pair(&bonds, (double[6]){[3] = a}, (double[6]){[3] = b}, NULL, NULL), abs(a - b) / 2.0,
                        0);
    pt_random random = {2};
    for (int trial = 0; trial < 20; trial++) {
        double a[15], b[15];
        scatter(&random, a, 5, 10);
        scatter(&random, b, 5, 10);
        assert_near(pt_rmsd_pair(&spec, a, b, NULL, NULL), pt_rmsd_pair(&spec, b, a, NULL, NULL), 0);
    }
}

/* ---- Seeded ---- */

/* Every entry of a tile, which is diagonal if `columns` is NULL, to the promised error and to 1e-4 of its size. */
static void assert_tile_agrees(pt_device *device, const pt_rmsd_spec *spec, const double *rows, int64_t row_count,
                               const double *columns, int64_t column_count) {
    void *values = test_malloc(row_count * column_count * sizeof(double));
    int32_t *best = spec->best_permutation ? test_malloc(row_count * column_count * sizeof *best) : NULL;
    measure_tile(device, spec, rows, row_count, columns, column_count, (void *[PT_PLANES]){values, best});
    const int64_t width = 3 * spec->atoms;
    for (int64_t i = 0; i < row_count; i++)
        for (int64_t j = columns ? 0 : i; j < column_count; j++) {
            int32_t want_best;
            const double want =
                pt_rmsd_pair(spec, rows + i * width, (columns ? columns : rows) + j * width, &want_best, NULL);
            assert_near(pt_real_get(spec->precision, values, i * column_count + j), want,
                        fmin(PT_RMSD_ERROR_ANGSTROM, 1e-4 * want) + want * pt_real_roundoff(spec->precision));
            if (best) assert_int_equal(best[i * column_count + j], want_best);
        }
    test_free(values);
    if (best) test_free(best);
}

static void every_mix_agrees_with_the_pair(void **state) {
    enum { ROWS = 19, COLUMNS = 21 };
    static double frames[(ROWS + COLUMNS) * MOST_ATOMS * 3];
    pt_random random = {3};
    for (int mix = 0; mix < MIXES; mix++) {
        const int atoms = (int[]){11, 12, 13, 14, 59, 21, 110}[mix % 7];
        molecule m;
        pt_rmsd_spec *spec = describe_molecule(&m, atoms, mix);
        scatter(&random, frames, (ROWS + COLUMNS) * atoms, 15);
        assert_tile_agrees(*state, spec, frames, ROWS, NULL, ROWS);
        spec->precision = PT_FLOAT32;
        spec->best_permutation = true;
        assert_tile_agrees(*state, spec, frames, ROWS, frames + ROWS * atoms * 3, COLUMNS);
    }
}

static void tiles_of_every_shape(void **state) {
    enum { ATOMS = 5, FRAMES = 1100 };
    static double frames[FRAMES * ATOMS * 3];
    scatter(&(pt_random){4}, frames, FRAMES * ATOMS, 5);
    const pt_rmsd_spec spec = fitted(ATOMS);
    static const int shapes[][2] = {{1, 1000}, {1000, 1}, {20, 300}, {33, 70}, {600, 35}, {16, 16}, {64, 64}};
    for (size_t s = 0; s < sizeof shapes / sizeof *shapes; s++)
        assert_tile_agrees(*state, &spec, frames, shapes[s][0], frames + 50 * ATOMS * 3, shapes[s][1]);
    assert_tile_agrees(*state, &spec, frames, 150, NULL, 150);
}

static void an_entry_does_not_depend_on_its_tile(void **state) {
    enum { ATOMS = 23, SIDE = 37, FIRST = 5, PART = 19 };
    static double frames[2 * SIDE][ATOMS * 3], whole[SIDE][SIDE], part[PART];
    scatter(&(pt_random){5}, (double *)frames, 2 * SIDE * ATOMS, 10);
    for (int mix = 0; mix < MIXES; mix++) {
        molecule m;
        const pt_rmsd_spec *spec = describe_molecule(&m, ATOMS, mix);
        measure_tile(*state, spec, frames[0], SIDE, frames[SIDE], SIDE, (void *[PT_PLANES]){whole});
        measure_tile(*state, spec, frames[mix], 1, frames[SIDE + FIRST], PART, (void *[PT_PLANES]){part});
        assert_memory_equal(part, &whole[mix][FIRST], sizeof part);
    }
}

static void rigid_motions_and_permutations_give_zero(void **state) {
    enum { ATOMS = 40, FRAMES = 12 };
    pt_random random = {6};
    double first[ATOMS * 3], frames[FRAMES][ATOMS * 3], got[FRAMES];
    int32_t best[FRAMES];
    for (int mix = 0; mix < MIXES; mix++) {
        if (mix & (NO_FIT | NO_REFIT)) continue;
        molecule m;
        describe_molecule(&m, ATOMS, mix)->best_permutation = true;
        const int permutations = mix & SYMMETRY ? PERMUTATIONS : 1;
        scatter(&random, first, ATOMS, 20);
        for (int f = 0; f < FRAMES; f++) {
            for (int k = 0; k < 3 * ATOMS; k++)
                frames[f][k] = first[3 * m.permutations[f % permutations * ATOMS + k / 3] + k % 3];
            move_rigidly(&random, frames[f], ATOMS, 1000);
        }
        measure_tile(*state, &m.spec, frames[0], FRAMES, first, 1, (void *[PT_PLANES]){got, best});
        for (int f = 0; f < FRAMES; f++) {
            assert_near(got[f], 0, 0);
            assert_int_equal(best[f], f % permutations);
        }
    }
}

/* Frames 1 Å to 1e-7 Å from each other, of molecules up to the size of a virus, up to 10,000 Å from the origin. */
static void near_identical_frames_keep_their_digits(void **state) {
    enum { FRAMES = 16 };
    static double frames[FRAMES][MOST_ATOMS * 3];
    pt_random random = {7};
    for (int mix = 0; mix < MIXES; mix++) {
        molecule m;
        const pt_rmsd_spec *spec = describe_molecule(&m, MOST_ATOMS, mix);
        scatter(&random, frames[0], MOST_ATOMS, (double[]){3, 30, 1000}[mix % 3]);
        move_rigidly(&random, frames[0], MOST_ATOMS, 10000);
        for (int f = 1; f < FRAMES; f++) {
            memcpy(frames[f], frames[0], sizeof frames[f]);
            shake(&random, frames[f], MOST_ATOMS, pow(10, -0.5 * (f - 1)));
            if (spec->fit_weights) move_rigidly(&random, frames[f], MOST_ATOMS, 100);
        }
        assert_tile_agrees(*state, spec, frames[0], 4, frames[0], FRAMES);
    }
}

/* Lines, planes, and mirror images of shapes with a threefold axis or more, each blurred by 1 Å to 1e-11 Å. */
static void nearly_degenerate_shapes(void **state) {
    enum { ATOMS = 12, FRAMES = 48 };
    static const double stretches[][3] = {{0, 0, 30}, {0, 20, 30}, {20, 20, 20}, {10, 10, 30}, {0, 20, 20}, {0, 0, 0}};
    static double frames[FRAMES][ATOMS * 3];
    pt_random random = {8};
    molecule m;
    const pt_rmsd_spec *spec = describe_molecule(&m, ATOMS, 0);
    for (size_t s = 0; s < sizeof stretches / sizeof *stretches; s++) {
        for (int f = 0; f < FRAMES; f++) {
            for (int k = 0; k < 3 * ATOMS; k++) {
                const int vertex = k / 3 % 4, axis = k % 3, shell = 1 + k / 12;
                const double sign = (vertex == 0 || vertex == axis + 1 ? 1 : -1) * (f % 2 ? -1 : 1);
                frames[f][k] = sign * shell * stretches[s][axis] * (f % 4 < 2 ? 1 : 1.01);
            }
            shake(&random, frames[f], ATOMS, pow(10, -(f >> 2)));
            move_rigidly(&random, frames[f], ATOMS, 10);
        }
        double got[FRAMES][FRAMES];
        measure_tile(*state, spec, frames[0], FRAMES, NULL, FRAMES, (void *[PT_PLANES]){got});
        for (int i = 0; i < FRAMES; i++)
            for (int j = 0; j < FRAMES; j++)
                assert_near(got[i][j], pt_rmsd_pair(spec, frames[i], frames[j], NULL, NULL),
                            i == j ? 0 : PT_RMSD_ERROR_ANGSTROM);
    }
}

/* ---- Gradients ---- */

static double finite_difference(const pt_rmsd_spec *spec, double *row, const double *column, int k) {
    const double step = 1e-5, kept = row[k];
    row[k] = kept + step;
    const double above = pt_rmsd_pair(spec, row, column, NULL, NULL);
    row[k] = kept - step;
    const double below = pt_rmsd_pair(spec, row, column, NULL, NULL);
    row[k] = kept;
    return (above - below) / (2 * step);
}

static void gradients_match_finite_differences(void **state) {
    enum { ATOMS = 13, WIDTH = 3 * ATOMS, ROWS = 9, COLUMNS = 2 };
    pt_random random = {9};
    double rows[ROWS][WIDTH], columns[COLUMNS][WIDTH], got[ROWS * COLUMNS * WIDTH];
    for (int mix = 0; mix < 2 * MIXES; mix++) {
        molecule m;
        pt_rmsd_spec *spec = describe_molecule(&m, ATOMS, mix % MIXES);
        spec->gradients = true;
        spec->precision = mix < MIXES ? PT_FLOAT64 : PT_FLOAT32;
        scatter(&random, (double *)rows, ROWS * ATOMS, 5);
        scatter(&random, (double *)columns, COLUMNS * ATOMS, 5);
        measure_tile(*state, spec, rows[0], ROWS, columns[0], COLUMNS, (void *[PT_PLANES]){[PT_GRADIENTS] = got});
        for (int pair = 0; pair < ROWS * COLUMNS; pair++)
            for (int k = 0; k < WIDTH; k++)
                assert_near(pt_real_get(spec->precision, got, pair * WIDTH + k),
                            finite_difference(spec, rows[pair / COLUMNS], columns[pair % COLUMNS], k), 1e-6);
    }
}

static void the_gradient_at_zero_is_zero(void **state) {
    enum { ATOMS = 11, WIDTH = 3 * ATOMS };
    pt_random random = {10};
    double rows[2][WIDTH], got[2][WIDTH];
    for (int mix = 0; mix < MIXES; mix++) {
        molecule m;
        describe_molecule(&m, ATOMS, mix)->gradients = true;
        scatter(&random, rows[0], ATOMS, 5);
        memcpy(rows[1], rows[0], sizeof rows[1]);
        if (m.spec.fit_weights) move_rigidly(&random, rows[1], ATOMS, 50);
        measure_tile(*state, &m.spec, rows[0], 2, rows[0], 1, (void *[PT_PLANES]){[PT_GRADIENTS] = got});
        for (int k = 0; k < 2 * WIDTH; k++) assert_near(got[k / WIDTH][k % WIDTH], 0, 0);
    }
}

/* Carbon dioxide with its oxygens permuted after the fit: the rotation about its axis is free, and must not matter.
 */
static void the_gradient_of_a_line_is_finite(void **state) {
    double row[] = {0, 0, 0, 1.2, 1.2, 0, -1, -1, 0}, got[9];
    const double column[] = {0, 0, 0, 0, 0, 1.5, 0, 0, -1.6};
    pt_rmsd_spec spec = fitted(3);
    spec.permutations = (int32_t[]){0, 1, 2, 0, 2, 1};
    spec.permutation_count = 2;
    spec.refit = false;
    spec.gradients = true;
    measure_tile(*state, &spec, row, 1, column, 1, (void *[PT_PLANES]){[PT_GRADIENTS] = got});
    for (int k = 0; k < 9; k++) assert_near(got[k], finite_difference(&spec, row, column, k), 1e-6);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mirror_image_is_not_a_fit),
        cmocka_unit_test(repeated_roots),
        cmocka_unit_test(one_and_two_atoms),
        cmocka_unit_test(a_half_turn_and_a_copy),
        cmocka_unit_test(equivalent_atoms),
        cmocka_unit_test(every_frame_is_centred),
        cmocka_unit_test(fits_on_some_atoms_and_measures_others),
        cmocka_unit_test(tied_permutations_give_the_lowest),
        cmocka_unit_test(the_pair_is_exact_on_simple_ties),
        cmocka_unit_test(every_mix_agrees_with_the_pair),
        cmocka_unit_test(tiles_of_every_shape),
        cmocka_unit_test(an_entry_does_not_depend_on_its_tile),
        cmocka_unit_test(rigid_motions_and_permutations_give_zero),
        cmocka_unit_test(near_identical_frames_keep_their_digits),
        cmocka_unit_test(nearly_degenerate_shapes),
        cmocka_unit_test(gradients_match_finite_differences),
        cmocka_unit_test(the_gradient_at_zero_is_zero),
        cmocka_unit_test(the_gradient_of_a_line_is_finite),
    };
    return RUN_ON_BACKEND(argc, argv, tests);
}

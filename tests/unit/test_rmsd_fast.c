/* The fast RMSD measure: its intervals hold the plain float64 pair's RMSD, and its entries meet their demand. */
#include "pairtile/core.h"
#include "tests/unit/backends.h"
#include "tests/unit/fast_scenes.h"

#include <float.h>

static const int fast_mixes[] = {0, WEIGHTED, SYMMETRY, SYMMETRY | WEIGHTED, NO_FIT, NO_FIT | SYMMETRY | WEIGHTED};

/* The entries of the first `rows` frames against the first `columns`. The caller frees them. */
static double *entries_of(pt_device *device, const pt_rmsd_spec *spec, const double *frames, int64_t rows,
                          int64_t columns, pt_demand demand) {
    pt_measure *measure = fast_measure(device, *spec, frames, demand);
    double *entries = malloc(rows * columns * sizeof *entries);
    compute_tile(measure, frames, rows, rows == columns ? NULL : frames, columns, (void *[PT_PLANES]){entries});
    pt_measure_destroy(measure);
    return entries;
}

static double exact_of(const pt_rmsd_spec *spec, const double *frames, int64_t i, int64_t j) {
    return pt_rmsd_pair(spec, frames + i * 3 * spec->atoms, frames + j * 3 * spec->atoms, NULL, NULL);
}

/* The same demand, from below and not, shows each interval's lower end and its middle. */
static void check_demand(pt_device *device, const pt_rmsd_spec *spec, const double *frames, int64_t rows,
                         int64_t columns, const double *exact, pt_demand demand) {
    double *middles = entries_of(device, spec, frames, rows, columns, demand);
    demand.from_below = true;
    double *lows = entries_of(device, spec, frames, rows, columns, demand);
    for (int64_t at = 0; at < rows * columns; at++) {
        const bool was_computed_again = fabs(middles[at] - exact[at]) <= PT_RMSD_ERROR_ANGSTROM;
        const double low = lows[at],
                     high = was_computed_again ? INFINITY : 2 * middles[at] * (1 + FLT_EPSILON / 2) - low;
        if (!(low >= 0 && low <= exact[at] && exact[at] <= high))
            fail_msg("%.9g is not in [%.9g, %.9g]", exact[at], low, high);
    }
    free(lows);
    free(middles);
}

/* Any interval meets the first demand. The second makes a GPU narrow its quick ones. */
static void check_intervals(pt_device *device, const pt_rmsd_spec *spec, const double *frames, int64_t rows,
                            int64_t columns) {
    double *exact = malloc(rows * columns * sizeof *exact);
    for (int64_t at = 0; at < rows * columns; at++) exact[at] = exact_of(spec, frames, at / columns, at % columns);
    check_demand(device, spec, frames, rows, columns, exact, (pt_demand){.absolute = 1e30});
    check_demand(device, spec, frames, rows, columns, exact, (pt_demand){.relative = 3e-3});
    free(exact);
}

static void intervals_hold_for_every_shape_and_mix(void **state) {
    enum { ROWS = 19, COLUMNS = 37 };
    for (shape kind = 0; kind < SHAPES; kind++) {
        for (size_t i = 0; i < PT_COUNT_OF(fast_mixes); i++) {
            molecule m;
            const pt_rmsd_spec *spec =
                describe_molecule(&m, (int[]){11, 16, 37, 70, 129}[(kind + i) % 5], fast_mixes[i]);
            double *frames = make_frames(kind, COLUMNS, spec->atoms, (kind + i) % 2 ? 1e4 : 0, spec->fit_weights);
            check_intervals(*state, spec, frames, ROWS, COLUMNS);
            free(frames);
        }
    }
}

static void intervals_hold_from_3_to_30000_atoms(void **state) {
    static const int sizes[][2] = {{3, 90}, {4, 90}, {214, 30}, {3341, 10}, {30000, 7}}; /* atoms and frames */
    for (size_t s = 0; s < PT_COUNT_OF(sizes); s++) {
        pt_rmsd_spec spec;
        void *arrays = pt_rmsd_spec_create(sizes[s][0], &(pt_rmsd_options){0}, &spec, &(pt_error){0});
        for (shape kind = 0; kind < SHAPES; kind++) {
            double *frames = make_frames(kind, sizes[s][1], spec.atoms, kind % 2 ? 0 : 1000, true);
            check_intervals(*state, &spec, frames, sizes[s][1], sizes[s][1]);
            free(frames);
        }
        free(arrays);
    }
}

/* An interval of everything would hold too. Only pairs that need nearly a half turn have wide ones. */
static void intervals_are_narrow(void **state) {
    enum { FRAMES = 40 };
    static const shape kinds[] = {BASIN, UNRELATED, PLANAR, LINEAR};
    molecule m;
    const pt_rmsd_spec *spec = describe_molecule(&m, 214, WEIGHTED);
    for (size_t i = 0; i < PT_COUNT_OF(kinds); i++) {
        double *frames = make_frames(kinds[i], FRAMES, spec->atoms, 100, true);
        double *entries =
            entries_of(*state, spec, frames, FRAMES, FRAMES, (pt_demand){.relative = 2e-3, .is_stored = true});
        int computed_again = 0; /* only those have the digits of a float64 */
        for (int at = 0; at < FRAMES * FRAMES; at++) computed_again += entries[at] != (float)entries[at];
        assert_in_range(computed_again, 0, kinds[i] == UNRELATED ? FRAMES * FRAMES / 30 : 0);
        free(entries);
        free(frames);
    }
}

static void entries_meet_their_demand(void **state) {
    enum { SIDE = 70 };
    for (shape kind = 0; kind < SHAPES; kind++) {
        molecule m;
        const pt_rmsd_spec *spec = describe_molecule(&m, 23, fast_mixes[kind % PT_COUNT_OF(fast_mixes)]);
        double *frames = make_frames(kind, SIDE, spec->atoms, 10, spec->fit_weights);
        const int64_t rows = kind % 2 ? SIDE : 45;
        const double cutoff = exact_of(spec, frames, 0, 2) + 1e-5, error = PT_RMSD_ERROR_ANGSTROM;
        double *near = entries_of(*state, spec, frames, rows, SIDE, (pt_demand){.absolute = 2e-3});
        double *below = entries_of(*state, spec, frames, rows, SIDE, (pt_demand){0, 1e-3, .from_below = true});
        double *sided = entries_of(*state, spec, frames, rows, SIDE, (pt_demand){.cutoff = cutoff});
        for (int64_t at = 0; at < rows * SIDE; at++) {
            const double exact = exact_of(spec, frames, at / SIDE, at % SIDE);
            assert_near(near[at], exact, 1e-3 + exact * FLT_EPSILON);
            assert_true(below[at] <= exact && below[at] >= exact * (1 - 1e-3) - 2 * error);
            assert_true((sided[at] < cutoff) == (exact < cutoff) || fabs(sided[at] - exact) <= error);
        }
        free(near), free(below), free(sided), free(frames);
    }
}

static void frames_too_large_for_float32_are_computed_again(void **state) {
    enum { FRAMES = 20 };
    molecule m;
    const pt_rmsd_spec *spec = describe_molecule(&m, 12, 0);
    double *frames = make_frames(BASIN, FRAMES, spec->atoms, 0, true);
    for (int k = 0; k < 3 * spec->atoms; k++) frames[10 * 3 * spec->atoms + k] *= 1e20;
    double *entries = entries_of(*state, spec, frames, FRAMES, FRAMES, (pt_demand){.relative = 1e-2});
    for (int at = 0; at < FRAMES * FRAMES; at++) {
        const double exact = exact_of(spec, frames, at / FRAMES, at % FRAMES);
        assert_near(entries[at], exact, 5e-3 * exact);
    }
    free(entries);
    free(frames);
}

static void an_entry_does_not_depend_on_its_tile(void **state) {
    enum { ATOMS = 23, SIDE = 150, FIRST = 5, PART = 77 };
    static double whole[SIDE][SIDE], part[PART];
    for (size_t i = 0; i < PT_COUNT_OF(fast_mixes); i++) {
        molecule m;
        const pt_rmsd_spec *spec = describe_molecule(&m, ATOMS, fast_mixes[i]);
        double *frames = make_frames(i % 2 ? MIRRORED : UNRELATED, SIDE, ATOMS, 10, true);
        pt_measure *measure = fast_measure(*state, *spec, frames, (pt_demand){.relative = 1e-3, .is_stored = true});
        compute_tile(measure, frames, SIDE, frames, SIDE, (void *[PT_PLANES]){whole});
        compute_tile(measure, frames + 23 * i * ATOMS * 3, 1, frames + FIRST * ATOMS * 3, PART,
                     (void *[PT_PLANES]){part});
        assert_memory_equal(part, &whole[23 * i][FIRST], sizeof part);
        pt_measure_destroy(measure);
        free(frames);
    }
}

/* Every fifth frame is a near copy of the one before it. The looser tolerances must be met without float64. */
static void a_matrix_keeps_its_tolerance(void **state) {
    enum { FRAMES = 160, ATOMS = 30 };
    static double matrix[FRAMES * FRAMES];
    static const double tolerances[] = {1e-5, 2e-3, 0.1};
    molecule m;
    const pt_rmsd_spec *spec = describe_molecule(&m, ATOMS, 0);
    double *frames = make_frames(BASIN, FRAMES, ATOMS, 1000, true);
    pt_random random = {1};
    for (int f = 4; f < FRAMES; f += 5)
        shake(&random, memcpy(frames + f * ATOMS * 3, frames + (f - 1) * ATOMS * 3, sizeof(double[ATOMS][3])), ATOMS,
              pow(10, -f / 20.0));
    pt_session *session;
    pt_items *items;
    const pt_session_options on_backend = {sizeof on_backend, .backend = ((pt_device *)*state)->backend->name};
    assert_ok(pt_session_create(&on_backend, &session, err));
    assert_ok(pt_items_create(session, &(pt_array){PT_FLOAT64, 3, {FRAMES, ATOMS, 3}, .data = frames}, PT_FLOAT64,
                              &items, err));
    pt_problem *problem;
    pt_rmsd_options options = {sizeof options, .tolerance = 1e-6};
    assert_int_equal(pt_rmsd_problem_create(items, NULL, &options, &problem, &(pt_error){0}), PT_EUSAGE);
    for (size_t t = 0; t < PT_COUNT_OF(tolerances); t++) {
        options.tolerance = tolerances[t];
        assert_ok(pt_rmsd_problem_create(items, NULL, &options, &problem, err));
        assert_ok(pt_matrix_compute(problem, items, items, &(pt_array){PT_FLOAT64, 2, {FRAMES, FRAMES}, .data = matrix},
                                    err));
        int in_float64 = 0;
        for (int at = 0; at < FRAMES * FRAMES; at++) {
            assert_near(matrix[at], exact_of(spec, frames, at / FRAMES, at % FRAMES), tolerances[t]);
            in_float64 += matrix[at] != (float)matrix[at];
        }
        if (t > 0) assert_in_range(in_float64, 0, FRAMES);
        pt_problem_destroy(problem);
    }
    pt_items_destroy(items);
    pt_session_destroy(session);
    free(frames);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intervals_hold_for_every_shape_and_mix),
        cmocka_unit_test(intervals_hold_from_3_to_30000_atoms),
        cmocka_unit_test(intervals_are_narrow),
        cmocka_unit_test(entries_meet_their_demand),
        cmocka_unit_test(frames_too_large_for_float32_are_computed_again),
        cmocka_unit_test(an_entry_does_not_depend_on_its_tile),
        cmocka_unit_test(a_matrix_keeps_its_tolerance),
    };
    if (argc > 1 && !strcmp(argv[1], "reference")) return EXIT_SKIPPED; /* it has no fast measure */
    return RUN_ON_BACKEND(argc, argv, tests);
}

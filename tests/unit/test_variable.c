/* The collective variable in host memory, and its refusal of bad options. */
#include "tests/unit/variable_trials.h"

#include <cblas.h>

/* x…x y…y z…z */
static const double corner[] = {0, 1, 0, 0, 0, 0, 2, 0, 0, 0, 0, 3};

static void needs_only_a_reference_and_a_place_for_the_value(void **state) {
    (void)state;
    const double mirrored[] = {0, -1, 0, 0, 0, 0, 2, 0, 0, 0, 0, 3};
    pt_variable *variable;
    double rmsd = NAN;
    assert_ok(pt_variable_create(&(pt_variable_options){.atoms = 4, .reference = corner}, &variable, err));
    assert_ok(pt_variable_compute(variable, mirrored, &rmsd, NULL, NULL, NULL, err));
    assert_near(rmsd, 0.671302391, 1e-9);
    assert_int_equal(pt_variable_compute(variable, mirrored, NULL, NULL, NULL, NULL, &(pt_error){0}), PT_EUSAGE);
    assert_int_equal(pt_variable_compute(variable, mirrored, &rmsd, NULL, NULL, &rmsd, &(pt_error){0}), PT_EUSAGE);
    pt_variable_destroy(variable);
}

static void leaves_the_caller_s_blas_threads_alone(void **state) {
    (void)state;
    openblas_set_num_threads(2);
    if (openblas_get_num_threads() != 2) skip(); /* a serial build */
    pt_variable *variable;
    assert_ok(pt_variable_create(&(pt_variable_options){.atoms = 4, .reference = corner}, &variable, err));
    pt_variable_destroy(variable);
    assert_int_equal(openblas_get_num_threads(), 2);
}

static void every_mix_agrees_with_the_pair(void **state) {
    (void)state;
    static trial t;
    for (int mix = 0; mix < MIXES; mix++) {
        start_trial(&t, "cpu", 11 + mix, mix);
        for (int step = 0; step <= PERMUTATIONS; step++) {
            call c;
            make_step(&t, step, &c);
            assert_ok(pt_variable_compute(t.variable, c.positions, &c.rmsd, &c.best, c.gradients, NULL, err));
            check_step(&t, &c);
        }
        pt_variable_destroy(t.variable);
    }
}

/* A simulation that has blown up must see that it has. */
static void positions_that_are_not_finite_give_nan(void **state) {
    (void)state;
    static trial t;
    for (int mix = 0; mix < MIXES; mix++) {
        call c;
        start_trial(&t, "cpu", 11, mix);
        make_step(&t, 1, &c);
        c.positions[7] = mix % 2 ? NAN : INFINITY;
        c.rmsd = 0;
        assert_ok(pt_variable_compute(t.variable, c.positions, &c.rmsd, &c.best, c.gradients, NULL, err));
        assert_false(isfinite(c.rmsd));
        pt_variable_destroy(t.variable);
    }
}

static void refuses_bad_options(void **state) {
    (void)state;
    const double unequal[] = {1, 2, 1, 1};
    const int32_t swap[] = {0, 1, 2, 3, 1, 0, 2, 3};
    const struct {
        pt_variable_options options;
        pt_status status;
        const char *words;
    } cases[] = {
        {{.reference = corner}, PT_EUSAGE, "atoms is 0"},
        {{.atoms = 4}, PT_EUSAGE, "reference is NULL"},
        {{"opencl", 0, 4, corner}, PT_EUSAGE, "opencl"},
        {{"cpu", -1, 4, corner}, PT_EUSAGE, "device is -1"},
        {{"cpu", 0, 2, (double[]){0, 0, 0, NAN, 0, 0}}, PT_EDATA, "y of atom 1"},
        {{"cpu", 0, 4, corner, .weights = (double[]){1, 1, -1, 1}}, PT_EDATA, "weights: atom 2"},
        {{"cpu", 0, 4, corner, .fit_weights = (double[4]){0}}, PT_EDATA, "fit_weights add up to 0"},
        {{"cpu", 0, 4, corner, .fit_weights = unequal, .no_fit = true}, PT_EUSAGE, "no_fit"},
        {{"cpu", 0, 4, corner, .permutations = swap}, PT_EUSAGE, "permutation_count"},
        {{"cpu", 0, 4, corner, .permutations = swap, 10001}, PT_EUSAGE, "0 to 10000"},
        {{"cpu", 0, 4, corner, .permutations = swap + 4, 1}, PT_EDATA, "identity first"},
        {{"cpu", 0, 4, corner, .permutations = (int32_t[]){0, 1, 2, 3, 1, 2, 3, 4}, 2}, PT_EDATA, "entry 3 is 4"},
        {{"cpu", 0, 4, corner, .permutations = (int32_t[]){0, 1, 2, 3, 1, 1, 2, 3}, 2}, PT_EDATA, "atom 1 twice"},
        {{"cpu", 0, 4, corner, .weights = unequal, .permutations = swap, 2}, PT_EDATA, "atoms 0 and 1"},
        {{"cpu", 0, 4, corner, .fit_weights = unequal, .permutations = swap, 2}, PT_EDATA, "atoms 0 and 1"},
    };
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        pt_error err = {0};
        pt_variable *variable = (pt_variable *)&err;
        assert_int_equal(pt_variable_create(&cases[k].options, &variable, &err), cases[k].status);
        assert_null(variable);
        if (!strstr(err.message, cases[k].words)) fail_msg("\"%s\" lacks \"%s\"", err.message, cases[k].words);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(needs_only_a_reference_and_a_place_for_the_value),
        cmocka_unit_test(leaves_the_caller_s_blas_threads_alone),
        cmocka_unit_test(every_mix_agrees_with_the_pair),
        cmocka_unit_test(positions_that_are_not_finite_give_nan),
        cmocka_unit_test(refuses_bad_options),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

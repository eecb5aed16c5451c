/* Parsing decimal numbers, against the C library's correctly rounded strtod. */
#include "tests/unit/check.h"

#include "batch/readers/tables/number.h"
#include "core/base/random.h"
#include "core/base/sizes.h"

#include <stdio.h>
#include <string.h>

static void assert_as_strtod(const char *text) {
    double got = NAN;
    const double want = strtod(text, NULL);
    if (!pt_number_is(text, '.', &got) || got != want || signbit(got) != signbit(want))
        fail_msg("%s gives %a, not %a", text, got, want);
}

static void reads_the_edges_of_the_range(void **state) {
    (void)state;
    const char *const texts[] = {"0",
                                 "-0",
                                 "+1",
                                 ".5",
                                 "5.",
                                 "1E3",
                                 "1e+22",
                                 "1e23",
                                 "1e-27",
                                 "1e28",
                                 "0e999",
                                 "-inf",
                                 "9007199254740993",
                                 "18446744073709551615",
                                 "18446744073709551616",
                                 "1.7976931348623157e308",
                                 "1.8e308",
                                 "4.9e-324",
                                 "2.4e-324",
                                 "1e-99999999999999999999",
                                 "0.000000000000000000000000000000123",
                                 "Infinity"};
    for (size_t i = 0; i < PT_COUNT_OF(texts); i++) assert_as_strtod(texts[i]);
}

static void reads_what_programs_print(void **state) {
    (void)state;
    pt_random random = {1};
    for (int i = 0; i < 100000; i++) {
        char text[128];
        const double value = ldexp(pt_random_unit(&random) - 0.5, (int)pt_random_below(&random, 200) - 100);
        snprintf(text, sizeof text, i % 2 ? "%.*e" : "%.*f", (int)pt_random_below(&random, 24), value);
        assert_as_strtod(text);
    }
}

/* Nineteen digits of a point halfway between two doubles often round to that point in 64 bits. */
static void does_not_round_twice(void **state) {
    (void)state;
    pt_random random = {2};
    for (int i = 0; i < 20000; i++) {
        char text[64];
        const double low = 100 * pt_random_unit(&random);
        snprintf(text, sizeof text, "%.18Le", ((long double)low + nextafter(low, INFINITY)) / 2);
        assert_as_strtod(text);
    }
}

static void takes_only_the_given_mark(void **state) {
    (void)state;
    double value;
    assert_true(pt_number_is("-1,25e2", ',', &value));
    assert_near(value, -125, 0);
    assert_true(pt_number_is("0,1234567890123456789012", ',', &value));
    assert_near(value, 0.1234567890123456789012, 0);
    assert_false(pt_number_is("1.5", ',', &value));
    const char *const others[] = {"", "-", ".", "e5", "1e", "1e+", "1,5", "0x10", "1 ", "--1", "1.2.3", "info"};
    for (size_t i = 0; i < PT_COUNT_OF(others); i++) assert_false(pt_number_is(others[i], '.', &value));
}

static void reads_what_fortran_writes(void **state) {
    (void)state;
    const struct {
        const char *text;
        double value;
    } cases[] = {{"0.5000D+01", 5},           {"-.25d-1", -0.025},       {"+1.D2", 100},          {"0.1D+101", 1e100},
                 {"0.3140-114", 0.3140e-114}, {"-1.250+300", -1.25e300}, {".4941-323", 0x1p-1074}};
    double value;
    for (size_t i = 0; i < PT_COUNT_OF(cases); i++) {
        assert_true(pt_number_is(cases[i].text, '.', &value));
        assert_near(value, cases[i].value, 0);
    }
    assert_string_equal(pt_number_parse("0,15D+02;1", ',', &value), ";1");
    assert_near(value, 15, 0);
}

static void takes_no_date_name_or_range_for_fortran(void **state) {
    (void)state;
    const char *const texts[] = {"2020-01", "12-3",        "555-123",       "1D66",      "3D-1",       "2.5D",
                                 "2.5D+",   "2.5-100",     "1.250-12",      "1.250-012", "1.250-1234", "12.250-123",
                                 "1.5e3D2", "1.250e1-100", "1.250-123.456", "infD1",     "+-1"};
    for (size_t i = 0; i < PT_COUNT_OF(texts); i++)
        if (pt_number_is(texts[i], '.', &(double){0})) fail_msg("%s is read as a number", texts[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_the_edges_of_the_range), cmocka_unit_test(reads_what_programs_print),
        cmocka_unit_test(does_not_round_twice),         cmocka_unit_test(takes_only_the_given_mark),
        cmocka_unit_test(reads_what_fortran_writes),    cmocka_unit_test(takes_no_date_name_or_range_for_fortran),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

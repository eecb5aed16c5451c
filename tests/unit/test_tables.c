/* Tables: how text is laid out, what is refused, and reading from any row. */
#include "tests/unit/check.h"

#include "batch/readers/tables/bins.h"
#include "batch/readers/tables/list.h"
#include "core/base/random.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

static char path[] = "/tmp/pairtile_table_XXXXXX";

static int create_file(void **state) {
    (void)state;
    return close(mkstemp(path));
}

static int remove_file(void **state) {
    (void)state;
    return unlink(path);
}

static void write_file(const char *text, bool gzipped) {
    gzFile file = gzopen(path, gzipped ? "w1" : "wT");
    gzputs(file, text);
    assert_int_equal(gzclose(file), Z_OK);
}

static pt_status prepare(pt_stack *stack, pt_shard *shard, pt_table_use use, pt_error *err) {
    shard->file = path;
    return pt_stack_prepare(stack, &(pt_source){.shards = shard, .count = 1}, use, 0, err);
}

/* The rows as "1 2|3 4|", then any warning; or else the error. */
static const char *outcome(const char *text, pt_shard shard) {
    static char shown[2048];
    pt_error err = {0};
    pt_stack stack;
    write_file(text, false);
    if (!prepare(&stack, &shard, PT_AS_FEATURES, &err)) {
        pt_cursor cursor = {.table = stack.tables};
        char *out = shown;
        for (int64_t row = 0; row < stack.rows && !err.status; row++) {
            const double *values = pt_cursor_read(&cursor, row, &err);
            for (int64_t k = 0; values && k < stack.width; k++)
                out += sprintf(out, "%g%c", values[k], k + 1 < stack.width ? ' ' : '|');
        }
        if (stack.tables->warning) sprintf(out, " %s", stack.tables->warning);
        pt_cursor_close(&cursor);
    }
    pt_stack_close(&stack);
    if (err.status) snprintf(shown, sizeof shown, "error: %s", err.message);
    return shown;
}

static void assert_says(const char *text, pt_shard shard, const char *words) {
    const char *got = outcome(text, shard);
    if (!strstr(got, words)) fail_msg("\"%s\" gives \"%s\", without \"%s\"", text, got, words);
}

#define COLUMNS(...) .columns = {(const char *[]){__VA_ARGS__}, PT_COUNT_OF(((const char *[]){__VA_ARGS__}))}

static void every_dress_gives_the_same_rows(void **state) {
    (void)state;
    const char *const texts[] = {
        "0.5,2,3\n4,5.25,6\n",
        "0.5,2,3\r\n4,5.25,6",
        "0.5,2,3\r4,5.25,6\r",
        "0.5\t2\t3\n4\t5.25\t6\n",
        "  0.5   2\t3\n  4  5.25 6 \n",
        "0.5, 2, 3\n4, 5.25, 6\n",
        "0.5|2|3\n4|5.25|6\n",
        "0,5;2;3\n4;5,25;6\n",
        "0,5\t2\t3\n4\t5,25\t6\n",
        "0,5 2 3\n4 5,25 6\n",
        "\"0,5\",2,3\n4,\"5,25\",6\n",
        "\"0.5\",\"2\",\"3\"\n\"4\",\"5.25\",\"6\"\n",
        "0.5,2,3,\n4,5.25,6,\n",
        "\ufeff0.5,2,3\n4,5.25,6\n",
        "a,b,c\n0.5,2,3\n4,5.25,6\n",
        "\"a\n1\",\"b, \"\"2\"\"\",5\" c\n0.5,2,3\n4,5.25,6\n",
        "# made by\n# a b c\n0.5 2 3\n# note\n4 5.25 6\n",
        "Run 7 of 2024\n\n0.5,2,3\n4,5.25,6\n",
        "Run 7 of 2024\n0.5 2 3\n4 5.25 6\n",
        "Features, all;;\r\nYear;2024;\r\n;;\r\na;b;c\r\n0,5;2;3\r\n;;\r\n4;5,25;6\r\n;;\r\n",
        "sep=;\n;;;;\n;a;b;c;\n;0,5;2;3;\n;4;5,25;6;\n",
        "1 1:0.5 2:2 3:3\n-1 1:4 2:5.25 3:6\n",
        "# note\n1 qid:7 0:.5 1:2 2:3 # note\r\n\r\n-1\tqid:7\t0:4 1:525e-2 2:6",
        "1:0.5 2:2 3:3\n1:4 2:5.25 3:6\n",
    };
    for (size_t i = 0; i < PT_COUNT_OF(texts); i++) {
        const char *got = outcome(texts[i], (pt_shard){0});
        if (strcmp(got, "0.5 2 3|4 5.25 6|") != 0) fail_msg("\"%s\" gives \"%s\"", texts[i], got);
    }
}

static void keys_settle_what_is_ambiguous(void **state) {
    (void)state;
    const struct {
        const char *text, *key;
        pt_shard settled;
        const char *rows;
    } cases[] = {
        {"1,234;5\n2;7,500\n", "\"decimal\"", {.decimal = ','}, "1.234 5|2 7.5|"},
        {"1,234;5\n2;7,500\n", "\"decimal\"", {.decimal = '.'}, "1234 5|2 7500|"},
        {"1.234;5\n2;7\n", "\"decimal\"", {.decimal = ','}, "1234 5|2 7|"},
        {"0,5;5\n1.234;7\n", "\"decimal\"", {.decimal = ','}, "0.5 5|1234 7|"},
        {"x\n0,5\n7,25\n", "\"decimal\"", {.decimal = ','}, "0.5|7.25|"},
        {"x\n0,5\n7,25\n", "\"delimiter\"", {.delimiter = ','}, "0 5|7 25|"},
        {"0,5\n7,05\n", "\"decimal\"", {.decimal = ','}, "0.5|7.05|"},
        {"0,5\n7,05\n", "\"delimiter\"", {.delimiter = ','}, "0 5|7 5|"},
        {"+0,5\n\u22127,05\n1,5E-3\n", "\"decimal\"", {.decimal = ','}, "0.5|-7.05|0.0015|"},
        {"2theta\n0.5\n7\n", "\"header\"", {.header = PT_YES}, "0.5|7|"},
        {"0,1,2\n5,5,5\n", "\"header\"", {.header = PT_YES}, "5 5 5|"},
        {"0,1,2\n5,5,5\n", "\"header\"", {.header = PT_NO}, "0 1 2|5 5 5|"},
        {"nm,400,410\n7,8,9\n", "\"header\"", {.header = PT_YES}, "7 8 9|"},
        {"p,1,2\nq,3,4\n", "\"columns\"", {COLUMNS("1:")}, "1 2|3 4|"},
        {"name,1,2\np,3,4\n", "\"id\"", {.id = "name"}, "3 4|"},
    };
    for (size_t i = 0; i < PT_COUNT_OF(cases); i++) {
        assert_says(cases[i].text, (pt_shard){0}, "error: ");
        assert_says(cases[i].text, (pt_shard){0}, cases[i].key);
        assert_string_equal(outcome(cases[i].text, cases[i].settled), cases[i].rows);
    }
    assert_says("0,5\n7,0\n", (pt_shard){0}, "0 5|7 0| /tmp");
    assert_says("x\n0,5\n7,25\n", (pt_shard){COLUMNS("x")}, "or one with a decimal comma");
    assert_string_equal(outcome("x\n0,5\n7,25\n", (pt_shard){COLUMNS("x"), .decimal = ','}), "0.5|7.25|");
    assert_string_equal(outcome("001,03\n002,04\n", (pt_shard){COLUMNS("1")}), "3|4|");
    assert_string_equal(outcome("001,03\n002,04\n", (pt_shard){.id = "0"}), "3|4|");
    assert_string_equal(outcome("Title\n1,2\n3,-4\n", (pt_shard){.header = PT_NO}), "1 2|3 -4|");
    assert_string_equal(outcome("a,b\n0,05\n", (pt_shard){0}), "0 5|");
    assert_string_equal(outcome("2024 results\n0.5\n7\n", (pt_shard){0}), "0.5|7|");
    assert_string_equal(outcome("1st,2nd\n0.5,7\n", (pt_shard){0}), "0.5 7|");
    assert_string_equal(outcome("1,234;5\n2;0,5\n", (pt_shard){0}), "1.234 5|2 0.5|");
    assert_string_equal(outcome("\u22121\u00a0234,5;7\n", (pt_shard){0}), "-1234.5 7|");
    assert_string_equal(outcome("1.234,5;1 000\nTRUE;0\n", (pt_shard){0}), "1234.5 1000|1 0|");
}

static void a_header_of_numbers_is_no_item(void **state) {
    (void)state;
    assert_string_equal(outcome("id,0,1\np,7,8\nq,9,6\n", (pt_shard){COLUMNS("1:")}), "7 8|9 6|");
    assert_string_equal(outcome("label,1,2\n3,7,8\n3,9,6\n", (pt_shard){COLUMNS("1:")}), "7 8|9 6|");
    assert_string_equal(outcome("0,1,class\n7,8,p\n9,6,q\n", (pt_shard){COLUMNS(":-1")}), "7 8|9 6|");
    assert_string_equal(outcome("target,0,1\ntarget,9,6\n", (pt_shard){COLUMNS("1:")}), "0 1|9 6|");
    assert_says("sample,400,410\np,7,8\n", (pt_shard){COLUMNS("1:")}, "could be a header or an item");
    assert_says("image,0,1,2\np,7,8,9\n", (pt_shard){COLUMNS("1:")}, "could be a header or an item");
    assert_says("0,1\n0.5,1.0\n2.0,0.5\n1e-05,3.0\n", (pt_shard){0}, "line 1 looks like the numbers of its columns");
    assert_string_equal(outcome("0,1\n1,0\n0.5,0.5\n0.5,0.5\n", (pt_shard){0}), "0 1|1 0|0.5 0.5|0.5 0.5|");
}

static void no_faulty_row_is_skipped(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"1,x,3\n4,5,6\n", "line 1 has numbers, but \"x\" in column 1"},
        {"0.5x\n0.25\n4\n", "\"0.5x\" on line 1 starts like a number"},
        {"Run 7\n\n-.5.\n0.25\n", "\"-.5.\" on line 3 starts like a number"},
        {"1,2\n4,5,6\n7,8,9\n", "row 0 (from 0; line 1) has a column count of 2, but the table has 3"},
        {"1,2,3\n4,5,6\n7,8,9,1\n", "row 2 (from 0; line 3) has a column count of 4"},
        {"a,b,c\n1,2\n3,4\n", "line 2) has a column count of 2, but the table has 3"},
        {"a,b\n1,\n3,4\n", "row 0, column 1 (from 0; \"b\" on line 2) is empty"},
        {"NA,NA\n1,2\n", "row 0, column 0 (from 0; line 1) is \"NA\""},
        {"\"a\nb\",c\n1,2\n\n3,4%\n", "row 1, column 1 (from 0; \"c\" on line 5) is \"4%\""},
        {"1,2\n3,4\nTotal,6\n", "on line 3, looks like totals"},
        {"1,2\n\"3\"x,4\n", "row 1 (from 0; line 2)"},
        {"1,2\n\"3,4\n5,6\n", "line 2 opens a quote"},
        {"caf\xe9,\u00e9\n1,2\n3\xb0,4\n", "\"caf?\" on line 3) is \"3?\""},
        {"a,b\n", "has no rows"},
        {"\n\n", "has no rows"},
        {"1 1:1 3:1 2:1 4:1\n", "index 2 repeated or out of order"},
        {"1 1:1 1:2\n", "index 1 repeated"},
        {"1 1:1 9:1 2:1\n", "index 9 repeated or out of order"},
        {"1 1:1\n1 1:1 2:x 3:1\n", "line 2 has \"2:x\""},
        {"1 1:1 3000000000:1\n", "the limit is 2147483647 bins"},
    };
    for (size_t i = 0; i < PT_COUNT_OF(cases); i++) assert_says(cases[i][0], (pt_shard){0}, cases[i][1]);
}

static void picks_columns(void **state) {
    (void)state;
    const char *text = "key,a,b,1:\nx,1,2,3\ny,4,5,6\n";
    assert_string_equal(outcome(text, (pt_shard){COLUMNS("b", "a")}), "2 1|5 4|");
    assert_string_equal(outcome(text, (pt_shard){COLUMNS("1:")}), "3|6|"); /* a name before a slice */
    assert_string_equal(outcome(text, (pt_shard){COLUMNS(":0:-1")}), "3 2 1|6 5 4|");
    assert_string_equal(outcome(text, (pt_shard){COLUMNS(":-1"), .id = "key"}), "1 2|4 5|");
    assert_string_equal(outcome("\"a\" \"b\"\n\"1\" 7 8\n\"2\" 9 6\n", (pt_shard){COLUMNS("b")}), "8|6|");
    assert_string_equal(outcome("x,X,Y\n1,2,3\n", (pt_shard){COLUMNS("X", "y")}), "2 3|");
    assert_string_equal(outcome("Year,2024\nname,a\np,7\n", (pt_shard){.id = "name"}), "7|");
    assert_string_equal(outcome("1 1:7 2:8 3:9\n1 1:5 3:6\n", (pt_shard){COLUMNS("1:")}), "8 9|0 6|");
    assert_says("p,1\nq,2\nr,3\n", (pt_shard){.id = "q"}, "no column \"q\"");
    assert_says(text, (pt_shard){COLUMNS("c")}, "no column \"c\" for \"columns\"; its header, on line 1, has \"key\"");
    assert_says(text, (pt_shard){COLUMNS("9:")}, "leave none of its 4 columns");
    assert_says("a,a\n1,2\n", (pt_shard){COLUMNS("a")}, "several columns named \"a\"");
}

static void warns_of_undeclared_columns(void **state) {
    (void)state;
    assert_says("1,7,7\n2,9,7\n3,7,9\n", (pt_shard){0}, "column 0 (from 0) looks like a row number");
    assert_says(",0,1\n0,7,7\n1,9,7\n", (pt_shard){0}, "0 7 7|1 9 7| /tmp");
    assert_says("0.5,0.1,1\n0.2,0.3,-1\n1,0.3,1\n", (pt_shard){0}, "column 2 (from 0) looks like a label");
    assert_says("a,Class,b\n7,1,7\n", (pt_shard){0}, "column 1 (from 0; \"Class\") looks like");
    assert_says("key,a,label\n5,7,1\n", (pt_shard){COLUMNS("1:")}, "column 2 (from 0; \"label\") looks like");
    assert_string_equal(outcome("1,7\n2,9\n3,7\n", (pt_shard){COLUMNS(":")}), "1 7|2 9|3 7|");
    assert_string_equal(outcome("1,0,0\n0,1,0\n0.5,0.5,0\n", (pt_shard){0}), "1 0 0|0 1 0|0.5 0.5 0|");
}

/* Rows of every length put line ends, and the two halves of a CRLF, at the edges of the reader's buffer. */
static void reads_from_any_row(void **state) {
    (void)state;
    enum { ROWS = 30000, LONG_ROW = 777, LONG_BYTES = 200000 };
    static char text[ROWS * 32 + LONG_BYTES];
    pt_random random = {3};
    char *out = text + sprintf(text, "a;b\r\n");
    for (int row = 0; row < ROWS; row++)
        out += sprintf(out, "%d;%*s\r\n%s", 2 * row, row == LONG_ROW ? LONG_BYTES : (int)pt_random_below(&random, 9),
                       row == ROWS - 1 ? "0,5" : "1", row % 7 ? "" : ";\r\n");
    for (int gzipped = 0; gzipped < 2; gzipped++) {
        write_file(text, gzipped);
        pt_shard shard = {0};
        pt_stack stack;
        assert_ok(prepare(&stack, &shard, PT_AS_FEATURES, err));
        assert_int_equal(stack.rows, ROWS);
        pt_cursor cursor = {.table = stack.tables};
        for (int64_t step = 0; step < ROWS + 40; step++) {
            const int64_t row = step < ROWS ? step : pt_random_below(&random, ROWS);
            double bins[2];
            assert_ok(pt_bins_read(&cursor, row, &(pt_job_channel){0}, PT_FLOAT64, bins, err));
            assert_near(bins[0], 2 * row, 0);
            assert_near(bins[1], row == ROWS - 1 ? 0.5 : 1, 0);
            assert_int_equal(cursor.line.position.number, 2 + row + (row + 6) / 7);
        }
        pt_cursor_close(&cursor);
        pt_stack_close(&stack);
    }
}

static pt_error read_bins(const char *text, pt_kernel kernel, pt_scale scale, float *bins) {
    pt_error failure = {0};
    pt_shard shard = {0};
    pt_stack stack;
    write_file(text, false);
    assert_ok(prepare(&stack, &shard, PT_AS_FEATURES, err));
    pt_cursor cursor = {.table = stack.tables};
    pt_bins_read(&cursor, 0, &(pt_job_channel){.kernel = kernel, .scale = scale}, PT_FLOAT32, bins, &failure);
    pt_cursor_close(&cursor);
    pt_stack_close(&stack);
    return failure;
}

static void scales_rows_of_any_magnitude(void **state) {
    (void)state;
    const char *const texts[] = {"3,-4",         "3e-310,-4e-310",   "3e-160,-4e-160",
                                 "3e200,-4e200", "1.2e308,-1.6e308", "3,-4,0,0,0,0,0,0,0"};
    float bins[9];
    for (size_t i = 0; i < PT_COUNT_OF(texts); i++) {
        assert_int_equal(read_bins(texts[i], PT_RBF, PT_SCALE_L1, bins).status, PT_OK);
        assert_true(bins[0] == 3.0F / 7 && bins[1] == -4.0F / 7);
        assert_int_equal(read_bins(texts[i], PT_RBF, PT_SCALE_L2, bins).status, PT_OK);
        assert_true(bins[0] == 0.6F && bins[1] == -0.8F);
    }
    assert_int_equal(read_bins("0,-0", PT_CHI2, PT_SCALE_L2, bins).status, PT_OK);
    assert_memory_equal(bins, ((float[]){0, 0}), 2 * sizeof(float));
}

static void refuses_what_float32_cannot_hold(void **state) {
    (void)state;
    float bins[2];
    assert_non_null(strstr(read_bins("1,-3.5e38", PT_RBF, PT_SCALE_NONE, bins).message, "column 1"));
    assert_non_null(strstr(read_bins("0,1e-40", PT_RBF, PT_SCALE_NONE, bins).message, "underflow"));
    assert_non_null(strstr(read_bins("1,-1e-60", PT_CHI2, PT_SCALE_NONE, bins).message, "negative"));
    assert_int_equal(read_bins("3.4028235e38,-1e-60", PT_RBF, PT_SCALE_NONE, bins).status, PT_OK);
    assert_memory_equal(bins, ((float[]){0x1.fffffep127F, 0}), sizeof bins);
}

static void widens_every_half(void **state) {
    (void)state;
    for (uint32_t bits = 0; bits <= UINT16_MAX; bits++) {
        const int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
        const double size = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
        double got;
        pt_elements_widen((pt_element){.kind = PT_ELEMENT_FLOAT, .bytes = 2}, &(uint16_t){bits}, 1, 1, &got);
        if (exponent == 31)
            assert_true(fraction ? isnan(got) : isinf(got));
        else
            assert_near(got, bits >> 15 ? -size : size, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_dress_gives_the_same_rows),
        cmocka_unit_test(keys_settle_what_is_ambiguous),
        cmocka_unit_test(a_header_of_numbers_is_no_item),
        cmocka_unit_test(no_faulty_row_is_skipped),
        cmocka_unit_test(picks_columns),
        cmocka_unit_test(warns_of_undeclared_columns),
        cmocka_unit_test(reads_from_any_row),
        cmocka_unit_test(scales_rows_of_any_magnitude),
        cmocka_unit_test(refuses_what_float32_cannot_hold),
        cmocka_unit_test(widens_every_half),
    };
    return cmocka_run_group_tests(tests, create_file, remove_file);
}

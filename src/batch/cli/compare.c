/* pairtile compare: two results, dataset by dataset, with the matrices streamed. */
#include "batch/cli/command.h"
#include "batch/cli/result.h"
#include "core/base/memory.h"
#include "core/base/utf8.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_DIFFERENT = 1 };

static const size_t block_bytes = 8 * PT_MIB;

typedef struct {
    pt_result_file files[2];
    pt_datasets datasets[2];
    double atol, rtol;
    bool different;
} comparison;

/* The worst entry is the one furthest beyond its tolerance or, if none is beyond, the one that differs most. */
typedef struct {
    double atol, rtol;
    int64_t beyond, worst;
    double severity, a, b;
} tally;

static void tally_entry(tally *t, int64_t index, double a, double b) {
    if (a == b || (isnan(a) && isnan(b))) return;
    const bool finite = isfinite(a) && isfinite(b);
    const double excess = finite ? fabs(a - b) - (t->atol + t->rtol * fabs(b)) : INFINITY;
    if (excess > 0 && !t->beyond++) t->severity = 0;
    const double severity = t->beyond ? excess : fabs(a - b);
    if (severity <= t->severity) return;
    t->worst = index;
    t->severity = severity;
    t->a = a;
    t->b = b;
}

static void print_place(const char *words, const pt_array *array, int64_t index) {
    int64_t place[PT_COUNT_OF(array->shape)];
    for (int axis = array->axes; axis-- > 0; index /= array->shape[axis]) place[axis] = index % array->shape[axis];
    printf("%s[", words);
    for (int axis = 0; axis < array->axes; axis++) printf("%s%" PRId64, axis ? ", " : "", place[axis]);
    printf("]");
}

static void report(comparison *c, const char *name, const pt_array *array, const tally *t) {
    c->different |= t->beyond > 0;
    if (t->severity == 0) {
        printf("/%s: identical\n", name);
        return;
    }
    if (t->beyond)
        printf("/%s: %" PRId64 " of %" PRId64 " entries differ", name, t->beyond, pt_array_count(array));
    else
        printf("/%s: within the tolerance", name);
    print_place("; the worst is at ", array, t->worst);
    const int digits = array->type == PT_FLOAT32 ? 9 : 17;
    printf(": %.*g against %.*g, a difference of %.3g\n", digits, t->a, digits, t->b, fabs(t->a - t->b));
}

/* Either array may be NULL. Reports those that cannot be compared entry by entry. */
static bool are_alike(comparison *c, const char *name, const pt_array *a, const pt_array *b) {
    if (!a || !b)
        printf("/%s: only in %s\n", name, c->files[!a].path);
    else if (a->axes != b->axes || memcmp(a->shape, b->shape, a->axes * sizeof *a->shape) != 0)
        printf("/%s: the shapes differ: %s against %s\n", name, pt_show_shape(a->axes, a->shape).text,
               pt_show_shape(b->axes, b->shape).text);
    else if ((a->type == PT_STRING) != (b->type == PT_STRING))
        printf("/%s: strings against numbers\n", name);
    else
        return true;
    c->different = true;
    return false;
}

/* Integers are indices or labels, for which near is not good enough. */
static tally start_tally(const comparison *c, pt_type type) {
    return type == PT_FLOAT32 || type == PT_FLOAT64 ? (tally){.atol = c->atol, .rtol = c->rtol} : (tally){0};
}

static pt_array shape_of(const pt_stored *stored) {
    if (!stored) return (pt_array){0};
    return (pt_array){stored->type, stored->axes, {stored->shape[0], stored->shape[1], stored->shape[2]}, .data = NULL};
}

static void compare_matrices(comparison *c, const char *name, pt_error *err) {
    const pt_stored *a = pt_result_file_find(&c->files[0], name), *b = pt_result_file_find(&c->files[1], name);
    const pt_array shapes[] = {shape_of(a), shape_of(b)};
    if (!are_alike(c, name, a ? &shapes[0] : NULL, b ? &shapes[1] : NULL) || !a || !b) return;
    const pt_type precision = a->type == PT_FLOAT32 && b->type == PT_FLOAT32 ? PT_FLOAT32 : PT_FLOAT64;
    const size_t row_bytes = a->columns * pt_real_bytes(precision);
    const int64_t step = pt_min(a->rows, pt_ceil_div(block_bytes, row_bytes));
    void *x = pt_alloc_buffer(step * row_bytes, err), *y = pt_alloc_buffer(step * row_bytes, err);
    tally t = start_tally(c, a->type);
    for (int64_t row = 0; row < a->rows && !err->status; row += step) {
        const int64_t rows = pt_min(step, a->rows - row);
        if (pt_result_file_read(&c->files[0], a, row, rows, precision, x, err) ||
            pt_result_file_read(&c->files[1], b, row, rows, precision, y, err) || !memcmp(x, y, rows * row_bytes))
            continue;
        for (int64_t i = 0; i < rows * a->columns; i++)
            tally_entry(&t, row * a->columns + i, pt_real_get(precision, x, i), pt_real_get(precision, y, i));
    }
    if (!err->status) report(c, name, &shapes[precision == PT_FLOAT64 && b->type != PT_FLOAT32], &t);
    free(x);
    free(y);
}

static void compare_strings(comparison *c, const char *name, const pt_array *a, const pt_array *b) {
    char *const *x = a->data, *const *y = b->data;
    for (int64_t i = 0; i < pt_array_count(a); i++)
        if (strcmp(x[i], y[i]) != 0) {
            printf("/%s: ", name);
            print_place("the first difference is at ", a, i);
            printf(": \"%s\" against \"%s\"\n", pt_escape(x[i]).text, pt_escape(y[i]).text);
            c->different = true;
            return;
        }
    report(c, name, a, &(tally){0});
}

static void compare_records(comparison *c, const char *path) {
    const pt_array *a = pt_datasets_find(&c->datasets[0], path), *b = pt_datasets_find(&c->datasets[1], path);
    if (!are_alike(c, path + 1, a, b) || !a || !b) return;
    if (a->type == PT_STRING) {
        compare_strings(c, path + 1, a, b);
        return;
    }
    tally t = start_tally(c, a->type);
    for (int64_t i = 0; i < pt_array_count(a); i++) tally_entry(&t, i, pt_array_number(a, i), pt_array_number(b, i));
    report(c, path + 1, a, &t);
}

/* Attributes and these groups say how a result was made. What came of that is in the other datasets. */
static bool is_finding(const char *path) {
    static const char *const groups[] = {PT_TIMES "/", "/channels/", "/features/", "/tune/"};
    for (size_t i = 0; i < PT_COUNT_OF(groups); i++)
        if (!strncmp(path, groups[i], strlen(groups[i]))) return false;
    return !strchr(path, '@');
}

/* All that the first file has, and then what only the second has. */
static void compare_all(comparison *c, pt_error *err) {
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < c->files[side].stored_count && !err->status; i++) {
            const char *name = c->files[side].stored[i].name;
            if (!side || !pt_result_file_find(&c->files[0], name)) compare_matrices(c, name, err);
        }
        for (size_t i = 0; i < c->datasets[side].count && !err->status; i++) {
            const char *path = c->datasets[side].entries[i].path;
            if (is_finding(path) && (!side || !pt_datasets_find(&c->datasets[0], path))) compare_records(c, path);
        }
    }
}

static pt_status compare(const pt_arguments *arguments, pt_error *err) {
    comparison c = {0};
    pt_option_amount(arguments, "--atol", &c.atol, err);
    pt_option_amount(arguments, "--rtol", &c.rtol, err);
    for (int side = 0; side < 2 && !err->status; side++)
        if (!pt_open_complete_result(arguments->operands[side], &c.files[side], err))
            pt_result_file_datasets(&c.files[side], "/", &c.datasets[side], err);
    if (!err->status) compare_all(&c, err);
    if (!err->status) printf("%s and %s %s\n", c.files[0].path, c.files[1].path, c.different ? "differ" : "agree");
    for (int side = 0; side < 2; side++) {
        pt_datasets_free(&c.datasets[side]);
        pt_result_file_close(&c.files[side]);
    }
    return err->status ? err->status : c.different ? (pt_status)EXIT_DIFFERENT : PT_OK;
}

const pt_command pt_compare_command = {
    .name = "compare",
    .operands = {"A", "B"},
    .summary = "Compare two results, and print the worst entry of each dataset",
    .details = "Reals agree if |a - b| <= atol + rtol |b|; integers and strings must be equal.\n"
               "The exit code is 0 if all agree, and 1 if any differ or only one file has them.\n"
               "Attributes, /channels, /features, /tune and /times are left out.\n",
    .options = {{.name = "--atol", .value = "X", .help = "The absolute tolerance; 0 unless given"},
                {.name = "--rtol", .value = "X", .help = "The relative tolerance; 0 unless given"}},
    .perform = compare};

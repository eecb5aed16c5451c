/* Writing a table as CSV (RFC 4180, but with Unix line ends). */
#include "batch/cli/csv_writer.h"

#include "batch/cli/export/digits.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

pt_status pt_csv_open(pt_csv_writer *csv, const char *path, const char *input, pt_error *err) {
    *csv = (pt_csv_writer){0};
    const char *suffix = strrchr(basename(path), '.');
    if (suffix && strcasecmp(suffix, ".csv") != 0 && strcasecmp(suffix, ".txt") != 0)
        return pt_fail(err, PT_EUSAGE, "%s: this table is written as CSV; end its name in .csv", path);
    return pt_out_file_open(&csv->out, path, input, err);
}

pt_status pt_csv_close(pt_csv_writer *csv, pt_error *err) { return pt_out_file_close(&csv->out, err); }

static FILE *start_cell(pt_csv_writer *csv) {
    if (csv->in_row) putc_unlocked(',', csv->out.stream);
    csv->in_row = true;
    return csv->out.stream;
}

void pt_csv_print(pt_csv_writer *csv, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vfprintf(start_cell(csv), format, values);
    va_end(values);
}

/* A signed number, such as the label -1, starts as a formula does but is none. */
static bool looks_like_formula(const char *text) {
    char *end;
    const bool is_number = isfinite(strtod(text, &end)) && !*end;
    const char first = text[strspn(text, " \t\r\n")];
    return first && strchr("=+-@", first) && !is_number;
}

void pt_csv_text(pt_csv_writer *csv, const char *text) {
    FILE *stream = start_cell(csv);
    fputs_unlocked(looks_like_formula(text) ? "\"'" : "\"", stream);
    for (; *text; text++) {
        if (*text == '"') putc_unlocked('"', stream);
        putc_unlocked(*text, stream);
    }
    putc_unlocked('"', stream);
}

void pt_csv_empty(pt_csv_writer *csv) { start_cell(csv); }

void pt_csv_integer(pt_csv_writer *csv, int64_t value) {
    char digits[PT_MOST_INTEGER_BYTES];
    FILE *stream = start_cell(csv);
    if (value < 0) putc_unlocked('-', stream);
    const uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value;
    fwrite_unlocked(digits, 1, pt_put_integer(digits, size) - digits, stream);
}

void pt_csv_real(pt_csv_writer *csv, double value, pt_type precision) {
    char digits[PT_MOST_REAL_BYTES];
    FILE *stream = start_cell(csv);
    if (!isnan(value)) fwrite_unlocked(digits, 1, pt_put_shortest(digits, value, precision) - digits, stream);
}

void pt_csv_element(pt_csv_writer *csv, const pt_array *array, int64_t i) {
    if (array->type == PT_STRING)
        pt_csv_text(csv, ((char **)array->data)[i]);
    else if (array->type == PT_INT64)
        pt_csv_integer(csv, ((int64_t *)array->data)[i]);
    else
        pt_csv_real(csv, pt_array_number(array, i), array->type == PT_FLOAT32 ? PT_FLOAT32 : PT_FLOAT64);
}

void pt_csv_end_row(pt_csv_writer *csv) {
    putc_unlocked('\n', csv->out.stream);
    csv->in_row = false;
}

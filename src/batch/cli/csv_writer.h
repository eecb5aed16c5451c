/* Writing a table as CSV, a cell at a time. A failed write is reported when the table is closed. */
#pragma once

#include "batch/cli/out_file.h"
#include "core/base/array.h"

typedef struct {
    pt_out_file out;
    bool in_row;
} pt_csv_writer;

/* As pt_out_file_open() and pt_out_file_close(), but a name that promises another format is refused. */
pt_status pt_csv_open(pt_csv_writer *csv, const char *path, const char *input, pt_error *err);
pt_status pt_csv_close(pt_csv_writer *csv, pt_error *err);

/* Our own words or numbers, written as they are. Commas in them make several cells, as for a header. */
__attribute__((format(printf, 2, 3))) void pt_csv_print(pt_csv_writer *csv, const char *format, ...);

/* A user's text, in quotes. If a spreadsheet would run it as a formula, an apostrophe comes first. */
void pt_csv_text(pt_csv_writer *csv, const char *text);

void pt_csv_empty(pt_csv_writer *csv);
void pt_csv_integer(pt_csv_writer *csv, int64_t value);

/* With the fewest digits from which a value of this precision reads back. NaN is an empty cell. */
void pt_csv_real(pt_csv_writer *csv, double value, pt_type precision);

/* Element i of an array of any type. Its strings are a user's text. */
void pt_csv_element(pt_csv_writer *csv, const pt_array *array, int64_t i);

void pt_csv_end_row(pt_csv_writer *csv);

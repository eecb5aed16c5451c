/* The first lines of a delimited table, from which its layout is worked out. */
#pragma once

#include "batch/readers/tables/table.h"

enum { PT_SAMPLE_LINES = 256 };

typedef struct {
    pt_line line;       /* a copy */
    bool comment;       /* its "# " is gone */
    int64_t blank_line; /* the line above, if that has delimiters and nothing else; or 0 */
    pt_cells cells;
    int64_t numbers; /* cells that are numbers; none in a comment */
} pt_sample_row;

typedef struct {
    pt_sample_row rows[PT_SAMPLE_LINES]; /* no empty ones; comments only above all else */
    int count;
    pt_position end;
    char hint; /* the delimiter that a first line "sep=;" gives, or 0 */
} pt_sample;

/* Also sets the table's `delimiter`, `compressed` and any gap. The sample starts as {0}; on failure too, free it. */
pt_status pt_sample_take(pt_sample *sample, pt_table *table, pt_error *err);
void pt_sample_free(pt_sample *sample);

/* "" past the row's end. */
static inline const char *pt_sample_cell(const pt_sample_row *row, int64_t k) {
    return k < row->cells.count ? row->cells.text[k] : "";
}

/* A number with either decimal mark. */
bool pt_sample_number(const char *cell, double *value);

/* Sets the table's header, start, margin and count of columns, and gives the sample's first row of data. */
pt_status pt_sample_lay_out(const pt_sample *sample, pt_table *table, int *first_data, pt_error *err);

/* Whether a column of this name is likely to hold labels or to number the rows. */
bool pt_name_suggests_no_feature(const char *name);

/* As in patient_id and PassengerId, and what pandas and R call row names that they have read back. */
bool pt_name_suggests_key(const char *name);

/* Sets the table's warning if an undeclared column looks like a row number or a label, or a row like a header. */
pt_status pt_sample_suspect(const pt_sample *sample, int first_data, pt_table *table, pt_error *err);

/* Warns if a line that is skipped could be an item, or if the numbers could be read in another way. */
pt_status pt_sample_doubt(const pt_sample *sample, int first_data, pt_table *table, pt_error *err);

/* Whether a column's heading could be a value that is faulty or missing, such as "about 0.5" or "n.d.". */
bool pt_heading_could_be_value(const char *heading);

/* The rows of a text table: counting them, and going to any one of them. */
#pragma once

#include "batch/readers/tables/table.h"

/* Opens the lines of a table, of which none may take over half of its budget. On failure too, close them. */
pt_status pt_text_open(const pt_table *table, pt_lines *lines, pt_error *err);

/* Whether a line holds an item. */
typedef bool pt_row_test(const pt_line *line);

/* Looks at a row during the survey, and may change its text. */
typedef pt_status pt_row_visitor(void *context, const pt_line *line, pt_error *err);

/* Sets the table's count of rows and its marks. `visit_skipped`, which may be NULL, gets the lines that are no rows. */
pt_status pt_text_survey(pt_table *table, pt_row_test *is_row, pt_row_visitor *visit, pt_row_visitor *visit_skipped,
                         void *context, pt_error *err);

/* Reads a row into cursor->line. */
pt_status pt_text_read(pt_cursor *cursor, int64_t row, pt_row_test *is_row, pt_error *err);

/* One line of a delimited table, cut into cells. */
#pragma once

#include "batch/readers/tables/lines.h"
#include "core/base/sizes.h"

enum { PT_MAX_COLUMNS = 2 * PT_MAX_WIDTH }; /* in a file, picked or not */

/* It starts as {0} and can be used again; free `text` at the end. */
typedef struct {
    char **text; /* [count], in the line itself, without quotes and the blanks around them */
    int64_t count;
    int64_t filled; /* the count less the empty cells at the end */
    size_t capacity;
} pt_cells;

/* Cuts the line in place. The delimiter ' ' stands for any run of blanks. */
pt_status pt_cells_split(pt_cells *cells, const pt_line *line, char delimiter, const char *path, pt_error *err);

/* Ends a cell in place, and returns it without the blanks around it. */
char *pt_cell_trim(char *start, char *end);

/* Whether the line has only blanks, quotes and delimiters, or is a comment: "#" and then a blank or nothing. */
bool pt_line_is_empty(const pt_line *line);
bool pt_line_is_comment(const pt_line *line);

/* A number as spreadsheets and data frames write it: also TRUE or FALSE, and with its thousands set apart. The other
 * decimal mark can do that only if `decimal_is_given`, or in a cell that has both. */
bool pt_cell_number(const char *cell, char decimal, bool decimal_is_given, double *value);

/* Whether `mark` could be setting thousands apart, as in 12,345. */
bool pt_cell_may_be_grouped(const char *cell, char mark);

/* Whether the cell is a word for a missing value, such as NA. */
bool pt_cell_is_missing(const char *cell);

/* CSV, TSV and other delimited text. */
#include "base/memory.h"
#include "items/tables/csv_sample.h"
#include "items/tables/number.h"
#include "items/tables/text_rows.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_row(const pt_line *line) { return !pt_line_is_empty(line) && !pt_line_is_comment(line); }

static pt_status open_csv(pt_table *table, pt_error *err) {
    pt_sample sample = {0};
    int first_data = 0;
    if (!pt_sample_take(&sample, table, err) && !pt_sample_lay_out(&sample, table, &first_data, err) &&
        !pt_table_pick(table, err))
        pt_sample_suspect(&sample, first_data, table, err);
    pt_sample_free(&sample);
    return err->status;
}

/* The first cell that can be read in only one way settles the decimal mark. 1,234 and 1.234 settle nothing. */
typedef struct {
    const pt_table *table;
    pt_cells cells;
    char decimal;
    char doubt[32]; /* the first such cell that could well be a thousand and more */
    int64_t doubt_line;
} decimal_search;

static void weigh_cell(decimal_search *search, const char *cell, int64_t line) {
    for (const char *mark = ".,"; *mark; mark++) {
        if (!strchr(cell, *mark) || !pt_cell_number(cell, *mark, false, &(double){0})) continue;
        if (!pt_cell_may_be_grouped(cell, *mark)) {
            search->decimal = *mark;
        } else if (!search->doubt_line && (*mark == ',' || search->table->delimiter == ';')) {
            snprintf(search->doubt, sizeof search->doubt, "%s", cell);
            search->doubt_line = line;
        }
    }
}

static pt_status look_for_decimal(void *context, const pt_line *line, pt_error *err) {
    decimal_search *search = context;
    const pt_table *table = search->table;
    if (search->decimal || !strpbrk(line->text, table->delimiter == ',' ? "\"" : ".,")) return PT_OK;
    if (pt_cells_split(&search->cells, line, table->delimiter, table->name, err)) return err->status;
    for (int64_t k = 0; k < table->width && !search->decimal; k++) {
        const int64_t cell = table->margin + pt_table_column(table, k);
        if (cell < search->cells.count) weigh_cell(search, search->cells.text[cell], line->position.number);
    }
    return PT_OK;
}

static pt_status survey_csv(pt_table *table, pt_error *err) {
    decimal_search search = {.table = table, .decimal = table->shard->decimal};
    pt_text_survey(table, is_row, look_for_decimal, &search, err);
    free(search.cells.text);
    if (search.decimal)
        table->survey.decimal = search.decimal;
    else if (search.doubt_line)
        pt_error_set(
            err, PT_EDATA,
            "%s: line %lld has %s, which could have a decimal mark or a thousands separator; set \"decimal\" to "
            "\".\" or \",\"",
            table->name, (long long)search.doubt_line, search.doubt);
    return err->status;
}

/* Returns the row's cells from the margin on. Asking again for the same row costs nothing. */
static char **split_row(pt_cursor *cursor, int64_t row, pt_error *err) {
    const pt_table *table = cursor->table;
    pt_cells *cells = &cursor->cells;
    if (row + 1 != cursor->next_row && (pt_text_read(cursor, row, is_row, err) ||
                                        pt_cells_split(cells, &cursor->line, table->delimiter, table->name, err)))
        return NULL;
    const int64_t wanted = table->margin + table->survey.columns;
    int64_t margin = 0;
    while (margin < table->margin && margin < cells->count && !*cells->text[margin]) margin++;
    if (cells->count >= wanted && cells->filled <= wanted && margin == table->margin) return cells->text + margin;
    pt_error_set(err, PT_EDATA,
                 "%s has %lld columns, but the table has %lld; mend that line, or set \"delimiter\" and \"decimal\"",
                 pt_cursor_place(cursor, row, PT_NO_COLUMN).text, (long long)(cells->filled - margin),
                 (long long)table->survey.columns);
    return NULL;
}

static pt_status refuse_cell(const pt_cursor *cursor, int64_t row, int64_t column, const char *cell, pt_error *err) {
    const char decimal = cursor->table->survey.decimal, other = decimal == '.' ? ',' : '.';
    const pt_place place = pt_cursor_place(cursor, row, column);
    if (!*cell) return pt_fail(err, PT_EDATA, "%s is empty; fill in the missing value, or drop the row", place.text);
    if (pt_cell_is_missing(cell))
        return pt_fail(err, PT_EDATA, "%s is \"%s\"; fill in the missing value, or drop the row", place.text, cell);
    if (pt_cell_number(cell, other, false, &(double){0}) || pt_cell_may_be_grouped(cell, other))
        return pt_fail(
            err, PT_EDATA,
            "%s is \"%.40s\", but the decimal mark here is \"%c\"; mend it, or set \"decimal\", after which the "
            "other mark may separate thousands",
            place.text, cell, decimal);
    return pt_fail(
        err, PT_EDATA,
        "%s is \"%.40s\", not a number; mend it, set \"delimiter\" or \"header\", or leave the column out with "
        "\"id\" or \"columns\"",
        place.text, cell);
}

static pt_status read_row(pt_cursor *cursor, int64_t row, double *values, pt_error *err) {
    char **cells = split_row(cursor, row, err);
    if (!cells) return err->status;
    const pt_table *table = cursor->table;
    const char decimal = table->survey.decimal;
    for (int64_t k = 0; k < table->width; k++) {
        const int64_t column = pt_table_column(table, k);
        if (!pt_number_is(cells[column], decimal, &values[column]) &&
            !pt_cell_number(cells[column], decimal, table->shard->decimal, &values[column]))
            return refuse_cell(cursor, row, column, cells[column], err);
    }
    return PT_OK;
}

static char *read_cell(pt_cursor *cursor, int64_t row, int64_t column, pt_error *err) {
    char **cells = split_row(cursor, row, err);
    return cells ? pt_format(err, "%s", cells[column]) : NULL;
}

const pt_table_ops pt_csv_table = {.open = open_csv, .survey = survey_csv, .read = read_row, .cell = read_cell};

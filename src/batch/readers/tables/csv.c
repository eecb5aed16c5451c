/* CSV, TSV and other delimited text. */
#include "batch/readers/tables/csv_sample.h"
#include "batch/readers/tables/number.h"
#include "batch/readers/tables/text_rows.h"
#include "core/base/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool is_row(const pt_line *line) { return !pt_line_is_empty(line) && !pt_line_is_comment(line); }

static pt_status open_csv(pt_table *table, pt_error *err) {
    pt_sample sample = {0};
    int first_data = 0;
    if (!pt_sample_take(&sample, table, err) && !pt_sample_lay_out(&sample, table, &first_data, err) &&
        !pt_table_pick(table, err) && !pt_sample_doubt(&sample, first_data, table, err))
        pt_sample_suspect(&sample, first_data, table, err);
    pt_sample_free(&sample);
    return err->status;
}

typedef struct {
    pt_table *table;
    pt_cells cells;
    char decimal;
    char doubt[32]; /* the first cell whose mark could well be setting thousands apart */
    int64_t doubt_line;
    int64_t total_line; /* of the last row so far, if that looks like a spreadsheet's totals */
    int64_t last_line;
} findings;

/* The first cell that can be read in only one way settles the decimal mark. 1,234 and 1.234 settle nothing. */
static void weigh_cell(findings *found, const char *cell, int64_t line) {
    for (const char *mark = ".,"; *mark; mark++) {
        if (!strchr(cell, *mark) || !pt_cell_number(cell, *mark, false, &(double){0})) continue;
        if (!pt_cell_may_be_grouped(cell, *mark)) {
            found->decimal = *mark;
        } else if (!found->doubt_line && (*mark == ',' || found->table->delimiter == ';')) {
            snprintf(found->doubt, sizeof found->doubt, "%s", cell);
            found->doubt_line = line;
        }
    }
}

static bool starts_with_cell(const pt_line *line, const char *word, char delimiter) {
    const char *text = line->text + (line->text[0] == '"');
    const size_t length = strlen(word);
    return !strncasecmp(text, word, length) && text[length + (text[length] == '"')] == delimiter;
}

/* As spreadsheets and pandas' margins head one. */
static bool is_summary(const pt_line *line, char delimiter) {
    static const char *const words[] = {"totals", "grand total", "sum", "mean", "average", "all"};
    for (size_t i = 0; i < PT_COUNT_OF(words); i++)
        if (starts_with_cell(line, words[i], delimiter)) return true;
    return false;
}

static pt_status survey_row(void *context, const pt_line *line, pt_error *err) {
    findings *found = context;
    pt_table *table = found->table;
    const int64_t number = line->position.number;
    found->total_line = starts_with_cell(line, "total", table->delimiter) ? number : 0;
    table->survey.summary_line = is_summary(line, table->delimiter) ? number : 0;
    if (!table->survey.gap_line && found->last_line && number > found->last_line + 1)
        table->survey.gap_line = found->last_line + 1;
    found->last_line = number;
    if (found->decimal || !strpbrk(line->text, table->delimiter == ',' ? "\"" : ".,")) return PT_OK;
    if (pt_cells_split(&found->cells, line, table->delimiter, table->name, err)) return err->status;
    for (int64_t k = 0; k < table->width && !found->decimal; k++) {
        const int64_t column = pt_table_column(table, k), cell = table->margin + column;
        if (cell < found->cells.count && !pt_table_is_categorical(table, column))
            weigh_cell(found, found->cells.text[cell], line->position.number);
    }
    return PT_OK;
}

static pt_status survey_skipped(void *context, const pt_line *line, pt_error *err) {
    findings *found = context;
    pt_table *table = found->table;
    int64_t *first = pt_line_is_comment(line) ? &table->survey.commented_line : &table->survey.blank_line;
    if (*first || table->delimiter == ' ' || table->survey.columns == 1) return PT_OK;
    PT_TRY(pt_cells_split(&found->cells, line, table->delimiter, table->name, err));
    if (found->cells.count == table->margin + table->survey.columns) *first = line->position.number;
    return PT_OK;
}

static pt_status survey_csv(pt_table *table, pt_error *err) {
    findings found = {.table = table, .decimal = table->shard->decimal, .last_line = table->header_line};
    pt_text_survey(table, is_row, survey_row, survey_skipped, &found, err);
    free(found.cells.text);
    if (found.total_line)
        pt_error_set(err, PT_EDATA,
                     "%s: its last row, on line %lld, looks like totals; delete it, or rename it if it is an item",
                     table->name, (long long)found.total_line);
    if (found.decimal)
        table->survey.decimal = found.decimal;
    else if (found.doubt_line)
        pt_error_set(
            err, PT_EDATA,
            "%s: line %lld has %s, which could have a decimal mark or a thousands separator; set \"decimal\" to "
            "\".\" or \",\"",
            table->name, (long long)found.doubt_line, found.doubt);
    return err->status;
}

/* Whether the first row gives the number of rows below it, alone or beside the number of columns. Above three columns
 * or more, such a line is refused for being short. */
static bool starts_with_counts(const pt_table *table, pt_error *err) {
    const int64_t columns = table->survey.columns;
    if (table->header_line || table->shard->header || columns > 2 || table->survey.rows < 3) return false;
    char rows[24];
    snprintf(rows, sizeof rows, "%lld", (long long)table->survey.rows - 1);
    pt_cursor cursor = {.table = table};
    bool counts = false;
    if (!pt_text_read(&cursor, 0, is_row, err) &&
        !pt_cells_split(&cursor.cells, &cursor.line, table->delimiter, table->name, err) &&
        cursor.cells.filled == table->margin + columns) {
        char *const *cells = cursor.cells.text + table->margin;
        for (int64_t k = 0; k < columns; k++)
            counts |= !strcmp(cells[k], rows) && (columns == 1 || !strcmp(cells[1 - k], "2"));
    }
    pt_cursor_close(&cursor);
    return counts;
}

static pt_status review_csv(pt_table *table, pt_error *err) {
    if (table->use != PT_AS_FEATURES) return PT_OK;
    if (starts_with_counts(table, err))
        pt_table_warn(table, err,
                      ": line %lld looks like a count of the rows below it, but is read as an item; set \"header\" to "
                      "true to skip it, or to false",
                      (long long)table->start.number);
    if (table->survey.summary_line)
        pt_table_warn(
            table, err,
            ": its last row, on line %lld, looks like a sum or a mean, but is read as an item; delete it if it is none",
            (long long)table->survey.summary_line);
    if (table->survey.commented_line)
        pt_table_warn(table, err,
                      ": line %lld is skipped as a comment, but has as many cells as a row; if it is an item, put its "
                      "first cell in quotes, and else delete it",
                      (long long)table->survey.commented_line);
    if (table->survey.gap_line && table->survey.columns == 1)
        pt_table_warn(table, err,
                      ": line %lld is skipped, but in a table of one column it could be a missing value; fill it in, "
                      "or delete it",
                      (long long)table->survey.gap_line);
    return err->status;
}

/* Cuts the row just read, and returns its cells from the margin on. */
static char **split_row(pt_cursor *cursor, int64_t row, pt_error *err) {
    const pt_table *table = cursor->table;
    pt_cells *cells = &cursor->cells;
    if (pt_cells_split(cells, &cursor->line, table->delimiter, table->name, err)) return NULL;
    const int64_t wanted = table->margin + table->survey.columns;
    int64_t margin = 0;
    while (margin < table->margin && margin < cells->count && !*cells->text[margin]) margin++;
    if (cells->count >= wanted && cells->filled <= wanted && margin == table->margin) return cells->text + margin;
    pt_error_set(
        err, PT_EDATA,
        "%s has a column count of %lld, but the table has %lld; fix that line, or set \"delimiter\" and \"decimal\"",
        pt_cursor_place(cursor, row, PT_NO_COLUMN).text, (long long)(cells->filled - margin),
        (long long)table->survey.columns);
    return NULL;
}

static pt_status refuse_cell(const pt_cursor *cursor, int64_t row, int64_t column, const char *cell, pt_error *err) {
    const char decimal = cursor->table->survey.decimal, other = decimal == '.' ? ',' : '.';
    const pt_place place = pt_cursor_place(cursor, row, column);
    if (!*cell) return pt_fail(err, PT_EDATA, "%s is empty; " PT_MISSING_ADVICE, place.text);
    if (pt_cell_is_missing(cell)) return pt_fail(err, PT_EDATA, "%s is \"%s\"; " PT_MISSING_ADVICE, place.text, cell);
    if (pt_cell_number(cell, other, false, &(double){0}) || pt_cell_may_be_grouped(cell, other))
        return pt_fail(
            err, PT_EDATA,
            "%s is \"%.40s\", but the decimal mark here is \"%c\"; correct it, or set \"decimal\", after which the "
            "other mark may separate thousands",
            place.text, cell, decimal);
    return pt_fail(err, PT_EDATA,
                   "%s is \"%.40s\", not a number; list the column in its source's \"categorical\", leave it out with "
                   "\"exclude\", "
                   "\"id\" or \"columns\", or else correct the cell, or set \"delimiter\" or \"header\"",
                   place.text, cell);
}

/* Returns where the cell ends, or NULL if it takes more than a glance to tell. What is no plain number becomes NaN. */
static inline const char *sweep_cell(const char *at, const char *line_end, char delimiter, char decimal,
                                     double *value) {
    *value = 0;
    if (at[0] == '0' && at[1] == delimiter) return at + 1; /* most bins of a histogram */
    const bool quoted = *at == '"';
    const char *end = pt_number_parse_before(at + quoted, line_end, decimal, value);
    if (end && (quoted ? *end == '"' : *end == delimiter || !*end)) return end + quoted;
    *value = NAN;
    end = strchrnul(at + quoted, quoted ? '"' : delimiter);
    if (quoted) return *end ? end + 1 : NULL;
    return memchr(at, '"', end - at) || (end == at && delimiter == ' ') ? NULL : end;
}

/* Reads the usual row in one sweep, nearly twice as fast. Any other is left as it is, to be split. */
static bool read_plain_row(const pt_table *table, const pt_line *line, double *values) {
    const char delimiter = table->delimiter, decimal = table->survey.decimal;
    if (table->margin || table->categorical || delimiter == decimal) return false;
    if (delimiter == ' ' && strchr(line->text, '\t')) return false;
    const char *at = line->text;
    for (int64_t column = 0; column < table->survey.columns; column++) {
        if (column && *at++ != delimiter) return false;
        while (*at == ' ') at++;
        at = sweep_cell(at, line->text + line->length, delimiter, decimal, &values[column]);
        if (!at) return false;
    }
    for (int64_t k = 0; k < table->width; k++)
        if (isnan(values[pt_table_column(table, k)])) return false;
    return !at[strspn(at, (char[]){' ', delimiter, 0})];
}

static pt_status read_row(pt_cursor *cursor, int64_t row, double *values, pt_error *err) {
    if (pt_text_read(cursor, row, is_row, err) || read_plain_row(cursor->table, &cursor->line, values))
        return err->status;
    char **cells = split_row(cursor, row, err);
    if (!cells) return err->status;
    const pt_table *table = cursor->table;
    const char decimal = table->survey.decimal;
    for (int64_t k = 0; k < table->width; k++) {
        const int64_t column = pt_table_column(table, k);
        const char *cell = cells[column];
        values[column] = 0;
        if (pt_table_is_categorical(table, column)) continue;
        if (pt_cell_number(cell, decimal, table->shard->decimal, &values[column])) continue;
        if (!table->may_have_gaps || (*cell && !pt_cell_is_missing(cell)))
            return refuse_cell(cursor, row, column, cell, err);
        values[column] = NAN;
    }
    return PT_OK;
}

/* Ids and labels lie at the edges of a wide row, so a plain one is cut only there. NULL for any other row. */
static char *cut_plain_cell(const pt_table *table, const pt_line *line, int64_t column) {
    const char delimiter = table->delimiter;
    const int64_t last = table->survey.columns - 1;
    if (table->margin || delimiter == ' ' || memchr(line->text, '"', line->length)) return NULL;
    uint32_t delimiters = 0;
    for (size_t i = 0; i < line->length; i++) delimiters += line->text[i] == delimiter;
    if (delimiters != last || (column != 0 && column != last) || last == 0) return NULL;
    char *start = column ? strrchr(line->text, delimiter) + 1 : line->text;
    return pt_cell_trim(start, strchrnul(start, delimiter));
}

static char *read_cell(pt_cursor *cursor, int64_t row, int64_t column, pt_error *err) {
    const pt_table *table = cursor->table;
    if (row + 1 != cursor->next_row) { /* only a table of one row is asked for several of a row's cells */
        if (pt_text_read(cursor, row, is_row, err)) return NULL;
        const char *cell = table->survey.rows > 1 ? cut_plain_cell(table, &cursor->line, column) : NULL;
        if (cell) return pt_format(err, "%s", cell);
        if (!split_row(cursor, row, err)) return NULL;
    }
    return pt_format(err, "%s", cursor->cells.text[table->margin + column]);
}

const pt_table_ops pt_csv_table = {
    .open = open_csv, .survey = survey_csv, .review = review_csv, .read = read_row, .cell = read_cell};

/* One line of a delimited table, cut into cells. libcsv takes the lines that have quotes. */
#include "batch/readers/tables/cells.h"

#include "batch/readers/tables/number.h"
#include "core/base/memory.h"

#include <csv.h>
#include <string.h>
#include <strings.h>

enum { FORMATTED_BYTES = 64 }; /* room for any number that a spreadsheet formats */

static const char digits[] = "0123456789";

typedef struct {
    pt_cells *cells;
    char delimiter;
    char *out; /* where the next unquoted cell goes: never past what libcsv has read */
    pt_error *err;
} splitter;

static bool is_blank(char c) { return c == ' ' || c == '\t'; }

char *pt_cell_trim(char *start, char *end) {
    while (start < end && is_blank(*start)) start++;
    while (start < end && is_blank(end[-1])) end--;
    *end = 0;
    return start;
}

static inline void add_cell(const splitter *split, char *start, char *end) {
    pt_cells *cells = split->cells;
    start = pt_cell_trim(start, end);
    if ((!*start && split->delimiter == ' ') || cells->count > PT_MAX_COLUMNS) return;
    if ((size_t)cells->count == cells->capacity &&
        pt_grow(&cells->text, &cells->capacity, cells->count + 1, sizeof *cells->text, split->err))
        return;
    cells->text[cells->count++] = start;
}

static void add_unquoted(void *text, size_t length, void *context) {
    splitter *split = context;
    if (length) memcpy(split->out, text, length);
    add_cell(split, split->out, split->out + length);
    split->out += length + 1;
}

static void split_quoted(splitter *split, const pt_line *line) {
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, split->delimiter);
    if (csv_parse(&parser, line->text, line->length, add_unquoted, NULL, split) != line->length)
        pt_error_set(split->err, PT_ENOMEM, "out of memory for a cell of line %lld", (long long)line->position.number);
    csv_fini(&parser, add_unquoted, NULL, split);
    csv_free(&parser);
}

static void split_plain(const splitter *split, const pt_line *line) {
    const char delimiter = split->delimiter;
    char *end = line->text + line->length;
    *end = delimiter; /* so that the search needs no other bound */
    for (char *start = line->text, *at = start; start <= end; start = ++at) {
        while (*at != delimiter) at++;
        add_cell(split, start, at);
    }
}

pt_status pt_cells_split(pt_cells *cells, const pt_line *line, char delimiter, const char *path, pt_error *err) {
    splitter split = {.cells = cells, .delimiter = delimiter, .out = line->text, .err = err};
    cells->count = 0;
    if (delimiter == ' ')
        for (char *tab = line->text; (tab = strchr(tab, '\t'));) *tab = ' ';
    if (memchr(line->text, '"', line->length))
        split_quoted(&split, line);
    else
        split_plain(&split, line);
    for (cells->filled = cells->count; cells->filled > 0 && !*cells->text[cells->filled - 1];) cells->filled--;
    if (cells->count > PT_MAX_COLUMNS)
        return pt_fail(err, PT_EDATA, "%s: line %lld has too many cells: the limit is %d bins; give one item a line",
                       path, (long long)line->position.number, PT_MAX_WIDTH);
    return err->status;
}

bool pt_line_is_empty(const pt_line *line) { return strspn(line->text, " \t,;|\"") == line->length; }

bool pt_line_is_comment(const pt_line *line) {
    return line->text[0] == '#' && (!line->text[1] || line->text[1] == ' ');
}

/* Where a whole part such as 12,345,678 ends; NULL if the cell starts with none. */
static const char *end_of_groups(const char *cell, char mark) {
    const char *at = cell + (*cell == '-' || *cell == '+');
    const size_t leading = strspn(at, digits);
    if (leading < 1 || leading > 3 || *at == '0' || at[leading] != mark) return NULL;
    for (at += leading; *at == mark; at += 4)
        if (strspn(at + 1, digits) != 3) return NULL;
    return at;
}

bool pt_cell_may_be_grouped(const char *cell, char mark) {
    const char *end = end_of_groups(cell, mark);
    return end && !*end;
}

static bool parse_grouped(const char *cell, char mark, char decimal, double *value) {
    const char *end = end_of_groups(cell, mark);
    if (!end) return false;
    char plain[FORMATTED_BYTES], *out = plain;
    for (const char *at = cell; *at; at++)
        if (at >= end || *at != mark) *out++ = *at;
    *out = 0;
    return pt_number_is(plain, decimal, value);
}

/* Some locales write a number with a true minus sign and no-break spaces. */
static void to_ascii(const char *cell, char *out) {
    static const struct {
        const char *utf8;
        char ascii;
    } signs[] = {{"\u2212", '-'}, {"\u00a0", ' '}, {"\u202f", ' '}};
    while (*cell) {
        size_t i = 0;
        while (i < PT_COUNT_OF(signs) && strncmp(cell, signs[i].utf8, strlen(signs[i].utf8)) != 0) i++;
        if (i < PT_COUNT_OF(signs))
            *out++ = signs[i].ascii, cell += strlen(signs[i].utf8);
        else
            *out++ = *cell++;
    }
    *out = 0;
}

bool pt_cell_number(const char *cell, char decimal, bool decimal_is_given, double *value) {
    if (pt_number_is(cell, decimal, value)) return true;
    *value = !strcasecmp(cell, "true");
    if (*value == 1 || !strcasecmp(cell, "false")) return true;
    char text[FORMATTED_BYTES];
    if (strlen(cell) >= sizeof text) return false;
    to_ascii(cell, text);
    if (pt_number_is(text, decimal, value) || parse_grouped(text, ' ', decimal, value) ||
        parse_grouped(text, '\'', decimal, value))
        return true;
    return (decimal_is_given || strchr(text, decimal)) &&
           parse_grouped(text, decimal == '.' ? ',' : '.', decimal, value);
}

bool pt_cell_is_missing(const char *cell) {
    static const char *const words[] = {"NA", "N/A", "#N/A", "<NA>", "null", "None", "?", "-", "#DIV/0!", "#VALUE!"};
    for (size_t i = 0; i < PT_COUNT_OF(words); i++)
        if (!strcasecmp(cell, words[i])) return true;
    return false;
}

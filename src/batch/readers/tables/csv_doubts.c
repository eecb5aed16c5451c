/* Guesses about a delimited table's layout that could lose an item, or misread a number. */
#include "batch/readers/tables/csv_sample.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <utf8proc.h>

enum {
    MOST_SLIPS_A_ROW = 2, /* more words in a row are names, whatever they look like */
    MOST_PARTS = 4        /* of a number whose thousands are set apart */
};

static const char digits[] = "0123456789";

/* ---- Lines above the first row ---- */

static bool is_letter(char c) { return isalpha((unsigned char)c) || c == '_'; }
static bool is_year(const char *at, size_t length) {
    return length == 4 && (!strncmp(at, "19", 2) || !strncmp(at, "20", 2));
}

static bool could_be_value(const char *heading) {
    static const char *const gaps[] = {"missing", "unknown", "undefined", "error", "nil",
                                       "n.a.",    "n.d.",    "nd",        "NaT",   "\\N"};
    for (size_t i = 0; i < PT_COUNT_OF(gaps); i++)
        if (!strcasecmp(heading, gaps[i])) return true;
    if (*heading == '#' && strchr("!?", heading[strlen(heading) - 1])) return true; /* a spreadsheet's error */
    bool has_letters = false;
    for (const char *at = heading; *at; at++) has_letters |= is_letter(*at) || *at & 0x80;
    for (const char *at = heading + strcspn(heading, digits); *at; at += strcspn(at, digits)) {
        const size_t length = strspn(at, digits);
        const char before = at > heading ? at[-1] : ' ', after = at[length];
        const bool in_name = is_letter(before) || is_letter(after) || (before == '.' && at - heading > 2);
        if (before == '.' && at - heading > 1 && isdigit((unsigned char)at[-2])) return true;
        if (!in_name && !is_year(at, length)) return true;
        at += length;
    }
    return !has_letters && *heading;
}

/* Digits of full width count too. */
bool pt_heading_could_be_value(const char *heading) {
    char *plain = (char *)utf8proc_NFKC((const utf8proc_uint8_t *)heading);
    const bool could = could_be_value(plain ? plain : heading);
    free(plain);
    return could;
}

/* A header that no key confirms could be an item whose few values are all faulty. */
static bool could_header_be_item(const pt_sample_row *header, const pt_sample_row *first) {
    if (header->comment || header->numbers || header->cells.filled != first->cells.filled) return false;
    bool overflowed = true; /* Fortran and spreadsheets fill a cell that is too narrow with * or # */
    for (int64_t k = 0; k < first->cells.filled; k++) {
        const char *heading = header->cells.text[k];
        if (!pt_sample_number(first->cells.text[k], &(double){0})) continue;
        overflowed &= *heading && !heading[strspn(heading, "*#")];
        if (!overflowed && (first->numbers > MOST_SLIPS_A_ROW || !pt_heading_could_be_value(heading))) return false;
    }
    return first->numbers;
}

/* It is mostly numbers, be it with another delimiter than the table's. */
static bool could_title_be_item(const pt_sample_row *title, const pt_sample_row *first) {
    bool has_digits = false, has_words = false;
    for (int64_t k = 0; k < title->cells.filled; k++) {
        const char *cell = title->cells.text[k];
        has_digits |= cell[strcspn(cell, digits)] != 0;
        has_words |= cell[strspn(cell, "0123456789+-.,;|*eEdD \t")] != 0;
    }
    return !title->comment &&
           ((has_digits && !has_words) || 2 * title->numbers > pt_max(pt_max(first->numbers, title->cells.filled), 2));
}

static pt_status doubt_skipped_lines(const pt_sample *sample, int first_data, pt_table *table, pt_error *err) {
    const pt_sample_row *first = &sample->rows[first_data];
    for (const pt_sample_row *row = sample->rows; row < first; row++) {
        const long long line = row->line.position.number;
        if (line != table->header_line && could_title_be_item(row, first))
            return pt_table_warn(table, err,
                                 ": line %lld looks like an item, but is skipped as a title; correct it or the lines "
                                 "below it, or start it with \"# \"",
                                 line);
        const bool confirmed = table->shard->header || table->named;
        if (line == table->header_line && !confirmed && could_header_be_item(row, first))
            return pt_table_warn(table, err,
                                 ": line %lld, with \"%.40s\", could be a faulty item, but is taken as the header; "
                                 "correct it, or set \"header\" to true",
                                 line, row->cells.text[row->cells.filled - 1]);
    }
    return PT_OK;
}

/* ---- One column or several ---- */

/* Whether the row's cells make one number, with the delimiter as its decimal mark or between its thousands. */
static bool is_one_number(const pt_sample_row *row, char delimiter) {
    char text[64];
    size_t used = 0;
    for (int64_t k = 0; k < row->cells.filled && used < sizeof text; k++)
        used += snprintf(text + used, sizeof text - used, "%s%s", k ? (char[]){delimiter, 0} : "", row->cells.text[k]);
    return used < sizeof text &&
           (pt_cell_number(text, ',', true, &(double){0}) || pt_cell_number(text, '.', true, &(double){0}));
}

/* No program writes decimals of several lengths and yet keeps a zero at the end of a long one. */
static bool could_be_one_column(const pt_sample *sample, int first_data, char delimiter) {
    const size_t first_length = strlen(pt_sample_cell(&sample->rows[first_data], 1));
    bool even = true, padded = false;
    for (const pt_sample_row *row = sample->rows + first_data; row < sample->rows + sample->count; row++) {
        const char *second = pt_sample_cell(row, 1);
        const size_t length = strlen(second);
        if (!is_one_number(row, delimiter)) return false;
        even &= length == first_length;
        padded |= length > 1 && length == strspn(second, digits) && second[length - 1] == '0';
    }
    return even || !padded;
}

/* Only the suffix speaks for tabs in a .tsv file that has none. */
static pt_status doubt_suffix(const pt_sample *sample, int first_data, pt_table *table, pt_error *err) {
    const pt_shard *shard = table->shard;
    if (table->delimiter != '\t' || shard->format || shard->delimiter || shard->decimal || sample->hint) return PT_OK;
    const char *cell = sample->rows[first_data].cells.text[0], *mark = strpbrk(cell, ", ");
    if (sample->rows[first_data].cells.count > 1 || !mark) return PT_OK;
    return pt_table_warn(table, err,
                         " has no tabs, so \"%.40s\" is read as one value; set \"delimiter\" to \"%c\" if it is two, "
                         "and else to \"\\t\"",
                         cell, *mark);
}

static pt_status doubt_delimiter(const pt_sample *sample, int first_data, pt_table *table, pt_error *err) {
    const pt_shard *shard = table->shard;
    const bool settled = shard->delimiter || shard->decimal || table->names || table->width < table->survey.columns ||
                         shard->columns.count;
    if (settled || table->width < 2 || table->width > MOST_PARTS || !strchr(", ", table->delimiter)) return PT_OK;
    if (!could_be_one_column(sample, first_data, table->delimiter)) return PT_OK;
    return pt_table_warn(table, err,
                         ": each line could be one number, but is read as %lld columns; set \"delimiter\" to \"%c\" to "
                         "confirm that, or else to \";\", with \"decimal\" as the number has it",
                         (long long)table->width, table->delimiter);
}

/* ---- Points between thousands ---- */

/* 1.200 beside 35 in one column, in a table with no clear fraction. Between semicolons, the survey refuses that. */
static pt_status doubt_points(const pt_sample *sample, int first_data, pt_table *table, pt_error *err) {
    if (table->shard->decimal || table->delimiter == ';') return PT_OK;
    const char *example = NULL;
    for (int64_t k = 0; k < table->width; k++) {
        const char *grouped = NULL;
        bool has_whole = false;
        for (int i = first_data; i < sample->count; i++) {
            const char *cell = pt_sample_cell(&sample->rows[i], table->margin + pt_table_column(table, k));
            if (pt_cell_may_be_grouped(cell, '.'))
                grouped = cell;
            else if (strpbrk(cell, ".,") || strlen(cell + (*cell == '-')) > 3)
                return PT_OK;
            else
                has_whole = true;
        }
        if (has_whole && grouped) example = grouped;
    }
    if (!example) return PT_OK;
    return pt_table_warn(
        table, err,
        ": %s is read as a fraction, but its point could set thousands apart; set \"decimal\" to \".\" or \",\"",
        example);
}

pt_status pt_sample_doubt(const pt_sample *sample, int first_data, pt_table *table, pt_error *err) {
    if (table->use != PT_AS_FEATURES || first_data >= sample->count) return PT_OK;
    doubt_skipped_lines(sample, first_data, table, err);
    doubt_suffix(sample, first_data, table, err);
    doubt_delimiter(sample, first_data, table, err);
    doubt_points(sample, first_data, table, err);
    return err->status;
}

/* Where a delimited table's title, header and rows lie. Nothing that could be an item is skipped without a word. */
#include "batch/readers/tables/csv_sample.h"
#include "core/base/memory.h"
#include "core/base/utf8.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { NO_HEADER = -1, MOST_TITLE_LINES = 3 };

typedef struct {
    const pt_sample *sample;
    const pt_table *table;
    int body;         /* the first row with as many numbers as most rows have */
    int64_t width;    /* in cells, the margin included */
    int header, data; /* rows of the sample */
} layout;

static const pt_sample_row *row_at(const layout *found, int i) { return &found->sample->rows[i]; }
static long long line_of(const layout *found, int i) { return row_at(found, i)->line.position.number; }

static bool is_word(const char *cell) {
    return *cell && !pt_sample_number(cell, &(double){0}) && !pt_cell_is_missing(cell);
}

static int64_t usual_count_of_numbers(const pt_sample *sample) {
    int64_t usual = 0;
    for (int i = 0, most = 0; i < sample->count; i++) {
        const int64_t numbers = sample->rows[i].numbers;
        int alike = 0;
        for (int j = 0; j < sample->count && numbers; j++) alike += sample->rows[j].numbers == numbers;
        if (alike > most || (alike == most && numbers > usual)) most = alike, usual = numbers;
    }
    return usual;
}

/* Returns whether numbers tell the rows from a header. They do not in a list of words, even if some are numbers. */
static bool find_body(layout *found) {
    const pt_sample *sample = found->sample;
    const int64_t usual = usual_count_of_numbers(sample);
    while (sample->rows[found->body].numbers < usual) found->body++;
    bool numeric = usual > 0;
    for (int i = found->body; i < sample->count && found->table->use == PT_AS_LIST; i++)
        numeric &= sample->rows[i].numbers > 0;
    const int64_t last_width = sample->rows[sample->count - 1].cells.filled;
    if (!numeric)
        for (found->body = 0;
             row_at(found, found->body)->comment || row_at(found, found->body)->cells.filled < last_width;)
            found->body++;
    found->width = row_at(found, found->body)->cells.filled;
    found->data = found->body;
    return numeric;
}

static bool has_name(const pt_sample_row *row, const char *name) {
    if (!name || !is_word(name)) return false;
    for (int64_t k = 0; k < row->cells.filled; k++)
        if (!strcasecmp(row->cells.text[k], name)) return true;
    return false;
}

static bool has_first_name(const pt_sample_row *row, pt_strings names) {
    return names.count && has_name(row, names.values[0]);
}

/* It may lie a little below what was taken for the body, if a title has numbers. */
static int find_named_header(const layout *found) {
    const pt_shard *shard = found->table->shard;
    const int64_t end = shard->header == PT_NO ? 0 : pt_min(found->sample->count, found->body + 1 + MOST_TITLE_LINES);
    for (int i = 0; i < end; i++) {
        const pt_sample_row *row = row_at(found, i);
        if (row->cells.filled < found->width - 1 || (i > found->body && row->numbers)) continue;
        if (has_first_name(row, shard->columns) || has_first_name(row, shard->exclude) ||
            has_first_name(row, shard->categorical) || has_name(row, shard->id))
            return i;
    }
    return NO_HEADER;
}

/* The row's first word in a column that has none in the body, or −1. */
static int64_t find_stray_word(const layout *found, const pt_sample_row *row) {
    for (int64_t k = 0; k < row->cells.filled; k++) {
        bool stray = is_word(row->cells.text[k]);
        for (int i = found->body; stray && i < found->sample->count; i++)
            stray = !is_word(pt_sample_cell(row_at(found, i), k));
        if (stray) return k;
    }
    return -1;
}

static bool is_data(const layout *found, const pt_sample_row *row) {
    if (row->comment) return false;
    if (found->table->shard->header == PT_NO && row->cells.filled == found->width) return true;
    if (row->numbers) return find_stray_word(found, row) < 0;
    for (int64_t k = 0; k < row->cells.filled; k++)
        if (is_word(row->cells.text[k])) return false;
    return row->cells.count >= found->width; /* every value is missing */
}

/* R leaves out the name of its column of row names. A line with too many names shows that the rows are short. */
static bool fits_as_header(const layout *found, const pt_sample_row *row) {
    const int64_t filled = row->cells.filled;
    if (filled == found->width) return true;
    if (row->comment || row->numbers) return false;
    return filled > found->width ? found->table->delimiter != ' ' : filled > 1 && filled == found->width - 1;
}

/* How many numbers a row has if, words aside, they count up from `first`; else 0. */
static int64_t count_numbering(const pt_sample_row *row, int64_t first) {
    int64_t count = 0;
    for (int64_t k = 0; k < row->cells.filled; k++) {
        if (!*row->cells.text[k] || is_word(row->cells.text[k])) continue;
        char number[24];
        snprintf(number, sizeof number, "%lld", (long long)first + count++);
        if (strcmp(row->cells.text[k], number) != 0) return 0;
    }
    return count;
}

/* A word that comes again in its column is a value, and names nothing. */
static bool comes_again(const layout *found, int row, int64_t k) {
    for (int i = row + 1; i < found->sample->count; i++)
        if (!strcmp(pt_sample_cell(row_at(found, i), k), pt_sample_cell(row_at(found, row), k))) return true;
    return false;
}

static bool is_usual_heading(const layout *found, int row, int64_t k) {
    const char *cell = pt_sample_cell(row_at(found, row), k);
    return *cell && pt_name_suggests_no_feature(cell) && !comes_again(found, row, k);
}

/* The row's first word such as "id" or "label", or NULL. */
static const char *find_usual_heading(const layout *found, int row) {
    for (int64_t k = 0; k < row_at(found, row)->cells.filled; k++)
        if (is_usual_heading(found, row, k)) return row_at(found, row)->cells.text[k];
    return NULL;
}

/* pandas names columns 0, 1, 2, …, beside "id" or "label", or after an empty cell if it writes its index. */
static bool is_numbered_header(const layout *found, int i) {
    const pt_sample_row *row = row_at(found, i);
    if (i + 1 == found->sample->count || row->cells.filled != found->width) return false;
    if (!*pt_sample_cell(row, 0) && *pt_sample_cell(row + 1, 0)) return count_numbering(row, 0);
    return (count_numbering(row, 0) > 1 || count_numbering(row, 1) > 1) && find_usual_heading(found, i);
}

static void take_header(layout *found) { found->header = found->data++; }

static pt_status check_first_row(const layout *found, pt_error *err) {
    const pt_sample_row *row = row_at(found, found->data);
    if (found->data + 1 == found->sample->count || row->cells.filled != found->width) return PT_OK;
    const char *heading = find_usual_heading(found, found->data);
    const int64_t counted = count_numbering(row, 0);
    if (!heading && (counted < 3 || count_numbering(row + 1, counted))) return PT_OK;
    return pt_fail(err, PT_EDATA,
                   "%s: line %lld has %s%s, so it could be a header or an item; set \"header\" to true or false",
                   found->table->name, line_of(found, found->data), heading ? "numbers and the word " : "0, 1, 2, ...",
                   heading ? heading : "");
}

/* Such as "0.5x" or "1..2". In a table of one column, no number beside it shows that its line is an item. */
static bool is_mistyped_number(const char *word) {
    return isdigit((unsigned char)word[strspn(word, "+-.,")]) && !strchr(word, ' ');
}

static pt_status check_line_above(const layout *found, pt_error *err) {
    const pt_sample_row *above = row_at(found, found->data - 1);
    const int64_t stray = find_stray_word(found, above);
    if (stray < 0 || above->comment) return PT_OK;
    const char *word = above->cells.text[stray];
    const bool as_wide = above->cells.filled == found->width;
    if (above->numbers && (as_wide || stray > 0))
        return pt_fail(
            err, PT_EDATA,
            "%s: line %lld has numbers, but \"%.40s\" in column %lld (from 0) is not a number; fix that cell, "
            "or set \"header\" to true if the line names the columns",
            found->table->name, line_of(found, found->data - 1), word, (long long)stray);
    /* A list needs no such check: one that lost an item would be refused for its length. */
    if (found->table->use == PT_AS_FEATURES && as_wide && stray == found->width - 1 && is_mistyped_number(word))
        return pt_fail(err, PT_EDATA,
                       "%s: \"%.40s\" on line %lld starts like a number, but is none; fix that cell, "
                       "or set \"header\" to true if it names the column",
                       found->table->name, word, line_of(found, found->data - 1));
    return PT_OK;
}

static bool could_be_one_number(const char *whole, const char *fraction) {
    return !whole[strspn(whole, "+-\u22120123456789")] && !fraction[strspn(fraction, "0123456789eE+-")] &&
           (!*fraction || isdigit((unsigned char)*fraction));
}

static bool asks_for_second_column(const pt_shard *shard) {
    const char *column = shard->columns.count ? shard->columns.values[0] : "";
    return shard->id || shard->columns.count > 1 || !strcmp(column, "1") || !strcmp(column, "1:");
}

/* Lines such as "7,25" are two integers, unless a single name above them or a line such as "7,05" says otherwise. */
static pt_status check_decimal_comma(const layout *found, pt_error *err) {
    const pt_table *table = found->table;
    const pt_shard *shard = table->shard;
    if (table->delimiter != ',' || shard->delimiter || shard->decimal || found->width != 2) return PT_OK;
    const pt_sample_row *above = found->data > 0 ? row_at(found, found->data - 1) : NULL;
    if (found->data == found->sample->count || (above && above->cells.count > 1) || asks_for_second_column(shard))
        return PT_OK;
    bool doubtful = above && !above->comment && shard->header != PT_NO;
    for (int i = found->data; i < found->sample->count; i++) {
        const char *fraction = pt_sample_cell(row_at(found, i), 1);
        if (!could_be_one_number(pt_sample_cell(row_at(found, i), 0), fraction)) return PT_OK;
        doubtful |= fraction[0] == '0' && isdigit((unsigned char)fraction[1]);
    }
    if (!doubtful) return PT_OK;
    return pt_fail(
        err, PT_EDATA,
        "%s: line %lld could be two columns, or one with a decimal comma; set \"delimiter\" or \"decimal\" to \",\"",
        table->name, line_of(found, found->data));
}

/* Units, as in "(mm)" or "[s]", or one heading for several columns. */
static bool tells_columns_apart(const pt_sample_row *row) {
    for (int64_t k = 0; k < row->cells.filled; k++) {
        const char *cell = row->cells.text[k];
        if (*cell == '(' || *cell == '[' || (k > 0 && !strcmp(cell, row->cells.text[k - 1]))) return false;
    }
    return true;
}

/* The names may stand above a line of units. */
static int find_names(const layout *found, int last) {
    if (last == 0 || tells_columns_apart(row_at(found, last))) return last;
    const pt_sample_row *upper = row_at(found, last - 1);
    return upper->cells.filled == found->width && !upper->numbers && tells_columns_apart(upper) ? last - 1 : last;
}

static pt_status find_header_above_numbers(layout *found, pt_error *err) {
    const pt_answer said = found->table->shard->header;
    while (found->data > 0 && is_data(found, row_at(found, found->data - 1))) found->data--;
    if (check_decimal_comma(found, err) || said == PT_NO) return err->status;
    if (said == PT_UNSAID && found->data > 0 && !is_numbered_header(found, found->data - 1) &&
        check_line_above(found, err))
        return err->status;
    const pt_sample_row *above = found->data > 0 ? row_at(found, found->data - 1) : NULL;
    if (above && fits_as_header(found, above))
        found->header = find_names(found, found->data - 1);
    else if (said == PT_YES || is_numbered_header(found, found->data))
        take_header(found);
    else
        return check_first_row(found, err);
    return PT_OK;
}

/* Above words, only the empty line below it shows a title. */
static int count_title_rows(const layout *found) {
    const int end = (int)pt_min(found->sample->count - 1, found->data + MOST_TITLE_LINES);
    for (int i = found->data; i < end && !comes_again(found, i, found->width - 1); i++)
        if (line_of(found, i + 1) > line_of(found, i) + 1) return i + 1 - found->data;
    return 0;
}

static bool repeats_a_value(const layout *found, int row) {
    for (int64_t k = 0; k < found->width; k++)
        if (is_word(pt_sample_cell(row_at(found, row), k)) && comes_again(found, row, k)) return true;
    return false;
}

/* Returns how many of the first rows may yet turn out to be a title and a header. */
static int find_header_above_words(layout *found) {
    const pt_answer said = found->table->shard->header;
    const int64_t last = found->width - 1;
    if (said == PT_NO || last < 0) return 0;
    const int end = (int)pt_min(found->sample->count, found->body + 1 + MOST_TITLE_LINES);
    for (int i = found->data; i < end && !comes_again(found, i, last); i++)
        if (is_usual_heading(found, i, last)) {
            found->data = i;
            take_header(found);
            return 0;
        }
    const int title = count_title_rows(found);
    if (said == PT_YES || (found->table->use == PT_AS_FEATURES && !repeats_a_value(found, found->data)))
        take_header(found);
    if (found->table->use == PT_AS_FEATURES) return 0;
    return title + (said == PT_UNSAID && !comes_again(found, found->data + title, last));
}

static int64_t find_margin(const layout *found) {
    int64_t margin = found->width;
    for (int i = found->header == NO_HEADER ? found->data : found->header; i < found->sample->count; i++)
        for (int64_t k = 0; k < margin; k++)
            if (*pt_sample_cell(row_at(found, i), k)) margin = k;
    return margin;
}

static pt_status copy_names(const layout *found, pt_table *table, pt_error *err) {
    const pt_sample_row *header = row_at(found, found->header);
    const int64_t unnamed = header->cells.count == found->width - 1;
    table->header_line = header->line.position.number;
    table->names = pt_alloc(table->survey.columns, sizeof *table->names, err);
    for (int64_t column = 0; column < table->survey.columns && !err->status; column++) {
        const int64_t k = table->margin + column - unnamed;
        table->names[column] = pt_format(err, "%s", k < 0 ? "" : pt_sample_cell(header, k));
        if (table->names[column]) pt_utf8_repair(table->names[column]);
    }
    return err->status;
}

pt_status pt_sample_lay_out(const pt_sample *sample, pt_table *table, int *first_data, pt_error *err) {
    layout found = {.sample = sample, .table = table};
    const bool numeric = find_body(&found);
    found.header = find_named_header(&found);
    if (found.header != NO_HEADER) {
        table->named = true;
        found.data = found.header + 1;
        if (found.body < found.data && found.data < sample->count) found.width = sample->rows[found.data].cells.filled;
        if (check_decimal_comma(&found, err)) return err->status;
    } else if (!numeric) {
        table->doubtful_rows = find_header_above_words(&found);
    } else if (find_header_above_numbers(&found, err)) {
        return err->status;
    }
    if (found.header != NO_HEADER) found.width = pt_max(found.width, sample->rows[found.header].cells.filled);
    *first_data = found.data;
    table->start = found.data < sample->count ? sample->rows[found.data].line.position : sample->end;
    table->margin = find_margin(&found);
    table->survey.columns = found.width - table->margin;
    if (found.data < sample->count) {
        table->has_empty_edge = sample->rows[found.data].cells.count > table->survey.columns;
        table->survey.blank_line = sample->rows[found.data].blank_line;
    }
    return found.header == NO_HEADER ? PT_OK : copy_names(&found, table, err);
}

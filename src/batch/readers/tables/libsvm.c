/* LIBSVM's sparse text: "LABEL [qid:N] INDEX:VALUE ... [# comment]", with the indices ascending. */
#include "batch/readers/tables/number.h"
#include "batch/readers/tables/text_rows.h"
#include "core/base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { QUOTED_BYTES = 40, HEADING_LINES = 4 };

static bool is_blank(char c) { return c == ' ' || c == '\t'; }
static bool ends_word(char c) { return !c || c == '#' || is_blank(c); }
static int word_length(const char *at) { return (int)strcspn(at, " \t#"); }
static int quoted_length(const char *at) { return (int)pt_min(word_length(at), QUOTED_BYTES); }

static const char *skip_blanks(const char *at) {
    while (is_blank(*at)) at++;
    return at;
}

static bool is_row(const pt_line *line) { return !ends_word(*skip_blanks(line->text)); }

typedef struct {
    const char *label, *pairs;
    int label_length; /* 0: there is no label */
} row_parts;

static row_parts find_parts(const pt_line *line) {
    row_parts parts = {.label = skip_blanks(line->text)};
    if (!memchr(parts.label, ':', word_length(parts.label))) parts.label_length = word_length(parts.label);
    parts.pairs = skip_blanks(parts.label + parts.label_length);
    if (!strncmp(parts.pairs, "qid:", 4)) parts.pairs = skip_blanks(parts.pairs + word_length(parts.pairs));
    return parts;
}

/* Returns where the value starts, or NULL. An index past the limit is given as just past it. */
static const char *parse_index(const char *pair, int64_t *index) {
    const char *at = pair;
    uint32_t number = 0;
    for (; (unsigned char)(*at - '0') < 10; at++) number = 10 * number + (*at - '0');
    *index = at - pair > 9 ? pt_min(strtoll(pair, NULL, 10), PT_MAX_SPARSE_WIDTH + INT64_C(1)) : number;
    return at > pair && *at == ':' ? at + 1 : NULL;
}

static pt_status refuse_pair(const pt_table *table, const pt_line *line, const char *pair, pt_error *err) {
    int64_t index;
    if (parse_index(pair, &index) && index > PT_MAX_SPARSE_WIDTH)
        return pt_fail(err, PT_EDATA,
                       "%s: line %lld has \"%.*s\"; the limit is %d bins, so renumber or hash the indices", table->name,
                       (long long)line->position.number, quoted_length(pair), pair, PT_MAX_SPARSE_WIDTH);
    return pt_fail(err, PT_EDATA,
                   "%s: line %lld has \"%.*s\" where LIBSVM's format has INDEX:VALUE; correct it, or give the file's "
                   "\"format\"",
                   table->name, (long long)line->position.number, quoted_length(pair), pair);
}

static pt_status open_libsvm(pt_table *table, pt_error *err) {
    if (table->shard->id || (table->use == PT_AS_LIST && table->shard->columns.count))
        return pt_fail(err, PT_EJOB, "%s is read as libsvm, to which \"%s\" does not apply here; leave that out",
                       table->name, table->shard->id ? "id" : "columns");
    pt_lines lines;
    pt_text_open(table, &lines, err);
    table->compressed = lines.gzipped;
    table->start = lines.next;
    for (pt_line line;
         !err->status && lines.next.number <= HEADING_LINES && pt_lines_next(&lines, &line, err) && !is_row(&line);) {
        /* as scikit-learn says it */
        if (!strcmp(line.text, "# Column indices are zero-based")) table->says_zero_based = PT_YES;
        if (!strcmp(line.text, "# Column indices are one-based")) table->says_zero_based = PT_NO;
    }
    pt_lines_close(&lines);
    return err->status;
}

typedef struct {
    pt_table *table;
    bool has_numeric_labels, has_word_labels;
    int64_t bare_word_line; /* the first that is one word, and so no row if the labels are numbers */
    int64_t last_serial;
} findings;

static void note_label(findings *found, const pt_line *line, row_parts parts) {
    const bool numeric = strchr("0123456789+-.", *parts.label);
    found->table->survey.unlabelled |= !parts.label_length;
    found->has_numeric_labels |= parts.label_length && numeric;
    found->has_word_labels |= parts.label_length && !numeric && !ends_word(*parts.pairs);
    if (!numeric && ends_word(*parts.pairs) && parts.label_length && !found->bare_word_line)
        found->bare_word_line = line->position.number;
}

static void note_serial(findings *found, const char *pairs) {
    if (strncmp(pairs, "0:", 2) != 0) return;
    char *end;
    const int64_t serial = strtoll(pairs + 2, &end, 10);
    found->table->survey.numbered_rows += ends_word(*end) && serial > found->last_serial;
    found->last_serial = serial;
}

/* As the indices ascend, the first and the last tell all. A row in which they do not is refused when it is read. */
static pt_status survey_row(void *context, const pt_line *line, pt_error *err) {
    findings *found = context;
    pt_table *table = found->table;
    const row_parts parts = find_parts(line);
    note_label(found, line, parts);
    if (ends_word(*parts.pairs)) return PT_OK;
    note_serial(found, parts.pairs);
    const char *last = strchrnul(parts.pairs, '#');
    int64_t pairs = 0;
    for (const char *at = parts.pairs; at < last; at++) pairs += *at == ':';
    table->survey.nonzeros += pairs;
    while (is_blank(last[-1])) last--;
    while (last > parts.pairs && !is_blank(last[-1])) last--;
    const char *const ends[] = {parts.pairs, last};
    for (size_t i = 0; i < PT_COUNT_OF(ends); i++) {
        int64_t index;
        if (!parse_index(ends[i], &index) || index > PT_MAX_SPARSE_WIDTH) return refuse_pair(table, line, ends[i], err);
        table->survey.zero_based |= index == 0;
        table->survey.columns = pt_max(table->survey.columns, index);
    }
    return PT_OK;
}

/* This leaves the largest index in survey.columns: the width follows once the files of a channel agree on a base. */
static pt_status survey_libsvm(pt_table *table, pt_error *err) {
    findings found = {.table = table};
    if (!pt_text_survey(table, is_row, survey_row, NULL, &found, err) && found.bare_word_line &&
        found.has_numeric_labels && !found.has_word_labels)
        return pt_fail(err, PT_EDATA,
                       "%s: line %lld is one word, where the rows have a number as their label; if it is a title, "
                       "start it with \"# \"",
                       table->name, (long long)found.bare_word_line);
    return err->status;
}

/* The first row's line if that is a whole number alone, which could count the rows or the columns; else 0. */
static int64_t find_count_line(const pt_table *table, pt_error *err) {
    const pt_survey survey = table->survey;
    pt_cursor cursor = {.table = table};
    int64_t line = 0;
    if (survey.rows > 2 && !pt_text_read(&cursor, 0, is_row, err)) {
        const row_parts parts = find_parts(&cursor.line);
        const bool alone = ends_word(*parts.pairs) && (int)strspn(parts.label, "0123456789") == parts.label_length;
        const int64_t count = strtoll(parts.label, NULL, 10);
        if (alone && (count == survey.rows - 1 || count >= pt_max(survey.columns, 3)))
            line = cursor.line.position.number;
    }
    pt_cursor_close(&cursor);
    return line;
}

static pt_status review_libsvm(pt_table *table, pt_error *err) {
    if (table->use != PT_AS_FEATURES) return PT_OK;
    const int64_t count_line = find_count_line(table, err);
    if (count_line)
        pt_table_warn(table, err,
                      ": line %lld looks like a count, but is read as an item of zeros; delete it, or add \" 1:0\" to "
                      "it if it is an item",
                      (long long)count_line);
    if (!table->shard->columns.count && table->survey.rows > 2 && table->survey.numbered_rows == table->survey.rows)
        pt_table_warn(
            table, err,
            " numbers its rows at the index 0, as a precomputed kernel does, but is read as features; give "
            "the items' features instead, or set \"columns\" to \"1:\" without the numbers or \":\" with them");
    return err->status;
}

static pt_status read_entries(pt_cursor *cursor, int64_t row, pt_entries *entries, pt_error *err) {
    if (pt_text_read(cursor, row, is_row, err)) return err->status;
    const pt_table *table = cursor->table;
    const int64_t base = !table->survey.zero_based, columns = table->survey.columns;
    const size_t most_pairs = cursor->line.length / 3 + 1;
    PT_TRY(pt_grow(&entries->at, &entries->capacity, most_pairs, sizeof *entries->at, err));
    entries->count = 0;
    const char *const line_end = cursor->line.text + cursor->line.length;
    int64_t previous = base - 1;
    for (const char *pair = find_parts(&cursor->line).pairs; !ends_word(*pair);) {
        int64_t index;
        double value;
        const char *end = parse_index(pair, &index);
        if (end) end = pt_number_parse_before(end, line_end, '.', &value);
        if (!end || !ends_word(*end) || index > PT_MAX_SPARSE_WIDTH)
            return refuse_pair(table, &cursor->line, pair, err);
        if (index <= previous || index - base >= columns)
            return pt_fail(err, PT_EDATA,
                           "%s has index %lld repeated or out of order; sort each line's indices, ascending",
                           pt_cursor_place(cursor, row, PT_NO_COLUMN).text, (long long)index);
        entries->at[entries->count++] = (pt_sparse_entry){index - base, value};
        previous = index;
        pair = skip_blanks(end);
    }
    return PT_OK;
}

static char *read_label(pt_cursor *cursor, int64_t row, int64_t column, pt_error *err) {
    (void)column;
    if (pt_text_read(cursor, row, is_row, err)) return NULL;
    const row_parts parts = find_parts(&cursor->line);
    return pt_format(err, "%.*s", parts.label_length, parts.label);
}

const pt_table_ops pt_libsvm_table = {.open = open_libsvm,
                                      .survey = survey_libsvm,
                                      .review = review_libsvm,
                                      .read_entries = read_entries,
                                      .cell = read_label};

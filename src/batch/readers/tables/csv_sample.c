/* The first lines of a delimited table, and the delimiter that makes most sense of them. */
#include "batch/readers/tables/csv_sample.h"

#include "batch/readers/tables/text_rows.h"
#include "core/base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { SAMPLE_BYTES = 128 << 10, LINES_PAST_THAT = 4, JUDGED_LINES = 8 };

bool pt_sample_number(const char *cell, double *value) {
    return pt_cell_number(cell, '.', false, value) || pt_cell_number(cell, ',', false, value);
}

static void drop_row(pt_sample *sample) {
    pt_sample_row *row = &sample->rows[--sample->count];
    free(row->line.text);
    free(row->cells.text);
}

void pt_sample_free(pt_sample *sample) {
    while (sample->count) drop_row(sample);
}

/* Of the comments at the top only the last is kept: numpy.savetxt writes its header as one. */
static pt_status add_row(pt_sample *sample, pt_line line, int64_t blank_line, pt_error *err) {
    const bool comment = pt_line_is_comment(&line);
    if (comment) {
        if (sample->count && !sample->rows[sample->count - 1].comment) return PT_OK;
        if (sample->count) drop_row(sample);
        line.text++, line.length--;
    }
    line.text = pt_format(err, "%s", line.text);
    if (!line.text) return PT_ENOMEM;
    sample->rows[sample->count++] = (pt_sample_row){.line = line, .comment = comment, .blank_line = blank_line};
    return PT_OK;
}

static bool is_hint_for_excel(const pt_line *line) {
    return line->position.number == 1 && !strncmp(line->text, "sep=", 4);
}

static pt_status read_lines(pt_sample *sample, pt_table *table, pt_error *err) {
    pt_lines lines;
    pt_text_open(table, &lines, err);
    table->compressed = lines.gzipped;
    size_t bytes = 0;
    int lines_past = 0;
    int64_t blank_line = 0;
    for (pt_line line; !err->status && sample->count < PT_SAMPLE_LINES && lines_past < LINES_PAST_THAT &&
                       pt_lines_next(&lines, &line, err);) {
        if (!table->survey.gap_line && !strcmp(line.text, "\"\"")) /* as pandas writes NaN in a single column */
            table->survey.gap_line = line.position.number;
        if (is_hint_for_excel(&line) && line.length == 5) sample->hint = line.text[4];
        if (pt_line_is_empty(&line)) blank_line = strpbrk(line.text, "\t,;|") ? line.position.number : 0;
        if (pt_line_is_empty(&line) || is_hint_for_excel(&line)) continue;
        add_row(sample, line, blank_line, err);
        blank_line = 0;
        if (!pt_line_is_comment(&line)) lines_past += (bytes += line.length) > SAMPLE_BYTES;
    }
    sample->end = lines.next;
    pt_lines_close(&lines);
    return err->status;
}

typedef struct {
    bool splits;          /* half of the lines or more */
    bool quoted;          /* some line has quotes */
    bool has_phrases;     /* some cell has both a word and a blank */
    int64_t number_bytes; /* how much of the text it turns into numbers */
} verdict;

static bool is_phrase(const char *cell) { return strchr(cell, ' ') && cell[strspn(cell, "0123456789+-.,eEdD ")]; }

/* Only the sample's last lines are judged, which lie below any title. */
static verdict judge(const pt_sample *sample, char delimiter, const char *path, pt_error *err) {
    const int judged = (int)pt_min(JUDGED_LINES, pt_ceil_div(sample->count, 2));
    verdict result = {0};
    pt_cells cells = {0};
    int split_count = 0;
    for (int i = sample->count - judged; i < sample->count && !err->status; i++) {
        pt_line line = sample->rows[i].line;
        result.quoted |= strchr(line.text, '"') != NULL;
        line.text = pt_format(err, "%s", line.text);
        if (line.text && !pt_cells_split(&cells, &line, delimiter, path, err)) {
            split_count += cells.count > 1;
            for (int64_t k = 0; k < cells.count; k++)
                if (pt_sample_number(cells.text[k], &(double){0}))
                    result.number_bytes += strlen(cells.text[k]) + 1;
                else
                    result.has_phrases |= is_phrase(cells.text[k]);
        }
        free(line.text);
    }
    free(cells.text);
    result.splits = 2 * split_count >= judged;
    return result;
}

static char choose_delimiter(const pt_sample *sample, const pt_table *table, pt_error *err) {
    const pt_shard *shard = table->shard;
    if (shard->delimiter) return shard->delimiter;
    if (shard->format == PT_FORMAT_TSV) return '\t';
    const char stated = sample->hint ? sample->hint : table->format == PT_FORMAT_TSV ? '\t' : 0; /* it wins a tie */
    const bool whole_lines = table->use == PT_AS_LIST && !shard->columns.count && !shard->id;
    char best = stated ? stated : shard->decimal == ',' ? ';' : ',';
    int64_t best_bytes = stated ? judge(sample, stated, table->name, err).number_bytes : -1;
    const verdict tabs = judge(sample, '\t', table->name, err);
    for (const char *candidate = "\t;,| "; *candidate; candidate++) {
        const verdict found = judge(sample, *candidate, table->name, err);
        if (*candidate == shard->decimal && !found.quoted) continue;
        if (*candidate == ' ' && whole_lines && sample->count > 1) continue; /* a label may have spaces */
        if (*candidate == ' ' && tabs.splits && tabs.has_phrases) continue;  /* so may a category, such as "Ward 3" */
        if (found.splits && found.number_bytes > best_bytes) best = *candidate, best_bytes = found.number_bytes;
    }
    return best;
}

pt_status pt_sample_take(pt_sample *sample, pt_table *table, pt_error *err) {
    if (read_lines(sample, table, err)) return err->status;
    if (sample->count == 0 || sample->rows[sample->count - 1].comment)
        return pt_fail(err, PT_EDATA, "%s has no rows; give a file with one item a row", table->name);
    table->delimiter = choose_delimiter(sample, table, err);
    for (pt_sample_row *row = sample->rows; row < sample->rows + sample->count && !err->status; row++) {
        pt_cells_split(&row->cells, &row->line, table->delimiter, table->name, err);
        for (int64_t k = 0; k < row->cells.count && !row->comment; k++)
            row->numbers += pt_sample_number(row->cells.text[k], &(double){0});
    }
    return err->status;
}

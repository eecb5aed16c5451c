/* The rows of a text table. Marks at even distances let ranks and threads start anywhere in it. */
#include "batch/readers/tables/text_rows.h"

#include "core/base/memory.h"

enum { MARK_DISTANCE_BYTES = 64 << 10, LONGEST_ROW_BYTES = 512 << 20 };

pt_status pt_text_open(const pt_table *table, pt_lines *lines, pt_error *err) {
    if (pt_lines_open(lines, table->shard->file, table->format != PT_FORMAT_LIBSVM, err)) return err->status;
    const int64_t afforded = table->memory_bytes ? table->memory_bytes / 2 : LONGEST_ROW_BYTES;
    lines->longest = pt_max((int64_t)lines->longest, pt_min(afforded, LONGEST_ROW_BYTES));
    lines->advice = afforded < LONGEST_ROW_BYTES ? "give one item a line, a larger \"memory\", or an array"
                                                 : "give one item a line, or an array";
    lines->watcher = table->watcher;
    return PT_OK;
}

pt_status pt_text_survey(pt_table *table, pt_row_test *is_row, pt_row_visitor *visit, pt_row_visitor *visit_skipped,
                         void *context, pt_error *err) {
    pt_survey *survey = &table->survey;
    size_t capacity = 0;
    int64_t next_mark_offset = 0;
    pt_lines lines;
    if (!pt_text_open(table, &lines, err)) pt_lines_seek(&lines, table->start, err);
    for (pt_line line; !err->status && survey->rows <= PT_MAX_ITEMS && pt_lines_next(&lines, &line, err);) {
        if (!is_row(&line)) {
            if (visit_skipped) visit_skipped(context, &line, err);
            continue;
        }
        if (line.position.offset >= next_mark_offset) {
            if (pt_grow(&table->marks, &capacity, survey->mark_count + 1, sizeof(pt_mark), err)) break;
            table->marks[survey->mark_count++] = (pt_mark){line.position, survey->rows};
            next_mark_offset = line.position.offset + MARK_DISTANCE_BYTES;
        }
        survey->rows++;
        visit(context, &line, err);
    }
    pt_lines_close(&lines);
    return err->status;
}

static pt_mark last_mark_up_to(const pt_table *table, int64_t row) {
    int64_t low = 0;
    for (int64_t high = table->survey.mark_count; high - low > 1;) {
        const int64_t middle = (low + high) / 2;
        *(table->marks[middle].row <= row ? &low : &high) = middle;
    }
    return table->marks[low];
}

pt_status pt_text_read(pt_cursor *cursor, int64_t row, pt_row_test *is_row, pt_error *err) {
    const pt_table *table = cursor->table;
    if (!cursor->lines.stream || row != cursor->next_row) {
        const pt_mark mark = last_mark_up_to(table, row);
        if (!cursor->lines.stream && pt_text_open(table, &cursor->lines, err)) return err->status;
        if (pt_lines_seek(&cursor->lines, mark.position, err)) return err->status;
        cursor->next_row = mark.row;
    }
    while (cursor->next_row <= row) {
        if (!pt_lines_next(&cursor->lines, &cursor->line, err)) {
            pt_error_set(err, PT_EIO, "%s changed while it was read; run the job again", table->name);
            return err->status;
        }
        cursor->next_row += is_row(&cursor->line);
    }
    return PT_OK;
}

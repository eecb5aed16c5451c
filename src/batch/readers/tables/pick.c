/* Which of a table's columns are read: `columns` and `id`. */
#include "batch/readers/tables/table.h"
#include "core/base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
    const char *name;
    int64_t column;
} heading;

/* The header, sorted, so that a list of many names takes no quadratic time. */
typedef struct {
    const pt_table *table;
    heading *headings;
    size_t count;
} header_index;

static int by_letters(const void *a, const void *b) {
    return strcasecmp(((const heading *)a)->name, ((const heading *)b)->name);
}

/* This refines the order of by_letters(), so both can search the same index. */
static int by_name(const void *a, const void *b) {
    const int order = by_letters(a, b);
    return order ? order : strcmp(((const heading *)a)->name, ((const heading *)b)->name);
}

static pt_status index_header(header_index *index, const pt_table *table, pt_error *err) {
    const bool needed = table->names && (table->shard->id || table->shard->columns.count);
    *index = (header_index){.table = table, .count = needed ? table->survey.columns : 0};
    index->headings = pt_alloc(index->count, sizeof(heading), err);
    if (!index->headings) return PT_ENOMEM;
    for (size_t i = 0; i < index->count; i++) index->headings[i] = (heading){table->names[i], (int64_t)i};
    qsort(index->headings, index->count, sizeof(heading), by_name);
    return PT_OK;
}

/* A name in another letter case serves if there is no exact one. */
static const heading *find_heading(const header_index *index, const char *name, bool *repeated) {
    int (*const orders[])(const void *, const void *) = {by_name, by_letters};
    for (size_t i = 0; i < PT_COUNT_OF(orders); i++) {
        const heading *found =
            bsearch(&(heading){.name = name}, index->headings, index->count, sizeof *found, orders[i]);
        if (!found) continue;
        *repeated = (found > index->headings && !orders[i](found, found - 1)) ||
                    (found + 1 < index->headings + index->count && !orders[i](found, found + 1));
        return found;
    }
    return NULL;
}

static void refuse_name(const pt_table *table, const char *key, const char *name, pt_error *err) {
    if (!table->names) {
        pt_error_set(err, PT_EDATA,
                     "%s has no column \"%s\" for \"%s\": it has no header, so give a number from 0 to %lld%s",
                     table->name, name, key, (long long)table->survey.columns - 1,
                     table->delimiter ? ", or set \"header\" to true" : "");
        return;
    }
    char list[400];
    size_t used = 0;
    for (int64_t column = 0; column < table->survey.columns && used < sizeof list; column++)
        used += snprintf(list + used, sizeof list - used, "%s\"%s\"", used ? ", " : "", table->names[column]);
    char owner[64] = "it";
    if (table->header_line) snprintf(owner, sizeof owner, "its header, on line %lld,", (long long)table->header_line);
    pt_error_set(err, PT_EDATA, "%s has no column \"%s\" for \"%s\"; %s has %s%s", table->name, name, key, owner, list,
                 used >= sizeof list ? "..." : "");
}

static pt_stretch training_columns(const pt_table *table) {
    return table->format == PT_FORMAT_LIBSVM ? table->training_columns : (pt_stretch){0, table->survey.columns};
}

/* A name in the header, or else a column's number. In an array, a number is never a name. */
static int64_t find_column(const header_index *index, const char *key, const char *name, pt_error *err) {
    const pt_table *table = index->table;
    char *end;
    const long long number = strtoll(name, &end, 10);
    const bool is_number = end > name && !*end;
    bool repeated;
    const heading *found = is_number && !table->header_line ? NULL : find_heading(index, name, &repeated);
    if (found) {
        if (repeated)
            pt_error_set(err, PT_EDATA, "%s has several columns named \"%s\"; rename them, or give a number for \"%s\"",
                         table->name, name, key);
        return found->column;
    }
    const pt_stretch training = training_columns(table);
    if (is_number && number >= -training.count && number < table->survey.columns - training.first)
        return training.first + (number < 0 ? number + training.count : number);
    refuse_name(table, key, name, err);
    return PT_NO_COLUMN;
}

static void pick_names(pt_table *table, const header_index *index, pt_error *err) {
    const pt_strings names = table->shard->columns;
    table->listed = true;
    table->picked = pt_alloc(names.count, sizeof *table->picked, err);
    for (size_t i = 0; i < names.count && !err->status; i++) {
        const int64_t column = find_column(index, "columns", names.values[i], err);
        if (column != table->id_column) table->picked[table->width++] = column;
    }
    table->training_bins = (pt_stretch){0, table->width};
}

static bool is_left_out(const pt_table *table, int64_t column) {
    for (size_t i = 0; i < table->left_out.count; i++)
        if (table->left_out.values[i] == column) return true;
    return column == table->id_column;
}

/* A slice that counts from the front runs on into the columns that only test files have. */
static void pick_slice(pt_table *table, pt_slice slice, pt_error *err) {
    const pt_stretch training = training_columns(table);
    const int64_t columns = table->survey.columns;
    const bool keeps_all = table->id_column == PT_NO_COLUMN && !table->left_out.count;
    if (keeps_all && slice.step == 1 && pt_slice_apply(slice, columns).count == columns) {
        table->width = columns;
        table->training_bins = training;
        return;
    }
    const bool from_front = slice.step > 0 && slice.start >= 0 && slice.stop >= 0;
    const pt_range range = pt_slice_apply(slice, from_front ? columns - training.first : training.count);
    table->picked = pt_alloc(range.count, sizeof *table->picked, err);
    for (int64_t i = 0; table->picked && i < range.count; i++) {
        const int64_t column = training.first + range.first + i * range.step;
        if (!is_left_out(table, column)) table->picked[table->width++] = column;
    }
    table->training_bins = (pt_stretch){0, pt_min(table->width, pt_slice_apply(slice, training.count).count)};
}

static void pick_columns(pt_table *table, const header_index *index, pt_error *err) {
    const pt_strings names = table->shard->columns;
    pt_slice slice = {.step = 1};
    if (table->shard->id) table->id_column = find_column(index, "id", table->shard->id, err);
    if (names.count == 0 ||
        (names.count == 1 && strchr(names.values[0], ':') && !find_heading(index, names.values[0], &(bool){0}) &&
         pt_slice_parse(names.values[0], &slice)))
        pick_slice(table, slice, err);
    else
        pick_names(table, index, err);
}

static pt_status too_wide(const pt_table *table, pt_error *err) {
    return pt_fail(err, PT_EDATA, "%s has %lld columns; the limit is %d bins a channel, so split it into channels",
                   table->name, (long long)table->survey.columns, PT_MAX_WIDTH);
}

pt_status pt_table_pick(pt_table *table, pt_error *err) {
    if (table->survey.columns > PT_MAX_COLUMNS) return too_wide(table, err);
    header_index index;
    if (!index_header(&index, table, err)) pick_columns(table, &index, err);
    free(index.headings);
    if (err->status) return err->status;
    if (table->width > PT_MAX_WIDTH) return too_wide(table, err);
    if (table->survey.columns == 0)
        return pt_fail(err, PT_EDATA, "%s has no columns; an item needs at least one bin", table->name);
    if (table->width == 0)
        return pt_fail(err, PT_EDATA, "%s: \"columns\" and \"id\" leave none of its %lld columns; widen \"columns\"",
                       table->name, (long long)table->survey.columns);
    return PT_OK;
}

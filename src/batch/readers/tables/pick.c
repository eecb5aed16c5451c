/* Which of a table's columns are read, and as what: `columns`, `exclude`, `id` and `categorical`. */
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
    const pt_shard *shard = table->shard;
    const bool needed = table->names && (shard->id || pt_shard_picks_columns(shard) || shard->categorical.count);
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

/* A name in the header wins over a slice. */
static bool is_slice(const header_index *index, const char *entry, pt_slice *slice) {
    return strchr(entry, ':') && !find_heading(index, entry, &(bool){0}) && pt_slice_parse(entry, slice);
}

/* A slice that counts from the front runs on into the columns that only test files have. */
static pt_range slice_columns(const pt_table *table, pt_slice slice) {
    const pt_stretch training = training_columns(table);
    const bool from_front = slice.step > 0 && slice.start >= 0 && slice.stop >= 0;
    pt_range range = pt_slice_apply(slice, from_front ? table->survey.columns - training.first : training.count);
    range.first += training.first;
    return range;
}

static pt_range find_columns(const header_index *index, const char *key, const char *entry, pt_error *err) {
    pt_slice slice;
    if (is_slice(index, entry, &slice)) return slice_columns(index->table, slice);
    const int64_t column = find_column(index, key, entry, err);
    return (pt_range){column, 1, !err->status};
}

/* For each of the file's columns, whether the key lists it; NULL if it lists none. */
static bool *mark_columns(const header_index *index, const char *key, pt_strings entries, pt_error *err) {
    bool *marks = entries.count ? pt_alloc(index->table->survey.columns, sizeof *marks, err) : NULL;
    for (size_t i = 0; marks && i < entries.count && !err->status; i++) {
        const pt_range range = find_columns(index, key, entries.values[i], err);
        for (int64_t j = 0; j < range.count; j++) marks[range.first + j * range.step] = true;
    }
    return marks;
}

static bool is_left_out(const pt_table *table, int64_t column) {
    for (size_t i = 0; i < table->left_out.count; i++)
        if (table->left_out.values[i] == column) return true;
    return column == table->id_column;
}

static void pick_range(pt_table *table, pt_range range, const bool *excluded, size_t *capacity, pt_error *err) {
    if (pt_grow(&table->picked, capacity, table->width + range.count, sizeof *table->picked, err)) return;
    const pt_stretch training = training_columns(table);
    for (int64_t i = 0; i < range.count; i++) {
        const int64_t column = range.first + i * range.step;
        if (is_left_out(table, column) || (excluded && excluded[column])) continue;
        table->picked[table->width++] = column;
        if (table->listed || column < training.first + training.count) table->training_bins.count = table->width;
    }
}

static bool picks_all(const pt_table *table, const header_index *index, pt_strings entries) {
    const int64_t columns = table->survey.columns;
    pt_slice slice;
    return table->id_column == PT_NO_COLUMN && !table->left_out.count && !table->shard->exclude.count &&
           entries.count == 1 && is_slice(index, entries.values[0], &slice) && slice.step == 1 &&
           pt_slice_apply(slice, columns).count == columns;
}

static void pick_entries(pt_table *table, const header_index *index, pt_strings entries, pt_error *err) {
    bool *excluded = mark_columns(index, "exclude", table->shard->exclude, err);
    size_t capacity = 0;
    table->listed = true;
    for (size_t i = 0; i < entries.count; i++) table->listed &= !is_slice(index, entries.values[i], &(pt_slice){0});
    for (size_t i = 0; i < entries.count && table->width <= PT_MAX_WIDTH && !err->status; i++)
        pick_range(table, find_columns(index, "columns", entries.values[i], err), excluded, &capacity, err);
    free(excluded);
}

/* A list of so many columns would take more memory than the values do. */
static void pick_among_many(pt_table *table, const header_index *index, pt_strings entries, pt_error *err) {
    pt_slice slice;
    const bool is_one_slice = entries.count == 1 && is_slice(index, entries.values[0], &slice);
    const pt_range range = is_one_slice ? slice_columns(table, slice) : (pt_range){0};
    const pt_stretch training = training_columns(table);
    if (range.step == 1 && !table->shard->exclude.count) {
        table->first_picked = range.first;
        table->width = range.count;
        table->training_bins.count = pt_max(0, pt_min(range.count, training.first + training.count - range.first));
        return;
    }
    pt_error_set(err, PT_EJOB,
                 "%s has %lld columns, and of over %d, \"columns\" can only take one slice without a step, and "
                 "\"exclude\" none; pick them before you save it",
                 table->name, (long long)table->survey.columns, PT_MAX_WIDTH);
}

static void pick_columns(pt_table *table, const header_index *index, pt_error *err) {
    const pt_shard *shard = table->shard;
    const char *all = "::";
    const pt_strings entries = shard->columns.count ? shard->columns : (pt_strings){&all, 1};
    if (shard->id) table->id_column = find_column(index, "id", shard->id, err);
    if (picks_all(table, index, entries)) {
        table->width = table->survey.columns;
        table->training_bins = training_columns(table);
    } else if (pt_table_is_sparse(table) && table->survey.columns > PT_MAX_WIDTH) {
        pick_among_many(table, index, entries, err);
    } else {
        pick_entries(table, index, entries, err);
    }
    table->categorical = mark_columns(index, "categorical", shard->categorical, err);
}

static pt_status too_wide(const pt_table *table, pt_error *err) {
    return pt_fail(err, PT_EDATA, "%s has %lld columns; the limit is %d bins a channel, so split it into channels",
                   table->name, (long long)table->survey.columns, PT_MAX_WIDTH);
}

pt_status pt_table_pick(pt_table *table, pt_error *err) {
    const bool is_sparse = pt_table_is_sparse(table);
    if (is_sparse && table->survey.columns > PT_MAX_SPARSE_WIDTH)
        return pt_fail(err, PT_EDATA, "%s has indices from 0 to %d; the limit is that many bins, so renumber them",
                       table->name, PT_MAX_SPARSE_WIDTH);
    if (!is_sparse && table->survey.columns > PT_MAX_COLUMNS) return too_wide(table, err);
    header_index index;
    if (!index_header(&index, table, err)) pick_columns(table, &index, err);
    free(index.headings);
    if (err->status) return err->status;
    if (table->width > PT_MAX_WIDTH && (!is_sparse || table->picked)) return too_wide(table, err);
    if (table->survey.columns == 0)
        return pt_fail(err, PT_EDATA, "%s has no columns; an item needs at least one bin", table->name);
    if (table->width == 0)
        return pt_fail(err, PT_EDATA,
                       "%s: \"columns\", \"exclude\" and \"id\" leave none of its %lld columns; leave out fewer",
                       table->name, (long long)table->survey.columns);
    return is_sparse ? pt_table_order_bins(table, err) : PT_OK;
}

/* A source's `categorical` columns: finding their categories, and giving each of those a bin. */
#include "batch/console/console.h"
#include "batch/readers/tables/encoding.h"
#include "batch/readers/tables/list.h"
#include "core/base/memory.h"
#include "core/base/utf8.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    char *text;
    char *number_cell; /* how a text file first wrote it, if it is a number; or NULL */
} category;

/* One picked column's, in ascending order. A column of numbers has none. */
typedef struct {
    category *at;
    size_t count, capacity;
    bool has_warned;
} category_set;

static bool is_categorical(const pt_table *table, int64_t k) {
    return pt_table_is_categorical(table, pt_table_column(table, k));
}

/* A channel's other files need not repeat what its first training file says, but must not contradict it. */
static pt_status follow(pt_table *table, const pt_table *first, pt_error *err) {
    if (pt_table_is_sparse(table))
        return pt_fail(err, PT_EJOB, "%s is sparse, so its channel can have no \"categorical\" columns; save it as CSV",
                       table->name);
    if (!table->categorical) {
        table->categorical = pt_alloc(table->survey.columns, sizeof(bool), err);
        for (int64_t k = 0; table->categorical && k < table->width; k++)
            table->categorical[pt_table_column(table, k)] = is_categorical(first, k);
    }
    for (int64_t k = 0; k < table->width && !err->status; k++)
        if (is_categorical(table, k) != is_categorical(first, k))
            pt_error_set(err, PT_EJOB,
                         "%s: %s is \"categorical\" in only one of this file and %s; list it for the training file",
                         table->name, pt_table_column_name(table, pt_table_column(table, k)).text, first->name);
    return err->status;
}

static size_t find_place(const category_set *set, const char *text) {
    size_t low = 0;
    for (size_t high = set->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (strcmp(set->at[middle].text, text) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void warn_if_merged(category_set *set, const char *first, const char *cell, const pt_cursor *cursor, int64_t row,
                           int64_t column) {
    if (set->has_warned || !first || !cell || !pt_could_be_two_names(first, cell)) return;
    set->has_warned = true;
    pt_warn("%s is \"%.40s\", which is read as the category \"%.40s\"; if they are two, put a letter before all the "
            "column's values, and else write the number in one way",
            pt_cursor_place(cursor, row, column).text, cell, first);
}

static pt_status add_cell(category_set *set, const pt_cursor *cursor, int64_t row, int64_t column, double value,
                          pt_error *err) {
    pt_category_buffer buffer;
    char *text = pt_cursor_category(cursor, column, value, &buffer);
    const char *cell = cursor->table->delimiter ? cursor->cells.text[cursor->table->margin + column] : NULL;
    const char *number_cell = text == buffer.text && strcmp(text, "NA") != 0 ? cell : NULL;
    const size_t place = find_place(set, text);
    if (place < set->count && !strcmp(set->at[place].text, text)) {
        warn_if_merged(set, set->at[place].number_cell, number_cell, cursor, row, column);
        return PT_OK;
    }
    if (pt_utf8_repair(text))
        return pt_fail(err, PT_EDATA, "%s is not UTF-8 text; save the file as UTF-8",
                       pt_cursor_place(cursor, row, column).text);
    if (set->count == PT_MOST_CATEGORIES)
        return pt_fail(err, PT_EDATA, "%s: %s has more than %d categories; leave it out with \"exclude\" or \"id\"",
                       cursor->table->name, pt_table_column_name(cursor->table, column).text, PT_MOST_CATEGORIES);
    PT_TRY(pt_grow(&set->at, &set->capacity, set->count + 1, sizeof *set->at, err));
    memmove(set->at + place + 1, set->at + place, (set->count++ - place) * sizeof *set->at);
    set->at[place] = (category){pt_format(err, "%s", text), number_cell ? pt_format(err, "%s", number_cell) : NULL};
    return err->status;
}

static void collect(const pt_table *table, category_set *sets, pt_error *err) {
    pt_cursor cursor = {.table = table};
    for (int64_t row = 0; row < table->survey.rows && !err->status; row++) {
        const double *values = pt_cursor_read(&cursor, row, err);
        for (int64_t k = 0; values && k < table->width && !err->status; k++)
            if (is_categorical(table, k)) add_cell(&sets[k], &cursor, row, pt_table_column(table, k), values[k], err);
    }
    pt_cursor_close(&cursor);
}

static int64_t bins_of(const category_set *set) { return pt_max(1, (int64_t)set->count); }

/* Picks each categorical column once for each of its categories. */
static void widen(pt_table *table, const category_set *sets, int64_t bins, pt_error *err) {
    int64_t *picked = pt_alloc(bins, sizeof *picked, err), *to = picked;
    if (!picked) return;
    for (int64_t k = 0; k < table->width; k++)
        for (int64_t i = 0; i < bins_of(&sets[k]); i++) *to++ = pt_table_column(table, k);
    free(table->picked);
    table->picked = picked;
    table->width = bins;
    table->training_bins = (pt_stretch){0, bins};
}

static pt_status name_bins(const pt_table *first, const category_set *sets, pt_array *names, pt_error *err) {
    int64_t bins = 0;
    for (int64_t k = 0; k < first->width; k++) bins += bins_of(&sets[k]);
    if (bins > PT_MAX_WIDTH)
        return pt_fail(err, PT_EDATA, "%s has %lld bins with its categories; the limit is %d, so \"exclude\" a column",
                       first->name, (long long)bins, PT_MAX_WIDTH);
    *names = pt_array_create(PT_STRING, bins, 0, err);
    char **to = names->data;
    for (int64_t k = 0; to && k < first->width; k++)
        for (int64_t i = 0; i < bins_of(&sets[k]); i++)
            *to++ = pt_format(err, "%s", sets[k].count ? sets[k].at[i].text : "");
    return err->status;
}

static void learn(pt_stack *stacks, size_t count, pt_encoding *encoding, pt_error *err) {
    const int64_t width = stacks->width;
    category_set *sets = pt_alloc(width, sizeof *sets, err);
    if (!sets) return;
    PT_EACH_TABLE (table, stacks, 1) collect(table, sets, err);
    if (!err->status && !name_bins(stacks->tables, sets, &encoding->category, err)) {
        const int64_t bins = encoding->category.shape[0];
        PT_EACH_TABLE (table, stacks, count) widen(table, sets, bins, err);
        for (size_t i = 0; i < count; i++) stacks[i].width = bins;
    }
    for (category_set *set = sets; set < sets + width; set++) {
        for (size_t i = 0; i < set->count; i++) free(set->at[i].text), free(set->at[i].number_cell);
        free(set->at);
    }
    free(sets);
}

pt_status pt_categories_learn(pt_stack *stacks, size_t count, pt_encoding *encoding, pt_error *err) {
    bool has_categories = false, has_gaps = false;
    PT_EACH_TABLE (table, stacks, count) {
        has_categories |= table->categorical != NULL;
        has_gaps |= table->may_have_gaps;
    }
    PT_EACH_TABLE (table, stacks, count) {
        if (has_gaps) PT_TRY(pt_table_allow_gaps(table, err));
        if (has_categories) PT_TRY(follow(table, stacks->tables, err));
    }
    if (has_categories) learn(stacks, count, encoding, err);
    PT_EACH_TABLE (table, stacks, count) {
        table->encoding = encoding;
        table->training_bins =
            stacks->tables->training_bins; /* a dense test file may be wider than sparse training ones */
    }
    return err->status;
}

/* The first column of the row just read for which no bin is 1, or PT_NO_COLUMN. */
static int64_t find_unseen(const pt_table *table, const double *bins) {
    for (int64_t k = 0; k < table->width;) {
        const int64_t column = table->picked[k];
        bool seen = !pt_bin_is_category(table->encoding, k);
        for (; k < table->width && table->picked[k] == column; k++) seen |= bins[k] == 1;
        if (!seen) return column;
    }
    return PT_NO_COLUMN;
}

pt_status pt_categories_warn_of_unseen(const pt_stack *stack, pt_error *err) {
    PT_EACH_TABLE (table, stack, 1) {
        if (!table->encoding->category.data) break;
        pt_cursor cursor = {.table = table};
        pt_place example;
        int64_t rows = 0;
        for (int64_t row = 0; row < table->survey.rows && !err->status; row++) {
            const double *bins = pt_encoding_read(table->encoding, &cursor, row, err);
            const int64_t column = bins ? find_unseen(table, bins) : PT_NO_COLUMN;
            if (column != PT_NO_COLUMN && !rows++) example = pt_cursor_place(&cursor, row, column);
        }
        pt_cursor_close(&cursor);
        if (rows && !err->status)
            pt_warn("%s has a category that no training row has, which is encoded as all zeros; check the spelling. "
                    "Rows with such a category: %lld of %lld",
                    example.text, (long long)rows, (long long)table->survey.rows);
    }
    return err->status;
}

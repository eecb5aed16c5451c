/* One value an item, from any format: labels, ids or indices. */
#include "batch/readers/tables/list.h"

#include "batch/readers/tables/format.h"
#include "batch/readers/tables/number.h"
#include "core/base/memory.h"
#include "core/base/utf8.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool lies_in_one_row(const pt_table *table) {
    return table->use == PT_AS_LIST && table->survey.rows == 1 && !table->header_line && !table->shard->id;
}

pt_status pt_list_count(const pt_stack *stack, int64_t *count, pt_error *err) {
    *count = 0;
    for (size_t i = 0; i < stack->count; i++) {
        const pt_table *table = &stack->tables[i];
        if (table->width > 1 && !lies_in_one_row(table))
            return pt_fail(err, PT_EDATA, "%s has %lld columns where one is needed; choose it with \"columns\"",
                           table->name, (long long)table->width);
        *count += (table->survey.rows - table->dropped_rows) * table->width;
    }
    return PT_OK;
}

bool pt_list_drop_headers(pt_stack *stack, int64_t excess) {
    int64_t doubtful_tables = 0, fewest = INT64_MAX;
    for (const pt_table *table = stack->tables; table < stack->tables + stack->count; table++)
        if (table->doubtful_rows && table->width == 1) doubtful_tables++, fewest = pt_min(fewest, table->doubtful_rows);
    if (excess <= 0 || !doubtful_tables || excess % doubtful_tables || excess / doubtful_tables > fewest) return false;
    for (pt_table *table = stack->tables; table < stack->tables + stack->count; table++)
        if (table->doubtful_rows && table->width == 1) table->dropped_rows = (int)(excess / doubtful_tables);
    return true;
}

static bool parse_integer(const char *text, int64_t *value) {
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    return end > text && !*end && !errno;
}

static pt_type stored_type(const pt_table *table) {
    if (!pt_format_is_array(table->format)) return PT_INT64;
    if (!pt_element_is_number(table->array.element)) return PT_STRING;
    return table->array.element.kind == PT_ELEMENT_FLOAT ? PT_FLOAT64 : PT_INT64;
}

bool pt_id_is_number(const char *text) {
    const char first_digit = text[text[0] == '-'];
    return !strcmp(text, "0") || (first_digit >= '1' && first_digit <= '9' && parse_integer(text, &(int64_t){0}));
}

static pt_type type_of(const char *text, pt_list_kind kind, char decimal) {
    if (kind == PT_LIST_IDS) return pt_id_is_number(text) ? PT_INT64 : PT_STRING;
    if (parse_integer(text, &(int64_t){0})) return PT_INT64;
    if (!text[strspn(text, "+-0123456789")]) return PT_STRING;
    return pt_number_is(text, decimal, &(double){0}) ? PT_FLOAT64 : PT_STRING;
}

typedef struct {
    pt_list *list;
    pt_list_kind kind;
    pt_cursor cursor;
    bool has_numbers, has_words, has_non_finite;
    pt_error missing; /* about the first word such as NA or inf, which among words is a label like any other */
} collector;

static const char *find_fault(const collector *from, char *text, pt_type type, double value) {
    if (!*text) return "is empty; fill in the missing value";
    if (from->kind == PT_LIST_INDICES && (type == PT_STRING || value != floor(value)))
        return "is not a whole number; give indices from 0";
    return pt_utf8_repair(text) ? "is not UTF-8 text; save the file as UTF-8" : NULL;
}

static pt_place place_of(const collector *from, int64_t row, int64_t column) {
    const pt_table *table = from->cursor.table;
    const bool needs_column = table->survey.columns > 1 && table->format != PT_FORMAT_LIBSVM;
    return pt_cursor_place(&from->cursor, row, needs_column ? column : PT_NO_COLUMN);
}

static void note_value(collector *from, int64_t row, int64_t column, const char *text, pt_type type, double value) {
    from->has_non_finite |= !isfinite(value);
    if (isfinite(value) && (type != PT_STRING || !pt_cell_is_missing(text)))
        *(type == PT_STRING ? &from->has_words : &from->has_numbers) = true;
    else if (!from->missing.status)
        pt_error_set(&from->missing, PT_EDATA, "%s is %s, or drop the row", place_of(from, row, column).text,
                     isfinite(value) ? "a missing value; fill it in" : "NaN or infinite; fill in a finite value");
}

static pt_status add_cell(collector *from, int64_t row, int64_t column, pt_error *err) {
    const pt_table *table = from->cursor.table;
    pt_list *list = from->list;
    char *text = table->ops->cell(&from->cursor, row, column, err);
    if (!text) return err->status;
    const bool is_string = stored_type(table) == PT_STRING;
    const pt_type type = is_string ? PT_STRING : type_of(text, from->kind, table->survey.decimal);
    char *comma = type == PT_FLOAT64 ? strchr(text, ',') : NULL;
    if (comma) *comma = '.';
    double value = 0;
    if (type == PT_FLOAT64) pt_number_parse(text, '.', &value);
    const char *fault = is_string && !*text ? NULL : find_fault(from, text, type, value);
    const size_t bytes = strlen(text) + 1;
    note_value(from, row, column, text, type, value);
    if (fault) {
        pt_error_set(err, PT_EDATA, "%s %s", place_of(from, row, column).text, fault);
    } else if (!pt_grow(&list->text, &list->capacity, list->bytes + bytes, 1, err)) {
        memcpy(list->text + list->bytes, text, bytes);
        list->bytes += bytes;
        list->count++;
        list->type = (pt_type)pt_max(list->type, type);
    }
    free(text);
    return err->status;
}

static void add_table(collector *from, const pt_table *table, pt_error *err) {
    const bool ids = from->kind == PT_LIST_IDS;
    if (from->kind == PT_LIST_INDICES && pt_format_is_array(table->format) &&
        table->array.element.kind == PT_ELEMENT_BOOL)
        pt_error_set(err, PT_EDATA, "%s is a mask of booleans; save its indices, numpy.flatnonzero(mask)", table->name);
    if (!ids) from->list->type = (pt_type)pt_max(from->list->type, stored_type(table));
    from->cursor = (pt_cursor){.table = table};
    const int64_t per_row = lies_in_one_row(table) ? table->width : 1;
    for (int64_t row = table->dropped_rows; row < table->survey.rows && !err->status; row++)
        for (int64_t k = 0; k < per_row && !err->status; k++)
            add_cell(from, row, ids ? table->id_column : pt_table_column(table, k), err);
    pt_cursor_close(&from->cursor);
}

pt_status pt_list_read(const pt_stack *stack, pt_list_kind kind, pt_list *list, pt_error *err) {
    *list = (pt_list){.type = PT_INT64};
    collector from = {.list = list, .kind = kind};
    for (size_t i = 0; i < stack->count && !err->status; i++) add_table(&from, &stack->tables[i], err);
    if (from.missing.status && !err->status && !from.has_words && (from.has_numbers || from.has_non_finite))
        *err = from.missing;
    return err->status;
}

static const char *after(const char *text) { return text + strlen(text) + 1; }

pt_status pt_list_to_array(const pt_list *list, pt_type type, pt_array *array, pt_error *err) {
    *array = pt_vector_of(type, list->count, pt_alloc(list->count, pt_type_bytes(type), err));
    const char *text = list->text;
    for (int64_t i = 0; i < list->count && array->data && !err->status; i++, text = after(text)) {
        if (type == PT_INT64) parse_integer(text, (int64_t *)array->data + i);
        if (type == PT_FLOAT64) pt_number_parse(text, '.', (double *)array->data + i);
        if (type == PT_STRING) ((char **)array->data)[i] = pt_format(err, "%s", text);
    }
    return err->status;
}

static bool same_value(const char *a, const char *b, pt_type type) {
    if (!strcmp(a, b)) return true;
    int64_t whole_a, whole_b;
    double real_a, real_b;
    if (type == PT_INT64) return parse_integer(a, &whole_a) && parse_integer(b, &whole_b) && whole_a == whole_b;
    return type == PT_FLOAT64 && pt_number_is(a, '.', &real_a) && pt_number_is(b, '.', &real_b) && real_a == real_b;
}

int64_t pt_list_find_difference(const pt_list *a, const pt_list *b, const char **in_a, const char **in_b) {
    *in_a = a->text, *in_b = b->text;
    for (int64_t i = 0; i < a->count; i++, *in_a = after(*in_a), *in_b = after(*in_b))
        if (!same_value(*in_a, *in_b, (pt_type)pt_max(a->type, b->type))) return i;
    return -1;
}

/* ---- One number in two spellings ---- */

typedef struct {
    double value;
    const char *text;
} spelling;

static int by_value(const void *a, const void *b) {
    const spelling *x = a, *y = b;
    return x->value != y->value ? (x->value > y->value) - (x->value < y->value) : strcmp(x->text, y->text);
}

static bool has_signed_exponent(const char *text) { return strpbrk(text + 1, "+-"); } /* which only a program writes */

/* Programs differ in writing a sign, and zeros after a whole number's point, so those tell no names apart. */
bool pt_could_be_two_names(const char *a, const char *b) {
    if (has_signed_exponent(a) || has_signed_exponent(b)) return false;
    const char *texts[] = {a + strspn(a, "+-"), b + strspn(b, "+-")};
    size_t lengths[2];
    for (int k = 0; k < 2; k++) {
        const char *point = strchr(texts[k], '.');
        lengths[k] = point && !point[1 + strspn(point + 1, "0")] ? (size_t)(point - texts[k]) : strlen(texts[k]);
    }
    return lengths[0] != lengths[1] || memcmp(texts[0], texts[1], lengths[0]) != 0;
}

bool pt_lists_find_merged(const pt_list *lists, int count, pt_type type, const char *texts[2], pt_error *err) {
    int64_t most = 0, used = 0;
    for (int k = 0; k < count; k++) most += lists[k].count;
    spelling *all = pt_alloc(most, sizeof *all, err);
    if (!all) return false;
    for (int k = 0; k < count; k++) {
        const char *text = lists[k].text;
        for (int64_t i = 0; i < lists[k].count; i++, text = after(text)) {
            if (!has_signed_exponent(text) && pt_number_is(text, '.', &all[used].value)) all[used++].text = text;
        }
    }
    qsort(all, used, sizeof *all, by_value);
    bool found = false;
    for (int64_t i = 1; i < used && !found; i++) {
        texts[0] = all[i - 1].text;
        texts[1] = all[i].text;
        found = all[i - 1].value == all[i].value && pt_could_be_two_names(texts[0], texts[1]) &&
                same_value(texts[0], texts[1], type);
    }
    free(all);
    return found;
}

/* A source on its own, outside a job: how it would be read, and the indices that it holds. */
#include "batch/readers/describe.h"
#include "batch/readers/tables/array_formats.h"
#include "batch/readers/tables/csv_sample.h"
#include "batch/readers/tables/format.h"
#include "batch/readers/tables/indices.h"
#include "batch/readers/tables/list.h"
#include "core/base/memory.h"

#include <stdio.h>
#include <stdlib.h>

enum { NAMES_SHOWN = 32 };

static void describe_array(const pt_array_file *array, cJSON *facts) {
    static const char *const kinds[] = {"bool", "int", "uint", "float"};
    const pt_element element = array->element;
    char type[16] = "string";
    if (pt_element_is_number(element))
        snprintf(type, sizeof type, "%s%.0d", kinds[element.kind],
                 element.kind == PT_ELEMENT_BOOL ? 0 : 8 * (int)element.bytes);
    if (array->dataset) cJSON_AddStringToObject(facts, "dataset", array->dataset);
    cJSON_AddStringToObject(facts, "type", type);
    cJSON *shape = cJSON_AddArrayToObject(facts, "shape");
    for (int axis = 0; axis < array->axes; axis++)
        cJSON_AddItemToArray(shape, cJSON_CreateNumber((double)array->shape[axis]));
}

static void describe_delimited(const pt_table *table, cJSON *facts) {
    cJSON_AddStringToObject(facts, "delimiter", (char[]){table->delimiter, 0});
    cJSON_AddStringToObject(facts, "decimal", (char[]){table->survey.decimal, 0});
    cJSON_AddBoolToObject(facts, "header", table->header_line > 0);
    cJSON_AddNumberToObject(facts, "first_row_on_line", (double)table->start.number);
    if (!table->names) return;
    cJSON *names = cJSON_AddArrayToObject(facts, "names");
    for (int64_t k = 0; k < pt_min(table->width, NAMES_SHOWN); k++)
        cJSON_AddItemToArray(names, cJSON_CreateString(table->names[pt_table_column(table, k)]));
    if (table->width > NAMES_SHOWN) cJSON_AddItemToArray(names, cJSON_CreateString("..."));
}

/* Reads every value, so that what a job would refuse as unreadable is found here. */
static pt_status try_reading(const pt_table *table, pt_error *err) {
    pt_cursor cursor = {.table = table};
    for (int64_t row = 0; row < table->survey.rows && !err->status; row++)
        if (pt_table_is_sparse(table))
            pt_cursor_read_entries(&cursor, row, err);
        else
            pt_cursor_read(&cursor, row, err);
    pt_cursor_close(&cursor);
    return err->status;
}

static pt_status pick_none(pt_table *table, size_t room, pt_error *err) {
    free(table->picked);
    table->picked = pt_alloc(room, sizeof *table->picked, err);
    table->width = 0;
    return err->status;
}

/* Narrows a delimited table to the columns that start with numbers at least as often as not. */
static pt_status pick_numbers(pt_table *table, pt_error *err) {
    pt_sample sample = {0};
    if (!pick_none(table, table->survey.columns, err)) pt_sample_take(&sample, table, err);
    for (int64_t column = 0; column < table->survey.columns && !err->status; column++) {
        int lead = 0;
        for (const pt_sample_row *row = sample.rows; row < sample.rows + sample.count; row++)
            if (row->line.position.offset >= table->start.offset)
                lead += pt_sample_number(pt_sample_cell(row, table->margin + column), &(double){0}) ? 1 : -1;
        if (lead >= 0) table->picked[table->width++] = column;
    }
    pt_sample_free(&sample);
    return err->status;
}

/* Columns of words are fine, as a job may declare them. A cell that no job could read is an error. */
static pt_status check_text(pt_table *table, cJSON *facts, pt_error *err) {
    if (pt_table_is_sparse(table)) return try_reading(table, err);
    pt_error problem = {0};
    if (!try_reading(table, &problem)) return PT_OK;
    cJSON_AddStringToObject(facts, "as_features", problem.message);
    return pick_numbers(table, err) ? err->status : try_reading(table, err);
}

static void describe_stack(const pt_stack *stack, cJSON *facts) {
    const pt_table *table = &stack->tables[0];
    cJSON_AddStringToObject(facts, "format", pt_format_name(table->format));
    cJSON_AddNumberToObject(facts, "rows", (double)stack->rows);
    cJSON_AddNumberToObject(facts, "columns", (double)stack->width);
    if (pt_table_is_sparse(table)) cJSON_AddNumberToObject(facts, "nonzeros", (double)table->survey.nonzeros);
    if (table->ops == &pt_matrix_table && table->array.dataset)
        cJSON_AddStringToObject(facts, "dataset", table->array.dataset);
    if (table->ops == &pt_array_table)
        describe_array(&table->array, facts);
    else if (table->ops != &pt_matrix_table)
        cJSON_AddBoolToObject(facts, "gzip", table->compressed);
    if (table->delimiter) describe_delimited(table, facts);
    if (table->format == PT_FORMAT_LIBSVM) {
        cJSON_AddNumberToObject(facts, "first_index", !table->survey.zero_based);
        cJSON_AddBoolToObject(facts, "labels", !table->survey.unlabelled);
    }
    if (table->warning) cJSON_AddStringToObject(facts, "warning", table->warning);
}

/* Numbers between blanks would also pass for labels, which may have spaces. */
static bool has_numbers_between_blanks(const pt_source *source) {
    pt_error refusal = {0};
    pt_stack stack;
    pt_sample sample = {0};
    const bool numbers = !pt_stack_open(&stack, source, PT_AS_FEATURES, 0, &refusal) &&
                         stack.tables->delimiter == ' ' && !pt_sample_take(&sample, stack.tables, &refusal) &&
                         sample.rows[sample.count - 1].numbers > 1;
    pt_sample_free(&sample);
    pt_stack_close(&stack);
    return numbers;
}

/* Returns whether the source is one column with words in it, which can only be labels. */
static bool describe_words(const pt_source *source, cJSON *facts) {
    if (has_numbers_between_blanks(source)) return false;
    pt_error refusal = {0};
    pt_stack stack;
    pt_list list = {0};
    const bool words = !pt_stack_open(&stack, source, PT_AS_LIST, 0, &refusal) && stack.tables->delimiter &&
                       stack.tables->width == 1 && !pt_table_survey(stack.tables, &refusal) &&
                       !pt_stacks_settle(&stack, 1, &refusal) &&
                       !pt_list_read(&stack, PT_LIST_LABELS, &list, &refusal) && list.type == PT_STRING;
    if (words) {
        describe_stack(&stack, facts);
        cJSON_AddStringToObject(facts, "type", "string");
    }
    free(list.text);
    pt_stack_close(&stack);
    return words;
}

/* Returns whether the file is one of several datasets, or an array that is no table of features. */
static bool describe_other_array(const pt_shard *shard, pt_file_format format, cJSON *facts, pt_error *err) {
    if (format == PT_FORMAT_HDF5 && !shard->dataset) {
        cJSON *names = cJSON_CreateArray();
        if (!pt_hdf5_list(shard->file, names, err) && cJSON_GetArraySize(names) > 1) {
            cJSON_AddStringToObject(facts, "format", pt_format_name(format));
            cJSON_AddItemToObject(facts, "datasets", names);
            pt_error advice = {0};
            pt_array_file array;
            if (pt_array_file_open(&array, shard, &advice))
                cJSON_AddStringToObject(facts, "as_features", advice.message);
            pt_array_file_close(&array);
            return true;
        }
        cJSON_Delete(names);
    }
    pt_array_file array;
    const bool other =
        !pt_array_file_open(&array, shard, err) && (array.axes > 2 || !pt_element_is_number(array.element));
    if (other) {
        cJSON_AddStringToObject(facts, "format", pt_format_name(format));
        cJSON_AddNumberToObject(facts, "rows", (double)array.shape[0]);
        describe_array(&array, facts);
    }
    pt_array_file_close(&array);
    return other;
}

pt_status pt_shard_describe(pt_shard shard, cJSON *facts, pt_error *err) {
    const pt_source source = {&shard, 1};
    pt_file_format format;
    if (pt_format_detect(&shard, &format, err)) return err->status;
    pt_array_file sparse = {0};
    if (format == PT_FORMAT_HDF5) pt_hdf5_find_sparse(&sparse, &shard, err);
    const bool is_array = pt_format_is_array(format) && !sparse.name;
    pt_array_file_close(&sparse);
    if (err->status) return err->status;
    if ((is_array ? describe_other_array(&shard, format, facts, err) : describe_words(&source, facts)) || err->status)
        return err->status;
    pt_stack stack;
    if (!pt_stack_prepare(&stack, &source, PT_AS_FEATURES, 0, err)) {
        describe_stack(&stack, facts);
        if (!is_array) check_text(stack.tables, facts, err);
    }
    pt_stack_close(&stack);
    return err->status;
}

pt_status pt_source_read_indices(const pt_source *source, int64_t limit, pt_array *indices, pt_error *err) {
    return pt_indices_read(source, limit, 0, indices, err);
}

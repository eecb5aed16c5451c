/* A source's tables, one below the other. */
#include "batch/readers/tables/stack.h"

#include "batch/readers/tables/number.h"
#include "batch/readers/tables/sparse.h"
#include "core/base/memory.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <xxhash.h>

pt_status pt_stack_open(pt_stack *stack, const pt_source *source, pt_table_use use, int64_t memory_bytes,
                        pt_error *err) {
    *stack = (pt_stack){.tables = pt_alloc(source->count, sizeof(pt_table), err)};
    for (; stack->count < source->count && !err->status; stack->count++)
        pt_table_open(&stack->tables[stack->count], &source->shards[stack->count], use, memory_bytes, err);
    return err->status;
}

void pt_stack_close(pt_stack *stack) {
    for (size_t i = 0; i < stack->count; i++) pt_table_close(&stack->tables[i]);
    free(stack->tables);
    *stack = (pt_stack){0};
}

pt_place pt_stack_name(const pt_stack *stack) {
    pt_place name;
    if (stack->count == 1)
        snprintf(name.text, sizeof name.text, "%.300s", stack->tables[0].name);
    else
        snprintf(name.text, sizeof name.text, "%.300s (with %zu more files)", stack->tables[0].name, stack->count - 1);
    return name;
}

static const char *picked_name(const pt_table *table, int64_t k) { return table->names[pt_table_column(table, k)]; }

static uint64_t hash_of_name_set(const pt_table *table, bool any_case) {
    uint64_t sum = 0;
    for (int64_t k = 0; k < table->width; k++) {
        char name[256];
        size_t length = 0;
        for (const char *at = picked_name(table, k); *at && length < sizeof name; at++)
            name[length++] = any_case ? (char)tolower((unsigned char)*at) : *at;
        sum += XXH3_64bits(name, length);
    }
    return sum;
}

/* Letter case is ignored, unless it alone tells the columns apart. */
static pt_status check_names(const pt_table *first, pt_table *table, pt_error *err) {
    const bool same_set = hash_of_name_set(first, false) == hash_of_name_set(table, false);
    int64_t k = 0;
    while (k < table->width && !(same_set ? strcmp : strcasecmp)(picked_name(first, k), picked_name(table, k))) k++;
    if (k == table->width) return PT_OK;
    if (hash_of_name_set(first, true) == hash_of_name_set(table, true))
        return pt_fail(
            err, PT_EDATA,
            "%s has the columns of %s in another order, with \"%.60s\" for \"%.60s\"; list their names in \"columns\"",
            table->name, first->name, picked_name(table, k), picked_name(first, k));
    return pt_table_warn(table, err,
                         " has the column \"%.60s\" where %s has \"%.60s\", and they are read as one bin; "
                         "if they are not, list the names in \"columns\"",
                         picked_name(table, k), first->name, picked_name(first, k));
}

/* Names such as wavelengths or years make a header that nothing in its own file tells from a row. */
static bool starts_with_names(const pt_table *table, const pt_table *named) {
    double name;
    if (!table->delimiter || table->shard->header || !pt_number_is(picked_name(named, 0), '.', &name)) return false;
    pt_cursor cursor = {.table = table};
    const double *row = pt_cursor_read(&cursor, 0, &(pt_error){0});
    int64_t k = 0;
    while (row && k < table->width && pt_number_is(picked_name(named, k), '.', &name) && name == row[k]) k++;
    pt_cursor_close(&cursor);
    return k == table->width;
}

static pt_status check_columns(const pt_stack *stacks, size_t count, pt_error *err) {
    const pt_table *first = NULL, *first_named = NULL;
    PT_EACH_TABLE (table, stacks, count) {
        if (table->use != PT_AS_FEATURES) continue;
        if (!first) first = table;
        if (table->width != first->width)
            return pt_fail(err, PT_EDATA,
                           "%s has %lld columns but %s has %lld; a channel's files must have the same bins, so check "
                           "\"columns\", \"exclude\" and \"transpose\"",
                           table->name, (long long)table->width, first->name, (long long)first->width);
        if (table->names && first_named && check_names(first_named, table, err)) return err->status;
        if (!table->names && first_named && starts_with_names(table, first_named))
            return pt_fail(err, PT_EDATA,
                           "%s: line %lld has the names of the columns of %s, so it could be a header or an item; set "
                           "\"header\" to true or false",
                           table->name, (long long)table->start.number, first_named->name);
        if (table->names && !first_named) first_named = table;
    }
    return PT_OK;
}

static pt_status check_legends(const pt_stack *stacks, size_t count, pt_error *err) {
    const pt_table *first = NULL;
    PT_EACH_TABLE (table, stacks, count) {
        if (table->legend && !first) first = table;
        if (table->legend && table->legend != first->legend)
            pt_table_warn(table, err,
                          " has other categories than %s, or numbers them otherwise, and only the numbers are read; "
                          "save their names as strings",
                          first->name);
    }
    return err->status;
}

static pt_status add_up(pt_stack *stack, pt_error *err) {
    for (size_t i = 0; i < stack->count; i++) {
        const pt_table *first = &stack->tables[0], *table = &stack->tables[i];
        if (!table->shard->id != !first->shard->id)
            return pt_fail(err, PT_EJOB, "only one of %s and %s has \"id\"; give it for all files of a list, or none",
                           first->name, table->name);
        stack->rows += table->survey.rows;
        stack->width = table->width;
    }
    if (stack->rows <= PT_MAX_ITEMS) return PT_OK;
    return pt_fail(err, PT_EDATA, "%s has %lld rows; the limit is %d items", pt_stack_name(stack).text,
                   (long long)stack->rows, PT_MAX_ITEMS);
}

pt_status pt_stacks_settle(pt_stack *stacks, size_t count, pt_error *err) {
    PT_EACH_TABLE (table, stacks, count) {
        if (table->ops->review && table->ops->review(table, err)) return err->status;
    }
    if (pt_sparse_settle(stacks, count, err) || check_columns(stacks, count, err) || check_legends(stacks, count, err))
        return err->status;
    for (size_t i = 0; i < count && !err->status; i++) add_up(&stacks[i], err);
    return err->status;
}

pt_status pt_stack_prepare(pt_stack *stack, const pt_source *source, pt_table_use use, int64_t memory_bytes,
                           pt_error *err) {
    pt_stack_open(stack, source, use, memory_bytes, err);
    for (size_t i = 0; i < stack->count && !err->status; i++) pt_table_survey(&stack->tables[i], err);
    return err->status ? err->status : pt_stacks_settle(stack, 1, err);
}

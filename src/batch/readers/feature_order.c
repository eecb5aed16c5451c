/* Tables are paired row by row. A column of ids that the job does not declare can still show that they were sorted
 * differently: it then has the same values in both, in another order. */
#include "batch/console/console.h"
#include "batch/readers/feature_tables.h"
#include "batch/readers/tables/csv_sample.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <xxhash.h>

typedef struct {
    uint64_t in_order, in_any_order;
} column_hash;

static bool has_header(const pt_stack *stack) {
    for (size_t i = 0; i < stack->count; i++)
        if (!stack->tables[i].header_line || !stack->tables[i].names) return false;
    return stack->count > 0;
}

static int64_t column_named(const pt_table *table, const char *name) {
    for (int64_t column = 0; column < table->survey.columns; column++)
        if (!strcasecmp(table->names[column], name)) return column;
    return PT_NO_COLUMN;
}

static bool all_have(const pt_stack *stack, const char *name) {
    for (size_t i = 0; i < stack->count; i++)
        if (column_named(&stack->tables[i], name) == PT_NO_COLUMN) return false;
    return true;
}

/* A column of both that either declares as its `id`, or else that is named like one. NULL if there is none. */
static const char *shared_key(const pt_stack *a, const pt_stack *b) {
    const pt_table *table = b->tables->id_column != PT_NO_COLUMN ? b->tables : a->tables;
    const char *declared = table->id_column != PT_NO_COLUMN ? table->names[table->id_column] : NULL;
    if (declared && all_have(a, declared) && all_have(b, declared)) return declared;
    for (int64_t column = 0; column < table->survey.columns; column++) {
        const char *name = table->names[column];
        const bool is_key = pt_name_suggests_no_feature(name) || pt_name_suggests_key(name);
        if (is_key && all_have(a, name) && all_have(b, name)) return name;
    }
    return NULL;
}

static column_hash hash_column(const pt_stack *stack, const char *name, pt_error *err) {
    column_hash hash = {0};
    PT_EACH_TABLE (table, stack, 1) {
        const int64_t column = column_named(table, name);
        pt_cursor cursor = {.table = table};
        for (int64_t row = 0; row < table->survey.rows && !err->status; row++) {
            char *text = table->ops->cell(&cursor, row, column, err);
            if (!text) break;
            hash.in_order = XXH3_64bits_withSeed(text, strlen(text), hash.in_order);
            hash.in_any_order += XXH3_64bits(text, strlen(text));
            free(text);
        }
        pt_cursor_close(&cursor);
    }
    return hash;
}

static bool warn_if_sorted_differently(const pt_stack *a, const pt_stack *b, pt_error *err) {
    const bool both_declare = a->tables->shard->id && b->tables->shard->id; /* and are compared in full */
    const bool one_file =
        a->count == 1 && !memcmp(&a->tables->identity, &b->tables->identity, sizeof a->tables->identity);
    const char *key = both_declare || one_file ? NULL : shared_key(a, b);
    if (!key) return false;
    const column_hash of_a = hash_column(a, key, err);
    const column_hash of_b = hash_column(b, key, err);
    if (err->status || of_a.in_any_order != of_b.in_any_order || of_a.in_order == of_b.in_order) return false;
    pt_warn("%s has the values of the column \"%.80s\" of %s in another order, but their rows are paired by position; "
            "sort both files alike, and name that column as \"id\" in each",
            pt_stack_name(b).text, key, pt_stack_name(a).text);
    return true;
}

pt_status pt_feature_tables_check_order(const pt_feature_tables *tables, pt_error *err) {
    for (pt_item_set set = PT_TRAIN_SET; set < PT_SET_COUNT; set++) {
        const pt_stack *first = NULL;
        for (size_t pair = 0; pair < pt_pair_count(tables) && !err->status; pair++) {
            const pt_stack *stack = &tables->stacks[pair][set];
            if (!has_header(stack)) continue;
            if (!first)
                first = stack;
            else if (warn_if_sorted_differently(first, stack, err))
                break;
        }
    }
    return err->status;
}

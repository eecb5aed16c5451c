/* One value an item, from any format: labels, ids or indices. */
#pragma once

#include "batch/readers/tables/stack.h"
#include "core/base/array.h"

typedef enum { PT_LIST_LABELS, PT_LIST_IDS, PT_LIST_INDICES } pt_list_kind;

/* The values are kept as text until all files have had their say on the type. It starts as {0}; free `text`. */
typedef struct {
    int64_t count;
    pt_type type; /* the first of PT_INT64, PT_FLOAT64 and PT_STRING that holds them all */
    size_t bytes, capacity;
    char *text; /* one after another, each with its zero byte */
} pt_list;

/* How many values a stack opened as a list has. Each table must be one column, or one row. */
pt_status pt_list_count(const pt_stack *stack, int64_t *count, pt_error *err);

/* Drops as many doubtful rows from each table that has some, if that makes up the excess of values exactly. */
bool pt_list_drop_headers(pt_stack *stack, int64_t excess);

/* Ids come from each table's `id`. Labels may also come from LIBSVM files that were opened as features. */
pt_status pt_list_read(const pt_stack *stack, pt_list_kind kind, pt_list *list, pt_error *err);

/* `type` is the list's or a later one. */
pt_status pt_list_to_array(const pt_list *list, pt_type type, pt_array *array, pt_error *err);

/* An id is a name: 007, -0 and 1.10 stay as they are written. So does an integer too long for 64 bits. */
bool pt_id_is_number(const char *text);

/* Whether two texts of one number could be meant as different names, as "1.1" and "1.10", or "01" and "1", could. */
bool pt_could_be_two_names(const char *a, const char *b);

/* Among lists of numbers of this type, two such texts. Returns whether there are any. */
bool pt_lists_find_merged(const pt_list *lists, int count, pt_type type, const char *texts[2], pt_error *err);

/* The first place at which two lists of one length differ, with their values there; −1 if none. */
int64_t pt_list_find_difference(const pt_list *a, const pt_list *b, const char **in_a, const char **in_b);

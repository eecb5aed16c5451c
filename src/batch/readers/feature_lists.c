/* A kernel job's labels, ids, weights and folds. Rank 0 reads them, and checks that all sources that have them agree.
 */
#include "batch/console/console.h"
#include "batch/readers/feature_tables.h"
#include "batch/readers/tables/list.h"
#include "core/base/memory.h"

#include <stdlib.h>
#include <string.h>

static bool has_ids(const pt_stack *stack) { return stack->count && stack->tables[0].shard->id; }

static bool has_own_labels(const pt_stack *stack) {
    for (size_t i = 0; i < stack->count; i++)
        if (stack->tables[i].format != PT_FORMAT_LIBSVM || stack->tables[i].survey.unlabelled) return false;
    return stack->count > 0;
}

static void compare(const pt_stack *stack, pt_list_kind kind, const pt_stack *first, const pt_list *first_list,
                    pt_error *err) {
    pt_list list;
    const char *value = NULL, *first_value = NULL;
    const int64_t row =
        pt_list_read(stack, kind, &list, err) ? -1 : pt_list_find_difference(&list, first_list, &value, &first_value);
    if (row >= 0)
        pt_error_set(
            err, PT_EDATA,
            "%s: row %lld (from 0) has the %s \"%.80s\", but in %s it has \"%.80s\"; put the rows in the same order%s",
            pt_stack_name(stack).text, (long long)row, kind == PT_LIST_IDS ? "id" : "label", value,
            pt_stack_name(first).text, first_value, kind == PT_LIST_IDS ? "" : ", or give \"labels\"");
    free(list.text);
}

static void read_list(pt_feature_tables *tables, pt_item_set set, pt_list_kind kind, pt_list *list, pt_error *err) {
    const pt_stack *labels = &pt_list_stacks(tables, PT_LABELS)[set], *first = NULL;
    if (kind == PT_LIST_LABELS && labels->count) {
        pt_list_read(labels, kind, list, err);
        return;
    }
    for (size_t pair = 0; pair < pt_pair_count(tables) && !err->status; pair++) {
        const pt_stack *stack = &tables->stacks[pair][set];
        if (!(kind == PT_LIST_IDS ? has_ids(stack) : has_own_labels(stack))) continue;
        if (first)
            compare(stack, kind, first, list, err);
        else
            pt_list_read(first = stack, kind, list, err);
    }
}

/* Collective. */
static pt_status share(pt_list *list, const pt_team *team, pt_error *err) {
    if (pt_agree(team, err)) return err->status;
    pt_team_broadcast(team, 0, list, offsetof(pt_list, text));
    if (team->rank != 0) list->text = pt_alloc(list->bytes, 1, err);
    if (!pt_agree(team, err)) pt_team_broadcast(team, 0, list->text, list->bytes);
    return err->status;
}

/* As text, "+1" and "1" would be two classes, so words among the test labels would change the training ones. */
static void check_spelt_alike(const pt_list *train, const pt_array *texts, pt_error *err) {
    pt_array numbers = {0};
    int64_t *order = pt_alloc(train->count, sizeof *order, err);
    if (!order) return;
    if (!pt_list_to_array(train, train->type, &numbers, err)) pt_array_order(&numbers, order);
    for (int64_t i = 1; i < train->count && !err->status; i++)
        if (!pt_array_compare(&numbers, order[i - 1], &numbers, order[i]) &&
            pt_array_compare(texts, order[i - 1], texts, order[i]))
            pt_error_set(err, PT_EDATA,
                         "the test labels have words, so all labels are text, and the training labels \"%.40s\" and "
                         "\"%.40s\" would be two classes; write each in one way, or give numbers as test labels",
                         ((char **)texts->data)[order[i - 1]], ((char **)texts->data)[order[i]]);
    pt_array_free(&numbers);
    free(order);
}

static void warn_if_merged(const pt_list *lists, int count, pt_type type, pt_item_list name, pt_error *err) {
    const char *texts[2];
    if (type != PT_STRING && pt_lists_find_merged(lists, count, type, texts, err))
        pt_warn("the %s \"%.40s\" and \"%.40s\" are read as one number; if they are two names, put a letter before "
                "all the %s, and else write the number in one way",
                pt_list_name(name), texts[0], texts[1], pt_list_name(name));
}

/* As R writes a missing one. Among numbers it is refused, but among words it could be North America. */
static void warn_of_missing_label(const pt_array *labels) {
    for (int64_t i = 0; labels->type == PT_STRING && i < pt_array_count(labels); i++) {
        if (strcmp(((char **)labels->data)[i], "NA") != 0) continue;
        pt_warn(
            "item %lld (from 0) has the label NA, which is read as a class; drop the rows whose labels are missing, "
            "or rename the class",
            (long long)i);
        return;
    }
}

/* Collective. Both sets get the same type, so that a label means the same in each. */
static pt_status load_pair(pt_feature_tables *tables, pt_list_kind kind, pt_array *train, pt_array *test,
                           const pt_team *team, pt_error *err) {
    pt_list lists[PT_SET_COUNT] = {0};
    for (pt_item_set set = PT_TRAIN_SET; set < PT_SET_COUNT && !err->status; set++) {
        if (team->rank == 0) read_list(tables, set, kind, &lists[set], err);
        share(&lists[set], team, err);
    }
    const pt_type type = (pt_type)pt_max(lists[PT_TRAIN_SET].type, lists[PT_TEST_SET].type);
    for (pt_item_set set = PT_TRAIN_SET; set < PT_SET_COUNT && !err->status; set++)
        if (lists[set].count) pt_list_to_array(&lists[set], type, set == PT_TRAIN_SET ? train : test, err);
    if (!err->status && kind == PT_LIST_LABELS && type == PT_STRING && lists[PT_TRAIN_SET].type != type)
        check_spelt_alike(&lists[PT_TRAIN_SET], train, err);
    if (!err->status && kind == PT_LIST_LABELS && team->rank == 0)
        warn_if_merged(lists, PT_SET_COUNT, type, PT_LABELS, err);
    if (!err->status && kind == PT_LIST_LABELS && lists[PT_TRAIN_SET].count) warn_of_missing_label(train);
    free(lists[PT_TRAIN_SET].text);
    free(lists[PT_TEST_SET].text);
    return pt_agree(team, err);
}

/* Collective. */
static pt_status load_one(pt_feature_tables *tables, pt_item_list name, pt_array *array, const pt_team *team,
                          pt_error *err) {
    const pt_stack *stack = pt_list_stacks(tables, name);
    if (!stack->count) return PT_OK;
    pt_list list = {0};
    if (team->rank == 0) pt_list_read(stack, PT_LIST_LABELS, &list, err);
    if (!share(&list, team, err)) pt_list_to_array(&list, list.type, array, err);
    if (!err->status && name == PT_FOLDS && team->rank == 0) warn_if_merged(&list, 1, list.type, name, err);
    free(list.text);
    return pt_agree(team, err);
}

pt_status pt_features_load_lists(pt_features *features, const pt_team *team, pt_error *err) {
    pt_feature_tables *tables = features->tables;
    if (team->rank == 0) pt_feature_tables_check_order(tables, err);
    PT_TRY(pt_agree(team, err));
    PT_TRY(load_pair(tables, PT_LIST_IDS, &features->train_ids, &features->test_ids, team, err));
    PT_TRY(load_pair(tables, PT_LIST_LABELS, &features->train_labels, &features->test_labels, team, err));
    PT_TRY(load_one(tables, PT_SAMPLE_WEIGHTS, &features->sample_weights, team, err));
    return load_one(tables, PT_FOLDS, &features->folds, team, err);
}

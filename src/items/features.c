/* A kernel job's inputs: opening its sources, and checking their shapes against each other. */
#include "items/features.h"

#include "base/log.h"
#include "base/memory.h"
#include "items/describe.h"
#include "items/feature_tables.h"
#include "items/tables/list.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_WARNINGS = 8 };

static pt_status open_stacks(pt_features *features, const pt_job_kernel *job, pt_error *err) {
    const size_t pairs = job->channel_count + 1;
    features->bins = pt_alloc(job->channel_count, sizeof *features->bins, err);
    pt_feature_tables *tables = features->tables = pt_alloc(1, sizeof *tables + pairs * sizeof *tables->stacks, err);
    if (!features->bins || !tables) return PT_ENOMEM;
    tables->channel_count = job->channel_count;
    for (size_t c = 0; c < job->channel_count; c++)
        if (pt_stack_open(&tables->stacks[c][PT_TRAIN_SET], &job->channels[c].train, PT_AS_FEATURES, err) ||
            pt_stack_open(&tables->stacks[c][PT_TEST_SET], &job->channels[c].test, PT_AS_FEATURES, err))
            return err->status;
    if (pt_stack_open(&pt_label_stacks(tables)[PT_TRAIN_SET], &job->train_labels, PT_AS_LIST, err)) return err->status;
    return pt_stack_open(&pt_label_stacks(tables)[PT_TEST_SET], &job->test_labels, PT_AS_LIST, err);
}

/* Collective. Rank r surveys table r of the batch, and tells the others. */
static pt_status survey_batch(pt_table **batch, int count, const pt_team *team, pt_error *err) {
    if (team->rank < count) pt_table_survey(batch[team->rank], err);
    if (pt_agree(team, err)) return err->status;
    for (int rank = 0; rank < count; rank++) {
        pt_table *table = batch[rank];
        pt_broadcast(team, rank, &table->survey, sizeof table->survey);
        if (rank != team->rank) table->marks = pt_alloc(table->survey.mark_count, sizeof(pt_mark), err);
    }
    if (pt_agree(team, err)) return err->status;
    for (int rank = 0; rank < count; rank++)
        pt_broadcast(team, rank, batch[rank]->marks, batch[rank]->survey.mark_count * sizeof(pt_mark));
    return PT_OK;
}

static pt_status survey_tables(pt_feature_tables *tables, const pt_team *team, pt_error *err) {
    pt_table **batch = pt_alloc(team->size, sizeof(pt_table *), err);
    int count = 0;
    pt_agree(team, err);
    for (size_t pair = 0; pair <= tables->channel_count; pair++)
        for (const pt_stack *stack = tables->stacks[pair]; stack < tables->stacks[pair] + PT_SET_COUNT; stack++)
            for (size_t i = 0; i < stack->count && !err->status; i++) {
                batch[count++] = &stack->tables[i];
                if (count == team->size) survey_batch(batch, count, team, err), count = 0;
            }
    if (!err->status) survey_batch(batch, count, team, err);
    free(batch);
    return err->status;
}

static pt_status refuse_rows(const pt_stack *stack, int64_t count, const char *unit, const pt_stack *first,
                             pt_error *err) {
    const pt_table *table = &stack->tables[0], *first_table = &first->tables[0];
    const char *hint = "";
    if (llabs(count - first->rows) == 1 && (table->delimiter || first_table->delimiter))
        hint = "; if a header was misjudged, set \"header\"";
    else if (stack->width == first->rows || first->width == count || first->width == stack->width)
        hint = table->delimiter || first_table->delimiter ? "" : "; if items are stored as columns, set \"transpose\"";
    return pt_fail(err, PT_EDATA, "%s has %lld %s but %s has %lld rows; they must hold the same items%s",
                   pt_stack_name(stack).text, (long long)count, unit, pt_stack_name(first).text, (long long)first->rows,
                   hint);
}

static pt_status check_labels(pt_stack *labels, const pt_stack *first, pt_error *err) {
    int64_t count;
    if (!labels->count || pt_list_count(labels, &count, err)) return err->status;
    if (pt_list_drop_headers(labels, count - first->rows))
        pt_warn("%s has %lld rows for %lld items, so what stands first is taken as a header; delete any title, and "
                "set \"header\" to confirm",
                pt_stack_name(labels).text, (long long)count, (long long)first->rows);
    else if (count != first->rows)
        return refuse_rows(labels, count, "labels", first, err);
    return PT_OK;
}

static pt_status check_rows(pt_feature_tables *tables, pt_item_set set, const char *job_path, pt_error *err) {
    const pt_stack *first = &tables->stacks[0][set];
    for (size_t pair = 1; pair <= tables->channel_count; pair++) {
        const pt_stack *stack = &tables->stacks[pair][set];
        const bool is_channel = pair < tables->channel_count;
        if (stack->count ? !first->count : first->count && is_channel)
            return pt_fail(err, PT_EJOB, "%s: give \"test\" for every channel, or else for none and for no labels",
                           job_path);
        if (is_channel && stack->rows != first->rows) return refuse_rows(stack, stack->rows, "rows", first, err);
    }
    return check_labels(&pt_label_stacks(tables)[set], first, err);
}

/* A file that several channels read is likely to give each the same warning. */
static void print_warnings(const pt_feature_tables *tables) {
    const char *printed[MOST_WARNINGS];
    int count = 0;
    for (size_t pair = 0; pair <= tables->channel_count; pair++)
        PT_EACH_TABLE(table, tables->stacks[pair], PT_SET_COUNT) {
            bool is_new = table->warning;
            for (int i = 0; i < count && is_new; i++) is_new = strcmp(printed[i], table->warning) != 0;
            if (!is_new) continue;
            if (count == MOST_WARNINGS) {
                pt_warn("%s and perhaps other files have warnings too, which show once those above are dealt with",
                        table->name);
                return;
            }
            pt_warn("%s", printed[count++] = table->warning);
        }
}

static pt_status settle_shapes(pt_features *features, const pt_job *job, pt_error *err) {
    pt_feature_tables *tables = features->tables;
    size_t record_bytes = 0;
    for (size_t pair = 0; pair <= tables->channel_count; pair++)
        if (pt_stacks_settle(tables->stacks[pair], PT_SET_COUNT, err)) return err->status;
    for (size_t c = 0; c < tables->channel_count; c++) {
        features->bins[c] = tables->stacks[c][PT_TRAIN_SET].width;
        record_bytes += features->bins[c] * pt_real_bytes(job->precision);
    }
    const pt_stack *first = tables->stacks[0];
    features->train = (pt_items){.name = "train", .count = first[PT_TRAIN_SET].rows, .record_bytes = record_bytes};
    features->test = (pt_items){.name = "test", .count = first[PT_TEST_SET].rows, .record_bytes = record_bytes};
    if (check_rows(tables, PT_TRAIN_SET, job->path, err) || check_rows(tables, PT_TEST_SET, job->path, err))
        return err->status;
    print_warnings(tables);
    return PT_OK;
}

static pt_status read_test_columns(pt_features *features, const pt_job *job, pt_error *err) {
    const pt_integers list = job->kernel.test_columns;
    const int64_t limit = features->train.count;
    if (job->kernel.test_columns_source.count)
        return pt_source_read_indices(&job->kernel.test_columns_source, limit, &features->test_columns, err);
    for (size_t i = 0; i < list.count; i++)
        if (list.values[i] < 0 || list.values[i] >= limit)
            return pt_fail(err, PT_EJOB, "%s: \"test_columns\" has %lld, but the %lld training items count from 0",
                           job->path, (long long)list.values[i], (long long)limit);
    const pt_array given = pt_vector_of(PT_INT64, (int64_t)list.count, list.values);
    return list.count ? pt_array_copy(&given, &features->test_columns, err) : PT_OK;
}

pt_status pt_features_open(pt_features *features, const pt_job *job, const pt_team *team, pt_error *err) {
    *features = (pt_features){0};
    open_stacks(features, &job->kernel, err);
    if (pt_agree(team, err) || survey_tables(features->tables, team, err)) return err->status;
    if (!settle_shapes(features, job, err)) read_test_columns(features, job, err);
    return pt_agree(team, err);
}

pt_status pt_features_load(pt_features *features, const pt_job *job, const pt_team *team, pt_space *space,
                           pt_error *err) {
    if (pt_features_load_lists(features, team, err) ||
        pt_features_load_records(features, PT_TRAIN_SET, job, team, space, err))
        return err->status;
    return features->test.count ? pt_features_load_records(features, PT_TEST_SET, job, team, space, err) : PT_OK;
}

void pt_features_free(pt_features *features) {
    for (size_t pair = 0; features->tables && pair <= features->tables->channel_count; pair++)
        for (int set = 0; set < PT_SET_COUNT; set++) pt_stack_close(&features->tables->stacks[pair][set]);
    free(features->tables);
    free(features->bins);
    pt_items_free(&features->train);
    pt_items_free(&features->test);
    pt_array_free(&features->train_labels);
    pt_array_free(&features->test_labels);
    pt_array_free(&features->train_ids);
    pt_array_free(&features->test_ids);
    pt_array_free(&features->test_columns);
    *features = (pt_features){0};
}

/* A kernel job's inputs: opening its sources, and checking their shapes against each other. */
#include "batch/readers/features.h"

#include "batch/console/console.h"
#include "batch/readers/feature_sparse.h"
#include "batch/readers/tables/indices.h"
#include "batch/readers/tables/list.h"
#include "core/base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_WARNINGS = 8, MOST_NOTES = 16 };

static pt_status open_stacks(pt_features *features, const pt_job *job, pt_error *err) {
    const pt_job_kernel *kernel = &job->kernel;
    const size_t pairs = kernel->channel_count + PT_LIST_COUNT;
    features->bins = pt_alloc(kernel->channel_count, sizeof *features->bins, err);
    pt_feature_tables *tables = features->tables = pt_alloc(1, sizeof *tables + pairs * sizeof *tables->stacks, err);
    if (!features->bins || !tables) return PT_ENOMEM;
    tables->channel_count = kernel->channel_count;
    for (size_t c = 0; c < kernel->channel_count; c++) {
        const pt_source sources[] = {kernel->channels[c].train, kernel->channels[c].test};
        for (pt_item_set set = PT_TRAIN_SET; set < PT_SET_COUNT; set++)
            PT_TRY(pt_stack_open(&tables->stacks[c][set], &sources[set], PT_AS_FEATURES, job->memory_bytes, err));
    }
    const pt_source lists[PT_LIST_COUNT][PT_SET_COUNT] = {[PT_LABELS] = {kernel->train_labels, kernel->test_labels},
                                                          [PT_SAMPLE_WEIGHTS] = {kernel->svm.sample_weight},
                                                          [PT_FOLDS] = {kernel->svm.folds}};
    for (pt_item_list list = PT_LABELS; list < PT_LIST_COUNT; list++)
        for (pt_item_set set = PT_TRAIN_SET; set < PT_SET_COUNT; set++)
            PT_TRY(pt_stack_open(&pt_list_stacks(tables, list)[set], &lists[list][set], PT_AS_LIST, job->memory_bytes,
                                 err));
    return pt_feature_tables_leave_out_labels(tables, err);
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

static pt_status check_list(pt_stack *list, const char *unit, const pt_stack *first, pt_error *err) {
    int64_t count;
    if (!list->count || pt_list_count(list, &count, err)) return err->status;
    if (pt_list_drop_headers(list, count - first->rows))
        pt_warn("%s has %lld rows for %lld items, so what stands first is taken as a header; delete any title, and "
                "set \"header\" to confirm",
                pt_stack_name(list).text, (long long)count, (long long)first->rows);
    else if (count != first->rows)
        return refuse_rows(list, count, unit, first, err);
    return PT_OK;
}

static pt_status check_rows(pt_feature_tables *tables, pt_item_set set, const char *job_path, pt_error *err) {
    const pt_stack *first = &tables->stacks[0][set];
    for (size_t pair = 1; pair < pt_pair_count(tables); pair++) {
        const pt_stack *stack = &tables->stacks[pair][set];
        const bool is_channel = pair < tables->channel_count;
        if (stack->count ? !first->count : first->count && is_channel)
            return pt_fail(err, PT_EJOB, "%s: give \"test\" for every channel, or else for none and for no labels",
                           job_path);
        if (is_channel && stack->rows != first->rows) return refuse_rows(stack, stack->rows, "rows", first, err);
    }
    for (pt_item_list list = PT_LABELS; list < PT_LIST_COUNT; list++)
        PT_TRY(check_list(&pt_list_stacks(tables, list)[set], pt_list_name(list), first, err));
    return PT_OK;
}

/* A file that several channels read is likely to give each the same warning. */
static void print_warnings(const pt_feature_tables *tables) {
    const char *printed[MOST_WARNINGS];
    int count = 0;
    for (size_t pair = 0; pair < pt_pair_count(tables); pair++)
        PT_EACH_TABLE (table, tables->stacks[pair], PT_SET_COUNT) {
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

static void choose_arithmetic(pt_features *features, const pt_job *job, size_t c) {
    pt_stack *stacks = features->tables->stacks[c];
    const bool sparse = pt_prefers_sparse(stacks);
    for (pt_item_set set = PT_TRAIN_SET; set < PT_SET_COUNT; set++) {
        const size_t at = set * features->tables->channel_count + c;
        features->sparse[at] = (pt_sparse_set){job->precision, set, .nonzeros = pt_stack_nonzeros(&stacks[set])};
        stacks[set].sparse = sparse ? &features->sparse[at] : NULL;
        features->parts[at] = (pt_item_part){stacks->width, stacks[set].sparse};
    }
    if (pt_table_is_sparse(stacks->tables) && c < MOST_NOTES)
        pt_note("channel %s has about %.3g values a row in %lld columns, and takes %s arithmetic",
                job->kernel.channels[c].name, (double)features->sparse[c].nonzeros / (double)stacks->rows,
                (long long)stacks->width, sparse ? "sparse" : "dense");
}

static pt_status shape_items(pt_features *features, const pt_job *job, pt_error *err) {
    const size_t count = features->tables->channel_count;
    features->parts = pt_alloc(PT_SET_COUNT * count, sizeof *features->parts, err);
    features->sparse = pt_alloc(PT_SET_COUNT * count, sizeof *features->sparse, err);
    if (!features->parts || !features->sparse) return PT_ENOMEM;
    size_t record_bytes = 0;
    for (size_t c = 0; c < count; c++) {
        features->bins[c] = features->tables->stacks[c][PT_TRAIN_SET].width;
        choose_arithmetic(features, job, c);
        record_bytes += pt_item_part_bytes(&features->parts[c], job->precision);
    }
    const pt_stack *first = features->tables->stacks[0];
    features->train =
        (pt_items){"train", first[PT_TRAIN_SET].rows, record_bytes, .parts = features->parts, .part_count = count};
    features->test = (pt_items){"test", first[PT_TEST_SET].rows, record_bytes, .parts = features->parts + count,
                                .part_count = count};
    return PT_OK;
}

static pt_status settle_shapes(pt_features *features, const pt_job *job, pt_error *err) {
    pt_feature_tables *tables = features->tables;
    for (size_t pair = 0; pair < pt_pair_count(tables); pair++)
        if (pt_stacks_settle(tables->stacks[pair], PT_SET_COUNT, err)) return err->status;
    PT_TRY(pt_features_find_categories(features, job, err));
    PT_TRY(shape_items(features, job, err));
    if (check_rows(tables, PT_TRAIN_SET, job->path, err) || check_rows(tables, PT_TEST_SET, job->path, err))
        return err->status;
    print_warnings(tables);
    return PT_OK;
}

static pt_status read_test_columns(pt_features *features, const pt_job *job, pt_error *err) {
    const pt_integers list = job->kernel.test_columns;
    const int64_t limit = features->train.count;
    if (job->kernel.test_columns_source.count)
        return pt_indices_read(&job->kernel.test_columns_source, limit, job->memory_bytes, &features->test_columns,
                               err);
    for (size_t i = 0; i < list.count; i++)
        if (list.values[i] < 0 || list.values[i] >= limit)
            return pt_fail(err, PT_EJOB, "%s: \"test_columns\" has %lld, but the %lld training items count from 0",
                           job->path, (long long)list.values[i], (long long)limit);
    const pt_array given = pt_vector_of(PT_INT64, (int64_t)list.count, list.values);
    return list.count ? pt_array_copy(&given, &features->test_columns, err) : PT_OK;
}

pt_status pt_features_open(pt_features *features, const pt_job *job, const pt_team *team, pt_error *err) {
    *features = (pt_features){0};
    open_stacks(features, job, err);
    if (pt_agree(team, err) || pt_feature_tables_count(features->tables, job->output, team, err)) return err->status;
    if (!settle_shapes(features, job, err)) read_test_columns(features, job, err);
    PT_TRY(pt_agree(team, err));
    return job->kernel.svm.wanted ? pt_features_load_lists(features, team, err) : PT_OK; /* the classes size it */
}

pt_status pt_features_load(pt_features *features, const pt_job *job, const pt_team *team, pt_space *space,
                           pt_error *err) {
    if (!job->kernel.svm.wanted) PT_TRY(pt_features_load_lists(features, team, err));
    PT_TRY(pt_features_find_moments(features, team, err));
    PT_TRY(pt_features_load_records(features, PT_TRAIN_SET, job, team, space, err));
    PT_TRY_TOGETHER(team, team->rank == 0 ? pt_features_check_labels(features, job, err) : PT_OK);
    if (features->test.count) PT_TRY(pt_features_load_records(features, PT_TEST_SET, job, team, space, err));
    if (team->rank == 0) pt_features_check_columns(features, job, err);
    for (size_t c = 0; c < features->tables->channel_count && !job->reuse; c++) /* `reuse` may read them again */
        PT_EACH_TABLE (table, features->tables->stacks[c], PT_SET_COUNT) pt_sparse_set_free(&table->matrix);
    return pt_agree(team, err);
}

void pt_features_free(pt_features *features) {
    for (size_t pair = 0; features->tables && pair < pt_pair_count(features->tables); pair++)
        for (int set = 0; set < PT_SET_COUNT; set++) pt_stack_close(&features->tables->stacks[pair][set]);
    for (size_t c = 0; features->tables && features->encodings && c < features->tables->channel_count; c++)
        pt_encoding_free(&features->encodings[c]);
    for (size_t i = 0; features->tables && features->sparse && i < PT_SET_COUNT * features->tables->channel_count; i++)
        pt_sparse_set_free(&features->sparse[i]);
    free(features->sparse);
    free(features->parts);
    free(features->encodings);
    free(features->tables);
    free(features->bins);
    pt_items_free(&features->train);
    pt_items_free(&features->test);
    pt_array_free(&features->train_labels);
    pt_array_free(&features->test_labels);
    pt_array_free(&features->train_ids);
    pt_array_free(&features->test_ids);
    pt_array_free(&features->sample_weights);
    pt_array_free(&features->folds);
    pt_array_free(&features->test_columns);
    *features = (pt_features){0};
}

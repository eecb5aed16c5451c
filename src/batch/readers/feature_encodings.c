/* Learning each channel's encoding. Rank 0 finds the means, so that their bits do not depend on the number of ranks. */
#include "batch/console/console.h"
#include "batch/readers/feature_tables.h"
#include "batch/readers/spellings.h"
#include "core/base/memory.h"

pt_status pt_features_find_categories(pt_features *features, const pt_job *job, pt_error *err) {
    pt_feature_tables *tables = features->tables;
    features->encodings = pt_alloc(tables->channel_count, sizeof *features->encodings, err);
    if (!features->encodings) return PT_ENOMEM;
    for (size_t c = 0; c < tables->channel_count; c++) {
        PT_TRY(pt_categories_learn(tables->stacks[c], PT_SET_COUNT, &features->encodings[c], err));
        PT_TRY(pt_moments_prepare(tables->stacks[c], &job->kernel.channels[c], &features->encodings[c], err));
    }
    return PT_OK;
}

static void share(const pt_team *team, pt_array *array) {
    if (array->data) pt_team_broadcast(team, 0, array->data, array->shape[0] * sizeof(double));
}

pt_status pt_features_find_moments(pt_features *features, const pt_team *team, pt_error *err) {
    const size_t count = features->tables->channel_count;
    for (size_t c = 0; c < count && team->rank == 0 && !err->status; c++)
        pt_moments_learn(features->tables->stacks[c], &features->encodings[c], err);
    PT_TRY(pt_agree(team, err));
    for (pt_encoding *encoding = features->encodings; encoding < features->encodings + count; encoding++) {
        share(team, &encoding->fill);
        share(team, &encoding->mean);
        share(team, &encoding->scale);
    }
    return PT_OK;
}

static pt_status warn_of_spellings(const pt_table *table, const pt_array *categories, pt_error *err) {
    const char *const *texts = categories->data, *found[2];
    for (int64_t first = 0, end = 0; texts && first < table->width && !err->status; first = end) {
        const int64_t column = pt_table_column(table, first);
        while (end < table->width && pt_table_column(table, end) == column) end++;
        if (end - first > 1 && pt_find_two_spellings(texts + first, end - first, found, err))
            pt_warn("%s: %s has \"%.80s\" and \"%.80s\", which differ only in letter case or Unicode form, but are two "
                    "categories; if they are one, spell it in one way",
                    table->name, pt_table_column_name(table, column).text, found[0], found[1]);
    }
    return err->status;
}

pt_status pt_features_check_columns(const pt_features *features, const pt_job *job, pt_error *err) {
    for (size_t c = 0; c < features->tables->channel_count; c++) {
        const pt_stack *stacks = features->tables->stacks[c];
        PT_TRY(pt_moments_warn_of_spread(&stacks[PT_TRAIN_SET], &job->kernel.channels[c], err));
        PT_TRY(warn_of_spellings(stacks[PT_TRAIN_SET].tables, &features->encodings[c].category, err));
        PT_TRY(pt_categories_warn_of_unseen(&stacks[PT_TEST_SET], err));
    }
    return PT_OK;
}

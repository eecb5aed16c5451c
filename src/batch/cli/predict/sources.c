/* The sources that `predict` is given, opened as if they had been the test sources of the model's job. */
#include "batch/cli/predict/sources.h"

#include "batch/cli/predict/columns.h"
#include "batch/console/console.h"
#include "batch/job/parse.h"
#include "batch/readers/tables/format.h"
#include "core/base/memory.h"

#include <stdlib.h>
#include <string.h>

/* ---- What the job said of its own files ---- */

static const pt_shard *trained_shard(const pt_saved_model *model, size_t c) {
    return model->job.kernel.channels[c].train.shards;
}

static const char *dataset_of(const pt_saved_model *model, size_t c) {
    const pt_job_channel *channel = &model->job.kernel.channels[c];
    return (channel->test.count ? channel->test : channel->train).shards->dataset;
}

static const char *id_of(const pt_saved_model *model, size_t c) {
    const pt_shard *shard = trained_shard(model, c), *labels = model->job.kernel.train_labels.shards;
    return shard->id || !labels || strcmp(labels->file, shard->file) != 0 ? shard->id : labels->id;
}

/* With any ".gz". */
static const char *suffix_of(const char *path) {
    const char *name = basename(path), *dot = strrchr(name, '.');
    if (dot && !strcasecmp(dot, ".gz")) dot = memrchr(name, '.', dot - name);
    return dot ? dot + 1 : "";
}

/* A file with the training file's suffix is taken to be written as that was. */
static void inherit_format(pt_shard *shard, const pt_shard *trained) {
    const char *suffix = suffix_of(shard->file), *trained_suffix = suffix_of(trained->file);
    const size_t length = strcspn(suffix, ".");
    if (shard->format || length != strcspn(trained_suffix, ".") || strncasecmp(suffix, trained_suffix, length) != 0)
        return;
    shard->format = trained->format;
    if (!shard->transpose) shard->transpose = trained->transpose;
    if (!shard->header) shard->header = trained->header;
    if (shard->delimiter || shard->decimal) return;
    shard->delimiter = trained->delimiter;
    shard->decimal = trained->decimal;
}

/* ---- Parsing ---- */

static pt_status check_count(const pt_saved_model *model, size_t count, pt_error *err) {
    const size_t channels = model->job.kernel.channel_count;
    bool from_one_file = true;
    for (size_t c = 1; c < channels; c++)
        from_one_file &= !strcmp(trained_shard(model, c)->file, trained_shard(model, 0)->file);
    if (count == channels || (count == 1 && from_one_file)) return PT_OK;
    return pt_fail(err, PT_EUSAGE, "%s has %zu channel%s, which `pairtile info` lists; give one source for each%s",
                   model->path, channels, channels == 1 ? "" : "s",
                   from_one_file && channels > 1 ? ", or one file for all" : "");
}

static pt_status parse_sources(pt_new_items *items, const pt_saved_model *model, pt_strings sources, pt_error *err) {
    const size_t count = model->job.kernel.channel_count;
    char **sets = pt_alloc(count, sizeof *sets, err);
    if (!sets) return PT_ENOMEM;
    for (size_t c = 0; c < count; c++)
        sets[c] = pt_format(err, "channels.%zu.test=%s", c, sources.values[c % sources.count]);
    const pt_run_options changes = {.sets = (const char *const *)sets, .set_count = count};
    if (!err->status && !pt_saved_model_job(model, &changes, &items->job, err) &&
        !items->job.kernel.channels->test.count)
        pt_error_set(err, PT_EUSAGE, "a source must name a file; see `pairtile predict --help`");
    for (size_t c = 0; c < count; c++) free(sets[c]);
    free(sets);
    return err->status;
}

/* ---- Opening ---- */

/* It has what a channel's files are compared by, so that sparse files get their width and first index as in a job. */
static pt_table stand_in(const pt_saved_model *model, size_t c) {
    const pt_saved_channel *channel = &model->channels[c];
    pt_table table = {.shard = trained_shard(model, c), .name = model->path, .id_column = PT_NO_COLUMN};
    table.format = channel->first_index ? PT_FORMAT_LIBSVM : PT_FORMAT_NPY;
    table.ops = channel->first_index ? &pt_libsvm_table : &pt_array_table;
    if (channel->first_index) {
        table.survey.zero_based = *channel->first_index == 0;
        table.survey.columns = channel->file_columns - table.survey.zero_based;
        if (channel->declared_first_index) table.says_zero_based = *channel->declared_first_index ? PT_NO : PT_YES;
    } else {
        table.survey.columns = table.width = table.training_bins.count = channel->bins;
    }
    return table;
}

static pt_status name_columns(pt_table *model_table, const pt_saved_channel *channel, pt_error *err) {
    if (!channel->names || channel->first_index) return PT_OK;
    model_table->names = pt_alloc(channel->bins, sizeof *model_table->names, err);
    for (int64_t k = 0; model_table->names && k < channel->bins; k++)
        model_table->names[k] = pt_format(err, "%s", channel->names[k]);
    return err->status;
}

/* One HDF5 file for all channels has the datasets that the job read. */
static pt_status choose_dataset(pt_shard *shard, pt_file_format format, const pt_saved_model *model, size_t c,
                                pt_error *err) {
    const char *dataset = dataset_of(model, c), *first = dataset_of(model, 0);
    if (dataset && format == PT_FORMAT_HDF5 && !shard->dataset)
        shard->dataset = dataset;
    else if (dataset && first ? strcmp(dataset, first) != 0 : dataset != first)
        return pt_fail(err, PT_EUSAGE,
                       "%s was trained on several datasets; give a whole HDF5 file, or a source for each", model->path);
    return PT_OK;
}

static pt_status open_table(pt_table *table, pt_shard *shard, const pt_saved_model *model, size_t c, bool for_all,
                            pt_error *err) {
    const pt_saved_channel *channel = &model->channels[c];
    const pt_shard *trained = trained_shard(model, c);
    pt_file_format format;
    inherit_format(shard, trained);
    PT_TRY(pt_format_detect(shard, &format, err));
    if (for_all) PT_TRY(choose_dataset(shard, format, model, c, err));
    const bool shared = for_all && model->job.kernel.channel_count > 1;
    if (shared && pt_shard_picks_columns(shard))
        return pt_fail(err, PT_EUSAGE, "%s would give every channel the same columns; give a source for each",
                       shard->file);
    /* The columns that were taken from a LIBSVM file, or from a very wide one, are known only by the job's keys. */
    const bool by_keys = channel->first_index || (!channel->columns && channel->bins != channel->file_columns);
    if (format != PT_FORMAT_LIBSVM && !by_keys)
        return pt_open_like_training(table, shard, channel, id_of(model, c), shared, err);
    if (channel->encoding.category.data || (channel->columns && shared))
        return pt_fail(err, PT_EDATA,
                       "%s is sparse, but %s picks columns from a table; give a table like its training file",
                       shard->file, model->path);
    if (by_keys && !pt_shard_picks_columns(shard)) {
        shard->columns = trained->columns;
        shard->exclude = trained->exclude;
    }
    return pt_table_open(table, shard, PT_AS_FEATURES, 0, err);
}

/* Which of the bins the model has. A sparse training file's empty first column may have become a bin only now. */
static pt_stretch find_trained_bins(const pt_table *model_table, const pt_saved_channel *channel) {
    const int64_t first_index = model_table->training_columns.first + !model_table->survey.zero_based;
    const int64_t added = channel->first_index ? *channel->first_index - first_index : 0;
    return (pt_stretch){model_table->training_bins.first + added, channel->bins};
}

static pt_status open_channel(pt_new_items *items, const pt_saved_model *model, size_t c, bool for_all, pt_error *err) {
    const pt_saved_channel *channel = &model->channels[c];
    const pt_source *source = &items->job.kernel.channels[c].test;
    pt_stack *stacks = items->tables->stacks[c], *stack = &stacks[PT_TEST_SET];
    pt_table *model_table = stacks[PT_TRAIN_SET].tables = pt_alloc(1, sizeof(pt_table), err);
    stack->tables = pt_alloc(source->count, sizeof(pt_table), err);
    if (!model_table || !stack->tables) return PT_ENOMEM;
    *model_table = stand_in(model, c);
    stacks[PT_TRAIN_SET].count = 1;
    stack->count = source->count;
    PT_TRY(name_columns(model_table, channel, err));
    for (size_t i = 0; i < source->count; i++) {
        PT_TRY(open_table(&stack->tables[i], &source->shards[i], model, c, for_all, err));
        PT_TRY(pt_table_survey(&stack->tables[i], err));
    }
    PT_TRY(pt_stacks_settle(stacks, PT_SET_COUNT, err));
    const pt_stretch trained = find_trained_bins(model_table, channel);
    if (trained.first < 0 || trained.first + trained.count > stack->width)
        return pt_fail(err, PT_EDATA, "%s has %lld columns, but the model took %lld; check \"columns\"",
                       pt_stack_name(stack).text, (long long)stack->width, (long long)channel->bins);
    if (model_table->warning) pt_warn("the training file of %s", model_table->warning);
    PT_EACH_TABLE (table, stack, 1) {
        table->encoding = &channel->encoding;
        table->may_have_gaps = false;
        if (channel->encoding.fill.data) PT_TRY(pt_table_allow_gaps(table, err));
        table->training_bins = trained;
        if (table->warning) pt_warn("%s", table->warning);
    }
    return pt_categories_warn_of_unseen(stack, err);
}

pt_status pt_new_items_open(pt_new_items *items, const pt_saved_model *model, pt_strings sources, pt_error *err) {
    *items = (pt_new_items){0};
    PT_TRY(check_count(model, sources.count, err));
    PT_TRY(parse_sources(items, model, sources, err));
    const size_t count = model->job.kernel.channel_count;
    items->tables = pt_alloc(1, sizeof *items->tables + count * sizeof *items->tables->stacks, err);
    if (!items->tables) return PT_ENOMEM;
    items->tables->channel_count = count;
    for (size_t c = 0; c < count; c++) {
        PT_TRY(open_channel(items, model, c, sources.count == 1, err));
        const pt_stack *stack = pt_new_stack(items, c), *first = pt_new_stack(items, 0);
        if (stack->rows != first->rows)
            return pt_fail(err, PT_EDATA, "%s has %lld rows but %s has %lld; they must hold the same items",
                           pt_stack_name(stack).text, (long long)stack->rows, pt_stack_name(first).text,
                           (long long)first->rows);
    }
    items->rows = pt_new_stack(items, 0)->rows;
    return PT_OK;
}

void pt_new_items_close(pt_new_items *items) {
    for (size_t c = 0; items->tables && c < items->tables->channel_count; c++)
        for (int set = 0; set < PT_SET_COUNT; set++) pt_stack_close(&items->tables->stacks[c][set]);
    free(items->tables);
    pt_job_free(&items->job);
}

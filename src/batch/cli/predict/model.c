/* All that `predict` takes from a result. */
#include "batch/cli/predict/model.h"

#include "batch/cli/result.h"
#include "batch/console/console.h"
#include "batch/job/parse.h"
#include "batch/run/kernel_columns.h"
#include "batch/store/seal.h"
#include "core/base/memory.h"

#include <stdlib.h>
#include <string.h>

static pt_status refuse_damaged(const pt_saved_model *model, pt_error *err) {
    return pt_fail(err, PT_EDATA, "%s: its model is damaged or has been changed; copy it again, or run its job again",
                   model->path);
}

static pt_status read_datasets(pt_saved_model *model, pt_error *err) {
    pt_result_file file = {0};
    if (!pt_seal_check(model->path, err) && !pt_open_complete_result(model->path, &file, err))
        pt_result_file_datasets(&file, "/", &model->datasets, err);
    pt_result_file_close(&file);
    if (err->status) return err->status;
    return pt_result_datasets_intact(&model->datasets) ? PT_OK : refuse_damaged(model, err);
}

pt_status pt_saved_model_job(const pt_saved_model *model, const pt_run_options *changes, pt_job *job, pt_error *err) {
    const char *text = pt_datasets_text(&model->datasets, "/@job");
    *job = (pt_job){0};
    if (!text) return refuse_damaged(model, err);
    pt_log_set_level(PT_LOG_NOTHING); /* the job gave its warnings when it ran */
    pt_job_parse(model->path, text, strlen(text), changes, job, err);
    pt_log_set_level(PT_LOG_ALL);
    return err->status;
}

/* It has no data if it is absent, or on failure. */
static pt_array find_part(const pt_saved_model *model, size_t c, const char *name, pt_type type, int64_t count,
                          pt_error *err) {
    const pt_array *array = pt_datasets_find(&model->datasets, pt_features_path(c, name).text);
    if (array && array->type == type && pt_array_count(array) == count) return *array;
    if (array) refuse_damaged(model, err);
    return (pt_array){0};
}

static bool are_in_order(const pt_saved_channel *channel, int64_t vectors) {
    const int64_t *starts = channel->starts, count = channel->vectors.shape[0];
    for (int64_t i = 0; i < vectors; i++) {
        if (starts[0] != 0 || starts[i + 1] < starts[i] || starts[i + 1] > count) return false;
        for (int64_t k = starts[i], previous = -1; k < starts[i + 1]; previous = channel->indices[k++])
            if (channel->indices[k] <= previous || channel->indices[k] >= channel->bins) return false;
    }
    return true;
}

/* Sets the channel's vectors and its bins. False if they are not there, or are damaged. */
static bool find_vectors(const pt_saved_model *model, size_t c, pt_saved_channel *channel) {
    const pt_datasets *datasets = &model->datasets;
    const int64_t count = model->svm.vectors;
    const int64_t *shape = pt_datasets_data(datasets, pt_svm_vectors_path(c, "@shape").text, PT_INT64, 2);
    const pt_array *values = pt_datasets_find(datasets, pt_svm_vectors_path(c, shape ? "/data" : "").text);
    if (!values || values->type != model->job.precision || values->axes != (shape ? 1 : 2)) return false;
    *channel = (pt_saved_channel){.vectors = *values, .bins = shape ? shape[1] : values->shape[1]};
    if (!shape) return values->shape[0] == count;
    channel->starts = pt_datasets_data(datasets, pt_svm_vectors_path(c, "/indptr").text, PT_INT64, count + 1);
    channel->indices = pt_datasets_data(datasets, pt_svm_vectors_path(c, "/indices").text, PT_INT32, values->shape[0]);
    return channel->starts && channel->indices && are_in_order(channel, count);
}

static pt_status find_channel(const pt_saved_model *model, size_t c, pt_saved_channel *channel, pt_error *err) {
    const int64_t *file_columns = find_part(model, c, "file_columns", PT_INT64, 1, err).data;
    if (!find_vectors(model, c, channel) || !file_columns) return refuse_damaged(model, err);
    const int64_t bins = channel->bins;
    *channel =
        (pt_saved_channel){.vectors = channel->vectors,
                           .starts = channel->starts,
                           .indices = channel->indices,
                           .bins = bins,
                           .encoding = {find_part(model, c, "category", PT_STRING, bins, err),
                                        find_part(model, c, "fill", PT_FLOAT64, bins, err),
                                        find_part(model, c, "mean", PT_FLOAT64, bins, err),
                                        find_part(model, c, "scale", PT_FLOAT64, bins, err)},
                           .file_columns = *file_columns,
                           .columns = find_part(model, c, "column", PT_INT64, bins, err).data,
                           .names = find_part(model, c, "name", PT_STRING, bins, err).data,
                           .first_index = find_part(model, c, "first_index", PT_INT64, 1, err).data,
                           .declared_first_index = find_part(model, c, "declared_first_index", PT_INT64, 1, err).data};
    for (int64_t k = 0; channel->columns && k < bins; k++)
        if (channel->columns[k] < 0 || channel->columns[k] >= *file_columns) return refuse_damaged(model, err);
    if (!channel->columns && !channel->first_index && !channel->starts && bins != *file_columns)
        return refuse_damaged(model, err);
    return err->status;
}

pt_status pt_saved_model_read(const char *path, pt_saved_model *model, pt_error *err) {
    *model = (pt_saved_model){.path = path};
    PT_TRY(read_datasets(model, err));
    PT_TRY(pt_stored_svm_find(&model->datasets, path, &model->svm, err));
    PT_TRY(pt_saved_model_job(model, NULL, &model->job, err));
    const int64_t count = (int64_t)model->job.kernel.channel_count;
    model->gammas = pt_datasets_data(&model->datasets, "/channels/gamma", PT_FLOAT64, count);
    model->weights = pt_datasets_data(&model->datasets, "/channels/weight", PT_FLOAT64, count);
    if (!model->gammas || !model->weights) return refuse_damaged(model, err);
    model->channels = pt_alloc(count, sizeof *model->channels, err);
    for (int64_t c = 0; c < count && !err->status; c++) find_channel(model, c, &model->channels[c], err);
    return err->status;
}

void pt_saved_model_free(pt_saved_model *model) {
    free(model->channels);
    pt_job_free(&model->job);
    pt_datasets_free(&model->datasets);
}

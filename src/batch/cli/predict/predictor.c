/* A saved model on a device, which predicts a block of records at a time. */
#include "batch/cli/predict/predictor.h"

#include "batch/console/console.h"
#include "core/base/memory.h"
#include "core/base/real.h"

#include <stdlib.h>
#include <string.h>

/* Every block would repeat the notes. */
static void pass_on_warning(void *user, pt_severity severity, const char *text) {
    (void)user;
    if (severity == PT_WARNING) pt_warn("%s", text);
}

static pt_status define_kernel(pt_predictor *predictor, const pt_saved_model *model, const pt_new_items *items,
                               pt_error *err) {
    const pt_job_kernel *job = &model->job.kernel;
    predictor->channels = pt_alloc(job->channel_count, sizeof *predictor->channels, err);
    for (size_t c = 0; predictor->channels && c < job->channel_count; c++) {
        predictor->channels[c] = (pt_channel_options){.size = sizeof(pt_channel_options),
                                                      .kernel = job->channels[c].kernel,
                                                      .first_column = predictor->width,
                                                      .columns = pt_new_stack(items, c)->width,
                                                      .weight = model->weights[c] > 0 ? model->weights[c] : PT_ZERO,
                                                      .gamma = model->gammas[c],
                                                      .degree = (int)job->channels[c].degree,
                                                      .coef0 = job->channels[c].coef0,
                                                      .name = job->channels[c].name};
        predictor->width += predictor->channels[c].columns;
    }
    predictor->kernel = (pt_kernel_options){.size = sizeof(pt_kernel_options),
                                            .channels = predictor->channels,
                                            .channel_count = (int64_t)job->channel_count,
                                            .combine = job->combine,
                                            .tolerance = job->tolerance,
                                            .normalize = job->normalize};
    return err->status;
}

/* A regression whose targets all lie within epsilon has no support vector. A problem needs an item, so it gets a row of
 * zeros. */
static pt_status gather_vectors(pt_predictor *predictor, const pt_saved_model *model, const pt_new_items *items,
                                pt_error *err) {
    const int64_t count = pt_max(1, model->svm.vectors);
    predictor->model = model->svm.model;
    predictor->model.support = (pt_array){0};
    const size_t bytes = pt_real_bytes(predictor->precision);
    char *records = predictor->records = pt_alloc(count, predictor->width * bytes, err);
    if (!records) return PT_ENOMEM;
    for (int64_t c = 0; c < predictor->kernel.channel_count; c++) {
        const pt_saved_channel *channel = &model->channels[c];
        const int64_t first = predictor->channels[c].first_column + pt_new_stack(items, c)->tables->training_bins.first;
        for (int64_t i = 0; i < model->svm.vectors; i++)
            memcpy(records + (i * predictor->width + first) * bytes,
                   (char *)channel->vectors.data + i * channel->bins * bytes, channel->bins * bytes);
    }
    const pt_array array = pt_matrix_of(predictor->precision, count, predictor->width, records);
    return pt_items_create(predictor->session, &array, predictor->precision, &predictor->vectors, err);
}

pt_status pt_predictor_open(pt_predictor *predictor, const pt_saved_model *model, const pt_new_items *items,
                            const char *backend, pt_error *err) {
    *predictor = (pt_predictor){.precision = model->job.precision};
    const pt_session_options options = {sizeof options, backend, .callbacks.message = pass_on_warning};
    PT_TRY(pt_session_create(&options, &predictor->session, err));
    PT_TRY(define_kernel(predictor, model, items, err));
    return gather_vectors(predictor, model, items, err);
}

void pt_predictor_close(pt_predictor *predictor) {
    pt_items_destroy(predictor->vectors);
    pt_session_destroy(predictor->session);
    free(predictor->records);
    free(predictor->channels);
}

pt_status pt_predictor_apply(const pt_predictor *predictor, const void *records, int64_t count,
                             const pt_svm_outputs *outputs, pt_error *err) {
    const pt_array array = pt_matrix_of(predictor->precision, count, predictor->width, records);
    pt_items *rows = NULL;
    pt_problem *problem = NULL;
    if (!pt_items_create(predictor->session, &array, predictor->precision, &rows, err) &&
        !pt_kernel_problem_create(predictor->vectors, rows, &predictor->kernel, &problem, err))
        pt_svm_predict(problem, &predictor->model, rows, outputs, err);
    pt_problem_destroy(problem);
    pt_items_destroy(rows);
    return err->status;
}

/* A saved model on a device, which predicts a block of new items at a time. */
#include "batch/cli/predict/predictor.h"

#include "batch/console/console.h"
#include "batch/readers/feature_sparse.h"
#include "core/base/memory.h"
#include "core/measures/kernel/kernel.h"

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
    int64_t width = 0;
    for (size_t c = 0; predictor->channels && c < job->channel_count; c++) {
        predictor->channels[c] = (pt_channel_options){.size = sizeof(pt_channel_options),
                                                      .kernel = job->channels[c].kernel,
                                                      .first_column = width,
                                                      .columns = pt_new_stack(items, c)->width,
                                                      .weight = model->weights[c] > 0 ? model->weights[c] : PT_ZERO,
                                                      .gamma = model->gammas[c],
                                                      .degree = (int)job->channels[c].degree,
                                                      .coef0 = job->channels[c].coef0,
                                                      .name = job->channels[c].name};
        width += predictor->channels[c].columns;
    }
    predictor->kernel = (pt_kernel_options){.size = sizeof(pt_kernel_options),
                                            .channels = predictor->channels,
                                            .channel_count = (int64_t)job->channel_count,
                                            .combine = job->combine,
                                            .tolerance = job->tolerance,
                                            .normalize = job->normalize};
    return err->status;
}

/* As it was trained, unless a LIBSVM file has made the channel far wider since. */
static bool is_held_sparse(const pt_saved_channel *channel, const pt_stack *stack) {
    return channel->starts || pt_is_far_wider(stack->width, channel->bins);
}

static pt_status lay_out(pt_held_items *held, pt_item_set set, const pt_predictor *predictor,
                         const pt_saved_model *model, pt_error *err) {
    const size_t count = predictor->kernel.channel_count;
    held->parts = pt_alloc(count, sizeof *held->parts, err);
    held->sparse = pt_alloc(count, sizeof *held->sparse, err);
    if (!held->parts || !held->sparse) return PT_ENOMEM;
    held->items = (pt_items){set == PT_TRAIN_SET ? "support vector" : "new", .parts = held->parts, .part_count = count};
    for (size_t c = 0; c < count; c++) {
        const pt_stack *stack = pt_new_stack(predictor->new_items, c);
        held->sparse[c] = (pt_sparse_set){predictor->precision, .tag = set};
        held->parts[c] =
            (pt_item_part){stack->width, is_held_sparse(&model->channels[c], stack) ? &held->sparse[c] : NULL};
        held->items.record_bytes += pt_item_part_bytes(&held->parts[c], predictor->precision);
    }
    return PT_OK;
}

static void release(pt_held_items *held) {
    for (size_t c = 0; c < held->items.part_count; c++) pt_sparse_set_free(&held->sparse[c]);
    free((void *)held->items.memory);
    free(held->sparse);
    free(held->parts);
}

/* `count` rows: the `saved` vectors, with their bins from `first` on, and then empty ones. */
static pt_status gather_sparse(const pt_saved_channel *channel, int64_t saved, int64_t count, int64_t first,
                               pt_sparse_set *rows, pt_error *err) {
    PT_TRY(pt_sparse_set_allocate(rows, count, pt_array_count(&channel->vectors), err));
    for (int64_t i = 0, end = 0; i < saved; rows->starts[++i] = end) {
        const int64_t start = channel->starts ? channel->starts[i] : i * channel->bins;
        const int64_t length = channel->starts ? channel->starts[i + 1] - start : channel->bins;
        for (int64_t k = 0; k < length; k++) {
            const double value = pt_real_get(rows->precision, channel->vectors.data, start + k);
            rows->indices[end] = (int32_t)(first + (channel->starts ? channel->indices[start + k] : k));
            pt_real_set(rows->precision, rows->values, end, value);
            end += value != 0;
        }
    }
    return pt_sparse_set_finish(rows, err);
}

/* A regression whose targets all lie within epsilon has no support vector. A problem needs an item, so it gets a row of
 * zeros. */
static pt_status gather_vectors(pt_predictor *predictor, const pt_saved_model *model, pt_error *err) {
    pt_held_items *held = &predictor->vectors;
    const int64_t saved = model->svm.vectors, count = held->items.count = pt_max(1, saved);
    const size_t bytes = pt_real_bytes(predictor->precision), record_bytes = held->items.record_bytes;
    char *part = pt_alloc(count, record_bytes, err);
    held->items.memory = part;
    if (!part) return PT_ENOMEM;
    for (size_t c = 0; c < held->items.part_count;
         part += pt_item_part_bytes(&held->parts[c++], predictor->precision)) {
        const pt_saved_channel *channel = &model->channels[c];
        const int64_t first = pt_new_stack(predictor->new_items, c)->tables->training_bins.first;
        if (held->parts[c].sparse) {
            PT_TRY(gather_sparse(channel, saved, count, first, &held->sparse[c], err));
            for (int64_t i = 0; i < count; i++)
                *(pt_sparse_handle *)(part + i * record_bytes) = pt_sparse_handle_of(&held->sparse[c], i);
        } else {
            for (int64_t i = 0; i < saved; i++)
                memcpy(part + i * record_bytes + first * bytes,
                       (char *)channel->vectors.data + i * channel->bins * bytes, channel->bins * bytes);
        }
    }
    return PT_OK;
}

pt_status pt_predictor_open(pt_predictor *predictor, const pt_saved_model *model, pt_new_items *items,
                            const char *backend, pt_error *err) {
    *predictor = (pt_predictor){.new_items = items, .precision = model->job.precision, .model = model->svm.model};
    predictor->model.support = (pt_array){0};
    const pt_session_options options = {sizeof options, backend, .callbacks.message = pass_on_warning};
    PT_TRY(pt_session_create(&options, &predictor->session, err));
    PT_TRY(define_kernel(predictor, model, items, err));
    PT_TRY(lay_out(&predictor->vectors, PT_TRAIN_SET, predictor, model, err));
    PT_TRY(lay_out(&predictor->block, PT_TEST_SET, predictor, model, err));
    PT_TRY(gather_vectors(predictor, model, err));
    for (size_t c = 0; c < items->tables->channel_count; c++)
        if (predictor->block.parts[c].sparse)
            items->tables->stacks[c][PT_TEST_SET].sparse = &predictor->block.sparse[c];
    return pt_feature_decoder_open(&predictor->decoder, items->tables, PT_TEST_SET, &items->job,
                                   predictor->session->device->threads, err);
}

void pt_predictor_close(pt_predictor *predictor) {
    pt_feature_decoder_close(&predictor->decoder);
    pt_session_destroy(predictor->session);
    release(&predictor->vectors);
    release(&predictor->block);
    free(predictor->channels);
}

static pt_status read_block(pt_predictor *predictor, int64_t first, int64_t count, pt_error *err) {
    pt_new_items *items = predictor->new_items;
    for (size_t c = 0; c < items->tables->channel_count; c++) {
        pt_stack *stack = &items->tables->stacks[c][PT_TEST_SET];
        if (!stack->sparse) continue;
        pt_sparse_set_free(stack->sparse);
        *stack->sparse = (pt_sparse_set){predictor->precision, .tag = PT_TEST_SET};
        stack->first_sparse_row = first;
        const pt_source_rows rows = {stack, &items->job.kernel.channels[c], first, count};
        PT_TRY(pt_sparse_set_load(stack->sparse, rows, &pt_serial_team, predictor->session->device->threads, err));
    }
    pt_items *block = &predictor->block.items;
    block->count = count;
    PT_TRY(pt_grow(&block->memory, &predictor->record_capacity, count, block->record_bytes, err));
    return predictor->decoder.decode(predictor->decoder.self, first, count, (void *)block->memory, err);
}

pt_status pt_predictor_apply(pt_predictor *predictor, int64_t first, int64_t count, const pt_svm_outputs *outputs,
                             pt_error *err) {
    const pt_items *block = &predictor->block.items;
    pt_kernel_problem *problem;
    PT_TRY(read_block(predictor, first, count, err));
    PT_TRY(pt_kernel_problem_new(predictor->session, &predictor->vectors.items, block, predictor->precision,
                                 &predictor->kernel, &problem, err));
    if (!pt_kernel_survey(problem, err)) pt_svm_predict(&problem->base, &predictor->model, block, outputs, err);
    pt_problem_destroy(&problem->base);
    return err->status;
}

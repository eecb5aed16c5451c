/* The steps of a kernel job. */
#include "core/base/memory.h"
#include "core/measures/kernel/methods.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static pt_kernel_problem *kernel_problem(pt_problem *problem) { return (pt_kernel_problem *)problem; }

static void define_channels(pt_kernel_problem *problem) {
    const pt_job *job = problem->job;
    int64_t offset = 0;
    for (size_t c = 0; c < job->kernel.channel_count; offset += problem->features.bins[c++]) {
        const pt_job_channel *given = &job->kernel.channels[c];
        problem->channels[c] = (pt_channel){.kernel = given->kernel,
                                            .offset = offset,
                                            .bins = problem->features.bins[c],
                                            .gamma = 1,
                                            .coef0 = given->coef0,
                                            .degree = (int)given->degree};
    }
    problem->definition = problem->distance_definition =
        (pt_feature_spec){.channels = problem->channels,
                          .count = job->kernel.channel_count,
                          .combine = job->kernel.combine,
                          .record_bytes = problem->features.train.record_bytes,
                          .records = job->precision,
                          .work = job->precision,
                          .values = job->precision};
    if (job->kernel.combine == PT_COMBINE_PRODUCT) problem->distance_definition.combine = PT_COMBINE_DISTANCE;
}

static pt_status open_kernel(const pt_job *job, const pt_team *team, pt_problem **opened, pt_error *err) {
    pt_kernel_problem *problem = pt_alloc(1, sizeof *problem, err);
    *opened = (pt_problem *)problem;
    if (problem) {
        problem->job = job;
        problem->team = team;
        problem->channels = pt_alloc(job->kernel.channel_count, sizeof *problem->channels, err);
        problem->extremes = pt_alloc(job->kernel.channel_count, sizeof *problem->extremes, err);
        problem->train_extremes = pt_alloc(job->kernel.channel_count, sizeof *problem->train_extremes, err);
    }
    if (pt_agree(team, err) || !problem || pt_features_open(&problem->features, job, team, err)) return err->status;
    define_channels(problem);

    const pt_items *train = &problem->features.train, *test = &problem->features.test;
    const pt_array *chosen = &problem->features.test_columns;
    problem->base.items = train;
    problem->base.matrices[problem->base.matrix_count++] =
        (pt_matrix){"train", train, train, train->count, train->count, .symmetric = true};
    if (test->count) {
        problem->base.others = test;
        problem->base.matrices[problem->base.matrix_count++] =
            (pt_matrix){"test", test, train, test->count, .columns = chosen->data ? chosen->shape[0] : train->count};
    }
    return PT_OK;
}

/* What a job must share with a result whose gammas, weights and centring it reuses. */
static void put_definition(const pt_kernel_problem *problem, pt_datasets *given, pt_error *err) {
    static const char *const combines[] = {"product", "sum", "distance"};
    char *text = NULL;
    size_t bytes;
    FILE *stream = open_memstream(&text, &bytes);
    if (!stream) {
        pt_error_set(err, PT_ENOMEM, "out of memory describing the channels");
        return;
    }
    fprintf(stream, "%s%s of", problem->job->kernel.normalize ? "normalized " : "",
            combines[problem->definition.combine]);
    for (const pt_channel *c = problem->channels; c < problem->channels + problem->definition.count; c++) {
        fprintf(stream, "%s %s (%lld bins", c > problem->channels ? "," : "", pt_kernel_name(c->kernel),
                (long long)c->bins);
        if (c->kernel == PT_POLYNOMIAL) fprintf(stream, ", degree %d, coef0 %.17g", c->degree, c->coef0);
        fputc(')', stream);
    }
    fclose(stream);
    pt_datasets_put_text(given, "/channels@definition", text, err);
    free(text);
}

static pt_status load(pt_problem *base, pt_space *space, pt_datasets *given, pt_error *err) {
    pt_kernel_problem *problem = kernel_problem(base);
    const pt_features *features = &problem->features;
    if (pt_features_load(&problem->features, problem->job, problem->team, space, err)) return err->status;
    const pt_dataset records[] = {{"/labels/train", features->train_labels},
                                  {"/labels/test", features->test_labels},
                                  {"/ids/train", features->train_ids},
                                  {"/ids/test", features->test_ids},
                                  {"/test_columns", features->test_columns}};
    for (size_t i = 0; i < PT_COUNT_OF(records); i++)
        if (records[i].array.data) pt_datasets_put(given, records[i].path, records[i].array, err);
    if (features->test_columns.data) /* the full width, to which `export` pads */
        pt_datasets_put(given, "/test_columns@training_items",
                        (pt_array){.type = PT_INT64, .data = &(int64_t){features->train.count}}, err);
    const char *names[PT_MAX_CHANNELS];
    for (size_t c = 0; c < problem->definition.count; c++) names[c] = problem->job->kernel.channels[c].name;
    pt_datasets_put(given, "/channels/name", pt_vector_of(PT_STRING, (int64_t)problem->definition.count, names), err);
    put_definition(problem, given, err);
    return pt_agree(problem->team, err);
}

static pt_status survey(pt_problem *base, const pt_context *context, pt_error *err) {
    pt_kernel_problem *problem = kernel_problem(base);
    pt_item_sample_draw(problem, err);
    if (pt_agree(context->team, err) || pt_find_extremes(problem, context, err)) return err->status;
    return pt_settle_gammas(problem, context, err);
}

static pt_status measure_channel(pt_problem *base, const pt_context *context, size_t channel, pt_measure **measure,
                                 pt_error *err) {
    pt_choice choice;
    pt_choose_measure(kernel_problem(base), context, PT_FOR_TUNING, channel, &choice, err);
    *measure = choice.measure;
    return err->status;
}

static pt_status share_weights(pt_kernel_problem *problem, const pt_context *context, pt_error *err) {
    const size_t count = problem->definition.count;
    const double *weights = pt_datasets_data(context->records, "/channels/weight", PT_FLOAT64, (int64_t)count);
    double largest = 0, total = 0; /* over the largest first, so that the total cannot overflow */
    for (size_t c = 0; weights && c < count; c++) largest = fmax(largest, weights[c]);
    if (!weights || !(largest > 0))
        return pt_fail(err, PT_EDATA, "%s: its saved weights are damaged; use --overwrite", problem->job->output);
    for (size_t c = 0; c < count; c++) total += weights[c] / largest;
    for (size_t c = 0; c < count; c++) problem->channels[c].share = weights[c] / largest / total;
    return PT_OK;
}

static pt_status prepare_matrices(pt_kernel_problem *problem, const pt_context *context, pt_error *err) {
    pt_choice choice;
    pt_choose_measure(problem, context, PT_FOR_MATRIX, 0, &choice, err);
    problem->kernel = choice.measure;
    if (err->status) return err->status;
    pt_finish finish = {0};
    if (problem->job->kernel.normalize || problem->job->kernel.center || pt_is_centered(context->reused)) {
        const pt_self_kernels selves = pt_find_self_kernels(problem, context, err);
        if (err->status ||
            pt_adjustment_for_matrices(context, &selves, problem->kernel, &problem->kernel_adjustment, err))
            return err->status;
        finish = pt_adjustment_finish(problem->kernel_adjustment);
    }
    for (pt_matrix *matrix = problem->base.matrices; matrix < problem->base.matrices + problem->base.matrix_count;
         matrix++) {
        matrix->pass = (pt_pass){.label = matrix->name,
                                 .rows = pt_items_view(matrix->row_items),
                                 .columns = pt_items_view(matrix->column_items),
                                 .symmetric = matrix->symmetric,
                                 .measure = problem->kernel,
                                 .finish = finish};
        if (!matrix->symmetric && problem->features.test_columns.data)
            matrix->pass.columns =
                pt_view_select(matrix->pass.columns, problem->features.test_columns.data, matrix->columns);
    }
    return PT_OK;
}

static pt_status prepare(pt_problem *base, const pt_context *context, pt_error *err) {
    pt_kernel_problem *problem = kernel_problem(base);
    if (share_weights(problem, context, err) || prepare_matrices(problem, context, err)) return err->status;
    return pt_job_needs_metric(problem->job) ? pt_prepare_metric(problem, context, err) : PT_OK;
}

static void close_kernel(pt_problem *base) {
    pt_kernel_problem *problem = kernel_problem(base);
    pt_adjustment_destroy(problem->kernel_adjustment);
    pt_adjustment_destroy(problem->distance_adjustment);
    pt_measure_destroy(problem->kernel);
    pt_measure_destroy(problem->distance);
    pt_features_free(&problem->features);
    free(problem->self_kernels);
    free(problem->sample.records);
    free(problem->extremes);
    free(problem->train_extremes);
    free(problem->channels);
    free(problem);
}

const pt_task pt_kernel_task = {.open = open_kernel,
                                .load = load,
                                .survey = survey,
                                .measure_channel = measure_channel,
                                .prepare = prepare,
                                .close = close_kernel};

/* The kernel task: feature channels as a problem, and what it learns as datasets. */
#include "batch/console/console.h"
#include "batch/job/parse.h"
#include "batch/readers/features.h"
#include "batch/run/explain.h"
#include "batch/run/kernel_columns.h"
#include "batch/run/kernel_reuse.h"
#include "batch/run/task.h"
#include "core/base/memory.h"
#include "core/measures/kernel/kernel.h"

#include <stdio.h>
#include <stdlib.h>

#define GAMMAS "/channels/gamma"
#define WEIGHTS "/channels/weight"
#define TRAIN_MEANS "/centering/train_means"
#define TEST_MEANS "/centering/test_means"

/* ---- Opening ---- */

static pt_status create_problem(pt_running *run, const pt_features *features, pt_error *err) {
    const pt_job_kernel *job = &run->job.kernel;
    pt_channel_options channels[PT_MAX_CHANNELS];
    int64_t offset = 0;
    for (size_t c = 0; c < job->channel_count; offset += features->bins[c++]) {
        const pt_job_channel *given = &job->channels[c];
        channels[c] = (pt_channel_options){
            sizeof *channels, given->kernel,      offset,       features->bins[c], pt_as_option(given->weight),
            given->gamma,     (int)given->degree, given->coef0, given->name};
    }
    const pt_kernel_options options = {
        sizeof options, channels,       (int64_t)job->channel_count, job->combine, job->gamma_scale,
        job->tolerance, job->normalize, .center = job->center};
    pt_kernel_problem *problem;
    if (pt_kernel_problem_new(&run->session, &features->train, features->test.count ? &features->test : NULL,
                              run->job.precision, &options, &problem, err))
        return pt_explain(run->job.path, NULL, err);
    run->problem = &problem->base;
    problem->centers_test &= pt_job_stores(&run->job, "test");
    for (size_t c = 0; c < job->channel_count; c++) {
        const pt_range trained = pt_features_training_bins(features, c);
        problem->facts[c].source = job->channels[c].train.shards->file;
        problem->facts[c].first_trained_bin = trained.first;
        problem->facts[c].trained_bins = trained.count;
    }
    return PT_OK;
}

static pt_status open_kernel(pt_running *run, pt_error *err) {
    pt_features *features = run->inputs = pt_alloc(1, sizeof *features, err);
    if (pt_agree(run->team, err) || !features) return err->status;
    PT_TRY(pt_features_open(features, &run->job, run->team, err));
    PT_TRY_TOGETHER(run->team, create_problem(run, features, err));

    const pt_view train = pt_items_view(&features->train);
    const pt_array *chosen = &features->test_columns;
    pt_view columns = train;
    if (chosen->data)
        columns = pt_as_kernel_problem(run->problem)->test_columns =
            pt_view_select(train, chosen->data, chosen->shape[0]);
    run->matrices[run->matrix_count++] = (pt_matrix){"train", train, train, .symmetric = true};
    if (features->test.count)
        run->matrices[run->matrix_count++] = (pt_matrix){"test", pt_items_view(&features->test), .columns = columns};
    return PT_OK;
}

/* ---- Loading ---- */

/* What a job must share with a result whose gammas, weights and centring it reuses. */
static void put_definition(const pt_kernel_problem *problem, pt_datasets *given, pt_error *err) {
    static const char *const combines[] = {
        [PT_COMBINE_PRODUCT] = "product", [PT_COMBINE_SUM] = "sum", [PT_COMBINE_DISTANCE] = "distance"};
    char *text = NULL;
    size_t bytes;
    FILE *stream = open_memstream(&text, &bytes);
    if (!stream) {
        pt_error_set(err, PT_ENOMEM, "out of memory describing the channels");
        return;
    }
    fprintf(stream, "%s%s of", problem->options.normalize ? "normalized " : "", combines[problem->definition.combine]);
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

static pt_status load(pt_running *run, pt_space *space, pt_datasets *given, pt_error *err) {
    pt_features *features = run->inputs;
    const pt_kernel_problem *problem = pt_as_kernel_problem(run->problem);
    const double sparse_bytes = pt_items_sparse_bytes(&features->train) + pt_items_sparse_bytes(&features->test);
    pt_session_take(&run->session, (pt_need){.host_bytes = sparse_bytes}, "the sparse rows");
    PT_TRY(pt_features_load(features, &run->job, run->team, space, err));
    const pt_dataset lists[] = {{"/labels/train", features->train_labels},    {"/labels/test", features->test_labels},
                                {"/ids/train", features->train_ids},          {"/ids/test", features->test_ids},
                                {"/sample_weight", features->sample_weights}, {"/folds", features->folds},
                                {"/test_columns", features->test_columns}};
    for (size_t i = 0; i < PT_COUNT_OF(lists); i++)
        if (lists[i].array.data) pt_datasets_put(given, lists[i].path, lists[i].array, err);
    if (features->test_columns.data) /* the full width, to which `export` pads */
        pt_datasets_put(given, "/test_columns@training_items",
                        (pt_array){.type = PT_INT64, .data = &(int64_t){features->train.count}}, err);
    const char *names[PT_MAX_CHANNELS];
    for (size_t c = 0; c < problem->count; c++) names[c] = problem->facts[c].name;
    pt_datasets_put(given, "/channels/name", pt_vector_of(PT_STRING, (int64_t)problem->count, names), err);
    put_definition(problem, given, err);
    pt_put_encodings(features, given, err);
    /* Not among those given, since the same items may come from files of another layout. */
    pt_put_layouts(features, run->job.kernel.svm.wanted, &run->datasets, err);
    return pt_agree(run->team, err);
}

/* ---- What is learnt from the items ---- */

/* Release 1.0.0 counted the test files' bins too, and the tiles that it saved bind the rest to that gamma. */
static void warn_of_saved_gamma(const pt_kernel_problem *problem, size_t c, double saved) {
    const pt_channel_facts *facts = &problem->facts[c];
    const double gamma = problem->options.gamma_scale / (double)facts->trained_bins;
    if (problem->channels[c].kernel == PT_POLYNOMIAL && facts->needs_gamma && saved != gamma)
        pt_warn("channel %s keeps the gamma %g with which this result was begun, which counts bins that only the test "
                "files have; delete the partial file to start again with %g",
                facts->name, saved, gamma);
}

/* From the job's own partial file, or else from the result that it reuses. */
static void take_over_channels(const pt_running *run, pt_kernel_problem *problem) {
    const pt_datasets *from = pt_datasets_find(&run->datasets, GAMMAS) ? &run->datasets : &run->reused;
    const double *gammas = pt_datasets_data(from, GAMMAS, PT_FLOAT64, (int64_t)problem->count);
    const double *weights = pt_datasets_data(from, WEIGHTS, PT_FLOAT64, (int64_t)problem->count);
    if (!gammas || !weights) return;
    pt_kernel_set_weights(problem, weights);
    for (size_t c = 0; c < problem->count; c++) {
        if (!run->job.reuse && !run->job.kernel.svm.wanted) warn_of_saved_gamma(problem, c, gammas[c]);
        if (pt_kernel_has_gamma(problem->channels[c].kernel)) problem->channels[c].gamma = gammas[c];
        problem->facts[c].needs_gamma = false;
    }
}

/* The distance is 2 − 2 cos between two rows of length 1, but only 1 from either to an empty row. */
static void warn_of_empty_rows(const pt_job_channel *channel, const pt_channel_facts *facts) {
    if (channel->kernel == PT_LINEAR && channel->scale == PT_SCALE_L2 && facts->extremes.of[PT_LEAST_SUM].value == 0)
        pt_warn("channel %s has an empty row, which \"linear\" with \"scale\": \"l2\" makes the nearest neighbour of "
                "most others; \"kernel\": \"cosine\" gives the same matrix without that",
                facts->name);
}

static pt_status take_over_means(const pt_running *run, pt_kernel_problem *problem, pt_error *err) {
    const pt_array *train = pt_datasets_find(&run->reused, TRAIN_MEANS);
    problem->options.center |= train != NULL;
    if (!train) train = pt_datasets_find(&run->datasets, TRAIN_MEANS);
    const pt_array *test = pt_datasets_find(&run->datasets, TEST_MEANS);
    if (train) PT_TRY(pt_array_copy(train, &problem->train_means, err));
    return test ? pt_array_copy(test, &problem->test_means, err) : PT_OK;
}

static pt_status survey(pt_running *run, pt_error *err) {
    pt_kernel_problem *problem = pt_as_kernel_problem(run->problem);
    if (run->job.reuse && !pt_datasets_find(&run->datasets, GAMMAS))
        PT_TRY(pt_check_reused_kernel(run, run->inputs, err));
    take_over_channels(run, problem);
    PT_TRY_TOGETHER(run->team, take_over_means(run, problem, err));
    if (pt_kernel_survey(problem, err)) return pt_explain(run->job.path, NULL, err);
    for (size_t c = 0; c < problem->count; c++) warn_of_empty_rows(&run->job.kernel.channels[c], &problem->facts[c]);
    double gammas[PT_MAX_CHANNELS], weights[PT_MAX_CHANNELS];
    pt_kernel_problem_channels(run->problem, gammas, weights, err);
    pt_datasets_put(&run->datasets, GAMMAS, pt_vector_of(PT_FLOAT64, (int64_t)problem->count, gammas), err);
    pt_datasets_put(&run->datasets, WEIGHTS, pt_vector_of(PT_FLOAT64, (int64_t)problem->count, weights), err);
    return pt_agree(run->team, err);
}

static pt_status prepare(pt_running *run, pt_error *err) {
    pt_kernel_problem *problem = pt_as_kernel_problem(run->problem);
    if (pt_problem_prepare_entries(run->problem, err)) return pt_explain(run->job.path, NULL, err);
    const int64_t count = (int64_t)problem->count;
    const char *methods[PT_MAX_CHANNELS];
    double errors[PT_MAX_CHANNELS];
    for (int64_t c = 0; c < count; c++) {
        methods[c] = problem->facts[c].method;
        errors[c] = problem->facts[c].error;
    }
    pt_datasets_put(&run->datasets, "/channels/method", pt_vector_of(PT_STRING, count, methods), err);
    pt_datasets_put(&run->datasets, "/channels/error", pt_vector_of(PT_FLOAT64, count, errors), err);
    if (problem->train_means.data) pt_datasets_put(&run->datasets, TRAIN_MEANS, problem->train_means, err);
    if (problem->test_means.data) pt_datasets_put(&run->datasets, TEST_MEANS, problem->test_means, err);
    return pt_agree(run->team, err);
}

static void close_kernel(void *features) {
    if (features) pt_features_free(features);
    free(features);
}

const pt_task pt_kernel_task = {open_kernel, load, survey, prepare, close_kernel};

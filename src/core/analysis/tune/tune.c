/* `tune`: learns the channels' weights from the labels.
 *
 * Each channel's own score gives a prior q. From there Adam climbs A − λ Σ w ln(w / q) over w = softmax(θ), on a fresh
 * batch each step. The penalty matters: alignment A alone piles the weight on one or two channels, which costs
 * accuracy. A batch is too small to share, so rank 0 does the work, and the others only keep in step with it. */
#include "core/analysis/analysis.h"
#include "core/analysis/tune/batch.h"
#include "core/base/log.h"
#include "core/base/memory.h"
#include "core/base/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SCORE "/tune/score"
#define STATE PT_STATE "/tune/"

enum { LEAST_ITEMS = 4, SCORED_ITEMS = 1000 };
static const double LEAST_PRIOR = 1e-3; /* as a share of the best channel's */

/* Rows of one number a tuned channel. The first ADAM_ROWS are a checkpoint; those and GRADIENT are on the device too.
 */
enum { THETA, FIRST_MOMENT, SECOND_MOMENT, ADAM_ROWS, GRADIENT = ADAM_ROWS, OWN_SCORE, LOG_PRIOR, WEIGHT, ROWS };

typedef struct {
    const pt_context *context;
    const pt_job_tune *settings;
    bool leads;

    /* Channels that the job gives a weight of 0 stay out. These are the others. */
    int64_t count;
    size_t *channels;
    pt_measure **measures;
    double *rows; /* [ROWS][count] */
    bool informative;

    pt_minibatch batch;
    pt_alignment alignment;
    pt_buffer adam;
    int64_t steps_done, updates;
    double *history; /* A at each step */
} tuner;

static double *row(const tuner *t, int which) { return t->rows + which * t->count; }

static pt_dense device_row(const tuner *t, int which) {
    return pt_dense_vector((double *)t->adam.memory + which * t->count, t->count);
}

pt_status pt_tune_check(const pt_problem *problem, const pt_job *job, pt_error *err) {
    if (problem->items->count >= LEAST_ITEMS) return PT_OK;
    return pt_fail(err, PT_EDATA, "%s: \"tune\" needs %d or more training items, and there are %lld", job->path,
                   LEAST_ITEMS, (long long)problem->items->count);
}

/* ---- Setting up ---- */

static pt_status create(tuner *t, const pt_task *task, pt_problem *problem, pt_error *err) {
    const pt_context *context = t->context;
    const pt_job_kernel *job = &context->job->kernel;
    t->channels = pt_alloc(job->channel_count, sizeof *t->channels, err);
    t->measures = pt_alloc(job->channel_count, sizeof *t->measures, err);
    t->rows = pt_alloc(ROWS * job->channel_count, sizeof *t->rows, err);
    t->history = pt_alloc(t->settings->steps, sizeof *t->history, err);
    if (t->leads && !err->status) pt_minibatch_create(&t->batch, context, problem->items, err);
    if (pt_agree(context->team, err)) return err->status;

    for (size_t c = 0; c < job->channel_count; c++) {
        if (job->channels[c].weight == 0) continue;
        t->channels[t->count] = c;
        task->measure_channel(problem, context, c, &t->measures[t->count++], err);
        if (pt_agree(context->team, err)) break;
    }
    return err->status;
}

static void destroy(tuner *t) {
    pt_engine_forget(t->context->engine);
    for (int64_t c = 0; c < t->count; c++) pt_measure_destroy(t->measures[c]);
    pt_minibatch_free(&t->batch);
    pt_alignment_free(&t->alignment);
    pt_buffer_release(&t->adam, t->context->device);
    free(t->channels);
    free(t->measures);
    free(t->rows);
    free(t->history);
}

static void shape_alignment(tuner *t, int64_t most_items, int64_t channels) {
    const pt_job *job = t->context->job;
    pt_alignment_free(&t->alignment);
    t->alignment = (pt_alignment){.device = t->context->device,
                                  .precision = job->precision,
                                  .side = pt_min(most_items, t->batch.items->count),
                                  .channels = channels,
                                  .exponential = job->kernel.combine != PT_COMBINE_SUM};
}

static pt_status check_budget(const tuner *t, pt_error *err) {
    const pt_context *context = t->context;
    const bool on_host = context->device->backend->on_host;
    const size_t given = context->job->device_memory_bytes, need = pt_alignment_bytes(&t->alignment);
    const size_t budget = on_host ? context->memory_bytes : given ? given : context->device->free_bytes;
    if (need <= budget || need <= PT_SMALL_WORK_BYTES) return PT_OK;
    return pt_fail(err, PT_ENOMEM,
                   "%s: \"tune\" needs %s for batches of %lld, and has %s; lower \"batch\" or raise \"%s\"",
                   context->job->path, pt_show_bytes((double)need).text, (long long)t->alignment.side,
                   pt_show_bytes((double)budget).text, on_host ? "memory" : "device_memory");
}

/* ---- The prior ---- */

static pt_status score_channels(tuner *t, pt_error *err) {
    shape_alignment(t, SCORED_ITEMS, 1);
    if (pt_alignment_create(&t->alignment, err)) return err->status;
    pt_minibatch_draw(&t->batch, t->alignment.side, 0);
    for (int64_t c = 0; c < t->count; c++)
        if (pt_minibatch_measure(&t->batch, t->measures[c], pt_alignment_channel(&t->alignment, 0), err) ||
            pt_alignment_score(&t->alignment, t->batch.classes, &row(t, OWN_SCORE)[c], err))
            break;
    return err->status;
}

/* ln Σ exp(x), without overflow. */
static double log_sum_exp(const double *x, int64_t count) {
    double largest = -INFINITY, sum = 0;
    for (int64_t c = 0; c < count; c++) largest = fmax(largest, x[c]);
    for (int64_t c = 0; c < count; c++) sum += exp(x[c] - largest);
    return largest + log(sum);
}

static void start_from_prior(tuner *t) {
    const double *scores = row(t, OWN_SCORE);
    double *theta = row(t, THETA), best = 0;
    for (int64_t c = 0; c < t->count; c++) best = fmax(best, scores[c]);
    t->informative = best > 0;
    for (int64_t c = 0; c < t->count; c++) theta[c] = t->informative ? log(fmax(scores[c] / best, LEAST_PRIOR)) : 0;
    const double log_sum = log_sum_exp(theta, t->count);
    for (int64_t c = 0; c < t->count; c++) row(t, LOG_PRIOR)[c] = theta[c] -= log_sum;
}

/* ---- Climbing ---- */

static void set_weights(const tuner *t) {
    const double *theta = row(t, THETA), log_sum = log_sum_exp(theta, t->count);
    for (int64_t c = 0; c < t->count; c++) row(t, WEIGHT)[c] = exp(theta[c] - log_sum);
}

/* From g = ∂A/∂w to the objective's gradient in θ: w_c (h_c − Σ w h), where h = g − λ ln(w / q). */
static void chain_through_softmax(const tuner *t) {
    const double *theta = row(t, THETA), *weights = row(t, WEIGHT), log_sum = log_sum_exp(theta, t->count);
    double *gradient = row(t, GRADIENT), mean = 0;
    for (int64_t c = 0; c < t->count; c++) {
        gradient[c] -= t->settings->penalty * (theta[c] - log_sum - row(t, LOG_PRIOR)[c]);
        mean += weights[c] * gradient[c];
    }
    for (int64_t c = 0; c < t->count; c++) gradient[c] = weights[c] * (gradient[c] - mean);
}

static pt_status update(tuner *t, pt_error *err) {
    pt_device *device = t->context->device;
    const pt_backend *backend = device->backend;
    const pt_adam adam = {.parameters = device_row(t, THETA),
                          .first = device_row(t, FIRST_MOMENT),
                          .second = device_row(t, SECOND_MOMENT),
                          .rate = t->settings->rate,
                          .first_decay = 0.9,
                          .second_decay = 0.999,
                          .epsilon = 1e-8};
    backend->copy(device, t->adam.memory, t->rows, t->adam.bytes);
    backend->dense->adam_moments(device, &adam, device_row(t, GRADIENT));
    backend->dense->adam_parameters(device, &adam, ++t->updates);
    backend->copy(device, t->rows, t->adam.memory, t->adam.bytes);
    if (backend->wait(device, err) || isfinite(log_sum_exp(row(t, THETA), t->count))) return err->status;
    return pt_fail(err, PT_EJOB, "%s: \"tune\" overflowed; lower its \"rate\" or \"penalty\"", t->context->job->path);
}

/* A batch that has no alignment changes nothing, and repeats the one before it in the history. */
static pt_status take_step(tuner *t, int64_t step, pt_error *err) {
    pt_minibatch_draw(&t->batch, t->alignment.side, step + 1);
    for (int64_t c = 0; c < t->count; c++)
        if (pt_minibatch_measure(&t->batch, t->measures[c], pt_alignment_channel(&t->alignment, c), err))
            return err->status;
    set_weights(t);
    double value;
    if (pt_alignment_gradient(&t->alignment, t->batch.classes, row(t, WEIGHT), &value, row(t, GRADIENT), err))
        return err->status;
    t->history[step] = !isnan(value) ? value : step > 0 ? t->history[step - 1] : 0;
    if (isnan(value) || !t->informative) return PT_OK;
    chain_through_softmax(t);
    return update(t, err);
}

static pt_status checkpoint(void *self, pt_error *err) {
    const tuner *t = self;
    const pt_context *context = t->context;
    const int64_t counts[] = {t->steps_done, t->updates};
    pt_datasets_put(context->records, STATE "counts", pt_vector_of(PT_INT64, 2, counts), err);
    pt_datasets_put(context->records, STATE "adam", pt_matrix_of(PT_FLOAT64, ADAM_ROWS, t->count, t->rows), err);
    pt_datasets_put(context->records, STATE "history", pt_vector_of(PT_FLOAT64, t->steps_done, t->history), err);
    return pt_agree(context->team, err) ? err->status : context->save(context->saver, err);
}

static void restore(tuner *t) {
    const pt_datasets *records = t->context->records;
    const int64_t *counts = pt_datasets_data(records, STATE "counts", PT_INT64, 2);
    if (!counts || counts[0] > t->settings->steps) return;
    const double *adam = pt_datasets_data(records, STATE "adam", PT_FLOAT64, ADAM_ROWS * t->count);
    const double *history = pt_datasets_data(records, STATE "history", PT_FLOAT64, counts[0]);
    if (!adam || !history) return;
    t->steps_done = counts[0];
    t->updates = counts[1];
    memcpy(t->rows, adam, ADAM_ROWS * t->count * sizeof *adam);
    memcpy(t->history, history, t->steps_done * sizeof *history);
}

/* Collective. */
static pt_status climb(tuner *t, pt_error *err) {
    const pt_context *context = t->context;
    if (t->leads && !score_channels(t, err)) {
        start_from_prior(t);
        shape_alignment(t, t->settings->batch, t->count);
        if (!check_budget(t, err) && !pt_alignment_create(&t->alignment, err))
            pt_buffer_reserve(&t->adam, context->device, (GRADIENT + 1) * t->count * sizeof(double), err);
    }
    if (pt_agree(context->team, err)) return err->status;

    restore(t);
    pt_progress progress = pt_progress_start("tune", "steps", (double)t->steps_done, (double)t->settings->steps);
    while (t->steps_done < t->settings->steps) {
        if (t->leads) take_step(t, t->steps_done, err);
        pt_progress_update(&progress, (double)++t->steps_done);
        if (pt_engine_pause(context->engine, checkpoint, t, err)) return err->status;
    }
    pt_progress_finish(&progress, progress.total);
    set_weights(t);
    return PT_OK;
}

/* ---- The result ---- */

static void report(const tuner *t) {
    const pt_job_channel *channels = t->context->job->kernel.channels;
    if (!t->informative) pt_warn("\"tune\" found no channel that agrees with the labels, so their weights are equal");
    for (int64_t c = 0; c < t->count; c++)
        pt_note("tune: weight %.4f, own score %7.4f: %s", row(t, WEIGHT)[c], row(t, OWN_SCORE)[c],
                channels[t->channels[c]].name);
    if (t->steps_done)
        pt_note("tune: alignment %.4f on the first batch and %.4f on the last", t->history[0],
                t->history[t->steps_done - 1]);
}

/* A number for each of the job's channels, 0 for those that stayed out. */
static void put_by_channel(const tuner *t, const char *path, const double *numbers, pt_error *err) {
    const size_t count = t->context->job->kernel.channel_count;
    double *all = pt_alloc(count, sizeof *all, err);
    if (!all) return;
    for (int64_t c = 0; c < t->count; c++) all[t->channels[c]] = numbers[c];
    pt_array array = pt_vector_of(PT_FLOAT64, (int64_t)count, all);
    pt_datasets_adopt(t->context->records, path, &array, err);
}

/* Collective. */
static pt_status publish(const tuner *t, pt_error *err) {
    const pt_context *context = t->context;
    pt_broadcast(context->team, 0, t->rows, ROWS * t->count * sizeof *t->rows);
    pt_broadcast(context->team, 0, t->history, t->steps_done * sizeof *t->history);
    if (t->leads) report(t);
    pt_datasets_remove(context->records, STATE);
    put_by_channel(t, "/channels/weight", row(t, WEIGHT), err);
    put_by_channel(t, SCORE, row(t, OWN_SCORE), err);
    pt_datasets_put(context->records, "/tune/alignment", pt_vector_of(PT_FLOAT64, t->steps_done, t->history), err);
    return pt_agree(context->team, err);
}

pt_status pt_tune_run(const pt_task *task, pt_problem *problem, const pt_context *context, pt_error *err) {
    const pt_job_tune *settings = &context->job->kernel.tune;
    if (pt_datasets_find(context->records, SCORE)) return PT_OK;
    pt_engine_forget(context->engine); /* the batches get the room of the slabs that the survey left */
    tuner t = {.context = context, .settings = settings, .leads = context->team->rank == 0};
    if (!create(&t, task, problem, err) && !climb(&t, err)) publish(&t, err);
    destroy(&t);
    return err->status;
}

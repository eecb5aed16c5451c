/* `tune`: learns the channels' weights from the labels.
 *
 * Each channel's own score gives a prior q. From there Adam climbs A − λ Σ w ln(w / q) over w = softmax(θ), on a fresh
 * batch each step. The penalty matters: alignment A alone piles the weight on one or two channels, which costs
 * accuracy. A batch is too small to share, so rank 0 does the work, and the others only keep in step with it. */
#include "core/analysis/tune/tune.h"

#include "core/analysis/tune/batch.h"
#include "core/base/memory.h"
#include "core/engine/checkpoint.h"
#include "core/measures/kernel/choice.h"
#include "core/measures/kernel/kernel.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

enum { LEAST_ITEMS = 4, SCORED_ITEMS = 1000 };
static const double LEAST_PRIOR = 1e-3; /* as a share of the best channel's */

/* Rows of one number a tuned channel. The first ADAM_ROWS are a checkpoint; those and GRADIENT are on the device too.
 */
enum { THETA, FIRST_MOMENT, SECOND_MOMENT, ADAM_ROWS, GRADIENT = ADAM_ROWS, OWN_SCORE, LOG_PRIOR, WEIGHT, ROWS };

typedef struct {
    pt_kernel_problem *problem;
    pt_session *session;
    pt_tune_options settings;
    bool leads;

    /* Channels that have a weight of 0 stay out. These are the others. */
    int64_t count;
    size_t *channels;
    pt_measure **measures;
    double *rows; /* [ROWS][count] */
    bool informative;

    pt_minibatch batch;
    pt_alignment alignment;
    pt_buffer adam;
    struct {
        int64_t steps, updates;
    } done;
    double *history; /* A at each step */
} tuner;

static double *row(const tuner *t, int which) { return t->rows + which * t->count; }

static pt_dense device_row(const tuner *t, int which) {
    return pt_dense_vector((double *)t->adam.memory + which * t->count, t->count);
}

/* ---- Setting up ---- */

static pt_status read_options(const pt_problem *problem, const pt_tune_options *given, pt_tune_options *o,
                              pt_error *err) {
    const pt_kernel_problem *kernel = pt_as_kernel_problem(problem);
    if (!kernel || kernel->options.combine == PT_COMBINE_DISTANCE)
        return pt_fail(err, PT_EUSAGE, "only a product or a sum of kernels can be tuned");
    if (problem->items->count < LEAST_ITEMS)
        return pt_fail(err, PT_EDATA, "to \"tune\" needs %d or more training items, and there are %lld", LEAST_ITEMS,
                       (long long)problem->items->count);
    PT_TRY(pt_options_copy(o, sizeof *o, given, "pt_tune_options", err));
    PT_TRY(pt_option_integer(&o->steps, "steps", 100, 0, 1000000, err));
    PT_TRY(pt_option_integer(&o->batch, "batch", 256, LEAST_ITEMS, PT_MAX_TILE, err));
    PT_TRY(pt_option_real(&o->rate, "rate", 0.05, DBL_TRUE_MIN, DBL_MAX, err));
    return pt_option_real(&o->penalty, "penalty", 0.2, 0, DBL_MAX, err);
}

static pt_alignment alignment_of(const pt_kernel_problem *problem, int64_t most_items, int64_t channels) {
    return (pt_alignment){.device = problem->base.session->device,
                          .precision = problem->base.precision,
                          .side = pt_min(most_items, problem->base.items->count),
                          .channels = channels,
                          .exponential = problem->options.combine != PT_COMBINE_SUM};
}

pt_status pt_tune_plan(const pt_problem *problem, const pt_tune_options *options, pt_footprint *footprint,
                       pt_error *err) {
    pt_tune_options o;
    PT_TRY(read_options(problem, options, &o, err));
    const pt_kernel_problem *kernel = pt_as_kernel_problem(problem);
    int64_t channels = 0;
    for (size_t c = 0; c < kernel->count; c++) channels += kernel->facts[c].weight > 0;
    const pt_alignment scoring = alignment_of(kernel, SCORED_ITEMS, 1),
                       climbing = alignment_of(kernel, o.batch, channels);
    const double bytes = (double)pt_alignment_bytes(&climbing);
    *footprint =
        (pt_footprint){{8 * (double)problem->items->count, fmax(bytes, (double)pt_alignment_bytes(&scoring))}, 0};
    char what[64];
    snprintf(what, sizeof what, "to \"tune\", batches of %lld", (long long)climbing.side);
    return pt_pool_check(pt_device_pool(problem->session), bytes, what, "lower \"batch\"", err);
}

static pt_status create(tuner *t, const pt_array *labels, pt_error *err) {
    const size_t count = t->problem->count;
    t->channels = pt_alloc(count, sizeof *t->channels, err);
    t->measures = pt_alloc(count, sizeof *t->measures, err);
    t->rows = pt_alloc(ROWS * count, sizeof *t->rows, err);
    t->history = pt_alloc(t->settings.steps, sizeof *t->history, err);
    if (t->leads && !err->status) pt_minibatch_create(&t->batch, &t->problem->base, labels, t->settings.seed, err);
    PT_TRY(pt_agree(t->session->team, err));

    for (size_t c = 0; c < count && !err->status; c++) {
        if (t->problem->facts[c].weight == 0) continue;
        pt_choice choice;
        pt_choose_measure(t->problem, PT_FOR_TUNING, c, &choice, err);
        t->channels[t->count] = c;
        t->measures[t->count++] = choice.measure;
    }
    return err->status;
}

static void destroy(tuner *t) {
    pt_engine_forget(t->session->engine);
    for (int64_t c = 0; c < t->count; c++) pt_measure_destroy(t->measures[c]);
    pt_minibatch_free(&t->batch);
    pt_alignment_free(&t->alignment);
    pt_buffer_release(&t->adam, t->session->device);
    free(t->channels);
    free(t->measures);
    free(t->rows);
    free(t->history);
}

static pt_status create_alignment(tuner *t, int64_t most_items, int64_t channels, pt_error *err) {
    pt_alignment_free(&t->alignment);
    t->alignment = alignment_of(t->problem, most_items, channels);
    return pt_alignment_create(&t->alignment, err);
}

/* ---- The prior ---- */

static pt_status score_channels(tuner *t, pt_error *err) {
    PT_TRY(create_alignment(t, SCORED_ITEMS, 1, err));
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
        gradient[c] -= t->settings.penalty * (theta[c] - log_sum - row(t, LOG_PRIOR)[c]);
        mean += weights[c] * gradient[c];
    }
    for (int64_t c = 0; c < t->count; c++) gradient[c] = weights[c] * (gradient[c] - mean);
}

static pt_status update(tuner *t, pt_error *err) {
    pt_device *device = t->session->device;
    const pt_backend *backend = device->backend;
    const pt_adam adam = {.parameters = device_row(t, THETA),
                          .first = device_row(t, FIRST_MOMENT),
                          .second = device_row(t, SECOND_MOMENT),
                          .rate = t->settings.rate,
                          .first_decay = 0.9,
                          .second_decay = 0.999,
                          .epsilon = 1e-8};
    backend->copy(device, t->adam.memory, t->rows, t->adam.bytes);
    backend->dense->adam_moments(device, &adam, device_row(t, GRADIENT));
    backend->dense->adam_parameters(device, &adam, ++t->done.updates);
    backend->copy(device, t->rows, t->adam.memory, t->adam.bytes);
    if (backend->wait(device, err) || isfinite(log_sum_exp(row(t, THETA), t->count))) return err->status;
    return pt_fail(err, PT_EUSAGE, "the steps of \"tune\" overflowed; lower \"rate\" or \"penalty\"");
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

static pt_status start_climbing(tuner *t, pt_error *err) {
    PT_TRY(score_channels(t, err));
    start_from_prior(t);
    PT_TRY(create_alignment(t, t->settings.batch, t->count, err));
    return pt_buffer_reserve(&t->adam, t->session->device, (GRADIENT + 1) * t->count * sizeof(double), err);
}

/* Collective. */
static pt_status climb(tuner *t, pt_checkpoint *checkpoint, pt_error *err) {
    const int64_t steps = t->settings.steps;
    PT_TRY_TOGETHER(t->session->team, t->leads ? start_climbing(t, err) : PT_OK);
    pt_checkpoint_bind(checkpoint, "counts", PT_INT64, &t->done, 2);
    pt_checkpoint_bind(checkpoint, "adam", PT_FLOAT64, t->rows, ADAM_ROWS * t->count);
    pt_checkpoint_bind_list(checkpoint, "history", PT_FLOAT64, t->history, steps, &t->done.steps);
    pt_progress progress =
        pt_progress_start(t->session->monitor, "tune", "steps", (double)t->done.steps, (double)steps);
    while (t->done.steps < steps) {
        if (t->leads) take_step(t, t->done.steps, err);
        pt_progress_update(&progress, (double)++t->done.steps);
        PT_TRY(pt_engine_pause(t->session->engine, NULL, NULL, err));
    }
    pt_progress_finish(&progress, (double)steps);
    set_weights(t);
    pt_team_broadcast(t->session->team, 0, t->rows, ROWS * t->count * sizeof *t->rows);
    pt_team_broadcast(t->session->team, 0, t->history, steps * sizeof *t->history);
    return PT_OK;
}

/* ---- The result ---- */

static void report(const tuner *t) {
    const pt_monitor *monitor = t->session->monitor;
    if (!t->informative)
        pt_tell(monitor, PT_WARNING,
                "\"tune\" found no channel that agrees with the labels, so their weights are equal");
    for (int64_t c = 0; c < t->count; c++)
        pt_tell(monitor, PT_NOTE, "tune: weight %.4f, own score %7.4f: %s", row(t, WEIGHT)[c], row(t, OWN_SCORE)[c],
                t->problem->facts[t->channels[c]].name);
    if (t->done.steps)
        pt_tell(monitor, PT_NOTE, "tune: alignment %.4f on the first batch and %.4f on the last", t->history[0],
                t->history[t->done.steps - 1]);
}

/* A number for each of the problem's channels, 0 for those that stayed out. */
static pt_array by_channel(const tuner *t, const double *numbers, pt_error *err) {
    const pt_array all = pt_array_create(PT_FLOAT64, (int64_t)t->problem->count, 0, err);
    for (int64_t c = 0; all.data && c < t->count; c++) ((double *)all.data)[t->channels[c]] = numbers[c];
    return all;
}

static pt_status tune(tuner *t, const pt_array *labels, pt_tuning *result, pt_error *err) {
    PT_TRY(create(t, labels, err));
    pt_checkpoint checkpoint;
    pt_checkpoint_open(&checkpoint, t->session, "tune/");
    climb(t, &checkpoint, err);
    pt_checkpoint_close(&checkpoint);
    if (err->status) return err->status;
    if (t->leads) report(t);
    result->weight = by_channel(t, row(t, WEIGHT), err);
    result->score = by_channel(t, row(t, OWN_SCORE), err);
    result->alignment = pt_vector_of(PT_FLOAT64, t->done.steps, t->history);
    t->history = NULL;
    PT_TRY(pt_agree(t->session->team, err));
    pt_kernel_set_weights(t->problem, result->weight.data);
    return PT_OK;
}

pt_status pt_tune(pt_problem *problem, const pt_array *labels, const pt_tune_options *options, pt_tuning **tuning,
                  pt_error *err) {
    PT_TRY(pt_problem_enter(problem, err));
    PT_TRY(pt_result_clear(tuning, "tuning", err));
    pt_footprint footprint;
    PT_TRY(pt_tune_plan(problem, options, &footprint, err));
    PT_TRY(pt_require_list(labels, "labels", problem->items->count, err));
    pt_session *session = problem->session;
    pt_engine_forget(session->engine); /* no slab that is there will be wanted again */
    pt_session_take(session, footprint.work, "the batches of \"tune\"");
    tuner t = {.problem = pt_as_kernel_problem(problem), .session = session, .leads = session->team->rank == 0};
    read_options(problem, options, &t.settings, err);
    pt_tuning *result = pt_alloc(1, sizeof *result, err);
    if (pt_agree(session->team, err) || !result || tune(&t, labels, result, err))
        pt_tuning_free(result);
    else
        *tuning = result;
    destroy(&t);
    pt_session_give(session, footprint.work);
    return err->status;
}

void pt_tuning_free(pt_tuning *tuning) {
    if (!tuning) return;
    pt_array_free(&tuning->weight);
    pt_array_free(&tuning->score);
    pt_array_free(&tuning->alignment);
    free(tuning);
}

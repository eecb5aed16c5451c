/* Trying one method on one channel.
 *
 * The models' terms for the series' tail and for rounding to float16 or integers are bounds, from lengths measured on
 * every item. Those for rounding in sums are several standard deviations, and the sample is there for data that beats
 * them. */
#include "core/measures/kernel/trial.h"

#include "core/base/memory.h"
#include "kernels/expansion.h"
#include "kernels/host/host.h"

#include <stdlib.h>

enum { RUN = 256 }; /* bins that are expanded at a time */

/* Squared lengths, for one item: of its expanded row, of what float16 loses of it, and of the series' tail. */
enum { ROW, LOST, TAIL, LENGTHS };

/* Term q of `count` bins from `first`. `rest` carries the series from one term to the next. */
PT_SHARED void expand_run(const pt_channel *channel, pt_type records, const void *record, int64_t first, int64_t count,
                          int q, float *x, float *rest, double *expanded) {
    first += channel->offset;
    if (channel->method != PT_SERIES) {
        for (int64_t k = 0; k < count; k++) expanded[k] = pt_expand(channel, pt_real_get(records, record, first + k));
        return;
    }
    for (int64_t k = 0; k < (q ? 0 : count); k++)
        x[k] = rest[k] = (float)(pt_real_get(records, record, first + k) * channel->scale);
    const float knot = channel->knots[q], twice_root = 2 * sqrtf(knot);
    for (int64_t k = 0; k < count; k++) expanded[k] = pt_series_step(x[k], knot, twice_root, &rest[k]);
}

typedef struct {
    const pt_channel *channel;
    pt_type records;
} expander;

PT_VECTORIZED static void score_lengths(const void *self, const void *record, double *scores) {
    const pt_channel channel = *((const expander *)self)->channel;
    double row = 0, lost = 0, tail = 0, expanded[RUN];
    float x[RUN] = {0}, rest[RUN] = {0};
    static const float no_centre[RUN];
    for (int64_t first = 0; first < channel.bins; first += RUN) {
        const int64_t count = pt_min(RUN, channel.bins - first);
        for (int q = 0; q < channel.rank; q++) {
            expand_run(&channel, ((const expander *)self)->records, record, first, count, q, x, rest, expanded);
            const float *centre = channel.centre ? channel.centre + q * channel.bins + first : no_centre;
#pragma omp simd reduction(+ : row, lost)
            for (int64_t k = 0; k < count; k++) {
                /* Veltkamp's split leaves the 11 bits that float16 keeps. */
                const double e = expanded[k] - centre[k], spread = e * (0x1p42 + 1), kept = spread - (spread - e);
                row += e * e;
                lost += (e - kept) * (e - kept);
            }
        }
        if (channel.method != PT_SERIES) continue;
#pragma omp simd reduction(+ : tail)
        for (int64_t k = 0; k < count; k++) tail += rest[k] * (rest[k] / (x[k] > 0 ? x[k] : 1));
    }
    scores[ROW] = row;
    scores[LOST] = lost;
    scores[TAIL] = tail;
}

/* Any centre gives the same distances. One near the mean keeps the rows short, and with them the rounding. */
static pt_status find_centre(pt_channel *channel, const pt_item_sample *sample, pt_type records, pt_error *err) {
    float *centre = pt_alloc(channel->rank * channel->bins, sizeof *centre, err);
    if (!centre) return PT_ENOMEM;
    channel->centre = centre;
    for (int64_t first = 0; first < channel->bins; first += RUN) {
        const int64_t count = pt_min(RUN, channel->bins - first);
        double expanded[RUN], sums[PT_MAX_RANK][RUN] = {0};
        float x[RUN], rest[RUN];
        for (int i = 0; i < sample->train; i++) {
            for (int q = 0; q < channel->rank; q++) {
                expand_run(channel, records, pt_item_sample_record(sample, i), first, count, q, x, rest, expanded);
                for (int64_t k = 0; k < count; k++) sums[q][k] += expanded[k];
            }
        }
        for (int q = 0; q < channel->rank; q++)
            for (int64_t k = 0; k < count; k++)
                centre[q * channel->bins + first + k] = (float)(sums[q][k] / sample->train);
    }
    return PT_OK;
}

static void longest_in_sample(const pt_item_sample *sample, pt_scorer scorer, pt_peak peaks[LENGTHS]) {
    for (int i = 0; i < sample->count; i++) {
        double scores[LENGTHS];
        scorer.score(scorer.self, pt_item_sample_record(sample, i), scores);
        for (int k = 0; k < LENGTHS; k++)
            if (i == 0 || scores[k] > peaks[k].value) peaks[k] = (pt_peak){scores[k], sample->items[i]};
    }
}

/* With a and b two expanded rows, each within δ of what is stored, |a − b|² moves by at most 4δ √D + 4δ², and a·b by
 * 2δ |a| + δ². The tail adds at most four times its longest square. Tensor cores cut their sums short every 16 terms,
 * and do not round them, so that error grows with the width itself and not with its root. */
static pt_error_model product_model(const pt_trial *trial) {
    const pt_channel *channel = &trial->channel;
    const double to_t = channel->gamma * channel->unscale, u = pt_real_roundoff(trial->work);
    const double width = (double)channel->bins * channel->rank, row = to_t * trial->worst[ROW].value;
    const double subnormals = sqrt(to_t * width) * 0x1p-25; /* float16's steps stop shrinking at 2⁻²⁴ */
    double delta = sqrt(to_t * trial->worst[LOST].value) + subnormals, roundings = 1.5 * width / 16;
    if (channel->method == PT_SPLIT_GEMM) {
        delta = 2 * u * sqrt(row) + subnormals;
        roundings = fmin(width, PT_SPLIT_BINS) / 16 + width / 4096;
    } else if (channel->method == PT_GEMM) {
        delta = u * sqrt(row);
        roundings = 1.2 * sqrt(fmin(width, PT_GEMM_BINS)) + width / 8192;
    }
    const double summing = u * (8 + roundings);
    if (!pt_kernel_has_distance(channel->kernel))
        return (pt_error_model){.absolute = summing * row + 2 * delta * sqrt(row) + delta * delta};
    return (pt_error_model){.absolute = 2 * summing * row + 4 * delta * delta + 4 * to_t * trial->worst[TAIL].value,
                            .root = 4 * delta};
}

/* Rounding moves a minimum by half a unit at most, and a difference by one. The sum is exact. */
static pt_error_model fixed_point_model(const pt_channel *channel) {
    const double units = (double)channel->bins * (channel->kernel == PT_INTERSECTION ? 0.5 : 1);
    return (pt_error_model){.absolute = units * channel->unscale * channel->gamma,
                            .relative = 2 * pt_real_roundoff(PT_FLOAT32)};
}

/* The harmonic form cancels, so its error is a share of the rows' sums, however small D is. */
static pt_error_model term_model(const pt_trial *trial, const pt_extremes *extremes) {
    const pt_channel *channel = &trial->channel;
    const double summing = pt_real_roundoff(trial->work) * (14 + (double)channel->bins / 1024);
    const double raising = 4 * (double)channel->bins * channel->least * channel->unscale * channel->gamma;
    if (channel->method == PT_HARMONIC)
        return (pt_error_model){.absolute = raising + summing * pt_channel_bound(channel, extremes)};
    const bool intact =
        channel->op == PT_OP_MIN && -extremes->of[PT_LEAST_POSITIVE].value * channel->scale >= channel->least;
    return (pt_error_model){.absolute = intact ? 0 : raising, .relative = summing};
}

pt_status pt_trial_start(pt_trial *trial, pt_kernel_problem *problem, const pt_context *context, size_t c,
                         pt_method method, int rank, bool estimate, pt_error *err) {
    const pt_extremes *extremes = &problem->extremes[c];
    const pt_type records = problem->definition.records;
    pt_trial_free(trial);
    *trial = (pt_trial){.channel = problem->channels[c], .work = trial->work};
    pt_channel *channel = &trial->channel;
    const bool fixed = method == PT_FIXED_POINT;
    pt_channel_set_method(channel, method, trial->work, extremes->of[fixed ? PT_LARGEST_SUM : PT_LARGEST_VALUE].value);
    if (channel->op != PT_OP_DOT) {
        trial->model = fixed ? fixed_point_model(channel) : term_model(trial, extremes);
        return PT_OK;
    }
    pt_item_sample_add(problem, extremes->of, PT_EXTREMES, err);
    if (method == PT_SERIES && !err->status) {
        channel->rank = rank;
        pt_choose_knots(channel, &problem->sample, records);
    }
    if (pt_kernel_has_distance(channel->kernel) && !err->status) find_centre(channel, &problem->sample, records, err);
    if (pt_agree(context->team, err)) return err->status;

    const pt_scorer scorer = {&(expander){channel, records}, LENGTHS, score_lengths};
    if (estimate)
        longest_in_sample(&problem->sample, scorer, trial->worst);
    else if (pt_sweep(problem, context, PT_ALL_ITEMS, scorer, trial->worst, NULL, err))
        return err->status;
    trial->worst_count = LENGTHS;
    trial->model = product_model(trial);
    return PT_OK;
}

static void compare(pt_trial *trial, const pt_item_sample *sample, const pt_feature_spec *alone, const double *got,
                    bool exponential, int threads) {
    const pt_error_model model = trial->model;
    double seen = 0, share_of_model = 0;
#pragma omp parallel for num_threads(threads) schedule(dynamic) reduction(max : seen, share_of_model)
    for (int i = 0; i < sample->count; i++) {
        for (int j = i; j < sample->count; j++) {
            const double t =
                pt_features_pair(alone, pt_item_sample_record(sample, i), pt_item_sample_record(sample, j));
            const double error = isfinite(got[i * sample->count + j]) ? fabs(got[i * sample->count + j] - t) : INFINITY;
            seen = fmax(seen, exponential ? error * exp(-t) : error);
            share_of_model =
                fmax(share_of_model, error / (model.absolute + model.root * sqrt(fabs(t)) + model.relative * fabs(t)));
        }
    }
    /* The models of the methods with one float16 part are bounds, which data may come near without casting doubt on
     * them. */
    const double widening = fmin(1e100, fmax(1, share_of_model * (trial->channel.method >= PT_HALF_GEMM ? 1 : 2)));
    trial->model = (pt_error_model){model.absolute * widening, model.root * widening, model.relative * widening};
    trial->seen = seen;
}

pt_status pt_trial_check(pt_trial *trial, pt_kernel_problem *problem, const pt_context *context, size_t c,
                         pt_error *err) {
    pt_peak extremes[PT_EXTREMES + LENGTHS];
    for (int k = 0; k < PT_EXTREMES + trial->worst_count; k++)
        extremes[k] = k < PT_EXTREMES ? problem->extremes[c].of[k] : trial->worst[k - PT_EXTREMES];
    pt_channel channel;
    pt_feature_spec alone = pt_channel_alone(problem, c, PT_COMBINE_DISTANCE, &channel);
    channel = trial->channel;
    channel.share = 1;
    alone.work = trial->work;
    alone.values = trial->work;

    pt_measure *measure = NULL;
    if (!pt_item_sample_add(problem, extremes, PT_EXTREMES + trial->worst_count, err))
        context->device->backend->measure_features(context->device, &alone, &measure, err);
    const pt_item_sample *sample = &problem->sample;
    const pt_view view = {.reader = &sample->reader, .count = sample->count, .transient = true};
    const int64_t side =
        pt_min(sample->count, context->tile < 16 && sample->record_bytes < PT_MIB ? 16 : context->tile);
    /* Not as a symmetric pass, so that an item against itself is computed like any other pair. */
    const pt_pass pass = {.rows = view, .columns = view, .tile_rows = side, .tile_columns = side, .measure = measure};
    double got[PT_SAMPLE_ROOM * PT_SAMPLE_ROOM];
    if (!pt_agree(context->team, err) && !pt_engine_gather(context->engine, &pass, got, err))
        compare(trial, sample, &alone, got,
                problem->definition.combine != PT_COMBINE_DISTANCE && pt_kernel_has_distance(channel.kernel),
                context->device->threads);
    pt_measure_destroy(measure);
    return err->status;
}

void pt_trial_free(pt_trial *trial) {
    free((void *)trial->channel.centre);
    trial->channel.centre = NULL;
}

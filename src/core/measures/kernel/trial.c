/* Trying one method on one channel. */
#include "core/measures/kernel/trial.h"

#include "core/base/memory.h"
#include "core/measures/kernel/knots.h"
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
    const expander *of = self;
    const pt_channel channel = pt_channel_for_record(of->channel, of->records, record);
    double row = 0, lost = 0, tail = 0, expanded[RUN];
    float x[RUN] = {0}, rest[RUN] = {0};
    static const float no_centre[RUN];
    for (int64_t first = 0; first < channel.bins; first += RUN) {
        const int64_t count = pt_min(RUN, channel.bins - first);
        for (int q = 0; q < channel.rank; q++) {
            expand_run(&channel, of->records, record, first, count, q, x, rest, expanded);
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

static pt_error_model model_of(const pt_trial *trial, const pt_extremes *extremes) {
    const pt_data_extent extent = {.bound = pt_channel_bound(&trial->channel, extremes),
                                   .least_positive = -extremes->of[PT_LEAST_POSITIVE].value,
                                   .row = trial->worst[ROW].value,
                                   .lost = trial->worst[LOST].value,
                                   .tail = trial->worst[TAIL].value};
    return pt_methods[trial->channel.method].model(&trial->channel, trial->work, &extent);
}

pt_status pt_trial_start(pt_trial *trial, pt_kernel_problem *problem, size_t c, pt_method method, int rank,
                         bool estimate, pt_error *err) {
    const pt_extremes *extremes = &problem->facts[c].extremes;
    const pt_type records = problem->definition.records;
    pt_trial_free(trial);
    *trial = (pt_trial){.channel = trial->channel, .work = trial->work};
    pt_channel *channel = &trial->channel;
    const bool fixed = method == PT_FIXED_POINT;
    pt_channel_set_method(channel, method, trial->work, extremes->of[fixed ? PT_LARGEST_SUM : PT_LARGEST_VALUE].value);
    if (channel->op != PT_OP_DOT || method == PT_BINARY || method == PT_SPARSE) {
        trial->model = model_of(trial, extremes);
        return PT_OK;
    }
    pt_item_sample_add(&problem->sample, extremes->of, PT_EXTREMES, err);
    if (method == PT_SERIES && !err->status) {
        channel->rank = rank;
        pt_choose_knots(channel, &problem->sample, records);
    }
    if (pt_kernel_is_exponential(channel->kernel) && !err->status) find_centre(channel, &problem->sample, records, err);
    if (pt_agree(problem->base.session->team, err)) return err->status;

    const pt_scorer scorer = {&(expander){channel, records}, LENGTHS, score_lengths};
    if (estimate)
        longest_in_sample(&problem->sample, scorer, trial->worst);
    else if (pt_sweep(&problem->base, PT_ALL_ITEMS, scorer, trial->worst, NULL, err))
        return err->status;
    trial->worst_count = LENGTHS;
    trial->model = model_of(trial, extremes);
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
    const double widening =
        fmin(1e100, fmax(1, share_of_model * (pt_methods[trial->channel.method].model_is_bound ? 1 : 2)));
    trial->model = (pt_error_model){model.absolute * widening, model.root * widening, model.relative * widening};
    trial->seen = seen;
}

pt_status pt_trial_check(pt_trial *trial, pt_kernel_problem *problem, size_t c, pt_error *err) {
    pt_peak extremes[PT_EXTREMES + LENGTHS];
    for (int k = 0; k < PT_EXTREMES + trial->worst_count; k++)
        extremes[k] = k < PT_EXTREMES ? problem->facts[c].extremes.of[k] : trial->worst[k - PT_EXTREMES];
    pt_channel channel;
    pt_feature_spec alone = pt_channel_alone(problem, c, PT_COMBINE_DISTANCE, &channel);
    channel = trial->channel;
    channel.share = 1;
    alone.work = trial->work;
    alone.values = trial->work;

    pt_measure *measure = NULL;
    if (!pt_item_sample_add(&problem->sample, extremes, PT_EXTREMES + trial->worst_count, err))
        problem->base.session->device->backend->measure_features(problem->base.session->device, &alone, &measure, err);
    const pt_item_sample *sample = &problem->sample;
    const pt_items items = {.count = sample->count, .record_bytes = sample->record_bytes, .memory = sample->records};
    const pt_view view = {.items = &items, .count = sample->count, .transient = true};
    const int64_t side =
        pt_min(sample->count, problem->base.tile < 16 && sample->record_bytes < PT_MIB ? 16 : problem->base.tile);
    /* Not as a symmetric pass, so that an item against itself is computed like any other pair. */
    const pt_pass pass = {.rows = view, .columns = view, .tile_rows = side, .tile_columns = side, .measure = measure};
    double got[PT_SAMPLE_ROOM * PT_SAMPLE_ROOM];
    if (!pt_agree(problem->base.session->team, err) &&
        !pt_engine_gather(problem->base.session->engine, &pass, got, err))
        compare(trial, sample, &alone, got,
                problem->definition.combine != PT_COMBINE_DISTANCE && pt_kernel_is_exponential(channel.kernel),
                problem->base.session->device->threads);
    pt_measure_destroy(measure);
    return err->status;
}

void pt_trial_free(pt_trial *trial) {
    free((void *)trial->channel.centre);
    trial->channel.centre = NULL;
}

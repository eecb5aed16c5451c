/* Choosing each channel's method.
 *
 * Methods are tried from the fastest down. One is taken if its error model keeps the tolerance, and still does after a
 * check on a sample. If some channel has none in float32, all are chosen again in float64. The weights' shares add up
 * to 1, so a tolerance that each channel keeps is kept by their combination. */
#include "tasks/kernel/methods.h"

#include "base/log.h"
#include "base/memory.h"
#include "kernels/expansion.h"
#include "tasks/kernel/trial.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    pt_kernel_problem *problem;
    const pt_context *context;
    pt_purpose purpose;
    pt_feature_spec spec; /* of channels `first` onwards */
    size_t first;
    double typical; /* sets the scale of the entries: see find_scale() */
    pt_trial *trials;
} chooser;

/* No value of the channel's own kernel is larger in size. */
static double kernel_bound(const pt_channel *channel, const pt_extremes *extremes) {
    if (pt_kernel_has_distance(channel->kernel)) return 1;
    const double bound = pt_channel_bound(channel, extremes);
    return channel->kernel == PT_POLYNOMIAL ? pt_power(bound + fabs(channel->coef0), channel->degree) : bound;
}

static double entry_bound(const chooser *ch) {
    double bound = 0;
    for (size_t c = 0; c < ch->spec.count; c++) {
        const pt_channel *channel = &ch->spec.channels[c];
        const pt_extremes *extremes = &ch->problem->extremes[ch->first + c];
        if (channel->share > 0)
            bound += channel->share * (ch->spec.combine == PT_SUM ? kernel_bound : pt_channel_bound)(channel, extremes);
    }
    return bound;
}

/* The sample's largest entry among rows `first` to `end` and its training items: a floor under the matrix's own. */
static double largest_sampled(const chooser *ch, int first, int end) {
    const pt_sample *sample = &ch->problem->sample;
    double own[PT_SAMPLE_ROOM], largest = 0;
    for (int i = 0; i < sample->count; i++) {
        const void *record = pt_sample_record(sample, i);
        own[i] = ch->problem->job->kernel.normalize ? sqrt(pt_features_pair(&ch->spec, record, record)) : 1;
    }
    for (int i = first; i < end; i++)
        for (int j = 0; j < sample->train; j++) /* fmax drops the 0/0 of an empty row */
            largest = fmax(largest,
                           fabs(pt_features_pair(&ch->spec, pt_sample_record(sample, i), pt_sample_record(sample, j))) /
                               (own[i] * own[j]));
    return largest;
}

/* The tolerance is a share of a matrix's largest entry, and the test matrix's may be far below the training one's.
 * `typical` is, for a product, the exponent of the smaller of those; for a sum, that entry over the bound on any; and
 * for a distance, a usual one. */
static void find_scale(chooser *ch) {
    const pt_sample *sample = &ch->problem->sample;
    if (ch->spec.combine == PT_DISTANCE) {
        ch->typical = pt_sample_mean(sample, &ch->spec);
        return;
    }
    const bool tested = ch->purpose == PT_FOR_MATRIX && sample->spaced > sample->train;
    const double test = tested ? largest_sampled(ch, sample->train, sample->spaced) : INFINITY;
    if (ch->spec.combine == PT_PRODUCT) {
        ch->typical = -log(fmin(1, fmax(test, FLT_MIN)));
        return;
    }
    /* Without test items, an item with itself attains its channel's bound. */
    double train = 0;
    for (size_t c = 0; c < ch->spec.count; c++) {
        const pt_channel *channel = &ch->spec.channels[c];
        const pt_extremes *extremes = &ch->problem->extremes[ch->first + c];
        const int64_t longest =
            extremes->of[channel->kernel == PT_INTERSECTION ? PT_LARGEST_SUM : PT_LARGEST_SQUARE_SUM].item;
        if (longest < ch->problem->features.train.count && channel->share > 0 && channel->coef0 >= 0)
            train = fmax(train, channel->share * kernel_bound(channel, extremes));
    }
    const double bound = entry_bound(ch);
    if (ch->problem->job->kernel.normalize)
        ch->typical = fmin(1, test);
    else
        ch->typical = bound > 0 ? fmin(test, fmax(train, largest_sampled(ch, 0, pt_min(sample->train, 4)))) / bound : 1;
}

/* The error that a model allows in one channel's kernel, as a share of kernel_bound(). Under exp(−t), √t counts for at
 * most 0.43 and t for 0.37. */
static double kernel_error(const chooser *ch, size_t c, pt_error_model model) {
    const pt_channel *channel = &ch->spec.channels[c];
    if (pt_kernel_has_distance(channel->kernel)) return model.absolute + 0.43 * model.root + 0.37 * model.relative;
    const bool polynomial = channel->kernel == PT_POLYNOMIAL;
    const double base =
        pt_channel_bound(channel, &ch->problem->extremes[ch->first + c]) + polynomial * fabs(channel->coef0);
    return (polynomial ? channel->degree : 1) * ((base > 0 ? model.absolute / base : 0) + model.relative);
}

/* The error that a model allows in an entry, as a share of the largest. */
static double entry_error(const chooser *ch, size_t c, pt_error_model model) {
    const double t = ch->typical;
    switch (ch->spec.combine) {
    case PT_PRODUCT: return model.absolute + model.root * sqrt(t + 0.19) + model.relative * (t + 0.37);
    case PT_DISTANCE: return model.relative + (t > 0 ? model.absolute / t + model.root / sqrt(t) : 0);
    default: return kernel_error(ch, c, model) / (ch->spec.channels[c].kernel == PT_INTERSECTION ? 1 : t);
    }
}

/* What is left of the tolerance after the channels are added up, finished and stored. */
static double allowance(const chooser *ch) {
    const double steps = (4 + sqrt((double)ch->spec.count)) * (ch->spec.combine == PT_PRODUCT ? 1 + ch->typical : 1);
    return ch->problem->job->kernel.tolerance - steps * pt_real_roundoff(ch->spec.work) -
           pt_real_roundoff(ch->spec.values);
}

static bool applies(const chooser *ch, pt_kernel kernel, pt_method method) {
    const pt_job_kernel *job = &ch->problem->job->kernel;
    if (!pt_method_serves(ch->context->device->backend, method, kernel)) return false;
    /* Stored distances keep their relative accuracy between near-identical rows, which only the direct form gives. */
    if (ch->purpose == PT_FOR_MATRIX && job->combine == PT_DISTANCE) return method == PT_DIRECT;
    if (method >= PT_HALF_GEMM && job->tolerance < 1e-4) return false; /* hopeless, so not worth the trial */
    /* float16's narrow range cannot keep a short row's own accuracy, which `normalize` would magnify. */
    return !pt_method_uses_float16(method) ||
           (ch->spec.work == PT_FLOAT32 && (!job->normalize || pt_kernel_has_distance(kernel)));
}

/* Each stage costs more than the one before, and a method is dropped at the first that it fails. */
static bool passes(chooser *ch, size_t c, pt_method method, int rank, pt_error *err) {
    enum { ESTIMATE, SWEEP, CHECK, STAGES };
    pt_trial *trial = &ch->trials[c];
    const bool last_resort =
        ch->spec.work == PT_FLOAT64 && (method == PT_DIRECT || !applies(ch, ch->spec.channels[c].kernel, PT_DIRECT));
    trial->work = ch->spec.work;
    for (int stage = ESTIMATE; stage < STAGES; stage++) {
        if (stage == CHECK
                ? pt_trial_check(trial, ch->problem, ch->context, ch->first + c, err)
                : pt_trial_start(trial, ch->problem, ch->context, ch->first + c, method, rank, stage == ESTIMATE, err))
            return false;
        int keeps = last_resort || entry_error(ch, c, trial->model) <= allowance(ch);
        pt_combine_all(ch->context->team, &keeps, 1, MPI_INT, MPI_MIN); /* unlike processors could disagree */
        if (!keeps) return false;
    }
    return true;
}

static bool choose_channel(chooser *ch, size_t c, pt_error *err) {
    for (int method = PT_SERIES; method >= PT_DIRECT; method--) {
        if (!applies(ch, ch->spec.channels[c].kernel, method)) continue;
        for (int rank = 1; rank <= (method == PT_SERIES ? PT_MAX_RANK : 1) && !err->status; rank++)
            if (passes(ch, c, method, rank, err)) return true;
    }
    return false;
}

static bool choose_all(chooser *ch, pt_precision work, pt_error *err) {
    ch->spec.work = work;
    for (size_t c = 0; c < ch->spec.count; c++) {
        pt_trial_free(&ch->trials[c]);
        ch->trials[c] = (pt_trial){.channel = ch->spec.channels[c], .work = work};
        const bool by_definition = !ch->context->device->backend->feature_methods || ch->spec.channels[c].share == 0;
        if (by_definition)
            ch->trials[c].model.relative = pt_real_roundoff(PT_FLOAT64);
        else if (!choose_channel(ch, c, err))
            return false;
    }
    return true;
}

static void report(const chooser *ch, pt_error *err) {
    const int64_t count = (int64_t)ch->spec.count;
    pt_array methods = pt_vector_of(PT_STRING, count, pt_alloc(count, sizeof(char *), err));
    double errors[PT_MAX_CHANNELS];
    for (int64_t c = 0; c < count && !err->status; c++) {
        const pt_trial *trial = &ch->trials[c];
        char rank[24] = "";
        if (trial->channel.method == PT_SERIES) snprintf(rank, sizeof rank, " of rank %d", trial->channel.rank);
        const char *method = ((char **)methods.data)[c] =
            pt_format(err, "%s%s%s", pt_method_name(trial->channel.method), rank,
                      ch->spec.work > ch->spec.values ? " in float64" : "");
        errors[c] = entry_error(ch, c, (pt_error_model){.absolute = trial->seen});
        if (!isfinite(errors[c])) errors[c] = 0; /* a matrix of zeros */
        if (method && c < 16 && ch->spec.channels[c].share > 0)
            pt_note("channel %s: %s by the %s method, largest error in a sample %.1e",
                    ch->problem->job->kernel.channels[c].name, pt_kernel_name(trial->channel.kernel), method,
                    errors[c]);
    }
    if (!err->status)
        pt_records_put(ch->context->records, "/channels/error", pt_vector_of(PT_REAL64, count, errors), err);
    if (!err->status) pt_records_adopt(ch->context->records, "/channels/method", &methods, err);
    pt_array_free(&methods);
}

/* A wrong bound would give wrong neighbours and a wide one only costs time, so the margin is generous. */
static void bound_errors(const chooser *ch, pt_choice *choice) {
    const double rounding = (8 + (double)ch->spec.count) * pt_real_roundoff(ch->spec.values);
    const bool normalized = ch->spec.combine == PT_SUM && ch->problem->job->kernel.normalize;
    choice->absolute_error = ch->spec.values == PT_FLOAT64 ? DBL_MIN : FLT_MIN;
    for (size_t c = 0; c < ch->spec.count; c++) {
        const pt_channel *channel = &ch->spec.channels[c];
        const pt_error_model model = ch->trials[c].model;
        const double margin = ch->trials[c].channel.method >= PT_HALF_GEMM ? 1.25
                              : ch->spec.work == PT_FLOAT64                ? 64
                                                                           : 4;
        if (channel->share == 0) continue;
        if (ch->spec.combine == PT_SUM) {
            const double size = normalized ? 1 : channel->share * kernel_bound(channel, &ch->problem->extremes[c]);
            choice->absolute_error += size * (margin * kernel_error(ch, c, model) + 2 * rounding);
        } else { /* √t ≤ (t + typical) / (2 √typical) */
            const double middle = sqrt(fmax(ch->typical, fmax(model.absolute, DBL_MIN)));
            choice->absolute_error += channel->share * margin * (model.absolute + model.root * middle / 2);
            choice->relative_error =
                fmax(choice->relative_error, margin * (model.relative + model.root / middle / 2) + rounding);
        }
    }
}

static bool fits_float32(double bound) { return bound == 0 || (bound > 1e-30 && bound < FLT_MAX); }

static pt_status check_range(const chooser *ch, pt_error *err) {
    const pt_job *job = ch->problem->job;
    const double bound = entry_bound(ch);
    if (job->kernel.combine == PT_PRODUCT || (job->precision == PT_FLOAT64 ? isfinite(bound) : fits_float32(bound)))
        return PT_OK;
    return pt_fail(err, PT_EDATA, "%s: the largest entries are about %g, which is out of range; %srescale the features",
                   job->path, bound, job->precision == PT_FLOAT64 ? "" : "set \"precision\" to \"float64\", or ");
}

/* A sum's distance is a difference of kernels, which cancels too far for float32 where those have no fixed scale. */
static bool metric_needs_float64(const chooser *ch) {
    bool needs = !fits_float32(entry_bound(ch)) || (ch->spec.combine == PT_SUM && ch->problem->job->kernel.normalize);
    for (size_t c = 0; c < ch->spec.count; c++) needs |= ch->spec.channels[c].kernel >= PT_LINEAR;
    return needs;
}

static void create_measure(const chooser *ch, pt_choice *choice, pt_error *err) {
    pt_channel *channels = pt_alloc(ch->spec.count, sizeof *channels, err);
    if (!channels) return;
    pt_feature_spec spec = ch->spec;
    spec.channels = channels;
    for (size_t c = 0; c < spec.count; c++) {
        channels[c] = ch->trials[c].channel;
        channels[c].share = ch->spec.channels[c].share;
    }
    ch->context->device->backend->measure_features(ch->context->device, &spec, &choice->measure, err);
    free(channels);
}

pt_status pt_choose_measure(pt_kernel_problem *problem, const pt_context *context, pt_purpose purpose, size_t channel,
                            pt_choice *choice, pt_error *err) {
    *choice = (pt_choice){0};
    chooser ch = {problem, context, purpose, .spec = problem->definition};
    pt_channel alone;
    if (purpose != PT_FOR_MATRIX) ch.spec = problem->distance_definition;
    if (purpose == PT_FOR_TUNING) ch.spec = pt_channel_alone(problem, ch.first = channel, ch.spec.combine, &alone);
    if (purpose == PT_FOR_METRIC && metric_needs_float64(&ch)) ch.spec.values = PT_FLOAT64;
    if (purpose != PT_FOR_METRIC) check_range(&ch, err);
    ch.trials = pt_alloc(ch.spec.count, sizeof *ch.trials, err);
    if (!pt_agree(context->team, err)) {
        find_scale(&ch);
        if (!choose_all(&ch, ch.spec.values, err) && !err->status) choose_all(&ch, PT_FLOAT64, err);
        if (!err->status) create_measure(&ch, choice, err);
        if (!err->status && purpose == PT_FOR_MATRIX) report(&ch, err);
        if (!err->status && purpose == PT_FOR_METRIC) bound_errors(&ch, choice);
        pt_agree(context->team, err);
    }
    for (size_t c = 0; ch.trials && c < ch.spec.count; c++) pt_trial_free(&ch.trials[c]);
    free(ch.trials);
    return err->status;
}

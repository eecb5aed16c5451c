/* Each channel's gamma and weight: from the job, the data, the job's own partial result, or the result that it reuses.
 */
#include "core/measures/kernel/problem.h"

#include "core/base/log.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define GAMMAS_SO_FAR PT_STATE "/gammas"

double pt_channel_bound(const pt_channel *channel, const pt_extremes *extremes) {
    const double sum = extremes->of[PT_LARGEST_SUM].value, square_sum = extremes->of[PT_LARGEST_SQUARE_SUM].value;
    const double own = pt_kernel_is_quadratic(channel->kernel) ? square_sum : sum;
    return channel->gamma * own * (channel->kernel == PT_RBF ? 4 : pt_kernel_has_distance(channel->kernel) ? 2 : 1);
}

static pt_status check_magnitudes(const pt_kernel_problem *problem, const pt_extremes *extremes, pt_error *err) {
    for (size_t c = 0; c < problem->definition.count; c++) {
        const pt_job_channel *channel = &problem->job->kernel.channels[c];
        const double largest = extremes[c].of[PT_LARGEST_VALUE].value;
        const int limit = pt_kernel_is_quadratic(channel->kernel) ? 120 : 250;
        if (largest > 0 && fabs(log10(largest)) > limit)
            return pt_fail(err, PT_EDATA,
                           "%s: channel \"%s\" has %g as its largest value, which is out of range: %s takes 1e-%d to "
                           "1e%d; rescale it, or set its \"scale\"",
                           channel->train.shards[0].file, channel->name, largest, pt_kernel_name(channel->kernel),
                           limit, limit);
    }
    return PT_OK;
}

/* Over the bins of the training files, so that test files change no bit of it. */
static pt_status training_mean(pt_kernel_problem *problem, const pt_context *context, size_t c, double *mean,
                               pt_error *err) {
    const pt_range bins = pt_features_training_bins(&problem->features, c);
    const pt_channel whole = problem->channels[c];
    problem->channels[c].offset += bins.first;
    problem->channels[c].bins = bins.count;
    *mean = (double)bins.count; /* a polynomial's gamma is 1 / bins */
    if (whole.kernel != PT_POLYNOMIAL && bins.count) pt_mean_distance(problem, context, c, mean, err);
    problem->channels[c] = whole;
    return err->status;
}

static pt_status automatic_gamma(pt_kernel_problem *problem, const pt_context *context, size_t c, double *gamma,
                                 pt_error *err) {
    const pt_job_channel *channel = &problem->job->kernel.channels[c];
    if (channel->kernel != PT_POLYNOMIAL && problem->features.train.count < 2)
        return pt_fail(err, PT_EDATA,
                       "%s: channel \"%s\" has a single training item, so no mean distance; give it a \"gamma\"",
                       channel->train.shards[0].file, channel->name);
    double mean;
    if (training_mean(problem, context, c, &mean, err)) return err->status;
    *gamma = problem->job->kernel.gamma_scale / mean;
    if (!(mean > 0))
        return pt_fail(err, PT_EDATA,
                       "%s: the training rows of channel \"%s\" are all the same, so their mean distance is 0; give it "
                       "a \"gamma\", or leave it out",
                       channel->train.shards[0].file, channel->name);
    if (!isnormal(*gamma))
        return pt_fail(err, PT_EDATA,
                       "%s: channel \"%s\" has a mean distance of %g, so its gamma is out of range; rescale it",
                       channel->train.shards[0].file, channel->name, mean);
    return PT_OK;
}

/* A kernel with no gamma has 0. The means found so far are kept, as a later one may take a pass that is interrupted. */
static pt_status find_gammas(pt_kernel_problem *problem, const pt_context *context, double *gammas, pt_error *err) {
    const int64_t count = (int64_t)problem->definition.count;
    const double *so_far = pt_datasets_data(context->records, GAMMAS_SO_FAR, PT_FLOAT64, count);
    if (so_far) memcpy(gammas, so_far, count * sizeof *gammas);
    for (int64_t c = 0; c < count; c++) {
        const pt_job_channel *channel = &problem->job->kernel.channels[c];
        if (gammas[c] > 0 || !pt_kernel_has_gamma(channel->kernel)) continue;
        gammas[c] = channel->gamma;
        if (channel->gamma > 0) continue;
        pt_datasets_put(context->records, GAMMAS_SO_FAR, pt_vector_of(PT_FLOAT64, count, gammas), err);
        if (pt_agree(context->team, err) || automatic_gamma(problem, context, c, &gammas[c], err)) return err->status;
    }
    pt_datasets_remove(context->records, GAMMAS_SO_FAR);
    return PT_OK;
}

/* Whether two definitions are the same but for widths that test files can cause. Sets `bins` to the second's. */
static bool same_kernel(const pt_features *features, const char *ours, const char *theirs, int64_t *bins) {
    for (size_t c = 0; strchr(ours, '('); c++) {
        const size_t before_bins = strcspn(ours, "(") + 1;
        if (strncmp(ours, theirs, before_bins) != 0) return false;
        bins[c] = strtoll(theirs + before_bins, NULL, 10);
        if (!pt_features_may_have_bins(features, c, bins[c])) return false;
        ours = strchrnul(ours + before_bins, ' ');
        theirs = strchrnul(theirs + before_bins, ' ');
    }
    return !strcmp(ours, theirs);
}

/* Collective. `bins` are those of the reused result. */
static pt_status check_reused_items(const pt_kernel_problem *problem, const pt_context *context, const int64_t *bins,
                                    pt_error *err) {
    const char *hash = pt_datasets_text(context->reused, "/@items_hash");
    const uint64_t identity = hash ? strtoull(hash, NULL, 16) : 0;
    if (context->team->rank == 0 && identity != pt_items_identity(&problem->features.train) &&
        !pt_features_have_identity(&problem->features, problem->job, bins, identity, err))
        pt_error_set(err, PT_EDATA,
                     "%s: \"reuse\" needs a result on the same training items, read in the same way "
                     "and precision, and this one's are different; give those items, or leave \"reuse\" out",
                     problem->job->reuse);
    return pt_agree(context->team, err);
}

static pt_status take_over(const pt_kernel_problem *problem, const pt_context *context, double *gammas, double *weights,
                           pt_error *err) {
    const int64_t count = (int64_t)problem->definition.count;
    const char *ours = pt_datasets_text(context->records, "/channels@definition");
    const char *theirs = pt_datasets_text(context->reused, "/channels@definition");
    const double *old_gammas = pt_datasets_data(context->reused, "/channels/gamma", PT_FLOAT64, count);
    const double *old_weights = pt_datasets_data(context->reused, "/channels/weight", PT_FLOAT64, count);
    int64_t bins[PT_MAX_CHANNELS];
    const bool same = ours && theirs && same_kernel(&problem->features, ours, theirs, bins);
    if (check_reused_items(problem, context, same ? bins : problem->features.bins, err)) return err->status;
    if (!same || !old_gammas || !old_weights)
        return pt_fail(err, PT_EJOB,
                       "%s: \"reuse\" needs the same kernel, but %s has \"%.300s\" and this job has \"%.300s\"; make "
                       "them agree",
                       problem->job->path, problem->job->reuse, theirs ? theirs : "none", ours ? ours : "none");
    memcpy(gammas, old_gammas, count * sizeof *gammas);
    memcpy(weights, old_weights, count * sizeof *weights);
    return PT_OK;
}

static pt_status record_gammas(pt_kernel_problem *problem, const pt_context *context, pt_error *err) {
    const int64_t count = (int64_t)problem->definition.count;
    double gammas[PT_MAX_CHANNELS] = {0}, weights[PT_MAX_CHANNELS];
    for (int64_t c = 0; c < count; c++) weights[c] = problem->job->kernel.channels[c].weight;
    if (context->reused ? take_over(problem, context, gammas, weights, err)
                        : find_gammas(problem, context, gammas, err))
        return err->status;
    pt_datasets_put(context->records, "/channels/gamma", pt_vector_of(PT_FLOAT64, count, gammas), err);
    pt_datasets_put(context->records, "/channels/weight", pt_vector_of(PT_FLOAT64, count, weights), err);
    return pt_agree(context->team, err);
}

/* Release 1.0.0 counted the test files' bins too, and the tiles that it saved bind the rest to that gamma. */
static void warn_of_saved_gamma(const pt_kernel_problem *problem, size_t c) {
    const pt_job_channel *channel = &problem->job->kernel.channels[c];
    const double gamma =
        problem->job->kernel.gamma_scale / (double)pt_features_training_bins(&problem->features, c).count;
    if (channel->kernel == PT_POLYNOMIAL && channel->gamma == 0 && problem->channels[c].gamma != gamma)
        pt_warn("channel %s keeps the gamma %g with which this result was begun, which counts bins that only the test "
                "files have; delete the partial file to start again with %g",
                channel->name, problem->channels[c].gamma, gamma);
}

pt_status pt_settle_gammas(pt_kernel_problem *problem, const pt_context *context, pt_error *err) {
    const int64_t count = (int64_t)problem->definition.count;
    if (check_magnitudes(problem, problem->train_extremes, err) || check_magnitudes(problem, problem->extremes, err))
        return err->status;
    if (!pt_datasets_data(context->records, "/channels/gamma", PT_FLOAT64, count) &&
        record_gammas(problem, context, err))
        return err->status;
    const double *gammas = pt_datasets_data(context->records, "/channels/gamma", PT_FLOAT64, count);
    for (int64_t c = 0; c < count; c++) {
        problem->channels[c].gamma = pt_kernel_has_gamma(problem->channels[c].kernel) ? gammas[c] : 1;
        if (!context->reused) warn_of_saved_gamma(problem, c);
    }
    return PT_OK;
}

/* Each channel's gamma and weight: from the job, the data, the job's own partial result, or the result that it reuses.
 */
#include "tasks/kernel/problem.h"

#include <math.h>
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

static pt_status automatic_gamma(pt_kernel_problem *problem, const pt_context *context, size_t c, double *gamma,
                                 pt_error *err) {
    const pt_job_channel *channel = &problem->job->kernel.channels[c];
    double mean = (double)problem->channels[c].bins; /* a polynomial's gamma is 1 / bins */
    if (channel->kernel != PT_POLYNOMIAL) {
        if (problem->features.train.count < 2)
            return pt_fail(err, PT_EDATA,
                           "%s: channel \"%s\" has a single training item, so no mean distance; give it a \"gamma\"",
                           channel->train.shards[0].file, channel->name);
        if (pt_mean_distance(problem, context, c, &mean, err)) return err->status;
    }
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
    const double *so_far = pt_records_data(context->records, GAMMAS_SO_FAR, PT_REAL64, count);
    if (so_far) memcpy(gammas, so_far, count * sizeof *gammas);
    for (int64_t c = 0; c < count; c++) {
        const pt_job_channel *channel = &problem->job->kernel.channels[c];
        if (gammas[c] > 0 || !pt_kernel_has_gamma(channel->kernel)) continue;
        gammas[c] = channel->gamma;
        if (channel->gamma > 0) continue;
        pt_records_put(context->records, GAMMAS_SO_FAR, pt_vector_of(PT_REAL64, count, gammas), err);
        if (pt_agree(context->team, err) || automatic_gamma(problem, context, c, &gammas[c], err)) return err->status;
    }
    pt_records_remove(context->records, GAMMAS_SO_FAR);
    return PT_OK;
}

static pt_status take_over(const pt_kernel_problem *problem, const pt_context *context, double *gammas, double *weights,
                           pt_error *err) {
    const int64_t count = (int64_t)problem->definition.count;
    const char *ours = pt_records_text(context->records, "/channels@definition");
    const char *theirs = pt_records_text(context->reused, "/channels@definition");
    const double *old_gammas = pt_records_data(context->reused, "/channels/gamma", PT_REAL64, count);
    const double *old_weights = pt_records_data(context->reused, "/channels/weight", PT_REAL64, count);
    if (!ours || !theirs || strcmp(ours, theirs) != 0 || !old_gammas || !old_weights)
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
    pt_records_put(context->records, "/channels/gamma", pt_vector_of(PT_REAL64, count, gammas), err);
    pt_records_put(context->records, "/channels/weight", pt_vector_of(PT_REAL64, count, weights), err);
    return pt_agree(context->team, err);
}

pt_status pt_settle_gammas(pt_kernel_problem *problem, const pt_context *context, pt_error *err) {
    const int64_t count = (int64_t)problem->definition.count;
    if (check_magnitudes(problem, problem->train_extremes, err) || check_magnitudes(problem, problem->extremes, err))
        return err->status;
    if (!pt_records_data(context->records, "/channels/gamma", PT_REAL64, count) && record_gammas(problem, context, err))
        return err->status;
    const double *gammas = pt_records_data(context->records, "/channels/gamma", PT_REAL64, count);
    for (int64_t c = 0; c < count; c++)
        problem->channels[c].gamma = pt_kernel_has_gamma(problem->channels[c].kernel) ? gammas[c] : 1;
    return PT_OK;
}

/* Each channel's automatic gamma. */
#include "core/measures/kernel/gammas.h"

#include "core/engine/checkpoint.h"
#include "core/measures/kernel/means.h"

#include <math.h>
#include <stdio.h>

typedef struct {
    char text[400];
} channel_title;

static channel_title title_of(const pt_channel_facts *facts) {
    channel_title title;
    snprintf(title.text, sizeof title.text, facts->source ? "channel \"%.80s\" (%.300s)" : "channel \"%.80s\"",
             facts->name, facts->source);
    return title;
}

static pt_status check_magnitude(const pt_kernel_problem *problem, size_t c, const pt_extremes *extremes,
                                 pt_error *err) {
    const pt_kernel kernel = problem->channels[c].kernel;
    const double largest = extremes->of[PT_LARGEST_VALUE].value;
    const int limit = pt_kernel_is(kernel, PT_QUADRATIC | PT_RATIOS) ? 120 : 250;
    if (largest == 0 || fabs(log10(largest)) <= limit) return PT_OK;
    return pt_fail(err, PT_EDATA,
                   "%s has %g as its largest value, which is out of range: %s takes 1e-%d to 1e%d; rescale it",
                   title_of(&problem->facts[c]).text, largest, pt_kernel_name(kernel), limit, limit);
}

/* 1 for a row that is not empty, but so short that it would underflow to that. */
static void score_shortness(const void *alone, const void *record, double *score) {
    const pt_feature_spec *spec = alone;
    const double largest = pt_row_largest(spec->channels, spec->records, record);
    *score = largest > 0 && largest < 1e-120;
}

/* Collective. A ratio does not depend on the rows' size, so each of them must be in range. */
static pt_status check_short_rows(const pt_kernel_problem *problem, size_t c, pt_error *err) {
    const pt_channel_facts *facts = &problem->facts[c];
    if (!pt_kernel_is_ratio(problem->channels[c].kernel) || -facts->extremes.of[PT_LEAST_POSITIVE].value >= 1e-120)
        return PT_OK;
    pt_channel channel;
    const pt_feature_spec alone = pt_channel_alone(problem, c, PT_COMBINE_DISTANCE, &channel);
    pt_peak found;
    PT_TRY(pt_sweep(&problem->base, PT_ALL_ITEMS, (pt_scorer){&alone, 1, score_shortness}, &found, NULL, err));
    if (found.value == 0) return PT_OK;
    const int64_t train = problem->base.items->count;
    return pt_fail(err, PT_EDATA,
                   "%s has no value above 1e-120 in %s row %lld, which is out of range; rescale that row",
                   title_of(facts).text, found.item < train ? "training" : "test",
                   (long long)(found.item < train ? found.item : found.item - train));
}

static pt_status find_gamma(pt_kernel_problem *problem, size_t c, double *gamma, pt_error *err) {
    const pt_channel_facts *facts = &problem->facts[c];
    double mean = (double)facts->trained_bins; /* a polynomial's gamma is 1 / bins */
    if (problem->channels[c].kernel != PT_POLYNOMIAL) {
        if (problem->base.items->count < 2)
            return pt_fail(err, PT_EDATA, "%s has a single training item, so no mean distance; give it a \"gamma\"",
                           title_of(facts).text);
        if (facts->trained_bins) PT_TRY(pt_mean_distance(problem, c, &mean, err));
    }
    if (!(mean > 0))
        return pt_fail(err, PT_EDATA,
                       "the training rows of %s are all the same, so their mean distance is 0; give it a \"gamma\", or "
                       "leave it out",
                       title_of(facts).text);
    *gamma = problem->options.gamma_scale / mean;
    if (!isnormal(*gamma))
        return pt_fail(err, PT_EDATA, "%s has a mean distance of %g, so its gamma is out of range; rescale it",
                       title_of(facts).text, mean);
    return PT_OK;
}

pt_status pt_check_magnitudes(const pt_kernel_problem *problem, pt_error *err) {
    for (size_t c = 0; c < problem->count; c++) {
        PT_TRY(check_magnitude(problem, c, &problem->facts[c].train_extremes, err));
        PT_TRY(check_magnitude(problem, c, &problem->facts[c].extremes, err));
        PT_TRY(check_short_rows(problem, c, err));
    }
    return PT_OK;
}

/* The gammas found so far are bound, as a later one may take a pass that is interrupted. */
pt_status pt_settle_gammas(pt_kernel_problem *problem, pt_error *err) {
    double found[PT_MAX_CHANNELS] = {0};
    pt_checkpoint checkpoint;
    pt_checkpoint_open(&checkpoint, problem->base.session, "");
    pt_checkpoint_bind(&checkpoint, "gammas", PT_FLOAT64, found, (int64_t)problem->count);
    for (size_t c = 0; c < problem->count; c++) {
        if (!problem->facts[c].needs_gamma) continue;
        if (found[c] == 0 && find_gamma(problem, c, &found[c], err)) break;
        problem->channels[c].gamma = found[c];
    }
    pt_checkpoint_close(&checkpoint);
    return err->status;
}

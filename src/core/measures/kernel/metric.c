/* A kernel problem's distance, for neighbours, clusters and maps. */
#include "core/measures/kernel/metric.h"

#include "core/measures/kernel/choice.h"

#include <math.h>

static double exact_distance(const void *self, const void *a, const void *b) {
    const pt_kernel_problem *problem = self;
    const pt_feature_spec *spec = &problem->metric_definition;
    if (spec->combine != PT_COMBINE_SUM) return pt_features_pair(spec, a, b);
    if (!problem->options.normalize) return pt_features_gap(spec, a, b);
    /* 2 − 2 K_ab / (p q), with p and q the roots of K_aa and K_bb. An empty row normalises to 0, even against itself.
     */
    const double p = sqrt(fmax(0, pt_features_pair(spec, a, a))), q = sqrt(fmax(0, pt_features_pair(spec, b, b)));
    if (p == 0 || q == 0) return (p > 0) + (q > 0);
    /* The gap keeps near-identical rows apart, but would swamp the angle between a short row and a long one. */
    if (p > 2 * q || q > 2 * p) return fmax(0, 2 - 2 * pt_features_pair(spec, a, b) / (p * q));
    return fmax(0, pt_features_gap(spec, a, b) - (p - q) * (p - q)) / (p * q);
}

static void warn_if_indefinite(const pt_kernel_problem *problem) {
    for (size_t c = 0; c < problem->definition.count; c++) {
        const pt_channel *channel = &problem->channels[c];
        if (channel->kernel == PT_POLYNOMIAL && channel->coef0 < 0 && channel->degree > 1 && channel->share > 0)
            pt_tell(problem->base.session->monitor, PT_WARNING,
                    "channel %s has a negative \"coef0\", so K_ii + K_jj - 2 K_ij can be negative; neighbors, clusters "
                    "and maps take such a distance as 0",
                    problem->facts[c].name);
    }
}

static bool is_a_length(const pt_feature_spec *spec) {
    bool is_length = spec->combine == PT_COMBINE_DISTANCE;
    for (size_t c = 0; c < spec->count; c++) is_length &= spec->channels[c].kernel == PT_EUCLIDEAN;
    return is_length;
}

pt_status pt_kernel_metric(pt_kernel_problem *problem, pt_metric *metric, pt_error *err) {
    warn_if_indefinite(problem);
    pt_choice choice;
    pt_choose_measure(problem, PT_FOR_METRIC, 0, &choice, err);
    /* K_ij counts twice in K_ii + K_jj − 2 K_ij. */
    const int uses = problem->metric_definition.combine == PT_COMBINE_SUM ? 2 : 1;
    *metric = (pt_metric){.measure = choice.measure,
                          .absolute_error = uses * choice.absolute_error,
                          .relative_error = choice.relative_error,
                          .exact = exact_distance,
                          .self = problem,
                          .squared = !is_a_length(&problem->metric_definition)};
    return err->status;
}

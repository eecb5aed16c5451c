/* What a measure must achieve, and what a method's error comes to in its entries. */
#include "core/measures/kernel/goal.h"

#include "kernels/expansion.h"

#include <float.h>

/* No value of the channel's own kernel is larger in size. */
static double kernel_bound(const pt_channel *channel, const pt_extremes *extremes) {
    if (pt_kernel_has_distance(channel->kernel)) return 1;
    const double bound = pt_channel_bound(channel, extremes);
    return channel->kernel == PT_POLYNOMIAL ? pt_power(bound + fabs(channel->coef0), channel->degree) : bound;
}

static double entry_bound(const pt_goal *goal) {
    double bound = 0;
    for (size_t c = 0; c < goal->spec.count; c++) {
        const pt_channel *channel = &goal->spec.channels[c];
        const pt_extremes *extremes = &goal->problem->facts[goal->first + c].extremes;
        if (channel->share > 0)
            bound += channel->share *
                     (goal->spec.combine == PT_COMBINE_SUM ? kernel_bound : pt_channel_bound)(channel, extremes);
    }
    return bound;
}

/* The largest entry among the sample's rows `first` to `end` and some of its columns: a floor under the matrix's own.
 */
static double largest_sampled(const pt_goal *goal, int first, int end, const bool columns[PT_SAMPLE_ROOM]) {
    const pt_item_sample *sample = &goal->problem->sample;
    double own[PT_SAMPLE_ROOM] = {0}, largest = 0;
    for (int i = 0; i < sample->count; i++) {
        const void *record = pt_item_sample_record(sample, i);
        own[i] = goal->problem->options.normalize ? sqrt(pt_features_pair(&goal->spec, record, record)) : 1;
    }
    for (int i = first; i < end; i++) {
        for (int j = 0; j < sample->count; j++) {
            if (!columns[j]) continue;
            const double entry =
                pt_features_pair(&goal->spec, pt_item_sample_record(sample, i), pt_item_sample_record(sample, j));
            largest = fmax(largest, fabs(entry) / (own[i] * own[j])); /* fmax drops the 0/0 of an empty row */
        }
    }
    return largest;
}

static double train_floor(const pt_goal *goal) {
    const pt_item_sample *sample = &goal->problem->sample;
    bool columns[PT_SAMPLE_ROOM];
    for (int j = 0; j < PT_SAMPLE_ROOM; j++) columns[j] = j < sample->train;
    double floor = largest_sampled(goal, 0, (int)pt_min(sample->train, 4), columns);
    /* A training item with itself attains its channel's bound, if it is the longest. */
    for (size_t c = 0; c < goal->spec.count; c++) {
        const pt_channel *channel = &goal->spec.channels[c];
        const pt_extremes *extremes = &goal->problem->facts[goal->first + c].extremes;
        const int64_t longest =
            extremes->of[channel->kernel == PT_INTERSECTION ? PT_LARGEST_SUM : PT_LARGEST_SQUARE_SUM].item;
        if (longest < goal->problem->base.items->count && channel->share > 0 && channel->coef0 >= 0)
            floor = fmax(floor, channel->share * kernel_bound(channel, extremes));
    }
    return floor;
}

/* With `test_columns` only those count, so a few of them join the sample. */
static double test_floor(const pt_goal *goal, pt_error *err) {
    const pt_item_sample *sample = &goal->problem->sample;
    if (goal->purpose != PT_FOR_MATRIX || sample->spaced == sample->train) return INFINITY;
    const int64_t *chosen = goal->problem->test_columns.indices, count = goal->problem->test_columns.count;
    const int added = (int)pt_min(count, PT_SAMPLE_EXTRA);
    pt_peak extras[PT_SAMPLE_EXTRA];
    for (int i = 0; i < added; i++) extras[i] = (pt_peak){.item = chosen[i * count / added]};
    if (pt_item_sample_add(&goal->problem->sample, extras, added, err)) return INFINITY;

    bool columns[PT_SAMPLE_ROOM] = {0};
    for (int j = 0; j < sample->count; j++) {
        columns[j] = !chosen && j < sample->train;
        for (int64_t k = 0; k < count && !columns[j]; k++) columns[j] = chosen[k] == sample->items[j];
    }
    return largest_sampled(goal, sample->train, sample->spaced, columns);
}

static double typical_entry(const pt_goal *goal, pt_error *err) {
    if (goal->spec.combine == PT_COMBINE_DISTANCE) return pt_item_sample_mean(&goal->problem->sample, &goal->spec);
    const double test = test_floor(goal, err);
    if (goal->spec.combine == PT_COMBINE_PRODUCT) return -log(fmin(1, fmax(test, FLT_MIN)));
    if (goal->problem->options.normalize) return fmin(1, test);
    const double bound = entry_bound(goal);
    return bound > 0 ? fmin(test, train_floor(goal)) / bound : 1;
}

/* The error that a model allows in one channel's kernel, as a share of kernel_bound(). Under exp(−t), √t counts for at
 * most 0.43 and t for 0.37. */
static double kernel_error(const pt_goal *goal, size_t c, pt_error_model model) {
    const pt_channel *channel = &goal->spec.channels[c];
    if (pt_kernel_is_exponential(channel->kernel)) return model.absolute + 0.43 * model.root + 0.37 * model.relative;
    if (pt_kernel_is_ratio(channel->kernel)) return model.absolute + model.root + model.relative;
    const bool polynomial = channel->kernel == PT_POLYNOMIAL;
    const double base =
        pt_channel_bound(channel, &goal->problem->facts[goal->first + c].extremes) + polynomial * fabs(channel->coef0);
    return (polynomial ? channel->degree : 1) * ((base > 0 ? model.absolute / base : 0) + model.relative);
}

double pt_goal_error(const pt_goal *goal, size_t c, pt_error_model model) {
    const double t = goal->typical;
    switch (goal->spec.combine) {
    case PT_COMBINE_PRODUCT: return model.absolute + model.root * sqrt(t + 0.19) + model.relative * (t + 0.37);
    case PT_COMBINE_DISTANCE: return model.relative + (t > 0 ? model.absolute / t + model.root / sqrt(t) : 0);
    default: /* Σ min(x, y) cannot cancel, so unless values underflow, its error is a share of the entry itself */
        return kernel_error(goal, c, model) /
               (goal->spec.channels[c].kernel == PT_INTERSECTION && model.absolute == 0 ? 1 : t);
    }
}

double pt_goal_allowance(const pt_goal *goal) {
    const double steps =
        (4 + sqrt((double)goal->spec.count)) * (goal->spec.combine == PT_COMBINE_PRODUCT ? 1 + goal->typical : 1);
    return goal->problem->options.tolerance - steps * pt_real_roundoff(goal->spec.work) -
           pt_real_roundoff(goal->spec.values);
}

/* A wrong bound would give wrong neighbours and a wide one only costs time, so the margin is generous. */
void pt_goal_bound_errors(const pt_goal *goal, const pt_trial *trials, pt_choice *choice) {
    const double rounding = (8 + (double)goal->spec.count) * pt_real_roundoff(goal->spec.values);
    const bool normalized = goal->spec.combine == PT_COMBINE_SUM && goal->problem->options.normalize;
    choice->absolute_error = goal->spec.values == PT_FLOAT64 ? DBL_MIN : FLT_MIN;
    for (size_t c = 0; c < goal->spec.count; c++) {
        const pt_channel *channel = &goal->spec.channels[c];
        const pt_error_model model = trials[c].model;
        const double margin = pt_methods[trials[c].channel.method].model_is_bound ? 1.25
                              : goal->spec.work == PT_FLOAT64                     ? 64
                                                                                  : 4;
        if (channel->share == 0) continue;
        if (goal->spec.combine == PT_COMBINE_SUM) {
            const double size =
                normalized ? 1 : channel->share * kernel_bound(channel, &goal->problem->facts[c].extremes);
            choice->absolute_error += size * (margin * kernel_error(goal, c, model) + 2 * rounding);
        } else { /* √t ≤ (t + typical) / (2 √typical) */
            const double middle = sqrt(fmax(goal->typical, fmax(model.absolute, DBL_MIN)));
            choice->absolute_error += channel->share * margin * (model.absolute + model.root * middle / 2);
            choice->relative_error =
                fmax(choice->relative_error, margin * (model.relative + model.root / middle / 2) + rounding);
        }
    }
}

static bool fits_float32(double bound) { return bound == 0 || (bound > 1e-30 && bound < FLT_MAX); }

static pt_status check_range(const pt_goal *goal, pt_error *err) {
    const bool wide = goal->problem->base.precision == PT_FLOAT64;
    const double bound = entry_bound(goal);
    if (goal->problem->options.combine == PT_COMBINE_PRODUCT || (wide ? isfinite(bound) : fits_float32(bound)))
        return PT_OK;
    return pt_fail(err, PT_EDATA, "the largest entries are about %g, which is out of range; %srescale the features",
                   bound, wide ? "" : "set \"precision\" to \"float64\", or ");
}

/* A sum's distance is a difference of kernels, which cancels too far for float32 where those have no fixed scale. */
static bool metric_needs_float64(const pt_goal *goal) {
    bool needs =
        !fits_float32(entry_bound(goal)) || (goal->spec.combine == PT_COMBINE_SUM && goal->problem->options.normalize);
    for (size_t c = 0; c < goal->spec.count; c++)
        needs |= pt_kernel_is(goal->spec.channels[c].kernel, PT_OF_DOT_PRODUCT);
    return needs;
}

pt_status pt_goal_set(pt_goal *goal, pt_kernel_problem *problem, pt_purpose purpose, size_t channel, pt_error *err) {
    *goal = (pt_goal){.problem = problem, .purpose = purpose};
    goal->spec = purpose == PT_FOR_MATRIX ? problem->definition : problem->metric_definition;
    if (purpose == PT_FOR_TUNING) {
        goal->first = channel;
        goal->spec = pt_channel_alone(problem, channel, problem->distance_definition.combine, &goal->alone);
    }
    if (purpose == PT_FOR_METRIC && metric_needs_float64(goal)) goal->spec.values = PT_FLOAT64;
    if (purpose != PT_FOR_METRIC && check_range(goal, err)) return err->status;
    goal->typical = typical_entry(goal, err);
    return err->status;
}

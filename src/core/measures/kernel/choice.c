/* Choosing each channel's method.
 *
 * Methods are tried from the fastest down. One is taken if its error model keeps the tolerance, and still does after a
 * check on a sample. If some channel has none in float32, all are chosen again in float64. The weights' shares add up
 * to 1, so a tolerance that each channel keeps is kept by their combination. */
#include "core/measures/kernel/choice.h"

#include "core/base/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    pt_goal goal;
    pt_session *session;
    pt_trial *trials; /* one a channel */
} chooser;

static bool rows_are_alike_in_length(const pt_extremes *extremes) {
    return extremes->of[PT_LARGEST_SUM].value <= 64 * -extremes->of[PT_LEAST_SUM].value;
}

static bool applies(const chooser *ch, size_t c, pt_method method) {
    const pt_kernel kernel = ch->goal.spec.channels[c].kernel;
    const pt_kernel_options *options = &ch->goal.problem->options;
    if (ch->goal.spec.channels[c].sparse) return method == PT_SPARSE;
    if (!(ch->session->device->backend->feature_methods >> method & 1) || !pt_method_serves(method, kernel))
        return false;
    const pt_extremes *extremes = &ch->goal.problem->facts[ch->goal.first + c].extremes;
    if (method == PT_BINARY)
        return ch->goal.spec.work == PT_FLOAT32 &&
               extremes->of[PT_LARGEST_VALUE].value == -extremes->of[PT_LEAST_POSITIVE].value;
    /* A ratio's direct form is of its distance, and 1 − D would lose a small K. */
    if (method == PT_DIRECT && pt_kernel_is_ratio(kernel) && ch->goal.spec.combine == PT_COMBINE_SUM) return false;
    /* Stored distances keep their relative accuracy between near-identical rows, which only the direct form gives. */
    if (ch->goal.purpose == PT_FOR_MATRIX && options->combine == PT_COMBINE_DISTANCE) return method == PT_DIRECT;
    if (options->tolerance < pt_methods[method].least_tolerance) return false; /* hopeless, so not worth the trial */
    /* The direct form keeps a short row's small intersections accurate too, and is only a little slower. */
    if (method == PT_FIXED_POINT && kernel == PT_INTERSECTION && !rows_are_alike_in_length(extremes)) return false;
    /* `normalize` would magnify what a narrow method loses of a short row. */
    return !pt_methods[method].is_narrow ||
           (ch->goal.spec.work == PT_FLOAT32 && (!options->normalize || pt_kernel_has_distance(kernel)));
}

/* A quarter of what is allowed, and no worse than float32's rounding. A stricter one only merges more pairs. */
static double sparse_accuracy(const pt_goal *goal, size_t c) {
    const double allowed = pt_goal_allowance(goal) / pt_goal_error(goal, c, (pt_error_model){.relative = 4});
    return fmin(fmax(allowed, pt_real_roundoff(PT_FLOAT64)), pt_real_roundoff(PT_FLOAT32));
}

/* Each stage costs more than the one before, and a method is dropped at the first that it fails. */
static bool passes(chooser *ch, size_t c, pt_method method, int rank, pt_error *err) {
    enum { ESTIMATE, SWEEP, CHECK, STAGES };
    pt_trial *trial = &ch->trials[c];
    const bool last_resort = ch->goal.spec.work == PT_FLOAT64 && (method == PT_DIRECT || !applies(ch, c, PT_DIRECT));
    trial->work = ch->goal.spec.work;
    trial->channel.accuracy = sparse_accuracy(&ch->goal, c);
    for (int stage = ESTIMATE; stage < STAGES; stage++) {
        if (stage == CHECK
                ? pt_trial_check(trial, ch->goal.problem, ch->goal.first + c, err)
                : pt_trial_start(trial, ch->goal.problem, ch->goal.first + c, method, rank, stage == ESTIMATE, err))
            return false;
        int keeps = last_resort || pt_goal_error(&ch->goal, c, trial->model) <= pt_goal_allowance(&ch->goal);
        pt_team_reduce(ch->session->team, &keeps, 1, PT_INT32, PT_MIN); /* unlike processors could disagree */
        if (!keeps) return false;
    }
    return true;
}

static bool choose_channel(chooser *ch, size_t c, pt_error *err) {
    for (size_t i = 0; i < PT_COUNT_OF(pt_methods_by_speed); i++) {
        const pt_method method = pt_methods_by_speed[i];
        if (!applies(ch, c, method)) continue;
        for (int rank = 1; rank <= pt_methods[method].most_rank && !err->status; rank++)
            if (passes(ch, c, method, rank, err)) return true;
    }
    return false;
}

static bool takes_definitions(const chooser *ch) {
    const pt_backend *backend = ch->session->device->backend;
    return !backend->feature_methods || (backend->on_host && ch->goal.problem->options.by_definition);
}

static bool choose_all(chooser *ch, pt_type work, pt_error *err) {
    ch->goal.spec.work = work;
    for (size_t c = 0; c < ch->goal.spec.count; c++) {
        pt_trial_free(&ch->trials[c]);
        ch->trials[c] = (pt_trial){.channel = ch->goal.spec.channels[c], .work = work};
        if (takes_definitions(ch) || ch->goal.spec.channels[c].share == 0)
            ch->trials[c].model.relative = pt_real_roundoff(PT_FLOAT64);
        else if (!choose_channel(ch, c, err))
            return false;
    }
    return true;
}

static void report(const chooser *ch) {
    enum { MOST_NOTES = 16 };
    for (size_t c = 0; c < ch->goal.spec.count; c++) {
        const pt_trial *trial = &ch->trials[c];
        const pt_method_descriptor *method = &pt_methods[trial->channel.method];
        pt_channel_facts *facts = &ch->goal.problem->facts[c];
        char rank[24] = "";
        if (method->most_rank > 1) snprintf(rank, sizeof rank, " of rank %d", trial->channel.rank);
        const char *name = trial->channel.sparse ? pt_methods[PT_SPARSE].name : method->name;
        char before[sizeof facts->method]; /* a search chooses again for each gamma, and only a change is news */
        memcpy(before, facts->method, sizeof before);
        snprintf(facts->method, sizeof facts->method, "%s%s%s", name, rank,
                 ch->goal.spec.work != ch->goal.spec.values ? " in float64" : "");
        facts->error = pt_goal_error(&ch->goal, c, (pt_error_model){.absolute = trial->seen});
        if (!isfinite(facts->error)) facts->error = 0; /* a matrix of zeros */
        if (c < MOST_NOTES && ch->goal.spec.channels[c].share > 0 && strcmp(before, facts->method) != 0)
            pt_tell(ch->session->monitor, PT_NOTE, "channel %s: %s by the %s method, largest error in a sample %.1e",
                    facts->name, pt_kernel_name(trial->channel.kernel), facts->method, facts->error);
    }
}

static void create_measure(const chooser *ch, pt_choice *choice, pt_error *err) {
    pt_channel *channels = pt_alloc(ch->goal.spec.count, sizeof *channels, err);
    if (!channels) return;
    pt_feature_spec spec = ch->goal.spec;
    spec.channels = channels;
    for (size_t c = 0; c < spec.count; c++) {
        channels[c] = ch->trials[c].channel;
        channels[c].share = ch->goal.spec.channels[c].share;
    }
    pt_device *device = ch->session->device;
    if (takes_definitions(ch))
        pt_reference_measure_features(device, &spec, &choice->measure, err);
    else
        device->backend->measure_features(device, &spec, &choice->measure, err);
    free(channels);
}

pt_status pt_choose_measure(pt_kernel_problem *problem, pt_purpose purpose, size_t channel, pt_choice *choice,
                            pt_error *err) {
    *choice = (pt_choice){0};
    chooser ch = {.session = problem->base.session};
    pt_goal_set(&ch.goal, problem, purpose, channel, err);
    ch.trials = pt_alloc(ch.goal.spec.count, sizeof *ch.trials, err);
    if (!pt_agree(ch.session->team, err)) {
        if (!choose_all(&ch, ch.goal.spec.values, err) && !err->status) choose_all(&ch, PT_FLOAT64, err);
        if (!err->status) create_measure(&ch, choice, err);
        if (!err->status && purpose == PT_FOR_MATRIX) report(&ch);
        if (!err->status && purpose == PT_FOR_METRIC) pt_goal_bound_errors(&ch.goal, ch.trials, choice);
        pt_agree(ch.session->team, err);
    }
    for (size_t c = 0; ch.trials && c < ch.goal.spec.count; c++) pt_trial_free(&ch.trials[c]);
    free(ch.trials);
    return err->status;
}

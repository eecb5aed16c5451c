/* Scoring predictions, and predicting a held-out fold from the rows that training has. */
#include "core/analysis/svm/scores.h"

#include "core/base/memory.h"

#include <stdlib.h>

static double r_squared(const double *targets, const double *predictions, int64_t count) {
    double mean = 0, spread = 0, error = 0;
    for (int64_t i = 0; i < count; i++) mean += targets[i];
    mean /= (double)count;
    for (int64_t i = 0; i < count; i++) {
        spread += (targets[i] - mean) * (targets[i] - mean);
        error += (targets[i] - predictions[i]) * (targets[i] - predictions[i]);
    }
    /* Equal targets may have a spread of their mean's rounding. */
    return spread > 0 && !pt_svm_are_equal(targets, count) ? 1 - error / spread : error == 0;
}

double pt_svm_score_of(pt_svm_score score, const double *targets, const double *predictions, int64_t count) {
    if (score == PT_SCORE_R2) return r_squared(targets, predictions, count);
    int64_t right[PT_MOST_CLASSES + 1] = {0}, all[PT_MOST_CLASSES + 1] = {0}, last = 0;
    for (int64_t i = 0; i < count; i++) {
        const int64_t c = score == PT_SCORE_BALANCED_ACCURACY ? (int64_t)targets[i] : 0;
        right[c] += targets[i] == predictions[i];
        all[c]++;
        last = pt_max(last, c);
    }
    double sum = 0, classes = 0;
    for (int64_t c = 0; c <= last; c++)
        if (all[c]) sum += (double)right[c] / (double)all[c], classes++;
    return sum / classes;
}

/* The held-out samples are taken class by class. Every pair of classes decides on all of them, a few pairs at a time.
 */
typedef struct {
    const pt_svm_solver *solver;
    int64_t first_problem, fold, held, pairs_at_once;
    double *targets, *predictions, *sums;
    uint16_t *votes;
    pt_svm_slot *terms;
    size_t term_capacity;
    pt_svm_update *updates;
    pt_buffer on_device;
} scoring;

static pt_svm_run held_run(const scoring *sc, int64_t c) {
    const pt_svm_samples *samples = sc->solver->samples;
    return pt_svm_rows_run(sc->solver->rows, pt_svm_fold_start(samples, c, sc->fold),
                           pt_svm_fold_start(samples, c, sc->fold + 1));
}

/* This rank's part of K b for some pairs, and 0 for the rest. */
static pt_status add_rows(scoring *sc, int64_t first_pair, int64_t pairs, pt_error *err) {
    const pt_svm_solver *s = sc->solver;
    pt_device *device = s->session->device;
    const int64_t first = sc->first_problem + first_pair, bytes = pairs * sc->held * (int64_t)sizeof(double);
    int64_t variables = 0;
    for (int64_t d = first; d < first + pairs; d++) variables += pt_svm_variables(&s->duals[d]);
    PT_TRY(pt_grow(&sc->terms, &sc->term_capacity, variables, sizeof *sc->terms, err));
    if (s->session->on_gpu) PT_TRY(pt_buffer_reserve(&sc->on_device, device, bytes, err));
    double *sums = s->session->on_gpu ? sc->on_device.memory : sc->sums;
    device->backend->fill(device, sums, 0, bytes);

    pt_svm_slot *terms = sc->terms;
    pt_svm_update *update = sc->updates;
    for (int64_t d = first; d < first + pairs; d++) {
        if (!pt_svm_takes_part(s, d)) continue;
        const pt_svm_dual dual = pt_svm_solution(s, d);
        const int64_t count = pt_svm_list_support(&dual, terms);
        double *to = sums + (d - first) * sc->held;
        for (int64_t c = 0; c < s->samples->classes; c++, to += update++->run.count)
            *update = (pt_svm_update){terms, count, dual.decay, held_run(sc, c), to};
        terms += count;
    }
    pt_svm_rows_add(s->rows, sc->updates, update - sc->updates, "SVM's scores", err);
    return pt_from_device(device, sc->sums, sums, bytes, err);
}

/* Collective. */
static pt_status predict(scoring *sc, pt_error *err) {
    const pt_svm_solver *s = sc->solver;
    const int64_t classes = s->samples->classes;
    PT_EACH_CLASS_PAIR (pair, classes) {
        if (pair.number % sc->pairs_at_once == 0) {
            const int64_t pairs = pt_min(sc->pairs_at_once, s->pairs - pair.number);
            PT_TRY_TOGETHER(s->session->team, add_rows(sc, pair.number, pairs, err));
            pt_team_reduce(s->session->team, sc->sums, pairs * sc->held, PT_UINT64, PT_OR);
        }
        const double rho = pt_svm_rho(s, sc->first_problem + pair.number);
        const double *sums = sc->sums + pair.number % sc->pairs_at_once * sc->held;
        for (int64_t i = 0; i < sc->held; i++) {
            sc->predictions[i] = sums[i] - rho;
            sc->votes[i * classes + (sums[i] - rho > 0 ? pair.first : pair.second)]++;
        }
    }
    for (int64_t i = 0; classes > 1 && i < sc->held; i++)
        sc->predictions[i] = (double)pt_svm_elect(sc->votes + i * classes, classes);
    return PT_OK;
}

pt_status pt_svm_score_fold(const pt_svm_solver *s, int64_t model, double *score, pt_error *err) {
    const pt_svm_samples *samples = s->samples;
    scoring sc = {s, model * s->pairs, .fold = s->variants[model].held_out};
    for (int64_t c = 0; c < samples->classes; c++) sc.held += held_run(&sc, c).count;
    sc.pairs_at_once = pt_min(s->pairs, pt_ceil_div(1 << 20, sc.held + 8 * samples->classes));
    sc.targets = pt_alloc((2 + sc.pairs_at_once) * sc.held, sizeof(double), err);
    sc.votes = pt_alloc(sc.held * samples->classes, sizeof *sc.votes, err);
    sc.updates = pt_alloc(sc.pairs_at_once * samples->classes, sizeof *sc.updates, err);
    if (!pt_agree(s->session->team, err) && sc.targets && sc.votes && sc.updates) {
        sc.predictions = sc.targets + sc.held;
        sc.sums = sc.predictions + sc.held;
        for (int64_t i = 0, k = 0; i < samples->count; i++)
            if (samples->fold[i] == sc.fold) sc.targets[k++] = samples->targets[i];
        if (!predict(&sc, err)) *score = pt_svm_score_of(s->options->score, sc.targets, sc.predictions, sc.held);
    }
    pt_buffer_release(&sc.on_device, s->session->device);
    free(sc.targets);
    free(sc.votes);
    free(sc.terms);
    free(sc.updates);
    return err->status;
}

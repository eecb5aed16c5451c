/* The search over C, gamma and epsilon, by cross-validation.
 *
 * A fold is the same problem with the held-out items' boxes shut. Model m has gamma m / (epsilons × folds), epsilon
 * m / folds mod epsilons, and fold m mod folds. It goes through the values of C upwards, each starting from the last.
 */
#include "core/analysis/svm/scores.h"
#include "core/analysis/svm/training.h"
#include "core/base/memory.h"

#include <stdlib.h>

typedef struct {
    pt_svm_training *training;
    int64_t models, models_a_gamma;
    bool shares_exponent;
    int64_t unsolved; /* problems whose gap stayed too wide */
    pt_progress progress;
} search;

int64_t pt_svm_wave_models(const pt_session *session, int64_t models, int64_t samples, int64_t classes) {
    const int64_t most_variables = 1 << (session->on_gpu ? 24 : 19);
    const int64_t waves = pt_ceil_div(models, pt_max(1, most_variables / (samples * pt_max(2, classes - 1))));
    return pt_ceil_div(models, pt_max(1, waves));
}

static pt_status score_wave(search *se, const pt_svm_solver *solver, pt_error *err) {
    const pt_svm_training *t = se->training;
    double *scores = (double *)t->result->search.score.data + t->position.C * se->models + t->position.first_model;
    for (int64_t m = 0; m < solver->models; m++) PT_TRY(pt_svm_score_fold(solver, m, &scores[m], err));
    for (int64_t d = 0; d < solver->count; d++) se->unsolved += !(solver->standings[d].gap < t->settings.options.gap);
    return PT_OK;
}

static pt_status climb(search *se, pt_svm_solver *solver, pt_error *err) {
    pt_svm_position *at = &se->training->position;
    const pt_svm_axis *C = &se->training->settings.C;
    for (; at->C < C->count; at->C++) {
        const int64_t done = at->first_model * C->count * solver->pairs + at->C * solver->count;
        if (!se->progress.monitor)
            se->progress = pt_progress_start(solver->session->monitor, "search", "problems", (double)done,
                                             (double)(se->models * C->count * solver->pairs));
        PT_TRY(pt_svm_solve(solver, C->values[at->C], &se->progress, (double)done, err));
        PT_TRY(score_wave(se, solver, err));
        pt_svm_solver_reopen(solver);
    }
    return PT_OK;
}

/* The exponent is computed at the largest gamma, where its errors count for most. */
static pt_status run_wave(search *se, int64_t first, int64_t models, pt_svm_variant *variants, pt_error *err) {
    pt_svm_training *t = se->training;
    const pt_svm_axis *factors = &t->settings.gamma_factor, *epsilons = &t->settings.epsilon;
    const double factor = factors->values[se->shares_exponent ? factors->count - 1 : first / se->models_a_gamma];
    for (int64_t m = first; m < first + models; m++) {
        const double decay = M_LOG2E * (factors->values[m / se->models_a_gamma] / factor);
        variants[m - first] = (pt_svm_variant){se->shares_exponent ? (float)-decay : 0, (int32_t)(m % t->samples.folds),
                                               epsilons->values[m / t->samples.folds % epsilons->count]};
    }
    PT_TRY(pt_svm_use_kernel(t, factor, se->shares_exponent, err));
    pt_svm_solver solver;
    if (!pt_svm_wave_begin(t, first, variants, models, t->samples.fold, &solver, err)) climb(se, &solver, err);
    pt_svm_wave_end(t, &solver);
    return err->status;
}

static pt_status run_waves(search *se, pt_error *err) {
    pt_svm_training *t = se->training;
    const int64_t most = pt_svm_wave_models(t->session, se->models, t->samples.count, t->samples.classes);
    const int64_t models_a_kernel = se->shares_exponent ? se->models : se->models_a_gamma;
    pt_svm_variant *variants = pt_alloc(most, sizeof *variants, err);
    pt_agree(t->session->team, err);
    for (int64_t first = t->position.first_model; variants && first < se->models && !err->status;) {
        const int64_t models = pt_min(most, models_a_kernel - first % models_a_kernel);
        run_wave(se, first, models, variants, err);
        first += models;
    }
    free(variants);
    if (!err->status && se->progress.monitor) pt_progress_finish(&se->progress, se->progress.report.total);
    return err->status;
}

static pt_status lay_out_grid(pt_svm_training *t, pt_error *err) {
    const pt_svm_settings *s = &t->settings;
    pt_svm *svm = t->result;
    const int64_t combinations = pt_svm_combinations(s), items = t->kernel.problem->items->count;
    svm->search.C = pt_array_create(PT_FLOAT64, combinations, 0, err);
    svm->search.gamma_factor = pt_array_create(PT_FLOAT64, combinations, 0, err);
    svm->search.epsilon = pt_array_create(PT_FLOAT64, combinations, 0, err);
    svm->search.score = pt_array_create(PT_FLOAT64, combinations, t->samples.folds, err);
    svm->search.fold = pt_array_create(PT_INT64, items, 0, err);
    if (err->status) return err->status;
    for (int64_t i = 0; i < combinations; i++) {
        const int64_t kernel = i / s->epsilon.count;
        ((double *)svm->search.C.data)[i] = s->C.values[kernel / s->gamma_factor.count];
        ((double *)svm->search.gamma_factor.data)[i] = s->gamma_factor.values[kernel % s->gamma_factor.count];
        ((double *)svm->search.epsilon.data)[i] = s->epsilon.values[i % s->epsilon.count];
    }
    int64_t *fold = svm->search.fold.data;
    for (int64_t item = 0; item < items; item++) fold[item] = PT_NO_FOLD;
    for (int64_t i = 0; i < t->samples.count; i++) fold[t->samples.items[i]] = t->samples.fold[i];
    return PT_OK;
}

static void warn_of_edge(const pt_svm_training *t, const char *name, const pt_svm_axis *axis, double best) {
    const bool least = best == axis->values[0];
    if (axis->count > 1 && best > 0 && (least || best == axis->values[axis->count - 1]))
        pt_tell(t->session->monitor, PT_WARNING, "the best \"%s\", %g, is at the edge of the grid; try %s values too",
                name, best, least ? "smaller" : "larger");
}

/* The first of the best means. Equal scores in another order may differ in the last bit of their mean. */
static void choose(pt_svm_training *t) {
    pt_svm *svm = t->result;
    const int64_t folds = t->samples.folds;
    double best = -INFINITY;
    for (int64_t i = 0; i < svm->search.C.shape[0]; i++) {
        double mean = 0;
        for (int64_t fold = 0; fold < folds; fold++)
            mean += pt_array_number(&svm->search.score, i * folds + fold) / (double)folds;
        if (mean > best + 1e-13) best = mean, svm->search.best = i;
    }
    svm->C = pt_array_number(&svm->search.C, svm->search.best);
    svm->gamma_factor = pt_array_number(&svm->search.gamma_factor, svm->search.best);
    svm->epsilon = pt_array_number(&svm->search.epsilon, svm->search.best);
    warn_of_edge(t, "C", &t->settings.C, svm->C);
    warn_of_edge(t, "gamma_factor", &t->settings.gamma_factor, svm->gamma_factor);
    warn_of_edge(t, "epsilon", &t->settings.epsilon, svm->epsilon);
}

/* The exponent is a float, so at the largest gamma it has to stay finite wherever the smallest has use for it. */
static bool can_share_exponent(const pt_svm_training *t) {
    const pt_svm_axis *factors = &t->settings.gamma_factor;
    return factors->count > 1 && factors->values[factors->count - 1] / factors->values[0] < 1e30 &&
           pt_svm_kernel_is_exponential(&t->kernel);
}

pt_status pt_svm_search(pt_svm_training *t, pt_error *err) {
    search se = {t, pt_svm_search_models(&t->settings, t->samples.folds), t->settings.epsilon.count * t->samples.folds,
                 .shares_exponent = can_share_exponent(t)};
    PT_TRY_TOGETHER(t->session->team, lay_out_grid(t, err));
    const pt_array *scores = &t->result->search.score;
    pt_checkpoint_bind(&t->checkpoint, "scores", PT_FLOAT64, scores->data, pt_array_count(scores));
    pt_checkpoint_bind(&t->checkpoint, "unsolved", PT_INT64, &se.unsolved, 1);
    run_waves(&se, err);
    pt_checkpoint_bind(&t->checkpoint, "unsolved", PT_INT64, NULL, 0);
    if (err->status) return err->status;
    if (se.unsolved)
        pt_tell(t->session->monitor, PT_WARNING,
                "%lld of the search's problems did not converge, so their scores are rough; scale the features, lower "
                "\"C\" or raise \"gap\"",
                (long long)se.unsolved);
    choose(t);
    return PT_OK;
}

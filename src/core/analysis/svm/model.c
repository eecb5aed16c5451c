/* The final training, and the model that is read from its solutions. */
#include "core/analysis/svm/probability.h"
#include "core/analysis/svm/training.h"
#include "core/base/memory.h"

#include <stdlib.h>

/* In regression a sample has two variables, whose sum is its coefficient. */
static double coefficient(const pt_svm_solver *s, const pt_svm_dual *dual, int64_t v) {
    if (s->options->type != PT_SVM_REGRESSION) return dual->b[v];
    return v < dual->runs[0].count ? dual->b[v] + dual->b[dual->runs[0].count + v] : 0;
}

/* Gives each sample its place among the support vectors, or −1. They are in order of class, and then of item. */
static pt_status find_support(const pt_svm_training *t, const pt_svm_solver *s, int64_t *places, pt_error *err) {
    const pt_svm_samples *samples = &t->samples;
    pt_svm_model *model = &t->result->model;
    int64_t count = 0;
    for (int64_t i = 0; i < samples->count; i++) places[i] = -1;
    for (int64_t d = 0; d < s->pairs; d++) {
        const pt_svm_dual dual = pt_svm_solution(s, d);
        for (int64_t v = 0; v < pt_svm_variables(&dual); v++)
            if (coefficient(s, &dual, v) != 0 && places[pt_svm_item(&dual, v)] < 0)
                places[pt_svm_item(&dual, v)] = count++;
    }
    model->support = pt_array_create(PT_INT64, count, 0, err);
    model->n_support = pt_array_create(PT_INT64, samples->classes, 0, err);
    if (err->status) return err->status;
    int64_t *support = model->support.data, *order = places + samples->count;
    count = 0;
    for (int64_t c = 0; c < samples->classes; c++) {
        const int64_t first = pt_svm_class_start(samples, c), length = pt_svm_class_start(samples, c + 1) - first;
        const pt_array items = pt_vector_of(PT_INT64, length, samples->items + first);
        pt_array_order(&items, order);
        for (int64_t k = 0; k < length; k++) {
            if (places[first + order[k]] < 0) continue;
            places[first + order[k]] = count;
            support[count++] = samples->items[first + order[k]];
            ((int64_t *)model->n_support.data)[c]++;
        }
    }
    return PT_OK;
}

/* A vector's coefficient against class c is in row c, less one if its own class is lower. */
static void read_pair(pt_svm *svm, const pt_svm_solver *s, pt_svm_pair pair, const int64_t *places) {
    const pt_svm_dual dual = pt_svm_solution(s, pair.number);
    const double sign = s->samples->classes == 2 ? -1 : 1;
    double *dual_coef = svm->model.dual_coef.data, objective = 0;
    for (int64_t v = 0; v < pt_svm_variables(&dual); v++) {
        objective += dual.b[v] * (dual.f[v] + pt_svm_linear_term(s, pair.number, v)) / 2;
        const int64_t row = v < dual.runs[0].count ? pt_max(0, pair.second - 1) : pair.first;
        if (coefficient(s, &dual, v) != 0)
            dual_coef[row * svm->model.support.shape[0] + places[pt_svm_item(&dual, v)]] =
                sign * coefficient(s, &dual, v);
    }
    ((double *)svm->model.intercept.data)[pair.number] = -sign * pt_svm_rho(s, pair.number);
    ((double *)svm->objective.data)[pair.number] = objective;
    ((double *)svm->gap.data)[pair.number] = fmax(0, s->standings[pair.number].gap);
    ((int64_t *)svm->steps.data)[pair.number] = s->standings[pair.number].steps;
}

static pt_status read_model(pt_svm_training *t, const pt_svm_solver *s, pt_error *err) {
    pt_svm *svm = t->result;
    int64_t *places = pt_alloc(2 * t->samples.count, sizeof *places, err);
    if (places && !find_support(t, s, places, err)) {
        const int64_t rows = pt_max(1, t->samples.classes - 1), vectors = svm->model.support.shape[0];
        svm->model.dual_coef = pt_matrix_of(PT_FLOAT64, rows, vectors, pt_alloc(rows * vectors, sizeof(double), err));
        svm->model.intercept = pt_array_create(PT_FLOAT64, s->pairs, 0, err);
        svm->objective = pt_array_create(PT_FLOAT64, s->pairs, 0, err);
        svm->gap = pt_array_create(PT_FLOAT64, s->pairs, 0, err);
        svm->steps = pt_array_create(PT_INT64, s->pairs, 0, err);
        if (!err->status)
            PT_EACH_CLASS_PAIR (pair, t->samples.classes) read_pair(svm, s, pair, places);
    }
    free(places);
    return err->status;
}

/* Model 1 + k has held out fold k, whose decisions are in its gradient. */
static pt_status fit_sigmoids(pt_svm_model *model, const pt_svm_solver *s, pt_error *err) {
    model->prob_a = pt_array_create(PT_FLOAT64, s->pairs, 0, err);
    model->prob_b = pt_array_create(PT_FLOAT64, s->pairs, 0, err);
    double *decisions = pt_alloc(s->samples->count, sizeof *decisions, err);
    for (int64_t pair = 0; !err->status && decisions && pair < s->pairs; pair++) {
        for (int64_t d = s->pairs + pair; d < s->count; d += s->pairs) {
            const pt_svm_dual dual = pt_svm_solution(s, d);
            const double rho = pt_svm_rho(s, d);
            for (int64_t v = 0; v < pt_svm_variables(&dual); v++)
                if (s->folds[pt_svm_item(&dual, v)] == dual.held_out)
                    decisions[v] = dual.f[v] - pt_svm_linear_term(s, d, v) - rho;
        }
        const pt_sigmoid fit =
            pt_sigmoid_fit(decisions, pt_svm_variables(&s->duals[pair]), s->duals[pair].runs[0].count);
        ((double *)model->prob_a.data)[pair] = fit.a;
        ((double *)model->prob_b.data)[pair] = fit.b;
    }
    free(decisions);
    return err->status;
}

/* Collective. Centring takes Σ b_i × (item i's mean entry) from every decision, which the intercept gives back. */
static pt_status center_intercepts(pt_svm_training *t, const pt_svm_solver *s, pt_error *err) {
    pt_svm_model *model = &t->result->model;
    const double *means;
    pt_svm_rows_close(&t->rows);
    PT_TRY(pt_svm_kernel_means(&t->kernel, &means, err));
    PT_TRY_TOGETHER(t->session->team, pt_array_copy(&model->intercept, &model->uncentered_intercept, err));
    for (int64_t d = 0; d < s->pairs; d++) {
        const pt_svm_dual dual = pt_svm_solution(s, d);
        double shift = 0;
        for (int64_t v = 0; v < pt_svm_variables(&dual); v++)
            shift += dual.b[v] * means[t->samples.items[pt_svm_item(&dual, v)]];
        ((double *)model->intercept.data)[d] += t->samples.classes == 2 ? -shift : shift;
    }
    return PT_OK;
}

/* What a decision's error is small or large beside: the margin, the targets' spread, or the threshold. */
static double decision_scale(const pt_svm_training *t) {
    if (t->settings.options.type == PT_SVM_CLASSIFICATION) return 1;
    if (t->settings.options.type == PT_SVM_ONE_CLASS) return fabs(pt_array_number(&t->result->model.intercept, 0));
    double least = INFINITY, most = -INFINITY;
    for (int64_t i = 0; i < t->samples.count; i++)
        least = fmin(least, t->samples.targets[i]), most = fmax(most, t->samples.targets[i]);
    return (most - least) / 2;
}

/* An error δ in each entry moves a decision by about δ ‖b‖. */
static pt_status check_model(const pt_svm_training *t, const pt_svm_solver *s, pt_error *err) {
    double widest_gap = 0, longest = 0;
    for (int64_t d = 0; d < s->pairs; d++) {
        const pt_svm_dual dual = pt_svm_solution(s, d);
        double squares = 0;
        for (int64_t v = 0; v < pt_svm_variables(&dual); v++)
            squares += coefficient(s, &dual, v) * coefficient(s, &dual, v);
        longest = fmax(longest, sqrt(squares));
        widest_gap = fmax(widest_gap, s->standings[d].gap);
        if (!isfinite(pt_array_number(&t->result->objective, d)))
            return pt_fail(err, PT_EDATA,
                           "the SVM's numbers overflowed; scale the features and targets down, or lower \"C\"");
    }
    if (widest_gap >= s->options->gap)
        pt_tell(
            t->session->monitor, PT_WARNING,
            "the SVM did not converge: its gap is %.3g, and \"gap\" asks for %g; scale the features, lower \"C\" or "
            "raise \"gap\"",
            widest_gap, s->options->gap);
    else if (t->result->model.support.shape[0] == 0)
        pt_tell(t->session->monitor, PT_WARNING,
                "the SVM has no support vectors, and so predicts one value for all; lower %s\"gap\"",
                s->options->type == PT_SVM_REGRESSION ? "\"epsilon\" and " : "");
    else if (widest_gap > 0.05 * decision_scale(t))
        pt_tell(t->session->monitor, PT_WARNING,
                "the SVM stopped at a gap of %.2g, which is coarse beside decisions of about %.2g; lower \"gap\"",
                widest_gap, decision_scale(t));
    const double error = pt_svm_kernel_error(&t->kernel) * longest;
    if (error > 0.05 * decision_scale(t))
        pt_tell(t->session->monitor, PT_WARNING,
                "the kernel's rounding may move the SVM's decisions by %.2g; standardize the features or lower \"C\", "
                "and if the kernel is computed in float32, use float64",
                error);
    return PT_OK;
}

static pt_status solve_and_read(pt_svm_training *t, pt_svm_solver *s, pt_error *err) {
    pt_progress progress = pt_progress_start(t->session->monitor, "svm", "problems", 0, (double)s->count);
    PT_TRY(pt_svm_solve(s, s->options->type == PT_SVM_ONE_CLASS ? 1 : t->result->C, &progress, 0, err));
    pt_progress_finish(&progress, (double)s->count);
    PT_TRY_TOGETHER(t->session->team, read_model(t, s, err));
    PT_TRY(check_model(t, s, err));
    if (s->options->probability) PT_TRY_TOGETHER(t->session->team, fit_sigmoids(&t->result->model, s, err));
    return t->kernel.centered ? center_intercepts(t, s, err) : PT_OK;
}

pt_status pt_svm_fit(pt_svm_training *t, pt_error *err) {
    const pt_svm_options *options = &t->settings.options;
    pt_svm_variant variants[1 + PT_PROBABILITY_FOLDS];
    for (int m = 0; m <= PT_PROBABILITY_FOLDS; m++)
        variants[m] = (pt_svm_variant){0, m ? m - 1 : PT_NONE_HELD_OUT, t->result->epsilon};
    PT_TRY(pt_svm_use_kernel(t, t->result->gamma_factor, false, err));
    if (options->probability) pt_svm_deal_folds(&t->samples, PT_PROBABILITY_FOLDS, options->seed, t->samples.fold);
    pt_svm_solver solver;
    if (!pt_svm_wave_begin(t, pt_svm_search_models(&t->settings, t->samples.folds), variants,
                           1 + options->probability * PT_PROBABILITY_FOLDS, t->samples.fold, &solver, err))
        solve_and_read(t, &solver, err);
    pt_svm_wave_end(t, &solver);
    return err->status;
}

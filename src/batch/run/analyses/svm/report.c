/* What a job prints about its SVM. */
#include "batch/run/analyses/svm/report.h"

#include "batch/console/console.h"
#include "core/base/array.h"

#include <math.h>
#include <stdio.h>

const char *pt_svm_score_name(pt_svm_score score) {
    static const char *const names[] = {
        [PT_SCORE_ACCURACY] = "accuracy", [PT_SCORE_BALANCED_ACCURACY] = "balanced_accuracy", [PT_SCORE_R2] = "r2"};
    return names[score];
}

static void report_combination(const pt_svm *svm, int64_t row) {
    const int64_t folds = svm->search.score.shape[1];
    const double *scores = (double *)svm->search.score.data + row * folds;
    double mean = 0, variance = 0;
    for (int64_t f = 0; f < folds; f++) mean += scores[f] / (double)folds;
    for (int64_t f = 0; f < folds; f++) variance += (scores[f] - mean) * (scores[f] - mean) / (double)folds;
    char epsilon[32] = "";
    if (svm->model.type == PT_SVM_REGRESSION)
        snprintf(epsilon, sizeof epsilon, " %10g", pt_array_number(&svm->search.epsilon, row));
    pt_note("%10g %12g%s %8.4f %9.4f%s", pt_array_number(&svm->search.C, row),
            pt_array_number(&svm->search.gamma_factor, row), epsilon, mean, sqrt(variance),
            row == svm->search.best && svm->search.score.shape[0] > 1 ? "  best" : "");
}

static void report_search(const pt_svm *svm, pt_svm_score score) {
    pt_note("svm: %s by cross-validation over %lld folds:", pt_svm_score_name(score),
            (long long)svm->search.score.shape[1]);
    pt_note("%10s %12s%s %8s %9s", "C", "gamma_factor", svm->model.type == PT_SVM_REGRESSION ? "    epsilon" : "",
            "mean", "deviation");
    for (int64_t row = 0; row < svm->search.score.shape[0]; row++) report_combination(svm, row);
}

void pt_svm_report(const pt_svm *svm, pt_svm_score score) {
    if (svm->search.score.data) report_search(svm, score);
    char settings[96] = "";
    if (svm->model.type == PT_SVM_CLASSIFICATION)
        snprintf(settings, sizeof settings, "%lld classes, C %g, ", (long long)svm->model.n_support.shape[0], svm->C);
    if (svm->model.type == PT_SVM_REGRESSION)
        snprintf(settings, sizeof settings, "C %g, epsilon %g, ", svm->C, svm->epsilon);
    pt_note("svm: %sgamma_factor %g, %lld support vectors", settings, svm->gamma_factor,
            (long long)svm->model.support.shape[0]);
}

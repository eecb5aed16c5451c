/* Training items on which an SVM can be solved, but whose scores or model are unlikely to be what was meant. */
#include "core/analysis/svm/scores.h"
#include "core/analysis/svm/training.h"

enum { FEWEST_TELLING_SAMPLES = 20 };

static void warn_if_indefinite(const pt_svm_training *t) {
    const pt_kernel_problem *kernel = t->kernel.channels;
    for (size_t c = 0; kernel && c < kernel->count; c++)
        if (kernel->channels[c].coef0 < 0)
            pt_tell(t->session->monitor, PT_WARNING,
                    "channel %s has a negative \"coef0\", with which the SVM may end in a local minimum",
                    kernel->facts[c].name);
}

/* A class is known here only by its number, so a message names one of its items. */
static void doubt_classes(const pt_svm_training *t) {
    const pt_svm_samples *s = &t->samples;
    int64_t classes = 0, in_one_fold = -1, alone = -1;
    for (int64_t c = 0; c < s->classes; c++) {
        const int64_t first = pt_svm_class_start(s, c), last = pt_svm_class_start(s, c + 1) - 1;
        if (last < first) continue;
        classes++;
        if (in_one_fold < 0 && s->fold[first] != PT_NO_FOLD && s->fold[first] == s->fold[last])
            in_one_fold = s->items[first];
        if (alone < 0 && first == last) alone = s->items[first];
    }
    if (s->count > FEWEST_TELLING_SAMPLES && 2 * classes > s->count)
        pt_tell(t->session->monitor, PT_WARNING,
                "%lld items have %lld different labels, which look like ids or quantities; check them, or use "
                "regression",
                (long long)s->count, (long long)classes);
    if (in_one_fold >= 0)
        pt_tell(t->session->monitor, PT_WARNING,
                "the whole class of item %lld (from 0) lies in one fold, whose model cannot predict it, so the scores "
                "are too low; spread each class over two \"folds\" or more",
                (long long)in_one_fold);
    if (alone >= 0 && t->settings.options.probability)
        pt_tell(t->session->monitor, PT_WARNING,
                "item %lld (from 0) is alone in its class, whose probability cannot be learnt; give each class five "
                "items or more, or leave \"probability\" out",
                (long long)alone);
}

/* R² divides by the spread of a fold's targets. */
static pt_status doubt_spreads(const pt_svm_training *t, pt_error *err) {
    const pt_svm_samples *s = &t->samples;
    int64_t flat = 0;
    for (int64_t fold = 0; fold < s->folds; fold++) {
        const int64_t first = pt_svm_fold_start(s, 0, fold);
        flat += pt_svm_are_equal(s->targets + first, pt_svm_fold_start(s, 0, fold + 1) - first);
    }
    if (flat && flat == s->folds)
        return pt_fail(err, PT_EDATA,
                       "no fold has two different targets, so R2 cannot score any; use fewer and larger \"folds\"");
    if (flat)
        pt_tell(t->session->monitor, PT_WARNING,
                "%lld of the %lld folds have no two different targets, and score 0 unless they are predicted exactly; "
                "use fewer and larger \"folds\"",
                (long long)flat, (long long)s->folds);
    return PT_OK;
}

pt_status pt_svm_doubt(const pt_svm_training *t, pt_error *err) {
    warn_if_indefinite(t);
    if (t->settings.options.type == PT_SVM_CLASSIFICATION) doubt_classes(t);
    return t->settings.options.type == PT_SVM_REGRESSION ? doubt_spreads(t, err) : PT_OK;
}

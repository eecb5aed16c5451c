/* Checking an SVM's options. */
#include "core/analysis/svm/settings.h"

#include "core/measures/kernel/kernel.h"

#include <float.h>
#include <stdlib.h>

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static pt_status read_axis(pt_svm_values given, const char *name, double preset, double least, pt_svm_axis *axis,
                           pt_error *err) {
    if (given.count == 0) given = (pt_svm_values){&preset, 1};
    PT_TRY(pt_require(given.values, name, err));
    if (given.count < 0 || given.count > PT_MOST_GRID_VALUES)
        return pt_fail(err, PT_EUSAGE, "\"%s\" has %lld values; give at most %d", name, (long long)given.count,
                       PT_MOST_GRID_VALUES);
    for (int64_t i = 0; i < given.count; i++) {
        axis->values[i] = given.values[i];
        if (!(given.values[i] >= least && given.values[i] <= DBL_MAX))
            return pt_fail(err, PT_EUSAGE, "\"%s\" is %g; it must be finite and %s", name, given.values[i],
                           least > 0 ? "above 0" : "0 or more");
    }
    qsort(axis->values, given.count, sizeof *axis->values, ascending);
    axis->count = 1;
    for (int64_t i = 1; i < given.count; i++)
        if (axis->values[i] > axis->values[axis->count - 1]) axis->values[axis->count++] = axis->values[i];
    return PT_OK;
}

static pt_status check_type(const pt_svm_settings *s, pt_error *err) {
    const pt_svm_options *o = &s->options;
    if ((unsigned)o->type > PT_SVM_ONE_CLASS) return pt_fail(err, PT_EUSAGE, "\"type\" is %d, which is none", o->type);
    if (o->type != PT_SVM_CLASSIFICATION && (o->class_weight.count || o->balanced || o->probability))
        return pt_fail(err, PT_EUSAGE, "\"%s\" is for classification; leave it out",
                       o->probability ? "probability" : "class_weight");
    if (o->type != PT_SVM_REGRESSION && s->epsilon.count > 1)
        return pt_fail(err, PT_EUSAGE, "\"epsilon\" is for regression; leave it out");
    if (o->type == PT_SVM_ONE_CLASS && (pt_svm_combinations(s) > 1 || o->folds || o->fold || o->score))
        return pt_fail(err, PT_EUSAGE,
                       "a one-class SVM has no score to search by; give single values, and no \"folds\" or \"score\"");
    if (o->balanced && o->class_weight.count)
        return pt_fail(err, PT_EUSAGE, "give \"class_weight\" or \"balanced\", and not both");
    if ((unsigned)o->score > PT_SCORE_R2 || (o->score && (o->score == PT_SCORE_R2) != (o->type == PT_SVM_REGRESSION)))
        return pt_fail(
            err, PT_EUSAGE,
            "\"score\" must be \"r2\" for regression, and \"accuracy\" or \"balanced_accuracy\" for classes");
    return PT_OK;
}

static pt_status check_kernel(const pt_problem *problem, const pt_svm_settings *s, pt_error *err) {
    const pt_kernel_problem *kernel = pt_as_kernel_problem(problem);
    if (problem->kind->unit || (kernel && kernel->options.combine == PT_COMBINE_DISTANCE))
        return pt_fail(err, PT_EUSAGE,
                       "an SVM needs a kernel, and these are distances; set \"combine\" to \"product\" or \"sum\"");
    if (kernel && kernel->options.center && s->options.type == PT_SVM_ONE_CLASS)
        return pt_fail(err, PT_EUSAGE,
                       "a one-class SVM parts the items from the origin, which \"center\" puts among them; leave "
                       "\"center\" out");
    bool has_gamma = false;
    for (size_t c = 0; kernel && c < kernel->count; c++) has_gamma |= pt_kernel_has_gamma(kernel->channels[c].kernel);
    if (!has_gamma && (s->gamma_factor.count > 1 || s->gamma_factor.values[0] != 1))
        return pt_fail(err, PT_EUSAGE, "no channel has a gamma for \"gamma_factor\" to multiply; leave it out");
    return PT_OK;
}

pt_status pt_svm_settings_read(const pt_problem *problem, const pt_svm_options *given, pt_svm_settings *s,
                               pt_error *err) {
    pt_svm_options *o = &s->options;
    PT_TRY(pt_options_copy(o, sizeof *o, given, "pt_svm_options", err));
    PT_TRY(read_axis(o->C, "C", 1, DBL_MIN, &s->C, err));
    PT_TRY(read_axis(o->gamma_factor, "gamma_factor", 1, DBL_MIN, &s->gamma_factor, err));
    PT_TRY(read_axis(o->epsilon, "epsilon", 0.1, 0, &s->epsilon, err));
    PT_TRY(check_type(s, err));
    PT_TRY(check_kernel(problem, s, err));
    PT_TRY(pt_option_real(&o->nu, "nu", 0.5, DBL_MIN, 1, err));
    PT_TRY(pt_option_real(&o->gap, "gap", 1e-3, DBL_MIN, DBL_MAX, err));
    const int64_t items = problem->items->count;
    PT_TRY(pt_option_integer(&o->most_steps, "most_steps", pt_max(10000000, 100 * items), 0, 1LL << 53, err));
    if (!o->score) o->score = o->type == PT_SVM_REGRESSION ? PT_SCORE_R2 : PT_SCORE_ACCURACY;
    if (o->fold && o->folds) return pt_fail(err, PT_EUSAGE, "give \"folds\" or \"fold\", and not both");
    if (o->fold || !(o->folds || pt_svm_combinations(s) > 1)) return PT_OK;
    PT_TRY(pt_option_integer(&o->folds, "folds", 5, 2, PT_MOST_FOLDS, err));
    if (o->folds > items)
        return pt_fail(err, PT_EUSAGE, "%lld items are too few for %lld folds; lower \"folds\"", (long long)items,
                       (long long)o->folds);
    return PT_OK;
}

/* The training items' order, weights and folds. */
#include "core/analysis/svm/samples.h"

#include "core/base/memory.h"
#include "core/base/random.h"

#include <stdlib.h>

static pt_status count_classes(int64_t items, const pt_array *targets, pt_svm_type type, int64_t *classes,
                               pt_error *err) {
    *classes = 1;
    if (type == PT_SVM_ONE_CLASS) return PT_OK;
    PT_TRY(pt_require_list(targets, "targets", items, err));
    if (targets->type == PT_STRING) return pt_fail(err, PT_EUSAGE, "\"targets\" must be numbers");
    for (int64_t i = 0; i < items; i++) {
        const double target = pt_array_number(targets, i);
        if (!isfinite(target))
            return pt_fail(err, PT_EDATA, "the target of item %lld is %g; it must be finite", (long long)i, target);
        if (type == PT_SVM_REGRESSION) continue;
        if (target < 0 || target >= PT_MOST_CLASSES || target != floor(target))
            return pt_fail(err, PT_EDATA, "the class of item %lld is %g; number at most %d classes from 0",
                           (long long)i, target, PT_MOST_CLASSES);
        *classes = pt_max(*classes, (int64_t)target + 1);
    }
    return PT_OK;
}

static bool is_weight(double weight) { return weight >= 0 && isfinite(weight); }

static pt_status weigh_classes(int64_t items, const pt_array *targets, const pt_svm_options *o, pt_svm_samples *s,
                               pt_error *err) {
    double *weights = s->class_weights;
    if (o->class_weight.count && (o->class_weight.count != s->classes || !o->class_weight.values))
        return pt_fail(err, PT_EUSAGE, "\"class_weight\" must have a value for each of the %lld classes",
                       (long long)s->classes);
    for (int64_t i = 0; o->balanced && i < items; i++) weights[(int64_t)pt_array_number(targets, i)]++;
    for (int64_t c = 0; c < s->classes; c++) {
        if (o->balanced)
            weights[c] = (double)items / ((double)s->classes * fmax(1, weights[c]));
        else
            weights[c] = o->class_weight.count ? o->class_weight.values[c] : 1;
        if (!is_weight(weights[c]))
            return pt_fail(err, PT_EUSAGE, "a \"class_weight\" is %g; it must be finite and 0 or more", weights[c]);
    }
    return PT_OK;
}

static int64_t class_of(const pt_svm_samples *s, int64_t i) { return s->classes > 1 ? (int64_t)s->targets[i] : 0; }

/* Takes the items that have a weight, in their own order. */
static pt_status take_items(int64_t items, const pt_array *targets, const pt_svm_options *o, pt_svm_samples *s,
                            pt_error *err) {
    bool has_two_classes = false;
    for (int64_t item = 0; item < items; item++) {
        const double weight = o->sample_weight ? o->sample_weight[item] : 1;
        if (!is_weight(weight))
            return pt_fail(err, PT_EDATA, "the \"sample_weight\" of item %lld is %g; it must be finite and 0 or more",
                           (long long)item, weight);
        const int64_t i = s->count;
        s->items[i] = item;
        s->targets[i] = o->type == PT_SVM_ONE_CLASS ? 0 : pt_array_number(targets, item);
        s->weights[i] = weight * s->class_weights[class_of(s, i)];
        s->fold[i] = PT_NO_FOLD;
        if (s->weights[i] == 0) continue;
        has_two_classes |= class_of(s, i) != class_of(s, 0);
        s->count++;
    }
    if (!s->count) return pt_fail(err, PT_EDATA, "every item's weight is zero; give some a weight above 0");
    if (o->type == PT_SVM_CLASSIFICATION && !has_two_classes)
        return pt_fail(err, PT_EDATA, "the items%s are all of one class; classification needs two classes or more",
                       s->count < items ? " with a weight above 0" : "");
    return PT_OK;
}

/* Numbers the caller's folds from 0, in ascending order. */
static pt_status number_folds(const int64_t *given, pt_svm_samples *s, pt_error *err) {
    int64_t *values = pt_alloc(2 * s->count, sizeof *values, err);
    if (!values) return PT_ENOMEM;
    int64_t *order = values + s->count;
    for (int64_t i = 0; i < s->count; i++) values[i] = given[s->items[i]];
    const pt_array list = pt_vector_of(PT_INT64, s->count, values);
    pt_array_order(&list, order);
    for (int64_t k = 0; k < s->count; k++) {
        if (values[order[k]] < 0) continue;
        s->folds += k == 0 || values[order[k]] != values[order[k - 1]];
        s->fold[order[k]] = (int32_t)s->folds - 1;
    }
    const bool trains_on_some = s->folds > 1 || values[order[0]] < 0;
    free(values);
    if (s->folds == 0 || !trains_on_some)
        return pt_fail(err, PT_EDATA, "the folds hold out %s item; put the items in two folds or more",
                       s->folds ? "every" : "no");
    if (s->folds > PT_MOST_FOLDS)
        return pt_fail(err, PT_EDATA, "there are %lld folds; give at most %d", (long long)s->folds, PT_MOST_FOLDS);
    return PT_OK;
}

static pt_status allocate_lists(pt_svm_samples *s, int64_t count, pt_error *err) {
    s->items = pt_alloc(count, sizeof *s->items, err);
    s->targets = pt_alloc(count, sizeof *s->targets, err);
    s->weights = pt_alloc(count, sizeof *s->weights, err);
    s->fold = pt_alloc(count, sizeof *s->fold, err);
    return s->items && s->targets && s->weights && s->fold ? PT_OK : PT_ENOMEM;
}

static int64_t group_of(const pt_svm_samples *s, int64_t i) { return class_of(s, i) * (s->folds + 1) + s->fold[i] + 1; }

/* A stable counting sort, which leaves the starts. */
static pt_status sort(pt_svm_samples *s, pt_error *err) {
    const int64_t groups = s->classes * (s->folds + 1);
    pt_svm_samples from = *s;
    from.class_weights = NULL;
    s->starts = pt_alloc(groups + 2, sizeof *s->starts, err);
    if (!allocate_lists(s, s->count, err) && s->starts) {
        for (int64_t i = 0; i < s->count; i++) s->starts[group_of(&from, i) + 2]++;
        for (int64_t g = 2; g < groups + 2; g++) s->starts[g] += s->starts[g - 1];
        for (int64_t i = 0; i < s->count; i++) {
            const int64_t to = s->starts[group_of(&from, i) + 1]++;
            s->items[to] = from.items[i];
            s->targets[to] = from.targets[i];
            s->weights[to] = from.weights[i];
            s->fold[to] = from.fold[i];
        }
    }
    pt_svm_samples_free(&from);
    return err->status;
}

void pt_svm_deal_folds(const pt_svm_samples *s, int64_t folds, int64_t seed, int32_t *fold) {
    pt_random random = {(uint64_t)seed};
    for (int64_t c = 0; c < s->classes; c++) {
        const int64_t first = pt_svm_class_start(s, c);
        for (int64_t i = first; i < pt_svm_class_start(s, c + 1); i++) {
            const int64_t other = first + pt_random_below(&random, i - first + 1);
            fold[i] = fold[other];
            fold[other] = (int32_t)(i % folds);
        }
    }
}

pt_status pt_svm_samples_create(int64_t items, const pt_array *targets, const pt_svm_options *o, pt_svm_samples *s,
                                pt_error *err) {
    *s = (pt_svm_samples){0};
    PT_TRY(count_classes(items, targets, o->type, &s->classes, err));
    s->class_weights = pt_alloc(s->classes, sizeof *s->class_weights, err);
    if (!s->class_weights || allocate_lists(s, items, err)) return PT_ENOMEM;
    PT_TRY(weigh_classes(items, targets, o, s, err));
    PT_TRY(take_items(items, targets, o, s, err));
    if (o->fold) PT_TRY(number_folds(o->fold, s, err));
    PT_TRY(sort(s, err));
    if (!o->folds) return PT_OK;
    if (o->folds > s->count)
        return pt_fail(err, PT_EDATA, "%lld items with a weight are too few for %lld folds; lower \"folds\"",
                       (long long)s->count, (long long)o->folds);
    pt_svm_deal_folds(s, o->folds, o->seed, s->fold);
    s->folds = o->folds;
    return sort(s, err);
}

void pt_svm_samples_free(pt_svm_samples *s) {
    free(s->items);
    free(s->targets);
    free(s->weights);
    free(s->fold);
    free(s->starts);
    free(s->class_weights);
}

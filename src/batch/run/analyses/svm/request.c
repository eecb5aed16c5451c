/* A job's `svm` keys, labels, weights and folds, in the core's terms. */
#include "batch/run/analyses/svm/request.h"

#include "batch/readers/tables/number.h"
#include "batch/run/analyses/svm/classes.h"
#include "core/analysis/svm/svm.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_NAMED_FOLDS = 1000 };

static pt_place name_of(const pt_features *features, pt_item_list list) {
    const pt_stack *stack = pt_list_stacks(features->tables, list);
    return pt_stack_name(stack->count ? stack : features->tables->stacks[0]); /* a LIBSVM file has its own labels */
}

static bool is_whole(double value) { return value == floor(value); }

/* The first row of a list of text that is no number, or else 0. */
static int64_t find_word(const pt_array *list) {
    for (int64_t i = 0; i < list->shape[0]; i++)
        if (!pt_number_is(((char **)list->data)[i], '.', &(double){0})) return i;
    return 0;
}

static pt_status refuse_text(const pt_array *list, const char *name, const char *fix, pt_error *err) {
    const int64_t row = find_word(list);
    return pt_fail(err, PT_EDATA, "%s: row %lld (from 0) is the text \"%.60s\"; %s", name, (long long)row,
                   ((char **)list->data)[row], fix);
}

static pt_status copy_numbers(const pt_array *list, pt_array *numbers, pt_error *err) {
    *numbers = pt_array_create(PT_FLOAT64, list->shape[0], 0, err);
    for (int64_t i = 0; numbers->data && i < list->shape[0]; i++)
        ((double *)numbers->data)[i] = pt_array_number(list, i);
    return err->status;
}

static pt_status find_values(const pt_features *features, pt_svm_request *request, pt_error *err) {
    const pt_array *labels = &features->train_labels;
    if (labels->type != PT_STRING) return copy_numbers(labels, &request->targets, err);
    const bool in_tests =
        features->test_labels.data && pt_number_is(((char **)labels->data)[find_word(labels)], '.', &(double){0});
    return refuse_text(in_tests ? &features->test_labels : labels,
                       in_tests ? "the test labels" : name_of(features, PT_LABELS).text,
                       "regression needs numbers, so correct it, or make \"type\" \"classification\"", err);
}

static pt_status find_classes(const pt_features *features, pt_svm_request *request, pt_error *err) {
    const pt_array *labels = &features->train_labels;
    for (int64_t i = 0; labels->type == PT_FLOAT64 && i < labels->shape[0]; i++)
        if (!is_whole(pt_array_number(labels, i)))
            return pt_fail(err, PT_EDATA,
                           "%s: row %lld (from 0) has the label %g, which looks like a quantity; make \"type\" "
                           "\"regression\", or give whole numbers or words as classes",
                           name_of(features, PT_LABELS).text, (long long)i, pt_array_number(labels, i));
    request->classes = pt_classes_of(labels, PT_MOST_CLASSES, err);
    if (!request->classes.data)
        return pt_fail(err, PT_EDATA,
                       "%s has more than %d different labels, which is the limit for classes; check the column, or "
                       "make \"type\" \"regression\"",
                       name_of(features, PT_LABELS).text, PT_MOST_CLASSES);
    request->targets = pt_class_numbers(&request->classes, labels, err);
    return err->status;
}

/* The class that a key of `class_weight` names, or the count of classes. "+1" and "1.0" both name the number 1. */
static int64_t find_named_class(const pt_array *classes, const char *key) {
    if (classes->type == PT_STRING) return pt_class_number(classes, &(pt_array){PT_STRING, .data = (void *)&key}, 0);
    double real;
    if (!pt_number_is(key, '.', &real) || !is_whole(real)) return classes->shape[0];
    if (classes->type == PT_FLOAT64) return pt_class_number(classes, &(pt_array){PT_FLOAT64, .data = &real}, 0);
    int64_t whole = fabs(real) < 0x1p53 ? (int64_t)real : strtoll(key, NULL, 10);
    return pt_class_number(classes, &(pt_array){PT_INT64, .data = &whole}, 0);
}

static pt_status find_class_weights(const pt_class_weights *given, pt_svm_request *request, pt_error *err) {
    const int64_t count = request->classes.shape[0];
    request->class_weights = pt_array_create(PT_FLOAT64, count, 0, err);
    double *weights = request->class_weights.data;
    if (!weights) return PT_ENOMEM;
    for (size_t i = 0; i < given->labels.count; i++) {
        const char *label = given->labels.values[i];
        const int64_t c = find_named_class(&request->classes, label);
        if (c == count || weights[c] > 0)
            return pt_fail(err, PT_EUSAGE, "\"class_weight\" has the label '%.60s'%s", label,
                           c == count ? ", which no training item has; check its spelling" : " twice; give it once");
        weights[c] = given->weights[i];
    }
    for (int64_t c = 0; c < count; c++) weights[c] = weights[c] > 0 ? weights[c] : 1;
    request->options.class_weight = (pt_svm_values){weights, count};
    return PT_OK;
}

static pt_status find_sample_weights(const pt_features *features, pt_svm_request *request, pt_error *err) {
    const pt_array *given = &features->sample_weights;
    const pt_place name = name_of(features, PT_SAMPLE_WEIGHTS);
    if (given->type == PT_STRING) return refuse_text(given, name.text, "\"sample_weight\" needs numbers", err);
    for (int64_t i = 0; i < given->shape[0]; i++)
        if (pt_array_number(given, i) < 0)
            return pt_fail(err, PT_EDATA, "%s: row %lld (from 0) is %g; \"sample_weight\" needs numbers of 0 or more",
                           name.text, (long long)i, pt_array_number(given, i));
    PT_TRY(copy_numbers(given, &request->sample_weights, err));
    request->options.sample_weight = request->sample_weights.data;
    return PT_OK;
}

/* Folds may have names, such as a patient's or a site's. */
static pt_status find_folds(const pt_features *features, pt_svm_request *request, pt_error *err) {
    const pt_array *given = &features->folds;
    const pt_place name = name_of(features, PT_FOLDS);
    pt_array names = given->type == PT_STRING ? pt_classes_of(given, MOST_NAMED_FOLDS, err) : (pt_array){0};
    if (given->type == PT_STRING && !names.data)
        return pt_fail(err, PT_EDATA, "%s names more than %d folds; merge some", name.text, MOST_NAMED_FOLDS);
    request->folds = pt_array_create(PT_INT64, given->shape[0], 0, err);
    int64_t *folds = request->folds.data;
    for (int64_t i = 0; i < given->shape[0] && !err->status; i++) {
        const double fold = names.data ? (double)pt_class_number(&names, given, i) : pt_array_number(given, i);
        if (is_whole(fold) && fabs(fold) <= 0x1p53)
            folds[i] = (int64_t)fold;
        else
            pt_error_set(err, PT_EDATA, "%s: row %lld (from 0) is %g; \"folds\" needs small whole numbers, or names",
                         name.text, (long long)i, fold);
    }
    request->options.fold = folds;
    pt_array_free(&names);
    return err->status;
}

static pt_svm_values values_of(pt_reals reals) { return (pt_svm_values){reals.values, (int64_t)reals.count}; }

pt_status pt_svm_request_make(const pt_job_svm *keys, const pt_features *features, pt_svm_request *request,
                              pt_error *err) {
    *request = (pt_svm_request){.options = {.size = sizeof request->options,
                                            .type = keys->type,
                                            .C = values_of(keys->C),
                                            .epsilon = values_of(keys->epsilon),
                                            .gamma_factor = values_of(keys->gamma_factor),
                                            .nu = keys->nu,
                                            .balanced = keys->class_weight.balanced,
                                            .folds = keys->fold_count,
                                            .score = keys->score,
                                            .probability = keys->probability,
                                            .gap = keys->gap,
                                            .seed = keys->seed}};
    if (keys->type != PT_SVM_ONE_CLASS && !features->train_labels.data)
        return pt_fail(err, PT_EUSAGE, "\"svm\" needs the training items' labels; add \"labels\": {\"train\": SOURCE}");
    if (keys->type == PT_SVM_CLASSIFICATION) PT_TRY(find_classes(features, request, err));
    if (keys->type == PT_SVM_REGRESSION) PT_TRY(find_values(features, request, err));
    if (keys->class_weight.labels.count) PT_TRY(find_class_weights(&keys->class_weight, request, err));
    if (features->sample_weights.data) PT_TRY(find_sample_weights(features, request, err));
    return features->folds.data ? find_folds(features, request, err) : PT_OK;
}

void pt_svm_request_free(pt_svm_request *request) {
    pt_array_free(&request->targets);
    pt_array_free(&request->classes);
    pt_array_free(&request->class_weights);
    pt_array_free(&request->sample_weights);
    pt_array_free(&request->folds);
}

/* An SVM among a result's datasets. */
#include "batch/store/svm_model.h"

#include "core/base/memory.h"
#include "core/base/sizes.h"

#include <stdio.h>
#include <string.h>

static const char *const type_names[] = {
    [PT_SVM_CLASSIFICATION] = "classification", [PT_SVM_REGRESSION] = "regression", [PT_SVM_ONE_CLASS] = "one_class"};

const char *pt_svm_type_name(pt_svm_type type) { return type_names[type]; }

static const struct {
    const char *path;
    size_t offset;
} arrays[] = {
    {"/svm/support", offsetof(pt_svm, model.support)},
    {"/svm/n_support", offsetof(pt_svm, model.n_support)},
    {"/svm/dual_coef", offsetof(pt_svm, model.dual_coef)},
    {"/svm/intercept", offsetof(pt_svm, model.intercept)},
    {"/svm/uncentered_intercept", offsetof(pt_svm, model.uncentered_intercept)},
    {"/svm/prob_a", offsetof(pt_svm, model.prob_a)},
    {"/svm/prob_b", offsetof(pt_svm, model.prob_b)},
    {"/svm/class_weight", offsetof(pt_svm, class_weight)},
    {"/svm/gap", offsetof(pt_svm, gap)},
    {"/svm/objective", offsetof(pt_svm, objective)},
    {"/svm/steps", offsetof(pt_svm, steps)},
    {"/svm/search/C", offsetof(pt_svm, search.C)},
    {"/svm/search/gamma_factor", offsetof(pt_svm, search.gamma_factor)},
    {"/svm/search/epsilon", offsetof(pt_svm, search.epsilon)},
    {"/svm/search/score", offsetof(pt_svm, search.score)},
    {"/svm/search/fold", offsetof(pt_svm, search.fold)},
};

static pt_array *array_of(pt_svm *svm, size_t i) { return (pt_array *)((char *)svm + arrays[i].offset); }

static void put_scalar(pt_datasets *datasets, const char *path, pt_type type, void *value, pt_error *err) {
    pt_datasets_put(datasets, path, (pt_array){.type = type, .data = value}, err);
}

pt_status pt_stored_svm_put(pt_datasets *datasets, pt_svm *svm, const pt_array *classes, pt_error *err) {
    pt_datasets_put_text(datasets, PT_SVM_TYPE, type_names[svm->model.type], err);
    if (classes->data)
        pt_datasets_put(datasets, PT_SVM_CLASSES, *classes, err);
    else
        pt_array_free(&svm->class_weight);
    put_scalar(datasets, "/svm/C", PT_FLOAT64, &svm->C, err);
    put_scalar(datasets, "/svm/epsilon", PT_FLOAT64, &svm->epsilon, err);
    put_scalar(datasets, "/svm/gamma_factor", PT_FLOAT64, &svm->gamma_factor, err);
    if (svm->search.score.data) put_scalar(datasets, "/svm/search/best", PT_INT64, &svm->search.best, err);
    for (size_t i = 0; i < PT_COUNT_OF(arrays); i++)
        if (array_of(svm, i)->data) pt_datasets_adopt(datasets, arrays[i].path, array_of(svm, i), err);
    return err->status;
}

static bool holds(const pt_array *array, pt_type type, int64_t count) {
    return array->data && array->type == type && pt_array_count(array) == count;
}

static bool parts_fit(const pt_stored_svm *svm) {
    const pt_svm_model *model = &svm->model;
    const bool classifies = model->type == PT_SVM_CLASSIFICATION;
    if (classifies ? svm->class_count < 2 : svm->class_count > 0) return false;
    const pt_array *optional[] = {&model->uncentered_intercept, &model->prob_a, &model->prob_b};
    for (size_t i = 0; i < PT_COUNT_OF(optional); i++)
        if (optional[i]->data && !holds(optional[i], PT_FLOAT64, svm->pairs)) return false;
    return holds(&model->support, PT_INT64, svm->vectors) &&
           holds(&model->n_support, PT_INT64, pt_max(1, svm->class_count)) &&
           holds(&model->dual_coef, PT_FLOAT64, pt_max(1, svm->class_count - 1) * svm->vectors) &&
           holds(&model->intercept, PT_FLOAT64, svm->pairs) && !model->prob_a.data == !model->prob_b.data;
}

pt_status pt_stored_svm_find(const pt_datasets *datasets, const char *path, pt_stored_svm *svm, pt_error *err) {
    const char *type = pt_datasets_text(datasets, PT_SVM_TYPE);
    if (!type) return pt_fail(err, PT_EUSAGE, "%s has no model; run its job with \"svm\"", path);
    pt_svm found = {0};
    while (found.model.type < PT_SVM_ONE_CLASS && strcmp(type, type_names[found.model.type]) != 0) found.model.type++;
    for (size_t i = 0; i < PT_COUNT_OF(arrays); i++) {
        const pt_array *array = pt_datasets_find(datasets, arrays[i].path);
        if (array) *array_of(&found, i) = *array;
    }
    const pt_array *classes = pt_datasets_find(datasets, PT_SVM_CLASSES);
    *svm = (pt_stored_svm){.model = found.model, .vectors = pt_array_count(&found.model.support)};
    if (classes) svm->classes = *classes;
    svm->class_count = classes ? pt_array_count(classes) : 0;
    svm->pairs = pt_max(1, svm->class_count * (svm->class_count - 1) / 2);
    if (!strcmp(type, type_names[found.model.type]) && parts_fit(svm)) return PT_OK;
    return pt_fail(err, PT_EDATA, "%s: the parts of /svm do not fit each other; check the file with `pairtile verify`",
                   path);
}

pt_array pt_stored_svm_labels(const pt_stored_svm *svm, const double *predictions, int64_t count, pt_error *err) {
    const pt_array *classes = &svm->classes;
    const pt_type type = classes->data ? classes->type : svm->model.type == PT_SVM_ONE_CLASS ? PT_INT64 : PT_FLOAT64;
    const pt_array labels = pt_array_create(type, count, 0, err);
    for (int64_t i = 0; labels.data && i < count; i++) {
        const double value = predictions[i];
        if (type == PT_STRING)
            ((char **)labels.data)[i] = pt_format(err, "%s", ((char **)classes->data)[(int64_t)value]);
        else if (type == PT_INT64)
            ((int64_t *)labels.data)[i] = classes->data ? ((int64_t *)classes->data)[(int64_t)value] : (int64_t)value;
        else
            ((double *)labels.data)[i] = classes->data ? pt_array_number(classes, (int64_t)value) : value;
    }
    return labels;
}

pt_vectors_path pt_svm_vectors_path(size_t channel, const char *part) {
    pt_vectors_path path;
    snprintf(path.text, sizeof path.text, "/svm/vectors/%zu%s", channel, part);
    return path;
}

/* What `info` says of a result's SVM. No large dataset is read. */
#include "batch/cli/info_svm.h"

#include "batch/store/svm_model.h"

#include <math.h>
#include <string.h>

static void add_scalar(cJSON *svm, const char *key, const pt_datasets *datasets, const char *path) {
    const double *value = pt_datasets_data(datasets, path, PT_FLOAT64, 1);
    if (value) cJSON_AddNumberToObject(svm, key, *value);
}

static void add_classes(cJSON *svm, const pt_array *classes) {
    cJSON *list = classes ? cJSON_AddArrayToObject(svm, "classes") : NULL;
    for (int64_t c = 0; classes && c < pt_array_count(classes); c++)
        cJSON_AddItemToArray(list, classes->type == PT_STRING ? cJSON_CreateString(((char **)classes->data)[c])
                                                              : cJSON_CreateNumber(pt_array_number(classes, c)));
}

static void add_training(cJSON *svm, const pt_datasets *datasets) {
    const pt_array *counts = pt_datasets_find(datasets, "/svm/n_support"),
                   *gaps = pt_datasets_find(datasets, "/svm/gap");
    double vectors = 0, gap = 0;
    for (int64_t c = 0; counts && c < pt_array_count(counts); c++) vectors += pt_array_number(counts, c);
    for (int64_t pair = 0; gaps && pair < pt_array_count(gaps); pair++) gap = fmax(gap, pt_array_number(gaps, pair));
    cJSON_AddNumberToObject(svm, "support_vectors", vectors);
    cJSON_AddNumberToObject(svm, "largest_gap", gap);
}

static void add_scores(cJSON *svm, const pt_datasets *datasets) {
    const char *name = pt_datasets_text(datasets, PT_SVM_SCORE);
    const pt_array *scores = pt_datasets_find(datasets, "/svm/search/score");
    const int64_t *best = pt_datasets_data(datasets, "/svm/search/best", PT_INT64, 1);
    if (name) cJSON_AddStringToObject(svm, "score", name);
    if (scores && best && *best >= 0 && *best < scores->shape[0] && scores->axes == 2) {
        const int64_t folds = scores->shape[1];
        double sum = 0;
        for (int64_t f = 0; f < folds; f++) sum += pt_array_number(scores, *best * folds + f);
        cJSON_AddNumberToObject(svm, "cross_validated_score", sum / (double)folds);
    }
    add_scalar(svm, "test_score", datasets, "/svm/test/score");
}

pt_status pt_svm_describe(const pt_result_file *file, cJSON *facts, pt_error *err) {
    static const char *const small[] = {
        "/svm@",    PT_SVM_CLASSES,   "/svm/C",           "/svm/epsilon",      "/svm/gamma_factor",
        "/svm/gap", "/svm/n_support", "/svm/search/best", "/svm/search/score", "/svm/test/score"};
    pt_datasets datasets = {0};
    for (size_t i = 0; i < PT_COUNT_OF(small) && !err->status; i++)
        pt_result_file_datasets(file, small[i], &datasets, err);
    const char *type = pt_datasets_text(&datasets, PT_SVM_TYPE);
    if (type) {
        cJSON *svm = cJSON_AddObjectToObject(facts, "svm");
        cJSON_AddStringToObject(svm, "type", type);
        add_classes(svm, pt_datasets_find(&datasets, PT_SVM_CLASSES));
        if (strcmp(type, pt_svm_type_name(PT_SVM_ONE_CLASS)) != 0) add_scalar(svm, "C", &datasets, "/svm/C");
        if (!strcmp(type, pt_svm_type_name(PT_SVM_REGRESSION))) add_scalar(svm, "epsilon", &datasets, "/svm/epsilon");
        add_scalar(svm, "gamma_factor", &datasets, "/svm/gamma_factor");
        add_training(svm, &datasets);
        add_scores(svm, &datasets);
    }
    pt_datasets_free(&datasets);
    return err->status;
}

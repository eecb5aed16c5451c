/* An SVM among a result's datasets. docs/result-format.md describes them for users. */
#pragma once

#include "batch/store/datasets.h"
#include "pairtile/svm.h"

#define PT_SVM_TYPE "/svm@type"
#define PT_SVM_SCORE "/svm@score"
#define PT_SVM_CLASSES "/svm/classes"

/* The datasets keep the arrays. */
typedef struct {
    pt_svm_model model;
    pt_array classes; /* their labels; no data but for classification */
    int64_t class_count, pairs, vectors;
} pt_stored_svm;

const char *pt_svm_type_name(pt_svm_type type);

/* Takes over the arrays of `svm`. */
pt_status pt_stored_svm_put(pt_datasets *datasets, pt_svm *svm, const pt_array *classes, pt_error *err);

/* Refuses the file of this path if it has no model, or one whose parts do not fit each other. */
pt_status pt_stored_svm_find(const pt_datasets *datasets, const char *path, pt_stored_svm *svm, pt_error *err);

/* Turns the core's predictions into labels, values, or +1 and −1. The caller frees them. */
pt_array pt_stored_svm_labels(const pt_stored_svm *svm, const double *predictions, int64_t count, pt_error *err);

/* Of a channel's support vectors, or with a `part` such as "/data" or "@shape", of that part of sparse ones. */
typedef struct {
    char text[64];
} pt_vectors_path;

pt_vectors_path pt_svm_vectors_path(size_t channel, const char *part);

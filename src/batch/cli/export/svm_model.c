/* Exporting an SVM as LIBSVM's model file for the precomputed kernel, which goes with the export of /test. */
#include "batch/store/svm_model.h"

#include "batch/cli/export/digits.h"
#include "batch/cli/export/kinds.h"
#include "batch/cli/export/labels.h"
#include "batch/cli/out_file.h"

#include <math.h>

static pt_status read_model(const pt_result_file *file, pt_datasets *datasets, pt_stored_svm *svm, pt_error *err) {
    static const char *const parts[] = {PT_SVM_TYPE,      PT_SVM_CLASSES,   "/svm/support", "/svm/n_support",
                                        "/svm/dual_coef", "/svm/intercept", "/svm/prob_"};
    for (size_t i = 0; i < PT_COUNT_OF(parts); i++) PT_TRY(pt_result_file_datasets(file, parts[i], datasets, err));
    return pt_stored_svm_find(datasets, file->path, svm, err);
}

/* Text is numbered as in the export of a matrix. */
static pt_status number_classes(const pt_result_file *file, const pt_stored_svm *svm, pt_export_labels *labels,
                                pt_error *err) {
    for (int64_t c = 0; c < svm->class_count; c++)
        if (fabs(pt_array_number(&svm->classes, c)) > INT32_MAX)
            return pt_fail(err, PT_EDATA,
                           "%s has the label %.0f, which is too large for LIBSVM; use `pairtile predict`", file->path,
                           pt_array_number(&svm->classes, c));
    return pt_export_labels_of_classes(file, &svm->classes, labels, err);
}

static void put_reals(FILE *out, const char *key, const pt_array *values, double sign) {
    fputs(key, out);
    for (int64_t i = 0; i < pt_array_count(values); i++) fprintf(out, " %.17g", sign * pt_array_number(values, i));
    fputc('\n', out);
}

static void put_classes(FILE *out, const pt_stored_svm *svm, const pt_export_labels *labels) {
    fputs("label", out);
    for (int64_t c = 0; c < svm->class_count; c++) {
        char text[PT_MOST_REAL_BYTES];
        fprintf(out, " %.*s", (int)(pt_put_label(text, labels, c) - text), text);
    }
    fputc('\n', out);
    if (svm->model.prob_a.data) put_reals(out, "probA", &svm->model.prob_a, 1);
    if (svm->model.prob_b.data) put_reals(out, "probB", &svm->model.prob_b, 1);
    put_reals(out, "nr_sv", &svm->model.n_support, 1);
}

/* LIBSVM's rho is minus the intercept. With two classes, scikit-learn's signs are the opposite of LIBSVM's. */
static void write_model(FILE *out, const pt_stored_svm *svm, const pt_export_labels *labels) {
    static const char *const types[] = {
        [PT_SVM_CLASSIFICATION] = "c_svc", [PT_SVM_REGRESSION] = "epsilon_svr", [PT_SVM_ONE_CLASS] = "one_class"};
    const pt_svm_model *model = &svm->model;
    const double sign = svm->class_count == 2 ? -1 : 1;
    const int64_t classes = pt_max(2, svm->class_count);
    fprintf(out, "svm_type %s\nkernel_type precomputed\n", types[model->type]);
    fprintf(out, "nr_class %lld\ntotal_sv %lld\n", (long long)classes, (long long)svm->vectors);
    put_reals(out, "rho", &model->intercept, -sign);
    if (svm->class_count) put_classes(out, svm, labels);
    fputs("SV\n", out);
    for (int64_t i = 0; i < svm->vectors; i++) {
        for (int64_t row = 0; row < classes - 1; row++)
            fprintf(out, "%.17g ", sign * pt_array_number(&model->dual_coef, row * svm->vectors + i) + 0.0);
        fprintf(out, "0:%.0f\n", pt_array_number(&model->support, i) + 1);
    }
}

pt_status pt_export_model(const pt_export_request *request, pt_error *err) {
    const pt_result_file *file = request->file;
    pt_datasets datasets = {0};
    pt_stored_svm svm;
    pt_export_labels labels = {0};
    pt_out_file out = {0};
    if (!read_model(file, &datasets, &svm, err) && !number_classes(file, &svm, &labels, err) &&
        !pt_out_file_open(&out, request->out, file->path, err)) {
        write_model(out.stream, &svm, &labels);
        pt_export_labels_print(&labels, out.draft ? stdout : stderr);
    }
    pt_export_labels_free(&labels);
    pt_datasets_free(&datasets);
    return pt_out_file_close(&out, err);
}

/* What a trained SVM adds to a result last: its test items' predictions, and its support vectors' features. */
#include "batch/run/analyses/svm/outputs.h"

#include "batch/console/console.h"
#include "batch/readers/features.h"
#include "batch/run/analyses/svm/classes.h"
#include "batch/run/analyses/svm/report.h"
#include "batch/run/explain.h"
#include "core/analysis/svm/svm.h"
#include "core/base/memory.h"
#include "core/base/real.h"
#include "core/measures/kernel/kernel.h"

#include <stdlib.h>
#include <string.h>

/* Classes are numbered among the test labels here, since those may include some that no training item has. */
static double score_of(pt_svm_score score, const pt_array *truth, const pt_array *predicted, pt_error *err) {
    const int64_t count = truth->shape[0];
    pt_array classes = score == PT_SCORE_R2 ? (pt_array){0} : pt_classes_of(truth, PT_MOST_CLASSES, err);
    if (score != PT_SCORE_R2 && !classes.data) return NAN;
    double *numbers = pt_alloc(2 * count, sizeof *numbers, err);
    for (int64_t i = 0; numbers && i < count; i++) {
        numbers[i] = classes.data ? (double)pt_class_number(&classes, truth, i) : pt_array_number(truth, i);
        numbers[count + i] =
            classes.data ? (double)pt_class_number(&classes, predicted, i) : pt_array_number(predicted, i);
    }
    const double value = numbers ? pt_svm_score_of(score, numbers, numbers + count, count) : NAN;
    free(numbers);
    pt_array_free(&classes);
    return value;
}

static void judge(pt_running *run, const pt_array *predicted, pt_error *err) {
    const pt_job_svm *keys = &run->job.kernel.svm;
    const pt_array *truth = &((const pt_features *)run->inputs)->test_labels;
    const long long count = predicted->shape[0];
    if (keys->type == PT_SVM_ONE_CLASS) {
        long long outside = 0;
        for (int64_t i = 0; i < count; i++) outside += pt_array_number(predicted, i) < 0;
        pt_note("svm: %lld of %lld test items lie outside", outside, count);
    } else if (truth->data) {
        double score = score_of(keys->score, truth, predicted, err);
        pt_note("svm: test %s %.4f on %lld items", pt_svm_score_name(keys->score), score, count);
        pt_datasets_put(&run->datasets, "/svm/test/score", (pt_array){.type = PT_FLOAT64, .data = &score}, err);
    }
}

pt_status pt_svm_put_predictions(pt_running *run, const pt_stored_svm *svm, pt_error *err) {
    const pt_items *rows = run->problem->others;
    pt_array prediction = pt_array_create(PT_FLOAT64, rows->count, 0, err), decision = {0}, probability = {0};
    if (pt_svm_keeps_decisions(rows->count, svm->pairs))
        decision = pt_array_create(PT_FLOAT64, rows->count, svm->pairs > 1 ? svm->pairs : 0, err);
    else
        pt_note("svm: /svm/test/decision is left out, as it would have %lld x %lld values", (long long)rows->count,
                (long long)svm->pairs);
    if (svm->model.prob_a.data) probability = pt_array_create(PT_FLOAT64, rows->count, svm->class_count, err);
    const pt_svm_outputs outputs = {prediction.data, decision.data, probability.data};
    if (pt_agree(run->team, err) || pt_svm_predict(run->problem, &svm->model, rows, &outputs, err)) {
        pt_explain(run->job.path, "svm", err);
    } else {
        pt_array labels = pt_stored_svm_labels(svm, prediction.data, rows->count, err);
        if (!err->status) judge(run, &labels, err);
        pt_datasets_adopt(&run->datasets, "/svm/test/prediction", &labels, err);
        if (decision.data) pt_datasets_adopt(&run->datasets, "/svm/test/decision", &decision, err);
        if (probability.data) pt_datasets_adopt(&run->datasets, "/svm/test/probability", &probability, err);
    }
    pt_array_free(&prediction);
    pt_array_free(&decision);
    pt_array_free(&probability);
    return pt_agree(run->team, err);
}

/* Bins that only the test items have are left out: they hold zeros. */
static pt_status put_channel(pt_running *run, const pt_stored_svm *svm, size_t c, pt_error *err) {
    const pt_kernel_problem *problem = pt_as_kernel_problem(run->problem);
    const pt_type precision = run->job.precision;
    const size_t offset =
        (problem->channels[c].offset + problem->facts[c].first_trained_bin) * pt_real_bytes(precision);
    const size_t bytes = problem->facts[c].trained_bins * pt_real_bytes(precision);
    pt_array vectors = pt_matrix_of(precision, svm->vectors, problem->facts[c].trained_bins, NULL);
    vectors.data = pt_alloc(svm->vectors, bytes, err);
    for (int64_t i = 0; i < svm->vectors && bytes && !err->status; i++) {
        char *row = (char *)vectors.data + i * bytes;
        const int64_t item = ((int64_t *)svm->model.support.data)[i];
        const void *bins = pt_items_peek(run->problem->items, item, 1, offset, bytes, row, &(size_t){0}, err);
        if (bins && bins != row) memcpy(row, bins, bytes);
    }
    pt_datasets_adopt(&run->datasets, pt_svm_vectors_path(c, "").text, &vectors, err);
    return err->status;
}

/* As a group in AnnData's form. */
static pt_status put_sparse_channel(pt_running *run, const pt_stored_svm *svm, size_t c, pt_error *err) {
    const pt_channel_facts *facts = &pt_as_kernel_problem(run->problem)->facts[c];
    const pt_sparse_set *rows = facts->sparse.sets[0];
    const int64_t *support = svm->model.support.data;
    pt_array indptr = pt_array_create(PT_INT64, svm->vectors + 1, 0, err);
    int64_t *starts = indptr.data;
    if (!starts) return PT_ENOMEM;
    for (int64_t i = 0; i < svm->vectors; i++)
        starts[i + 1] = starts[i] + rows->starts[support[i] + 1] - rows->starts[support[i]];
    pt_array indices = pt_array_create(PT_INT32, starts[svm->vectors], 0, err);
    pt_array data = pt_array_create(rows->precision, starts[svm->vectors], 0, err);
    for (int64_t i = 0; indices.data && data.data && i < svm->vectors; i++) {
        for (int64_t to = starts[i], from = rows->starts[support[i]]; to < starts[i + 1]; to++, from++) {
            ((int32_t *)indices.data)[to] = (int32_t)(rows->indices[from] - facts->first_trained_bin);
            pt_real_set(data.type, data.data, to, pt_real_get(data.type, rows->values, from));
        }
    }
    pt_datasets_adopt(&run->datasets, pt_svm_vectors_path(c, "/indptr").text, &indptr, err);
    pt_datasets_adopt(&run->datasets, pt_svm_vectors_path(c, "/indices").text, &indices, err);
    pt_datasets_adopt(&run->datasets, pt_svm_vectors_path(c, "/data").text, &data, err);
    const int64_t shape[] = {svm->vectors, facts->trained_bins};
    pt_datasets_put(&run->datasets, pt_svm_vectors_path(c, "@shape").text, pt_vector_of(PT_INT64, 2, shape), err);
    return pt_datasets_put_text(&run->datasets, pt_svm_vectors_path(c, "@encoding-type").text, "csr_matrix", err);
}

pt_status pt_svm_put_vectors(pt_running *run, const pt_stored_svm *svm, pt_error *err) {
    for (size_t c = 0; c < run->job.kernel.channel_count; c++)
        PT_TRY((run->problem->items->parts[c].sparse ? put_sparse_channel : put_channel)(run, svm, c, err));
    return PT_OK;
}

/* A job's `svm`. */
#include "core/analysis/svm/svm.h"

#include "batch/run/analyses/analysis.h"
#include "batch/run/analyses/svm/outputs.h"
#include "batch/run/analyses/svm/report.h"
#include "batch/run/analyses/svm/request.h"
#include "batch/run/explain.h"

static const pt_array *targets_of(const pt_svm_request *request) {
    return request->targets.data ? &request->targets : NULL;
}

/* With many classes, the test items' decisions outweigh the model. */
static double predictions_bytes(const pt_running *run, int64_t classes) {
    const int64_t rows = run->problem->others ? run->problem->others->count : 0, pairs = pt_svm_pairs(classes);
    const int64_t values = 1 + pt_svm_keeps_decisions(rows, pairs) * pairs + run->job.kernel.svm.probability * classes;
    return (double)(rows * values) * sizeof(double);
}

static pt_status plan_svm(const pt_running *run, pt_footprint *footprint, pt_error *err) {
    pt_svm_request request;
    if (!pt_svm_request_make(&run->job.kernel.svm, run->inputs, &request, err))
        pt_svm_plan(run->problem, targets_of(&request), &request.options, footprint, err);
    footprint->result_bytes += predictions_bytes(run, request.classes.shape[0]);
    pt_svm_request_free(&request);
    return err->status;
}

/* No save comes between the model and the gammas that it chose, so a resumed job finds both or neither. */
static void put_model(pt_running *run, pt_svm *svm, const pt_svm_request *request, pt_error *err) {
    pt_datasets *datasets = &run->datasets;
    const pt_svm_score score = request->options.score;
    double gammas[PT_MAX_CHANNELS];
    if (pt_kernel_problem_channels(run->problem, gammas, NULL, err)) return;
    pt_svm_report(svm, score);
    pt_stored_svm_put(datasets, svm, &request->classes, err);
    if (score) pt_datasets_put_text(datasets, PT_SVM_SCORE, pt_svm_score_name(score), err);
    const int64_t channels = (int64_t)run->job.kernel.channel_count;
    pt_datasets_put(datasets, "/channels/gamma", pt_vector_of(PT_FLOAT64, channels, gammas), err);
}

static pt_status run_svm(pt_running *run, pt_error *err) {
    if (pt_datasets_find(&run->datasets, PT_SVM_TYPE)) return PT_OK;
    pt_svm_request request;
    pt_svm *svm = NULL;
    pt_svm_request_make(&run->job.kernel.svm, run->inputs, &request, err);
    if (pt_agree(run->team, err) || pt_svm_train(run->problem, targets_of(&request), &request.options, &svm, err))
        pt_explain(run->job.path, "svm", err);
    else
        put_model(run, svm, &request, err);
    pt_svm_free(svm);
    pt_svm_request_free(&request);
    return pt_agree(run->team, err);
}

/* Only rank 0's datasets are written, so only it holds the support vectors. */
static pt_status finish_svm(pt_running *run, pt_error *err) {
    pt_stored_svm svm;
    PT_TRY_TOGETHER(run->team, pt_stored_svm_find(&run->datasets, run->output.partial, &svm, err));
    if (run->problem->others) PT_TRY(pt_svm_put_predictions(run, &svm, err));
    PT_TRY(pt_problem_prepare_entries(run->problem, err)); /* predicting sets any centring aside */
    if (run->team->rank == 0) pt_svm_put_vectors(run, &svm, err);
    return pt_agree(run->team, err);
}

const pt_analysis pt_svm_analysis = {
    "svm",          PT_WANTED(kernel.svm), .comes_early = true, .visits_all_pairs = true, .plan = plan_svm,
    .run = run_svm, .finish = finish_svm};

/* Training an SVM: its memory, and its steps. */
#include "core/analysis/svm/svm.h"

#include "core/analysis/svm/training.h"
#include "core/base/memory.h"

#include <stdlib.h>

/* All but the kernel's rows, which take what is left. Of the samples it reads only the counts. */
static pt_status find_footprint(pt_session *session, const pt_svm_settings *s, const pt_svm_samples *samples,
                                pt_footprint *footprint, pt_error *err) {
    const int64_t count = samples->count, classes = samples->classes;
    const int64_t searched = pt_svm_wave_models(session, pt_svm_search_models(s, samples->folds), count, classes);
    const int64_t models = pt_max(searched, 1 + s->options.probability * PT_PROBABILITY_FOLDS);
    footprint->result_bytes = 8.0 * (double)((classes + 1) * count + (3 + samples->folds) * pt_svm_combinations(s));
    footprint->work = pt_svm_solver_need(session, s->options.type, count, classes, models);
    footprint->work.host_bytes += footprint->result_bytes + 64.0 * (double)count + (samples->folds ? 16 * PT_MIB : 0);
    const char *what = "the SVM's problems", *fix = "train on fewer items or classes,";
    PT_TRY(pt_pool_check(&session->host_pool, footprint->work.host_bytes, what, fix, err));
    return pt_pool_check(pt_device_pool(session), footprint->work.device_bytes, what, fix, err);
}

pt_status pt_svm_plan(const pt_problem *problem, const pt_array *targets, const pt_svm_options *options,
                      pt_footprint *footprint, pt_error *err) {
    pt_session *session = problem->session;
    pt_svm_settings s;
    PT_TRY(pt_svm_settings_read(problem, options, &s, err));
    pt_svm_samples samples = {problem->items->count, s.options.type == PT_SVM_CLASSIFICATION ? 2 : 1,
                              .folds = s.options.folds};
    if (targets) pt_svm_samples_create(problem->items->count, targets, &s.options, &samples, err);
    if (!err->status && !find_footprint(session, &s, &samples, footprint, err)) {
        pt_need *work = &footprint->work;
        const double room =
            pt_pool_left(pt_device_pool(session)) - work->device_bytes - !session->on_gpu * work->host_bytes;
        bool whole;
        const pt_need rows =
            pt_svm_rows_need(problem, samples.count, pt_svm_readers(&s, &samples), fmax(0, room), &whole);
        work->host_bytes += rows.host_bytes;
        work->device_bytes += rows.device_bytes;
    }
    pt_svm_samples_free(&samples);
    return err->status;
}

/* Collective. */
static pt_status train(pt_svm_training *t, pt_error *err) {
    pt_svm *svm = t->result;
    svm->model.type = t->settings.options.type;
    svm->C = t->settings.C.values[0];
    svm->gamma_factor = t->settings.gamma_factor.values[0];
    svm->epsilon = t->settings.epsilon.values[0];
    const pt_array class_weights = pt_vector_of(PT_FLOAT64, t->samples.classes, t->samples.class_weights);
    PT_TRY_TOGETHER(t->session->team, pt_array_copy(&class_weights, &svm->class_weight, err));
    PT_TRY(pt_svm_doubt(t, err));
    pt_checkpoint_bind(&t->checkpoint, "position", PT_INT64, &t->position, sizeof t->position / sizeof(int64_t));
    if (t->samples.folds) PT_TRY(pt_svm_search(t, err));
    return pt_svm_fit(t, err);
}

pt_status pt_svm_train(pt_problem *problem, const pt_array *targets, const pt_svm_options *options, pt_svm **svm,
                       pt_error *err) {
    PT_TRY(pt_problem_enter(problem, err));
    PT_TRY(pt_result_clear(svm, "svm", err));
    pt_svm_training t = {.session = problem->session};
    PT_TRY(pt_svm_settings_read(problem, options, &t.settings, err));
    pt_footprint footprint = {0};
    if (!pt_svm_samples_create(problem->items->count, targets, &t.settings.options, &t.samples, err))
        find_footprint(t.session, &t.settings, &t.samples, &footprint, err);
    pt_svm_kernel_open(&t.kernel, problem, err);
    t.result = pt_alloc(1, sizeof *t.result, err);
    if (!pt_agree(t.session->team, err) && t.result) {
        pt_session_take(t.session, footprint.work, "the SVM's problems");
        pt_checkpoint_open(&t.checkpoint, t.session, "svm/");
        train(&t, err);
        pt_checkpoint_close(&t.checkpoint);
        pt_svm_rows_close(&t.rows);
        pt_session_give(t.session, footprint.work);
    }
    if (err->status) {
        pt_svm_kernel_scale(&t.kernel, 1);
        pt_svm_free(t.result);
    } else {
        *svm = t.result;
    }
    pt_svm_kernel_close(&t.kernel);
    pt_svm_samples_free(&t.samples);
    return err->status;
}

void pt_svm_free(pt_svm *svm) {
    if (!svm) return;
    pt_svm_model *model = &svm->model;
    pt_array *const arrays[] = {&model->support,
                                &model->n_support,
                                &model->dual_coef,
                                &model->intercept,
                                &model->uncentered_intercept,
                                &model->prob_a,
                                &model->prob_b,
                                &svm->class_weight,
                                &svm->gap,
                                &svm->objective,
                                &svm->steps,
                                &svm->search.C,
                                &svm->search.gamma_factor,
                                &svm->search.epsilon,
                                &svm->search.score,
                                &svm->search.fold};
    for (size_t i = 0; i < PT_COUNT_OF(arrays); i++) pt_array_free(arrays[i]);
    free(svm);
}

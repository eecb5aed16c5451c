/* The steps that a search and the final training have in common. */
#include "core/analysis/svm/training.h"

#include <float.h>

pt_status pt_svm_use_kernel(pt_svm_training *t, double factor, bool exponent, pt_error *err) {
    if (t->rows.session && factor == t->kernel.factor && exponent == (t->kernel.exponent != NULL)) return PT_OK;
    pt_svm_rows_close(&t->rows);
    pt_svm_kernel_scale(&t->kernel, factor);
    pt_pass pass;
    PT_TRY(pt_svm_kernel_pass(&t->kernel, exponent, &pass, err));
    const double size = pt_svm_kernel_size(&t->kernel);
    if (size > FLT_MAX / 4)
        return pt_fail(err, PT_EDATA,
                       "the kernel reaches %.2g, which is too large for the SVM's float32; scale the features down",
                       size);
    return pt_svm_rows_open(&t->rows, t->kernel.problem, &t->samples, pass, pt_svm_readers(&t->settings, &t->samples),
                            err);
}

pt_status pt_svm_wave_begin(pt_svm_training *t, int64_t first_model, const pt_svm_variant *variants, int64_t models,
                            const int32_t *folds, pt_svm_solver *solver, pt_error *err) {
    *solver =
        (pt_svm_solver){t->session, &t->settings.options, &t->samples, folds, variants, &t->rows, .models = models};
    PT_TRY(pt_svm_solver_create(solver, err));
    const pt_svm_position saved = t->position;
    t->position = (pt_svm_position){first_model, models, solver->round.set_size, 0};
    if (saved.first_model != first_model || saved.models != models || saved.set_size != t->position.set_size)
        pt_checkpoint_bind(&t->checkpoint, "state", PT_UINT64, NULL, 0); /* drops what was saved */
    if (pt_checkpoint_bind(&t->checkpoint, "state", PT_UINT64, solver->state, solver->state_words))
        t->position.C = saved.C;
    return PT_OK;
}

void pt_svm_wave_end(pt_svm_training *t, pt_svm_solver *solver) {
    pt_checkpoint_bind(&t->checkpoint, "state", PT_UINT64, NULL, 0);
    pt_svm_solver_destroy(solver);
}

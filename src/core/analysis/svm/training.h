/* One call of pt_svm_train(): what its search and its final training share. */
#pragma once

#include "core/analysis/svm/kernel.h"
#include "core/analysis/svm/solver.h"
#include "core/engine/checkpoint.h"

enum { PT_PROBABILITY_FOLDS = 5 };

/* Where the work stands. Models are solved a wave at a time: first the search's, in order, and then the final ones. */
typedef struct {
    int64_t first_model, models; /* of the wave */
    int64_t set_size;            /* which tells the back ends apart, whose states differ */
    int64_t C;                   /* which of the values */
} pt_svm_position;

typedef struct {
    pt_session *session;
    pt_svm_settings settings;
    pt_svm_samples samples;
    pt_svm_kernel kernel;
    pt_svm_rows rows;
    pt_checkpoint checkpoint;
    pt_svm_position position;
    pt_svm *result;
} pt_svm_training;

/* How many problems, at least, read the same rows. */
static inline int64_t pt_svm_readers(const pt_svm_settings *s, const pt_svm_samples *samples) {
    return (1 + samples->folds + s->options.probability) * pt_svm_pairs(samples->classes);
}

/* Collective. Closes any earlier rows, and opens those of the kernel at this factor, or of its exponent. */
pt_status pt_svm_use_kernel(pt_svm_training *training, double factor, bool exponent, pt_error *err);

/* Collective. Creates the solver of a wave, where an earlier run left it if that had the same wave, and binds its
 * state. End it on failure too. */
pt_status pt_svm_wave_begin(pt_svm_training *training, int64_t first_model, const pt_svm_variant *variants,
                            int64_t models, const int32_t *folds, pt_svm_solver *solver, pt_error *err);
void pt_svm_wave_end(pt_svm_training *training, pt_svm_solver *solver);

/* ---- doubts.c ---- */

/* Before the training. Every rank comes to the same verdict. */
pt_status pt_svm_doubt(const pt_svm_training *training, pt_error *err);

/* ---- search.c ---- */

/* A model of the search goes through all the values of C. */
static inline int64_t pt_svm_search_models(const pt_svm_settings *s, int64_t folds) {
    return s->gamma_factor.count * s->epsilon.count * folds;
}

/* How many of those a wave has. It depends on no budget, so that any run can take over a saved wave. */
int64_t pt_svm_wave_models(const pt_session *session, int64_t models, int64_t samples, int64_t classes);

/* Collective. Scores every combination, and sets the result's `search` and its chosen values. */
pt_status pt_svm_search(pt_svm_training *training, pt_error *err);

/* ---- model.c ---- */

/* Collective. Trains on all the samples with the result's chosen values, and fills in the rest of it. */
pt_status pt_svm_fit(pt_svm_training *training, pt_error *err);

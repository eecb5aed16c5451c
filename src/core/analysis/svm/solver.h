/* The solver: some models' dual problems, one for each pair of classes, which go through their rounds side by side.
 *
 * Ranks deal the problems out. If the rows are cached, every rank also keeps a share of each problem's gradient. No
 * real number is ever summed across ranks, so their count changes no bit. */
#pragma once

#include "core/analysis/svm/rows.h"

/* What sets a model apart from the others that are solved with it. */
typedef struct {
    float decay; /* see pt_svm_dual */
    int32_t held_out;
    double epsilon;
} pt_svm_variant;

typedef struct {
    double gap; /* as last measured */
    int64_t steps, refreshes;
    int64_t phase;
} pt_svm_standing;

typedef struct {
    pt_session *session;
    const pt_svm_options *options;
    const pt_svm_samples *samples;
    const int32_t *folds;
    const pt_svm_variant *variants;
    pt_svm_rows *rows;
    int64_t models, pairs, count; /* problem d is pair d mod pairs of model d / pairs */
    pt_svm_dual *duals;

    /* All that a checkpoint needs, in words of 8 bytes: each problem's standing, and then each one's b, f and kept
     * half. It is whole on every rank, except while pt_svm_solve() runs. */
    uint64_t *state, *state_on_device;
    int64_t state_words;
    pt_svm_standing *standings;

    pt_svm_round round;
    int64_t *running; /* the problems in the round */
    pt_svm_dual *running_duals;
    pt_svm_slot *sets;
    pt_svm_update *updates;
    struct {
        pt_buffer state, duals, sets, pinned_sets, weights, folds, blocks;
    } buffers;
} pt_svm_solver;

/* What a solver takes for so many models. */
pt_need pt_svm_solver_need(const pt_session *session, pt_svm_type type, int64_t samples, int64_t classes,
                           int64_t models);

/* Collective. The caller has set the fields up to `models`, and taken the memory. Destroy it on failure too. The state
 * is that of the start, and may be replaced by a saved one. */
pt_status pt_svm_solver_create(pt_svm_solver *solver, pt_error *err);
void pt_svm_solver_destroy(pt_svm_solver *solver);

/* Collective. Solves every problem at this C, with checkpoints. The models that hold nothing out end on a gradient that
 * was computed afresh. Progress counts the problems, from `done` on. */
pt_status pt_svm_solve(pt_svm_solver *solver, double C, pt_progress *progress, double done, pt_error *err);

/* Makes the solved problems ready for a larger C, for which their b and f are a good start. */
void pt_svm_solver_reopen(pt_svm_solver *solver);

/* ---- A solved problem ---- */

/* With its b and f on the host. */
pt_svm_dual pt_svm_solution(const pt_svm_solver *solver, int64_t d);

/* p, the objective's linear term. */
double pt_svm_linear_term(const pt_svm_solver *solver, int64_t d, int64_t variable);

/* Decisions are K b − rho. */
double pt_svm_rho(const pt_svm_solver *solver, int64_t d);

/* Lists the variables whose b is not 0, by their samples, and returns their count. */
int64_t pt_svm_list_support(const pt_svm_dual *solution, pt_svm_slot *terms);

/* Whether this rank adds up the problem's rows. */
static inline bool pt_svm_takes_part(const pt_svm_solver *solver, int64_t d) {
    return !solver->rows->whole || d % solver->session->team->size == solver->session->team->rank;
}

/* The solver's rounds. kernels/svm.h has the method. */
#include "core/analysis/svm/solver.h"

#include "core/base/memory.h"

#include <stdio.h>
#include <stdlib.h>

/* A problem is FRESH until its first move after its gradient was computed from b, and STALE while it waits for that. */
enum { MOVING, FRESH, STALE, SOLVED };

/* Rounding alone could reopen a tiny gap at every refresh. */
enum { MOST_REFRESHES = 4 };

void pt_svm_solver_reopen(pt_svm_solver *s) {
    for (int64_t d = 0; d < s->count; d++)
        s->standings[d] = (pt_svm_standing){INFINITY, .phase = s->options->type == PT_SVM_ONE_CLASS ? STALE : MOVING};
}

static bool leads(const pt_svm_solver *s, int64_t d) { return d % s->session->team->size == s->session->team->rank; }

/* ---- The state ---- */

static size_t standings_bytes(const pt_svm_solver *s) { return s->count * sizeof *s->standings; }

static void upload_state(pt_svm_solver *s) {
    pt_device *device = s->session->device;
    if (s->session->on_gpu)
        device->backend->copy(device, s->state_on_device, s->state, s->state_words * sizeof *s->state);
}

/* Zeroes what another rank knows of a problem. */
static void keep_own_part(const pt_svm_solver *s, int64_t d) {
    const pt_svm_dual dual = pt_svm_solution(s, d);
    const int64_t variables = pt_svm_variables(&dual);
    for (int64_t v = 0; v < variables; v++)
        if (!pt_svm_takes_part(s, d) || !pt_svm_owns(&dual, v)) dual.f[v] = 0;
    if (leads(s, d)) return;
    s->standings[d] = (pt_svm_standing){0};
    memset(dual.b, 0, variables * sizeof *dual.b);
    if (variables > s->round.set_size) memset(dual.kept, 0, s->round.set_size / 2 * sizeof *dual.kept);
}

/* Collective. Makes the state whole on every rank's host. */
static pt_status gather_state(void *self, pt_error *err) {
    pt_svm_solver *s = self;
    const pt_team *team = s->session->team;
    const size_t skipped = standings_bytes(s);
    PT_TRY_TOGETHER(team,
                    pt_from_device(s->session->device, (char *)s->state + skipped, (char *)s->state_on_device + skipped,
                                   s->state_words * sizeof *s->state - skipped, err));
    if (team->size == 1) return PT_OK;
    for (int64_t d = 0; d < s->count; d++) keep_own_part(s, d);
    pt_team_reduce(team, s->state, s->state_words, PT_UINT64, PT_OR);
    return PT_OK;
}

/* Asks for f += Σ value × row, over both runs. */
static pt_svm_update *list_updates(const pt_svm_dual *dual, const pt_svm_slot *terms, int64_t count,
                                   pt_svm_update *updates) {
    updates[0] = (pt_svm_update){terms, count, dual->decay, dual->runs[0], dual->f};
    updates[1] = (pt_svm_update){terms, count, dual->decay, dual->runs[1], dual->f + dual->runs[0].count};
    return updates + 2;
}

/* Collective. Computes the stale gradients from b. */
static pt_status refresh(pt_svm_solver *s, pt_error *err) {
    PT_TRY(gather_state(s, err));
    int64_t count = 0;
    for (int64_t d = 0; d < s->count; d++) {
        if (s->standings[d].phase != STALE) continue;
        const pt_svm_dual dual = pt_svm_solution(s, d);
        for (int64_t v = 0; v < pt_svm_variables(&dual); v++) {
            dual.f[v] = pt_svm_linear_term(s, d, v);
            count += dual.b[v] != 0;
        }
    }
    upload_state(s);
    pt_svm_slot *terms = pt_alloc(count, sizeof *terms, err), *next = terms;
    pt_svm_update *updates = s->updates;
    for (int64_t d = 0; terms && d < s->count; d++) {
        if (s->standings[d].phase != STALE) continue;
        s->standings[d].phase = FRESH;
        s->standings[d].refreshes++;
        if (!pt_svm_takes_part(s, d)) continue;
        const pt_svm_dual dual = pt_svm_solution(s, d);
        count = pt_svm_list_support(&dual, next);
        updates = list_updates(&s->duals[d], next, count, updates);
        next += count;
    }
    if (terms) pt_svm_rows_add(s->rows, s->updates, updates - s->updates, "SVM's gradient", err);
    free(terms);
    return pt_agree(s->session->team, err);
}

/* ---- A round ---- */

static pt_svm_slot *host_set(const pt_svm_solver *s, const pt_svm_dual *dual) {
    return s->sets + (dual->set - (pt_svm_slot *)s->buffers.sets.memory);
}

static int set_size(const pt_svm_solver *s, const pt_svm_dual *dual) {
    return pt_svm_set_size(dual, s->round.set_size);
}

/* Lists the round's problems, with those that this rank leads first, and returns how many of those there are. Their
 * sets lie in the problems' own order, and so at the same places on every rank that shares them. */
static int64_t list_running(pt_svm_solver *s, int64_t *slots) {
    int64_t led = 0;
    s->round.count = *slots = 0;
    for (int64_t d = 0; d < s->count; d++) {
        const pt_svm_standing *standing = &s->standings[d];
        if (standing->phase > FRESH || !pt_svm_takes_part(s, d)) continue;
        pt_svm_dual *dual = &s->duals[d];
        const int64_t steps_left = standing->refreshes < MOST_REFRESHES ? s->options->most_steps - standing->steps : 0;
        dual->most_steps = (int32_t)pt_min(steps_left, 4 * s->round.set_size);
        dual->set = (pt_svm_slot *)s->buffers.sets.memory + *slots;
        *slots += set_size(s, dual) + 1;
        s->running[s->round.count++] = d;
        if (!leads(s, d)) continue;
        s->running[s->round.count - 1] = s->running[led];
        s->running[led++] = d;
    }
    for (int64_t i = 0; i < s->round.count; i++) s->running_duals[i] = s->duals[s->running[i]];
    return led;
}

static pt_status download_sets(pt_svm_solver *s, int64_t slots, pt_error *err) {
    return pt_from_device(s->session->device, s->sets, s->buffers.sets.memory, slots * sizeof *s->sets, err);
}

static void upload_sets(pt_svm_solver *s, int64_t slots) {
    pt_device *device = s->session->device;
    if (s->session->on_gpu) device->backend->copy(device, s->buffers.sets.memory, s->sets, slots * sizeof *s->sets);
}

static void merge_offer(const void *from, void *to, size_t bytes) {
    (void)bytes;
    pt_svm_offer(to, ((const pt_svm_slot *)from)->value, ((const pt_svm_slot *)from)->index);
}

/* Solves some of the round's sets, for which the blocks are computed first. */
static pt_status solve_on_blocks(pt_svm_solver *s, int64_t first, int64_t count, pt_error *err) {
    pt_svm_round part = s->round;
    part.duals += first;
    part.count = count;
    for (int64_t i = 0; i < count; i++) {
        const pt_svm_dual *dual = &s->running_duals[first + i];
        const pt_svm_slot *set = host_set(s, dual);
        int64_t items[PT_SVM_LARGEST_SET];
        for (int k = 0; k < set_size(s, dual); k++)
            items[k] = s->samples->items[pt_svm_item(dual, pt_max(0, set[k].index))];
        float *block = part.blocks + i * part.block_side * part.block_side;
        if (pt_svm_variables(dual))
            PT_TRY(pt_svm_rows_block(s->rows, items, set_size(s, dual), block, part.block_side, err));
    }
    s->session->device->backend->svm->solve(s->session->device, &part);
    return PT_OK;
}

/* Collective. Without the matrix, every rank has selected from its share, and each solves the sets that it leads. */
static pt_status solve_together(pt_svm_solver *s, int64_t led, int64_t slots, pt_error *err) {
    const pt_team *team = s->session->team;
    PT_TRY_TOGETHER(team, download_sets(s, slots, err));
    if (team->size > 1) {
        pt_team_merge(team, s->sets, slots, sizeof *s->sets, merge_offer);
        upload_sets(s, slots);
    }
    for (int64_t first = 0; first < led && !err->status; first += s->round.block_count)
        solve_on_blocks(s, first, pt_min(s->round.block_count, led - first), err);
    if (team->size == 1) return err->status;

    PT_TRY_TOGETHER(team, download_sets(s, slots, err));
    for (const pt_svm_dual *dual = s->running_duals + led; dual < s->running_duals + s->round.count; dual++)
        memset(host_set(s, dual), 0, (set_size(s, dual) + 1) * sizeof *s->sets);
    pt_team_reduce(team, s->sets, 2 * slots, PT_UINT64, PT_OR);
    upload_sets(s, slots);
    return PT_OK;
}

/* Notes how a problem's round went, and turns its set into the list of the rows that moved. Returns their count. */
static int64_t take_moves(pt_svm_solver *s, int64_t d, pt_svm_slot *set) {
    const pt_svm_dual *dual = &s->duals[d];
    pt_svm_standing *standing = &s->standings[d];
    const int size = set_size(s, dual);
    standing->gap = set[size].value;
    standing->steps += set[size].index;
    int64_t moves = 0;
    for (int k = 0; k < size; k++)
        if (set[k].index >= 0 && set[k].value != 0)
            set[moves++] = (pt_svm_slot){set[k].value, pt_svm_item(dual, set[k].index)};
    if (moves)
        standing->phase = MOVING;
    else
        standing->phase = standing->phase == FRESH || dual->held_out != PT_NONE_HELD_OUT ? SOLVED : STALE;
    return moves;
}

/* Collective if the ranks share the items. */
static pt_status run_round(pt_svm_solver *s, pt_error *err) {
    pt_device *device = s->session->device;
    const pt_svm_ops *ops = device->backend->svm;
    pt_svm_round *round = &s->round;
    int64_t slots;
    const int64_t led = list_running(s, &slots);
    if (!round->count) return PT_OK;
    round->duals = pt_to_device(device, &s->buffers.duals, s->running_duals, round->count * sizeof *round->duals, err);
    if (!err->status) ops->select(device, round);
    if (!s->rows->whole)
        solve_together(s, led, slots, err);
    else if (!err->status)
        ops->solve(device, round);
    if (!err->status) ops->commit(device, round);
    PT_TRY(download_sets(s, slots, err));

    pt_svm_update *updates = s->updates;
    for (int64_t i = 0; i < round->count; i++) {
        pt_svm_slot *set = host_set(s, &s->running_duals[i]);
        updates = list_updates(&s->running_duals[i], set, take_moves(s, s->running[i], set), updates);
    }
    return pt_svm_rows_add(s->rows, s->updates, updates - s->updates, NULL, err);
}

/* ---- Until all are solved ---- */

enum { WHOLE_PROBLEM = 1024 };

typedef struct {
    int64_t phases[SOLVED + 1];
    int64_t progress; /* in parts of a WHOLE_PROBLEM */
} census;

/* Collective. A gap falls about geometrically, so its logarithm shows how far a problem has come. */
static census take_census(const pt_svm_solver *s, double *widest_gap) {
    census c = {0};
    *widest_gap = 0;
    for (int64_t d = s->session->team->rank; d < s->count; d += s->session->team->size) {
        const pt_svm_standing *standing = &s->standings[d];
        const double part = standing->phase == SOLVED ? 1 : log(4 / standing->gap) / log(4 / s->options->gap);
        c.phases[standing->phase]++;
        c.progress += (int64_t)(WHOLE_PROBLEM * fmin(fmax(part, 0), 1));
        if (isfinite(standing->gap)) *widest_gap = fmax(*widest_gap, standing->gap);
    }
    pt_team_reduce(s->session->team, &c, sizeof c / sizeof(int64_t), PT_INT64, PT_SUM);
    pt_team_reduce(s->session->team, widest_gap, 1, PT_FLOAT64, PT_MAX);
    return c;
}

pt_status pt_svm_solve(pt_svm_solver *s, double C, pt_progress *progress, double done, pt_error *err) {
    for (int64_t d = 0; d < s->count; d++) s->duals[d].C = C;
    upload_state(s);
    for (;;) {
        double gap;
        const census c = take_census(s, &gap);
        if (c.phases[SOLVED] == s->count) return gather_state(s, err);
        char detail[32];
        snprintf(detail, sizeof detail, "gap %.2g", gap);
        progress->report.detail = detail;
        pt_progress_update(progress, fmax(progress->report.done, done + (double)c.progress / WHOLE_PROBLEM));
        progress->report.detail = "";
        (c.phases[MOVING] + c.phases[FRESH] ? run_round : refresh)(s, err);
        PT_TRY(pt_engine_pause(s->session->engine, gather_state, s, err));
    }
}

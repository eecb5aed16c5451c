/* The solver's dual problems: how each type of SVM is posed as one, where they lie in memory, and their solutions.
 *
 *   type             first run      second run     p                  start
 *   classification   one class      the other      −1, +1             b = 0
 *   regression       all samples    all again      ±ε − target        b = 0
 *   one class        all samples    none           0                  filled in order until Σ b = ν Σ w; C is 1 */
#include "core/analysis/svm/solver.h"
#include "core/base/memory.h"

#include <stdlib.h>

enum { STANDING_WORDS = sizeof(pt_svm_standing) / 8, KEPT_WORDS = PT_SVM_LARGEST_SET / 2 * sizeof(int32_t) / 8 };

static int set_size_of(const pt_session *session) {
    return session->device ? session->device->backend->svm->set_size : PT_SVM_LARGEST_SET;
}

/* Enough to keep the device busy, in a small part of its budget. */
static int64_t count_blocks(const pt_session *session, int64_t problems, int64_t side) {
    const double budget = (session->on_gpu ? session->device_pool : session->host_pool).budget_bytes;
    const int64_t threads = session->device ? session->device->threads : 1;
    const int64_t busy = pt_min(problems, session->on_gpu ? 512 : threads);
    return pt_max(1, (int64_t)fmin((double)busy, budget / 16 / (double)(side * side * sizeof(float))));
}

pt_need pt_svm_solver_need(const pt_session *session, pt_svm_type type, int64_t samples, int64_t classes,
                           int64_t models) {
    const int size = set_size_of(session);
    const int64_t problems = models * pt_svm_pairs(classes), side = pt_round_up(pt_min(size, 2 * samples), 16);
    const double variables =
        (double)(models * samples) * (type == PT_SVM_REGRESSION ? 2 : (double)pt_max(1, classes - 1));
    const double slots = fmin(variables, (double)problems * size) + (double)problems;
    const double shared = 2 * sizeof(double) * variables + (sizeof(pt_svm_slot) + 4) * slots + 12.0 * (double)samples;
    const double own = (double)problems * (2 * sizeof(pt_svm_dual) + 2 * sizeof(pt_svm_update) + 40);
    const double blocks = (double)(count_blocks(session, problems, side) * side * side * sizeof(float));
    return (pt_need){shared + own, blocks + (session->on_gpu ? shared + own : 0)};
}

pt_svm_dual pt_svm_solution(const pt_svm_solver *s, int64_t d) {
    pt_svm_dual dual = s->duals[d];
    uint64_t *words = s->state + ((uint64_t *)dual.b - s->state_on_device);
    dual.b = (double *)words;
    dual.f = dual.b + pt_svm_variables(&dual);
    dual.kept = (int32_t *)(dual.f + pt_svm_variables(&dual));
    return dual;
}

double pt_svm_linear_term(const pt_svm_solver *s, int64_t d, int64_t variable) {
    const double sign = variable < s->duals[d].runs[0].count ? 1 : -1;
    if (s->options->type != PT_SVM_REGRESSION) return s->options->type == PT_SVM_ONE_CLASS ? 0 : -sign;
    return sign * s->variants[d / s->pairs].epsilon - s->samples->targets[pt_svm_item(&s->duals[d], variable)];
}

static pt_svm_run class_run(const pt_svm_solver *s, int64_t c) {
    return pt_svm_rows_run(s->rows, pt_svm_class_start(s->samples, c), pt_svm_class_start(s->samples, c + 1));
}

static int64_t words_of(const pt_svm_solver *s, const pt_svm_dual *dual) {
    return 2 * pt_svm_variables(dual) + (pt_svm_variables(dual) > s->round.set_size ? KEPT_WORDS : 0);
}

/* Returns the number of slots that all their sets take. */
static int64_t pose(pt_svm_solver *s) {
    int64_t slots = 0;
    for (int64_t m = 0; m < s->models; m++) {
        PT_EACH_CLASS_PAIR (pair, s->samples->classes) {
            pt_svm_dual *dual = &s->duals[m * s->pairs + pair.number];
            *dual = (pt_svm_dual){
                {class_run(s, pair.first)}, .decay = s->variants[m].decay, .held_out = s->variants[m].held_out};
            if (s->options->type != PT_SVM_ONE_CLASS) dual->runs[1] = class_run(s, pair.second);
            const int size = pt_svm_set_size(dual, s->round.set_size);
            s->round.block_side = pt_max(s->round.block_side, pt_round_up(size, 16));
            s->state_words += STANDING_WORDS + words_of(s, dual);
            slots += size + 1;
        }
    }
    return slots;
}

static void fill_one_class(const pt_svm_solver *s, double *b) {
    double left = 0;
    for (int64_t i = 0; i < s->samples->count; i++) left += s->samples->weights[i];
    left *= s->options->nu;
    for (int64_t i = 0; i < s->samples->count; i++) {
        b[i] = s->options->nu == 1 ? s->samples->weights[i] : fmin(s->samples->weights[i], left);
        left -= b[i];
    }
}

static void start(pt_svm_solver *s) {
    uint64_t *words = s->state_on_device + s->count * STANDING_WORDS;
    for (int64_t d = 0; d < s->count; d++) {
        pt_svm_dual *dual = &s->duals[d];
        const int64_t variables = pt_svm_variables(dual);
        dual->b = (double *)words;
        dual->f = dual->b + variables;
        dual->kept = (int32_t *)(dual->f + variables);
        words += words_of(s, dual);

        const pt_svm_dual on_host = pt_svm_solution(s, d);
        for (int64_t v = 0; v < variables; v++) on_host.f[v] = pt_svm_linear_term(s, d, v);
        memset(on_host.kept, -1, (words_of(s, dual) - 2 * variables) * sizeof *words);
        if (s->options->type == PT_SVM_ONE_CLASS) fill_one_class(s, on_host.b);
    }
    pt_svm_solver_reopen(s);
}

static pt_status allocate(pt_svm_solver *s, pt_error *err) {
    pt_device *device = s->session->device;
    const pt_svm_samples *samples = s->samples;
    pt_svm_round *round = &s->round;
    s->duals = pt_alloc(s->count, sizeof *s->duals, err);
    s->running = pt_alloc(s->count, sizeof *s->running, err);
    s->running_duals = pt_alloc(s->count, sizeof *s->running_duals, err);
    s->updates = pt_alloc(2 * s->count, sizeof *s->updates, err);
    if (err->status) return err->status;
    const size_t set_bytes = pose(s) * sizeof *s->sets;
    s->state = pt_alloc(s->state_words, sizeof *s->state, err);
    if (!s->state) return PT_ENOMEM;
    s->standings = (pt_svm_standing *)s->state;

    round->block_count = count_blocks(s->session, s->count, round->block_side);
    const size_t block_bytes = round->block_count * round->block_side * round->block_side * sizeof(float);
    PT_TRY(pt_buffer_reserve(&s->buffers.blocks, device, block_bytes, err));
    PT_TRY(pt_buffer_reserve(&s->buffers.sets, device, set_bytes, err));
    s->buffers.pinned_sets.pinned = true;
    if (s->session->on_gpu) {
        PT_TRY(pt_buffer_reserve(&s->buffers.pinned_sets, device, set_bytes, err));
        PT_TRY(pt_buffer_reserve(&s->buffers.state, device, s->state_words * sizeof *s->state, err));
    }
    s->sets = (s->session->on_gpu ? s->buffers.pinned_sets : s->buffers.sets).memory;
    s->state_on_device = s->session->on_gpu ? s->buffers.state.memory : s->state;
    round->blocks = s->buffers.blocks.memory;
    round->weights = pt_to_device(device, &s->buffers.weights, samples->weights, samples->count * sizeof(double), err);
    round->folds = pt_to_device(device, &s->buffers.folds, s->folds, samples->count * sizeof *s->folds, err);
    return err->status;
}

pt_status pt_svm_solver_create(pt_svm_solver *s, pt_error *err) {
    s->pairs = pt_svm_pairs(s->samples->classes);
    s->count = s->models * s->pairs;
    s->round = (pt_svm_round){.set_size = set_size_of(s->session),
                              .gap = s->options->gap,
                              .matrix = s->rows->whole ? s->rows->memory.memory : NULL,
                              .matrix_stride = s->samples->count};
    if (!allocate(s, err)) start(s);
    return pt_agree(s->session->team, err);
}

void pt_svm_solver_destroy(pt_svm_solver *s) {
    pt_buffer *const buffers[] = {&s->buffers.state,   &s->buffers.duals, &s->buffers.sets,  &s->buffers.pinned_sets,
                                  &s->buffers.weights, &s->buffers.folds, &s->buffers.blocks};
    for (size_t i = 0; i < PT_COUNT_OF(buffers); i++) pt_buffer_release(buffers[i], s->session->device);
    free(s->duals);
    free(s->running);
    free(s->running_duals);
    free(s->updates);
    free(s->state);
}

/* The mean f of the free variables. With none, any value between LOW's greatest and UP's least will do. */
double pt_svm_rho(const pt_svm_solver *s, int64_t d) {
    const pt_svm_dual dual = pt_svm_solution(s, d);
    double sum = 0, free_count = 0, least_up = INFINITY, most_low = -INFINITY;
    for (int64_t v = 0; v < pt_svm_variables(&dual); v++) {
        const pt_svm_box box = pt_svm_box_of(&dual, s->samples->weights, s->folds, v);
        const bool up = dual.b[v]<box.most, low = dual.b[v]> box.least;
        if (up && low) sum += dual.f[v], free_count++;
        if (up && dual.f[v] < least_up) least_up = dual.f[v];
        if (low && dual.f[v] > most_low) most_low = dual.f[v];
    }
    if (free_count > 0) return sum / free_count;
    if (isfinite(least_up) && isfinite(most_low)) return (least_up + most_low) / 2;
    return isfinite(least_up) ? least_up : isfinite(most_low) ? most_low : 0;
}

int64_t pt_svm_list_support(const pt_svm_dual *solution, pt_svm_slot *terms) {
    int64_t count = 0;
    for (int64_t v = 0; v < pt_svm_variables(solution); v++)
        if (solution->b[v] != 0) terms[count++] = (pt_svm_slot){solution->b[v], pt_svm_item(solution, v)};
    return count;
}

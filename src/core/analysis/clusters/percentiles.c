/* Percentiles of the distances. Every value is a float64 distance, but a sampled row's nearest is chosen by the tiles.
 */
#include "core/analysis/clusters/percentiles.h"

#include "core/analysis/clusters/outsiders.h"
#include "core/base/memory.h"
#include "core/base/random.h"

#include <stdio.h>
#include <stdlib.h>

enum { SAMPLED_PAIRS = 1000, SAMPLED_ROWS = 200 };

typedef struct {
    pt_problem *problem;
    pt_pairing pairing;
    int64_t count;
    int64_t rows[SAMPLED_PAIRS], columns[SAMPLED_PAIRS];
    double distances[SAMPLED_PAIRS];
    pt_outsiders outsiders; /* its list is the sampled rows, and then all the columns */
} sample;

static bool is_one_set(const sample *s) { return s->pairing.rows == s->pairing.columns; }

static int compare_reals(const void *first, const void *second) {
    const double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

/* It interpolates between the sorted values, as NumPy does. */
static void tell(const pt_problem *problem, const char *what, double *values, int64_t count, int64_t population,
                 const char *noun) {
    static const int percents[] = {1, 5, 25, 50, 75, 95};
    qsort(values, count, sizeof *values, compare_reals);
    char list[PT_COUNT_OF(percents) * 24], *end = list;
    for (size_t i = 0; i < PT_COUNT_OF(percents); i++) {
        const double place = (double)(count - 1) * percents[i] / 100;
        const double below = values[(int64_t)place], above = values[(int64_t)ceil(place)];
        end +=
            sprintf(end, "%s%d%% %.3g", i ? ", " : "", percents[i], below + (above - below) * (place - floor(place)));
    }
    const char *unit = problem->kind->unit;
    pt_tell(problem->session->monitor, PT_NOTE, "%s%s%s, for %s %ss: %s", what, unit ? " in " : "", unit ? unit : "",
            count < population ? "a sample of the" : "all", noun, list);
}

static void measure_pair(void *self, pt_exact_thread *thread, int64_t i) {
    sample *s = self;
    s->distances[i] = pt_exact_distance(thread, s->rows[i], s->columns[i]);
}

static pt_status measure_pairs(sample *s, pt_error *err) {
    const pt_team *team = s->problem->session->team;
    const int64_t first = pt_share_start(s->count, team->rank, team->size);
    const int64_t end = pt_share_start(s->count, team->rank + 1, team->size);
    PT_TRY_TOGETHER(team, pt_exact_for_each(&s->pairing, first, end, measure_pair, s, err));
    pt_team_gather_shares(team, s->distances, s->count, sizeof *s->distances);
    return PT_OK;
}

/* One from each of `count` equal runs of a population, which is all of it if it is no larger. */
static int64_t draw(pt_random *random, int64_t i, int64_t count, int64_t population) {
    const int64_t run = population / count, longer = population % count;
    return i * run + pt_min(i, longer) + pt_random_below(random, run + (i < longer));
}

static pt_status tell_of_pairs(sample *s, int64_t choices, pt_error *err) {
    const int64_t pairs = s->pairing.rows->count * choices;
    pt_random random = {0};
    s->count = pt_min(pairs, SAMPLED_PAIRS);
    for (int64_t i = 0; i < s->count; i++) {
        const int64_t pair = draw(&random, i, s->count, pairs), row = pair / choices, choice = pair % choices;
        s->rows[i] = row;
        s->columns[i] = choice + (is_one_set(s) && choice >= row);
    }
    PT_TRY(measure_pairs(s, err));
    tell(s->problem, is_one_set(s) ? "distance" : "distance between the two sets", s->distances, s->count, pairs,
         "pair");
    return PT_OK;
}

static pt_status keep_nearest(void *self, const pt_tile *tile, pt_error *err) {
    sample *s = self;
    pt_outsiders_add_tile(&s->outsiders, tile, s->count);
    return err->status;
}

/* Each item is a group of its own. */
static pt_status find_nearest(sample *s, pt_error *err) {
    const pt_view rows = pt_items_view(s->pairing.rows), columns = pt_items_view(s->pairing.columns);
    for (int64_t i = 0; i < s->count; i++) s->outsiders.groups[i] = is_one_set(s) ? (int32_t)s->rows[i] : -1;
    for (int64_t j = 0; j < columns.count; j++) s->outsiders.groups[s->count + j] = (int32_t)j;
    pt_outsiders_upload(&s->outsiders);
    pt_pass pass = pt_metric_pass(s->problem, pt_view_select(rows, s->rows, s->count), columns, false);
    pass.rows.transient = pass.columns.transient = true;
    PT_TRY(pt_engine_run(s->problem->session->engine, &pass, &(pt_sink){.self = s, .reduce = keep_nearest}, err));
    pt_engine_forget(s->problem->session->engine);
    PT_TRY(pt_outsiders_merge(&s->outsiders, err));
    for (int64_t i = 0; i < s->count; i++) s->columns[i] = pt_outsiders_nearest(&s->outsiders, i) - s->count;
    return measure_pairs(s, err);
}

static pt_status tell_of_sampled_rows(sample *s, pt_error *err) {
    pt_session *session = s->problem->session;
    const int64_t rows = s->pairing.rows->count;
    pt_random random = {0};
    s->count = pt_min(rows, SAMPLED_ROWS);
    for (int64_t i = 0; i < s->count; i++) s->rows[i] = draw(&random, i, s->count, rows);
    const int64_t listed = s->count + s->pairing.columns->count;
    const pt_need need = {(double)listed * PT_OUTSIDER_HOST_BYTES, (double)listed * PT_OUTSIDER_DEVICE_BYTES};
    pt_session_take(session, need, "the percentiles");
    pt_outsiders_create(&s->outsiders, s->problem, listed, err);
    if (!pt_agree(session->team, err) && !find_nearest(s, err))
        tell(s->problem, "distance to the nearest", s->distances, s->count, rows, s->problem->kind->item);
    pt_outsiders_free(&s->outsiders);
    pt_session_give(session, need);
    return err->status;
}

static pt_status tell_of_all_rows(const pt_problem *problem, const pt_array *distances, pt_error *err) {
    const int64_t rows = distances->shape[0];
    double *nearest = pt_alloc(rows, sizeof *nearest, err);
    if (nearest) {
        for (int64_t i = 0; i < rows; i++) nearest[i] = pt_array_number(distances, i * distances->shape[1]);
        tell(problem, "distance to the nearest", nearest, rows, rows, problem->kind->item);
    }
    free(nearest);
    return pt_agree(problem->session->team, err);
}

pt_status pt_tell_percentiles(pt_problem *problem, const pt_items *rows, const pt_items *columns,
                              const pt_array *distances, pt_error *err) {
    sample s = {.problem = problem, .pairing = {problem->session, &problem->metric, rows, columns}};
    const int64_t choices = columns->count - is_one_set(&s);
    if (!choices) return PT_OK;
    PT_TRY(pt_problem_prepare_metric(problem, err));
    PT_TRY(tell_of_pairs(&s, choices, err));
    return distances ? tell_of_all_rows(problem, distances, err) : tell_of_sampled_rows(&s, err);
}

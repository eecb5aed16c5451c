/* When and how an RMSD problem takes the fast measure.
 *
 * That measure keeps a tolerance in every entry, by computing a pair again where it cannot prove that. So a trial on a
 * sample decides only whether it would be faster. */
#include "core/measures/rmsd_fast.h"

#include "core/base/memory.h"

#include <stdlib.h>

enum { SAMPLE_SIDE = 32, MOST_SAMPLE_BYTES = 4 << 20 };

/* Some of a set's frames, evenly spread and the same on every rank. `quarters` says how far into its run each lies. */
static pt_view spread_over(const pt_items *frames, int quarters, int64_t chosen[SAMPLE_SIDE]) {
    const int64_t affordable = pt_max(1, MOST_SAMPLE_BYTES / (int64_t)frames->record_bytes);
    const int64_t count = pt_min(pt_min(SAMPLE_SIDE, affordable), frames->count);
    for (int64_t i = 0; i < count; i++) chosen[i] = frames->count * (4 * i + quarters) / (4 * count);
    return pt_view_select(pt_items_view(frames), chosen, count);
}

/* The caller frees them. */
static double *read_frames(const pt_view *view, pt_error *err) {
    double *frames = pt_alloc(view->count, view->items->record_bytes, err);
    if (frames) pt_view_read(view, 1, frames, err);
    return frames;
}

bool pt_rmsd_has_fast(const pt_problem *problem, const pt_rmsd_spec *spec) {
    const bool is_tuned = problem->session->device->backend->feature_methods;
    return is_tuned && pt_rmsd_can_be_fast(spec);
}

pt_status pt_rmsd_create_fast(const pt_problem *problem, pt_rmsd_spec spec, pt_demand demand, pt_measure **fast,
                              pt_error *err) {
    pt_device *device = problem->session->device;
    int64_t chosen[SAMPLE_SIDE];
    const pt_view view = spread_over(problem->items, 2, chosen);
    double *sample = read_frames(&view, err);
    spec.sample = sample;
    spec.sample_count = view.count;
    spec.demand = demand;
    if (!err->status) device->backend->measure_rmsd(device, &spec, fast, err);
    free(sample);
    return err->status;
}

typedef struct {
    pt_problem *problem;
    pt_view rows, columns;
    double exact[SAMPLE_SIDE * SAMPLE_SIDE], entries[SAMPLE_SIDE * SAMPLE_SIDE];
} trial;

static int64_t pairs_of(const trial *t) { return t->rows.count * t->columns.count; }

static pt_status measure_exactly(trial *t, const pt_rmsd_spec *spec, pt_error *err) {
    double *rows = read_frames(&t->rows, err), *columns = read_frames(&t->columns, err);
    const int64_t width = 3 * spec->atoms, pairs = err->status ? 0 : pairs_of(t);
#pragma omp parallel for num_threads(t->problem->session->device->threads)
    for (int64_t k = 0; k < pairs; k++)
        t->exact[k] =
            pt_rmsd_pair(spec, rows + k / t->columns.count * width, columns + k % t->columns.count * width, NULL, NULL);
    free(rows);
    free(columns);
    return pt_agree(t->problem->session->team, err);
}

static pt_status compute_entries(trial *t, const pt_measure *measure, pt_error *err) {
    pt_session *session = t->problem->session;
    const pt_pass pass = {.rows = t->rows,
                          .columns = t->columns,
                          .tile_rows = t->rows.count,
                          .tile_columns = t->columns.count,
                          .measure = measure};
    if (!pt_agree(session->team, err)) pt_engine_gather(session->engine, &pass, t->entries, err);
    pt_engine_forget(session->engine);
    return err->status;
}

/* A pair that is computed again takes its neighbours in the tile with it, so a few of them cost as much as all. Such a
 * pair shows by the digits that only float64 has. So does the whole sample if the measure gives up on it, as it may
 * here. */
static bool would_be_faster(trial *t, pt_rmsd_spec spec, pt_demand demand, pt_error *err) {
    enum { ONE_IN = 32 };
    const int64_t fewer = pt_min(t->rows.items->count, t->columns.items->count);
    if (!pt_rmsd_has_fast(t->problem, &spec) || fewer < PT_FAST_LEAST_ITEMS) return false;
    spec.precision = PT_FLOAT64;
    demand.is_stored = false;
    pt_measure *measure = NULL;
    pt_rmsd_create_fast(t->problem, spec, demand, &measure, err);
    compute_entries(t, measure, err);
    pt_measure_destroy(measure);
    int64_t computed_again = 0;
    for (int64_t k = 0; k < pairs_of(t); k++) computed_again += t->entries[k] != (float)t->entries[k];
    return !err->status && computed_again * ONE_IN <= pairs_of(t);
}

pt_status pt_rmsd_choose_measure(pt_problem *problem, const pt_rmsd_spec *spec, pt_rmsd_method *chosen, pt_error *err) {
    pt_session *session = problem->session;
    int64_t rows[SAMPLE_SIDE], columns[SAMPLE_SIDE];
    trial t = {.problem = problem,
               .rows = spread_over(problem->items, 1, rows),
               .columns = spread_over(problem->others ? problem->others : problem->items, 3, columns)};
    PT_TRY(measure_exactly(&t, spec, err));
    const pt_demand demand = {.absolute = 2 * spec->tolerance, .is_stored = true};
    const bool is_fast = would_be_faster(&t, *spec, demand, err);
    if (is_fast)
        pt_rmsd_create_fast(problem, *spec, demand, &problem->measure, err);
    else if (!err->status)
        session->device->backend->measure_rmsd(session->device, spec, &problem->measure, err);
    PT_TRY(compute_entries(&t, problem->measure, err));

    *chosen = (pt_rmsd_method){.method = !is_fast ? "float64" : session->on_gpu ? "float16" : "float32"};
    for (int64_t k = 0; k < pairs_of(&t); k++) chosen->error = fmax(chosen->error, fabs(t.entries[k] - t.exact[k]));
    pt_tell(session->monitor, PT_NOTE, "rmsd by the %s method, largest error in a sample %.1e angstrom", chosen->method,
            chosen->error);
    return PT_OK;
}

/* What a job will take, from its inputs' shapes. */
#include "batch/run/forecast.h"

#include "batch/run/analyses.h"
#include "batch/run/explain.h"
#include "batch/run/preview.h"
#include "batch/run/sizing.h"
#include "core/base/units.h"

#include <inttypes.h>

enum {
    PROGRAM_BYTES = 36 << 20, /* code, libraries and MPI */
    ATTRIBUTES_BYTES = 8 << 10,
    ANALYSIS_TILE_BYTES = 16 << 20, /* a CPU's; a GPU's stays on the device */
    GPU_SLAB_ITEMS = 8192
};

/* What the passes that store their tiles hold on the host: a slab's records, and the tiles in flight. */
typedef struct {
    double slab_bytes, tiles_bytes;
} working_set;

static working_set largest_working_set(const pt_running *run) {
    working_set most = {0};
    for (size_t i = 0; i < run->matrix_count; i++) {
        if (!pt_matrix_is_stored(run, i)) continue;
        const pt_matrix *m = &run->matrices[i];
        const int64_t side = pt_matrix_grid(run, i).tile_rows;
        const int64_t rows = pt_min(side, m->rows.count), columns = pt_min(side, m->columns.count);
        const int64_t reals = 1 + (m->symmetric && rows < m->rows.count) + 3 * m->gradient_atoms;
        const double pair_bytes = (double)reals * pt_real_bytes(run->job.precision) + 4 * m->has_best_permutation;
        most.slab_bytes = fmax(most.slab_bytes, (double)pt_max(rows, columns) * m->rows.items->record_bytes);
        most.tiles_bytes = fmax(most.tiles_bytes, 2 * pair_bytes * rows * columns);
    }
    return most;
}

/* On a CPU there are also two prepared slabs, and the measure's scratch. */
static double likely_bytes(working_set set) { return 3 * set.slab_bytes + 1.5 * set.tiles_bytes; }

static double count_items(const pt_problem *problem) {
    return (double)problem->items->count + (problem->others ? (double)problem->others->count : 0);
}

/* The most that any step holds beside the items: what it must have, and that with all the slabs it would like. */
typedef struct {
    double least_bytes, most_bytes;
} demand;

static void add_step(demand *most, double fixed_bytes, double engine_bytes) {
    most->least_bytes = fmax(most->least_bytes, fixed_bytes);
    most->most_bytes = fmax(most->most_bytes, fixed_bytes + engine_bytes);
}

static demand plan_steps(const pt_running *run, working_set set, double *results_bytes, pt_error *err) {
    const bool on_gpu = run->session.on_gpu;
    const pt_problem *problem = run->problem;
    const double slabs_bytes = count_items(problem) * problem->cpu_slab_bytes;
    const double fast_bytes = count_items(problem) * problem->cpu_fast_bytes;
    const double staging_bytes = fmin(GPU_SLAB_ITEMS, count_items(problem)) * (double)problem->items->record_bytes;
    demand most = {0};
    *results_bytes = ATTRIBUTES_BYTES;
    PT_EACH_ANALYSIS (analysis) {
        if (!pt_analysis_is_wanted(run, analysis)) continue;
        pt_footprint footprint = {0};
        pt_error refusal = {0};
        if (analysis->plan(run, &footprint, &refusal)) pt_explain(run->job.path, analysis->name, &refusal);
        if (!err->status) *err = refusal;
        const double work_bytes = footprint.work.host_bytes + !on_gpu * footprint.work.device_bytes;
        const double cached_bytes = analysis->visits_all_pairs ? slabs_bytes + fast_bytes + ANALYSIS_TILE_BYTES : 0;
        add_step(&most, *results_bytes + work_bytes, on_gpu ? staging_bytes : cached_bytes);
        *results_bytes += footprint.result_bytes;
    }
    if (!run->job.store.count)
        *results_bytes += (double)pt_real_bytes(run->job.precision) *
                          pt_min(run->matrices->rows.count, PT_PREVIEW_SIDE) *
                          pt_min(run->matrices->columns.count, PT_PREVIEW_SIDE);
    /* Against a few columns, each row's slab is dropped as soon as it is spent. */
    const double columns_bytes = (double)run->matrices->columns.count * problem->cpu_slab_bytes;
    const double stored_bytes = on_gpu ? set.slab_bytes : fmin(slabs_bytes, columns_bytes + 2 * set.slab_bytes);
    add_step(&most, *results_bytes + set.tiles_bytes, set.tiles_bytes > 0 ? stored_bytes : 0);
    return most;
}

pt_status pt_forecast_of(pt_running *run, bool on_gpu, pt_forecast *forecast, pt_error *err) {
    const double budget = run->session.host_pool.budget_bytes;
    const working_set set = largest_working_set(run);
    run->session.on_gpu = on_gpu;
    const demand steps = plan_steps(run, set, &forecast->results_bytes, err);
    forecast->items_bytes = count_items(run->problem) * (double)run->problem->items->record_bytes;
    forecast->items_share_bytes = fmax(0, fmin(budget / 2, budget - fmax(2 * likely_bytes(set), steps.least_bytes)));
    /* Sparse rows stay in memory, and a CPU has them again, packed, in half as much more. */
    const double sparse_bytes =
        pt_items_sparse_bytes(run->problem->items) + pt_items_sparse_bytes(run->problem->others);
    const double held = (forecast->items_bytes <= forecast->items_share_bytes ? forecast->items_bytes : 0) +
                        (on_gpu ? 1 : 2.5) * sparse_bytes;
    forecast->peak_bytes = PROGRAM_BYTES + fmax(held + steps.least_bytes, fmin(budget, held + steps.most_bytes));
    if (set.tiles_bytes <= budget) return err->status;
    pt_error_set(err, PT_ENOMEM,
                 "%s: a \"tile\" of %" PRId64 " needs about %s, and the \"memory\" budget is %s; raise "
                 "\"memory\" or lower \"tile\"",
                 run->job.path, run->problem->tile, pt_show_bytes(likely_bytes(set)).text, pt_show_bytes(budget).text);
    return err->status;
}

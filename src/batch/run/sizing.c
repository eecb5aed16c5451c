/* What follows from a job's shapes alone: its tiles, its datasets and its memory. */
#include "batch/run/running.h"
#include "core/base/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static pt_status check_stored(const pt_running *run, const pt_stored *stored, pt_error *err) {
    if (stored->tiles > PT_MAX_STORED_TILES)
        return pt_fail(err, PT_EJOB,
                       "%s: a \"tile\" of %" PRId64 " cuts /%s into %" PRId64 " stored tiles, and the limit is %d; %s",
                       run->job.path, run->context.tile, stored->name, stored->tiles, PT_MAX_STORED_TILES,
                       run->job.tile ? "raise \"tile\", or leave it out" : "use fewer items, or set \"store\" to []");
    if (pt_stored_tile_bytes(stored) > UINT32_MAX)
        return pt_fail(err, PT_EJOB,
                       "%s: a \"tile\" of %" PRId64 " makes chunks of %s in /%s, and HDF5 takes less than 4 GiB; "
                       "lower \"tile\"",
                       run->job.path, run->context.tile, pt_show_bytes((double)pt_stored_tile_bytes(stored)).text,
                       stored->name);
    return PT_OK;
}

static const pt_stored *add_stored(pt_running *run, const char *name, pt_array array, pt_error *err) {
    pt_stored *stored = &run->output.stored[run->output.stored_count++];
    *stored = pt_stored_of(name, array, run->context.tile, run->context.tile);
    check_stored(run, stored, err);
    return stored;
}

static int64_t default_tile(const pt_problem *problem) {
    int64_t rows = 0;
    for (size_t i = 0; i < problem->matrix_count; i++) rows = pt_max(rows, problem->matrices[i].rows);
    const pt_matrix *first = &problem->matrices[0];
    const int64_t side = pt_plan_default_tile(rows, first->columns, problem->items->record_bytes);
    if (!first->symmetric || rows == first->rows || side >= first->rows) return side;
    /* The square matrix is the one to cut evenly, as both of its edges take whole chunks. */
    return pt_ceil_div(first->rows, first->rows / side);
}

/* Neighbours within a cutoff, the labels and the like are left out, as the shapes do not tell their size. */
static double least_records_bytes(const pt_job *job, const pt_problem *problem) {
    enum { ATTRIBUTES_BYTES = 8192 };
    const double real_bytes = (double)pt_real_bytes(job->precision), items = (double)problem->items->count;
    const pt_matrix *first = problem->matrices;
    double bytes = ATTRIBUTES_BYTES + items * (job->clusters.wanted * 8 + job->map.wanted * 2 * real_bytes);
    if (!job->store.count)
        bytes += real_bytes * (double)(pt_min(first->rows, PT_PREVIEW_SIDE) * pt_min(first->columns, PT_PREVIEW_SIDE));
    for (const pt_matrix *m = first; m < first + problem->matrix_count; m++)
        bytes += (double)m->rows * (double)job->neighbors.k * (8 + real_bytes);
    return bytes;
}

pt_status pt_size_output(pt_running *run, int64_t tile, pt_error *err) {
    const pt_type real = run->job.precision == PT_FLOAT64 ? PT_FLOAT64 : PT_FLOAT32;
    run->context.tile = tile ? tile : default_tile(run->problem);
    run->output.stored_count = 0;
    run->output.records_bytes = least_records_bytes(&run->job, run->problem);
    for (size_t i = 0; i < run->problem->matrix_count; i++) {
        const pt_matrix *m = &run->problem->matrices[i];
        const pt_stored **of = run->destinations[i].of;
        if (pt_job_stores(&run->job, m->name))
            of[PT_VALUES] = add_stored(run, m->name, pt_matrix_of(real, m->rows, m->columns, NULL), err);
        if (m->has_best_permutation)
            of[PT_BEST_PERMUTATION] =
                add_stored(run, "best_permutation", pt_matrix_of(PT_INT32, m->rows, m->columns, NULL), err);
        if (m->gradient_atoms)
            of[PT_GRADIENTS] = add_stored(
                run, "gradients", (pt_array){.type = real, .axes = 3, .shape = {m->rows, m->gradient_atoms, 3}}, err);
    }
    return err->status;
}

static pt_grid grid_of(const pt_running *run, size_t matrix) {
    const pt_matrix *m = &run->problem->matrices[matrix];
    const int64_t side = pt_plan_batched_side(m->rows, m->columns, run->context.tile);
    return (pt_grid){m->rows, m->columns, side, side, m->symmetric};
}

pt_pass pt_matrix_pass(const pt_running *run, size_t matrix) {
    pt_pass pass = run->problem->matrices[matrix].pass;
    pass.tile_rows = pass.tile_columns = grid_of(run, matrix).tile_rows;
    return pass;
}

bool pt_matrix_is_stored(const pt_running *run, size_t matrix) {
    const pt_stored *const *of = run->destinations[matrix].of;
    return of[PT_VALUES] || of[PT_BEST_PERMUTATION] || of[PT_GRADIENTS];
}

double pt_items_bytes(const pt_problem *problem) {
    const pt_items *items = problem->items, *others = problem->others;
    return (double)items->count * items->record_bytes + (others ? (double)others->count * others->record_bytes : 0);
}

/* What a pass holds on the host before any measure exists to say exactly: a slab's datasets, and the tiles in flight.
 */
typedef struct {
    double slab_bytes, tiles_bytes;
} working_set;

static working_set largest_working_set(const pt_running *run) {
    working_set most = {0};
    for (size_t i = 0; i < run->problem->matrix_count; i++) {
        if (!pt_matrix_is_stored(run, i)) continue;
        const pt_matrix *m = &run->problem->matrices[i];
        const int64_t side = grid_of(run, i).tile_rows, rows = pt_min(side, m->rows),
                      columns = pt_min(side, m->columns);
        const int64_t reals = 1 + (m->symmetric && rows < m->rows) + 3 * m->gradient_atoms;
        const double pair_bytes = (double)reals * pt_real_bytes(run->job.precision) + 4 * m->has_best_permutation;
        most.slab_bytes = fmax(most.slab_bytes, (double)pt_max(rows, columns) * m->row_items->record_bytes);
        most.tiles_bytes = fmax(most.tiles_bytes, 2 * pair_bytes * rows * columns);
    }
    return most;
}

/* On a CPU there are also two prepared slabs, and the measure's scratch. */
static double likely_bytes(working_set set) { return 3 * set.slab_bytes + 1.5 * set.tiles_bytes; }

static size_t items_share(const pt_running *run, working_set set) {
    const double budget = (double)run->context.memory_bytes;
    return (size_t)fmax(0, fmin(budget / 2, budget - 2 * likely_bytes(set)));
}

pt_status pt_share_budget(const pt_running *run, size_t *items_bytes, pt_error *err) {
    const working_set set = largest_working_set(run);
    if (set.tiles_bytes > (double)run->context.memory_bytes)
        return pt_fail(err, PT_ENOMEM,
                       "%s: a \"tile\" of %" PRId64 " needs about %s, and the \"memory\" budget is %s; raise "
                       "\"memory\" or lower \"tile\"",
                       run->job.path, run->context.tile, pt_show_bytes(likely_bytes(set)).text,
                       pt_show_bytes((double)run->context.memory_bytes).text);
    *items_bytes = items_share(run, set);
    return PT_OK;
}

static void print_items(const pt_items *items) {
    printf("items:   %s, %" PRId64 " of %s each\n", items->name, items->count,
           pt_show_bytes((double)items->record_bytes).text);
}

/* Returns how many tiles the engine computes for the matrix. */
static int64_t print_matrix(const pt_running *run, size_t matrix) {
    const pt_matrix *m = &run->problem->matrices[matrix];
    const pt_grid grid = grid_of(run, matrix);
    const pt_stored *stored = run->destinations[matrix].of[PT_VALUES];
    printf("matrix:  /%s, %" PRId64 " x %" PRId64 ", ", m->name, m->rows, m->columns);
    if (stored)
        printf("%" PRId64 " tiles to compute, %" PRId64 " tiles stored\n", pt_grid_tiles(&grid), stored->tiles);
    else
        printf("not stored\n");
    return pt_grid_tiles(&grid);
}

void pt_print_dry_run(const pt_running *run) {
    print_items(run->problem->items);
    if (run->problem->others) print_items(run->problem->others);
    printf("tile:    %" PRId64 " rows a side\n", run->context.tile);
    int64_t most_tiles = 0;
    for (size_t i = 0; i < run->problem->matrix_count; i++) most_tiles = pt_max(most_tiles, print_matrix(run, i));
    printf("output:  %s, %s (%.0f bytes) for its matrices\n", run->output.path,
           pt_show_bytes(pt_output_bytes(&run->output)).text, pt_output_bytes(&run->output));

    const working_set set = largest_working_set(run);
    const double items_bytes = pt_items_bytes(run->problem);
    const bool held = items_bytes <= (double)items_share(run, set);
    const double budget = (double)run->context.memory_bytes;
    const double least = fmin(likely_bytes(set), fmax(budget, set.tiles_bytes)) + held * items_bytes;
    printf("memory:  buffers of about %s a rank, and %s with every slab cached, of a budget of %s\n",
           pt_show_bytes(least).text, pt_show_bytes(fmax(least, fmin(budget, least + items_bytes))).text,
           pt_show_bytes(budget).text);
    if (!held) printf("scratch: up to %s beside the output, for the items\n", pt_show_bytes(items_bytes).text);
    printf("ranks:   up to %" PRId64 " can be kept busy, with a tile each\n", most_tiles);
}

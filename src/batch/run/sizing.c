/* What follows from a job's shapes alone: its tiles and its datasets. */
#include "batch/run/sizing.h"

#include "batch/job/parse.h"
#include "core/base/units.h"

#include <inttypes.h>

static pt_status check_stored(const pt_running *run, const pt_stored *stored, pt_error *err) {
    if (stored->tiles > PT_MAX_STORED_TILES)
        return pt_fail(err, PT_EJOB,
                       "%s: a \"tile\" of %" PRId64 " cuts /%s into %" PRId64 " stored tiles, and the limit is %d; %s",
                       run->job.path, run->problem->tile, stored->name, stored->tiles, PT_MAX_STORED_TILES,
                       run->job.tile ? "raise \"tile\", or leave it out" : "use fewer items, or set \"store\" to []");
    if (pt_stored_tile_bytes(stored) > UINT32_MAX)
        return pt_fail(err, PT_EJOB,
                       "%s: a \"tile\" of %" PRId64 " makes chunks of %s in /%s, and HDF5 takes less than 4 GiB; "
                       "lower \"tile\"",
                       run->job.path, run->problem->tile, pt_show_bytes((double)pt_stored_tile_bytes(stored)).text,
                       stored->name);
    return PT_OK;
}

static const pt_stored *add_stored(pt_running *run, const char *name, pt_array array, pt_error *err) {
    pt_stored *stored = &run->output.stored[run->output.stored_count++];
    *stored = pt_stored_of(name, array, run->problem->tile, run->problem->tile);
    check_stored(run, stored, err);
    return stored;
}

static int64_t default_tile(const pt_running *run) {
    int64_t rows = 0;
    for (size_t i = 0; i < run->matrix_count; i++) rows = pt_max(rows, run->matrices[i].rows.count);
    const pt_matrix *first = run->matrices;
    const int64_t side = pt_plan_default_tile(rows, first->columns.count, run->problem->items->record_bytes);
    if (!first->symmetric || rows == first->rows.count || side >= first->rows.count) return side;
    /* The square matrix is the one to cut evenly, as both of its edges take whole chunks. */
    return pt_ceil_div(first->rows.count, first->rows.count / side);
}

pt_status pt_size_output(pt_running *run, int64_t tile, pt_error *err) {
    const pt_type real = run->job.precision;
    run->problem->tile = tile ? tile : default_tile(run);
    run->problem->tile_is_fixed = run->job.tile != 0;
    run->output.stored_count = 0;
    for (pt_matrix *m = run->matrices; m < run->matrices + run->matrix_count; m++) {
        const int64_t rows = m->rows.count, columns = m->columns.count;
        const pt_stored **of = m->destinations.of;
        if (pt_job_stores(&run->job, m->name))
            of[PT_VALUES] = add_stored(run, m->name, pt_matrix_of(real, rows, columns, NULL), err);
        if (m->has_best_permutation)
            of[PT_BEST_PERMUTATION] =
                add_stored(run, "best_permutation", pt_matrix_of(PT_INT32, rows, columns, NULL), err);
        if (m->gradient_atoms)
            of[PT_GRADIENTS] = add_stored(
                run, "gradients", (pt_array){.type = real, .axes = 3, .shape = {rows, m->gradient_atoms, 3}}, err);
    }
    return err->status;
}

pt_grid pt_matrix_grid(const pt_running *run, size_t matrix) {
    const pt_matrix *m = &run->matrices[matrix];
    const int64_t side = pt_plan_batched_side(m->rows.count, m->columns.count, run->problem->tile);
    return (pt_grid){m->rows.count, m->columns.count, side, side, m->symmetric};
}

pt_pass pt_matrix_pass(const pt_running *run, size_t matrix) {
    const pt_matrix *m = &run->matrices[matrix];
    pt_pass pass = pt_entries_pass(run->problem, m->rows, m->columns, m->symmetric);
    pass.label = m->name;
    pass.tile_rows = pass.tile_columns = pt_matrix_grid(run, matrix).tile_rows;
    return pass;
}

bool pt_matrix_is_stored(const pt_running *run, size_t matrix) {
    const pt_stored *const *of = run->matrices[matrix].destinations.of;
    return of[PT_VALUES] || of[PT_BEST_PERMUTATION] || of[PT_GRADIENTS];
}

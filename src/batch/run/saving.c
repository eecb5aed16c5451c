/* Getting a job's work onto the disk.
 *
 * Until its last dataset is final, the partial file is small and each save replaces it whole. Then it is laid out once,
 * with room for the matrices, and only tiles are written into it. That is why the matrices come last. */
#include "batch/run/saving.h"

#include "batch/run/sizing.h"
#include "batch/run/times.h"
#include "core/base/clock.h"
#include "core/base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    char text[160];
} state_path;

static state_path path_of(const pt_running *run, const char *name) {
    state_path path;
    snprintf(path.text, sizeof path.text, PT_STATE "/%s%s", run->scope, name);
    return path;
}

/* The core's arrays are written from where they lie. */
static void write_partial(const pt_running *run, const pt_named_array *arrays, size_t count, bool reserve,
                          pt_error *err) {
    pt_datasets all = {pt_alloc(run->datasets.count + count, sizeof(pt_dataset), err), run->datasets.count, 0};
    state_path *paths = pt_alloc(count, sizeof *paths, err);
    if (all.entries && paths) {
        memcpy(all.entries, run->datasets.entries, all.count * sizeof *all.entries);
        for (size_t i = 0; i < count; i++) {
            paths[i] = path_of(run, arrays[i].name);
            all.entries[all.count++] = (pt_dataset){paths[i].text, arrays[i].array};
        }
        pt_output_write_partial(&run->output, &all, reserve, err);
    }
    free(all.entries);
    free(paths);
}

static pt_status replace_partial(pt_running *run, pt_saved what, const pt_named_array *arrays, size_t count,
                                 pt_error *err) {
    PT_TRY(pt_record_times(run, err));
    if (run->team->rank == 0)
        write_partial(run, arrays, count, what == PT_SAVED_LAYOUT && run->output.stored_count > 0, err);
    PT_TRY(pt_agree(run->team, err));
    run->saved = what;
    run->saved_s = pt_now_s();
    return PT_OK;
}

static pt_status save_state(void *self, const pt_named_array *arrays, size_t count, pt_error *err) {
    pt_running *run = self;
    return run->saved == PT_SAVED_LAYOUT ? PT_OK : replace_partial(run, PT_SAVED_DATASETS, arrays, count, err);
}

static pt_array take_state(void *self, const char *name) {
    pt_running *run = self;
    return pt_datasets_take(&run->datasets, path_of(run, name).text);
}

pt_checkpoint_store pt_checkpoint_store_of(pt_running *run) {
    return (pt_checkpoint_store){run, take_state, save_state};
}

void pt_report_stop(pt_running *run, pt_error *err) {
    pt_error failure = {0};
    if (pt_team_any(run->team, run->team->rank == 0 && access(run->output.partial, F_OK))) {
        if (!pt_datasets_find(&run->datasets, PT_STEP))
            pt_datasets_put_text(&run->datasets, PT_STEP, "reading", &failure);
        save_state(run, NULL, 0, &failure);
    }
    *err = failure;
    pt_error_set(err, PT_STOPPED, "stopped in good order, with the work so far in %s; run the job again to resume it",
                 run->output.partial);
}

/* Counts the time since `start_s` as writing, and starts the count again. */
static void count_writing(pt_running *run, double *start_s) {
    run->seconds[PT_STAGE_WRITING] += pt_now_s() - *start_s;
    *start_s = pt_now_s();
}

/* After the last tile, or after the checkpoint of a stop. A failure here outranks the stop. */
static void finish_tiles(pt_running *run, pt_tile_file *file, pt_error *err) {
    pt_error failure = {0};
    double start_s = pt_now_s();
    if (err->status != PT_STOPPED) pt_tile_file_commit(file, &failure);
    count_writing(run, &start_s);
    if (!failure.status && !pt_record_times(run, &failure))
        pt_tile_file_finish(file, pt_datasets_find(&run->datasets, PT_TIMES_SECONDS)->data, PT_STAGES, &failure);
    if (failure.status) *err = failure;
}

static pt_status store_matrices(pt_running *run, bool resumed, pt_error *err) {
    pt_tile_file *file;
    const double start_s = pt_now_s();
    pt_tile_file_open(run->team, &run->output, resumed, &file, err);
    run->seconds[resumed ? PT_STAGE_CHECKPOINTING : PT_STAGE_WRITING] += pt_now_s() - start_s;
    if (!err->status) {
        for (size_t i = 0; i < run->matrix_count && !err->status; i++) {
            const pt_pass pass = pt_matrix_pass(run, i);
            if (pt_matrix_is_stored(run, i))
                pt_matrix_store(run->team, run->session.engine, &pass, &run->output, run->matrices[i].destinations,
                                file, err);
        }
        if (!err->status || err->status == PT_STOPPED) finish_tiles(run, file, err);
    }
    return file ? pt_tile_file_close(file, err) : err->status;
}

pt_status pt_store_result(pt_running *run, pt_error *err) {
    const bool resumed = run->saved == PT_SAVED_LAYOUT;
    if (!resumed) {
        double start_s = pt_now_s();
        pt_datasets_remove(&run->datasets, PT_STATE "/");
        if (replace_partial(run, PT_SAVED_LAYOUT, NULL, 0, err)) return err->status;
        count_writing(run, &start_s);
    }
    if (run->output.stored_count && store_matrices(run, resumed, err)) return err->status;
    if (run->team->rank == 0) pt_output_publish(&run->output, err);
    return pt_agree(run->team, err);
}

/* pt_run(): a job's steps, in order. Each step is collective, and returns the same status on every rank. */
#include "batch/console/console.h"
#include "batch/job/parse.h"
#include "batch/readers/stamps.h"
#include "batch/run/analyses.h"
#include "batch/run/dry_run.h"
#include "batch/run/earlier.h"
#include "batch/run/explain.h"
#include "batch/run/forecast.h"
#include "batch/run/preview.h"
#include "batch/run/provenance.h"
#include "batch/run/sameness.h"
#include "batch/run/saving.h"
#include "batch/run/sizing.h"
#include "batch/run/task.h"
#include "batch/run/times.h"
#include "batch/store/checksum.h"
#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/engine/binding.h"
#include "pairtile.h"

#include <hdf5.h>
#include <stdlib.h>

enum {
    WORTH_SAVING_S = 2,            /* work that took less is not worth a file and a sync between steps */
    QUICKLY_READ_BYTES = 1U << 30, /* for each thread; larger items wait to hear that the device works */
};

static pt_status read_job(pt_running *run, const char *path, pt_error *err) {
    char *text = NULL;
    size_t bytes = 0;
    if (run->team->rank == 0) pt_job_read(path, &text, &bytes, err);
    if (pt_agree(run->team, err)) goto done;
    pt_team_broadcast(run->team, 0, &bytes, sizeof bytes);
    if (run->team->rank != 0) text = pt_alloc(bytes + 1, 1, err);
    if (pt_agree(run->team, err)) goto done;
    pt_team_broadcast(run->team, 0, text, bytes);
    if (!pt_job_parse(path, text, bytes, &run->options, &run->job, err))
        pt_output_init(&run->output, run->job.output, run->job.io_hints.values, run->job.io_hints.count, err);
    run->output.collective = run->job.io == PT_IO_COLLECTIVE;
done:
    free(text);
    return pt_agree(run->team, err) ? err->status : pt_check_same_options(run, err);
}

static const pt_task *task_of(const pt_job *job) {
    return job->task == PT_TASK_KERNEL ? &pt_kernel_task : &pt_rmsd_task;
}

/* ---- Opening: all that the inputs' shapes can tell ---- */

/* For a step that has read the inputs, whether it failed or not. */
static pt_status check_unchanged(const pt_running *run, pt_error *err) {
    pt_stamps_check(run->job.task == PT_TASK_RMSD, err);
    return pt_agree(run->team, err);
}

static pt_status check_paths(pt_running *run, pt_error *err) {
    const pt_job *job = &run->job;
    if (run->team->node->rank != 0) return PT_OK;
    for (size_t i = 0; i < job->inputs.count; i++) PT_TRY(pt_stamp_file(job->inputs.values[i], err));
    if (run->team->rank != 0) return PT_OK;
    PT_TRY(pt_output_check_input(&run->output, job->path, err));
    for (size_t i = 0; i < job->inputs.count; i++)
        PT_TRY(pt_output_check_input(&run->output, job->inputs.values[i], err));
    return job->reuse ? pt_check_reusable(job->reuse, err) : PT_OK;
}

static pt_status open_problem(pt_running *run, pt_error *err) {
    const pt_job *job = &run->job;
    run->session = pt_session_of(run->team, &pt_console,
                                 job->memory_bytes ? (size_t)job->memory_bytes : pt_bind_memory(run->team));
    run->store = pt_checkpoint_store_of(run);
    run->session.store = &run->store;
    PT_TRY_TOGETHER(run->team, check_paths(run, err));
    PT_TRY(pt_check_same_inputs(run, err));
    if (task_of(job)->open(run, err)) return check_unchanged(run, err);
    run->seconds[PT_STAGE_READING] = pt_now_s() - run->start_s;
    pt_size_output(run, job->tile, err);
    return pt_agree(run->team, err);
}

/* ---- Setting up: the output, the items and the device ---- */

/* Which device a job gets is known only later. So it is refused as on a GPU, if it may have one, and its memory is
 * shared out as on a CPU, which needs more. */
static pt_status foresee(pt_running *run, pt_forecast *forecast, pt_error *err) {
    PT_TRY(pt_forecast_of(run, pt_job_may_use_gpu(&run->job), forecast, err));
    pt_forecast_of(run, false, forecast, &(pt_error){0});
    run->output.datasets_bytes = forecast->results_bytes;
    return PT_OK;
}

static pt_status claim_output(pt_running *run, pt_error *err) {
    if (!pt_record_job(run, err) && run->team->rank == 0 && !pt_output_check_place(&run->output, err))
        pt_output_lock(&run->output, err);
    PT_TRY(pt_agree(run->team, err));
    PT_TRY(pt_check_same_output(run->team, &run->output, err));
    return pt_meet_earlier_runs(run, &(bool){0}, err);
}

static pt_status adopt_all(pt_datasets *datasets, pt_datasets *given, pt_error *err) {
    for (size_t i = 0; i < given->count && !err->status; i++)
        pt_datasets_adopt(datasets, given->entries[i].path, &given->entries[i].array, err);
    return err->status;
}

/* Decodes the items, and from them works out the job's fingerprint. */
static pt_status load_inputs(pt_running *run, pt_space *space, pt_error *err) {
    const double start_s = pt_now_s();
    pt_datasets given = {0};
    task_of(&run->job)->load(run, space, &given, err);
    const uint64_t given_checksum = pt_datasets_checksum(&given);
    if (!adopt_all(&run->datasets, &given, err)) pt_record_inputs(run, err);
    pt_datasets_free(&given);
    if (!pt_agree(run->team, err) && (!run->job.reuse || !pt_read_reused(run, err)))
        pt_record_fingerprint(run, given_checksum, err);
    run->seconds[PT_STAGE_READING] += pt_now_s() - start_s;
    return check_unchanged(run, err);
}

static pt_status load_and_bind(pt_running *run, const pt_forecast *forecast, pt_binding *binding, bool *complete,
                               pt_error *err) {
    const size_t device_bytes = run->job.device_memory_bytes;
    if (pt_team_any(run->team, forecast->items_bytes / binding->threads > QUICKLY_READ_BYTES))
        PT_TRY(pt_bind_device(binding, &run->session, device_bytes, err));
    pt_space space = {(size_t)forecast->items_share_bytes, run->output.scratch_prefix, binding->threads};
    PT_TRY(load_inputs(run, &space, err));
    pt_session_take(&run->session, (pt_need){.host_bytes = forecast->items_share_bytes - (double)space.memory_bytes},
                    "the items");
    PT_TRY(pt_meet_earlier_runs(run, complete, err));
    if (*complete) return PT_OK;
    if (!run->session.device) PT_TRY(pt_bind_device(binding, &run->session, device_bytes, err));
    return pt_record_devices(run, err);
}

/* Gets the items, the device and the engine ready, unless the job proves to be `complete`. */
static pt_status set_up(pt_running *run, bool *complete, pt_error *err) {
    pt_forecast forecast;
    PT_TRY(foresee(run, &forecast, err));
    PT_TRY(claim_output(run, err));
    pt_binding binding = {.backend = run->job.backend,
                          .ordinal = run->team->node->rank,
                          .threads = run->job.threads ? (int)run->job.threads : pt_bind_threads(run->team)};
    pt_bind_device_early(&binding);
    load_and_bind(run, &forecast, &binding, complete, err);
    pt_bind_device_abandon(&binding);
    return err->status;
}

/* ---- Computing all but the matrices ---- */

/* Saved candidates and sums are only as accurate as the back end that found them, so a job keeps the widest error bound
 * that any of its runs has had. Where a partial file does not say, those are found again. */
static void keep_widest_bound(pt_running *run, pt_error *err) {
    static const char *const inexact[] = {PT_STATE "/medoids/", PT_STATE "/neighbors/train/first/",
                                          PT_STATE "/neighbors/test/first/", PT_STATE "/neighbors/rmsd/first/"};
    pt_metric *metric = &run->problem->metric;
    const double *saved = pt_datasets_data(&run->datasets, PT_STATE "/error_bound", PT_FLOAT64, 2);
    for (size_t i = 0; i < PT_COUNT_OF(inexact) && !saved; i++) pt_datasets_remove(&run->datasets, inexact[i]);
    double bound[] = {fmax(metric->absolute_error, saved ? saved[0] : 0),
                      fmax(metric->relative_error, saved ? saved[1] : 0)};
    pt_team_reduce(run->team, bound, 2, PT_FLOAT64, PT_MAX); /* the ranks' processors may differ too */
    metric->absolute_error = bound[0];
    metric->relative_error = bound[1];
    pt_datasets_put(&run->datasets, PT_STATE "/error_bound", pt_vector_of(PT_FLOAT64, 2, bound), err);
}

static pt_status prepare_measures(pt_running *run, pt_error *err) {
    PT_TRY(task_of(&run->job)->prepare(run, err));
    bool uses_metric = false;
    PT_EACH_ANALYSIS (analysis) uses_metric |= analysis->uses_metric && pt_analysis_is_wanted(run, analysis);
    if (uses_metric && pt_problem_prepare_metric(run->problem, err)) return pt_explain(run->job.path, NULL, err);
    if (uses_metric) keep_widest_bound(run, err);
    for (size_t i = 0; i < run->matrix_count; i++) {
        const pt_pass pass = pt_matrix_pass(run, i);
        if (pt_matrix_is_stored(run, i)) pt_engine_check(run->session.engine, &pass, true, err);
    }
    return pt_agree(run->team, err);
}

/* Steps save their own state as they go, and stop there if asked. What the one before has finished is saved first. */
static pt_status take_step(pt_running *run, const char *name, pt_status (*step)(pt_running *run, pt_error *err),
                           pt_error *err) {
    PT_TRY_TOGETHER(run->team, pt_datasets_put_text(&run->datasets, PT_STEP, name, err));
    if (pt_team_any(run->team, pt_now_s() - run->saved_s > WORTH_SAVING_S))
        PT_TRY(pt_checkpoints_save(&run->session, err));
    const double start_s = pt_now_s() - pt_engine_seconds(run);
    step(run, err);
    *run->scope = '\0';
    pt_count_datasets(run);
    pt_return_freed_memory();
    run->seconds[PT_STAGE_ANALYSING] += fmax(0, pt_now_s() - pt_engine_seconds(run) - start_s);
    return err->status;
}

static pt_status finish_analyses(pt_running *run, pt_error *err) {
    if (run->saved == PT_SAVED_LAYOUT) return PT_OK; /* an earlier run did */
    PT_EACH_ANALYSIS (analysis)
        if (analysis->finish && pt_analysis_is_wanted(run, analysis))
            PT_TRY(take_step(run, analysis->name, analysis->finish, err));
    return PT_OK;
}

static pt_status analyse(pt_running *run, bool early, pt_error *err) {
    PT_EACH_ANALYSIS (analysis)
        if (analysis->comes_early == early && pt_analysis_is_wanted(run, analysis))
            PT_TRY(take_step(run, analysis->name, analysis->run, err));
    return PT_OK;
}

static pt_status compute_datasets(pt_running *run, pt_error *err) {
    const pt_task *task = task_of(&run->job);
    run->saved_s = pt_now_s();
    pt_count_datasets(run);
    if (task->survey) PT_TRY(take_step(run, "statistics", task->survey, err));
    PT_TRY(analyse(run, true, err));
    PT_TRY(take_step(run, "measures", prepare_measures, err));
    PT_TRY(analyse(run, false, err));
    if (!run->job.store.count) PT_TRY(take_step(run, "preview", pt_preview_run, err));
    return finish_analyses(run, err);
}

/* ---- The whole ---- */

static pt_status carry_out(pt_running *run, pt_error *err) {
    bool complete = false;
    PT_TRY(set_up(run, &complete, err));
    if (complete) {
        pt_note("%s is already complete, so there is nothing to do; --overwrite computes it again", run->output.path);
        return PT_OK;
    }
    PT_TRY(compute_datasets(run, err));
    PT_TRY(pt_store_result(run, err));
    pt_note_times(run);
    return PT_OK;
}

static pt_status perform(pt_running *run, const char *job_path, pt_error *err) {
    PT_TRY(read_job(run, job_path, err));
    PT_TRY(open_problem(run, err));
    if (run->options.dry_run) return pt_dry_run(run, err);
    if (carry_out(run, err) == PT_STOPPED) pt_report_stop(run, err);
    return err->status;
}

static void clean_up(pt_running *run) {
    pt_problem_destroy(run->problem);
    pt_engine_end(&run->session);
    task_of(&run->job)->close(run->inputs);
    pt_datasets_free(&run->datasets);
    pt_datasets_free(&run->reused);
    pt_output_free(&run->output);
    pt_stamps_forget();
    pt_job_free(&run->job);
    MPI_Barrier(
        pt_mpi_comm(run->team)); /* no rank returns while the output is locked, or has scratch files beside it */
    pt_mpi_team_destroy(&run->ranks);
}

pt_status pt_run(MPI_Comm comm, const char *job_path, const pt_run_options *options, pt_error *err) {
    int started;
    MPI_Initialized(&started);
    if (!started) return pt_fail(err, PT_EUSAGE, "pt_run() needs MPI; call MPI_Init_thread() first");
    pt_running run = {.options = options ? *options : (pt_run_options){0}, .start_s = pt_now_s()};
    run.team = pt_mpi_team_create(comm, &run.ranks);
    pt_log_set_level(run.team->rank != 0 ? PT_LOG_NOTHING : run.options.quiet ? PT_LOG_WARNINGS : PT_LOG_ALL);
    pt_console.deadline_s = run.options.time_limit_s > 0 ? run.start_s + run.options.time_limit_s : 0;
    *err = (pt_error){0};

    H5E_BEGIN_TRY { /* HDF5 prints no errors of its own here, and afterwards does as the caller had set it to */
        perform(&run, job_path, err);
        clean_up(&run);
    }
    H5E_END_TRY;
    pt_console.stop_requested = pt_console.has_saved = false;
    pt_console.deadline_s = 0;
    return err->status;
}

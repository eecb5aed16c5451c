/* pt_run(): a job's steps, in order. Each step is collective, and returns the same status on every rank. */
#include "batch/run/running.h"
#include "batch/store/checksum.h"
#include "core/analysis/analysis.h"
#include "core/base/clock.h"
#include "core/base/log.h"
#include "core/base/memory.h"
#include "core/base/stop.h"
#include "core/engine/binding.h"

#include <hdf5.h>
#include <malloc.h>
#include <math.h>
#include <stdlib.h>

enum {
    WORTH_SAVING_S = 2,            /* work that took less is not worth a file and a sync between steps */
    QUICKLY_READ_BYTES = 1U << 30, /* items that load while the device starts; larger ones wait to hear that it works */
};

static pt_status read_job(pt_running *run, const char *path, pt_error *err) {
    char *text = NULL;
    size_t bytes = 0;
    if (run->team.rank == 0) pt_job_read(path, &text, &bytes, err);
    if (pt_agree(&run->team, err)) goto done;
    pt_broadcast(&run->team, 0, &bytes, sizeof bytes);
    if (run->team.rank != 0) text = pt_alloc(bytes + 1, 1, err);
    if (pt_agree(&run->team, err)) goto done;
    pt_broadcast(&run->team, 0, text, bytes);
    if (!pt_job_parse(path, text, bytes, &run->options, &run->job, err))
        pt_output_init(&run->output, run->job.output, run->job.io_hints.values, run->job.io_hints.count, err);
    run->output.collective = run->job.io == PT_IO_COLLECTIVE;
done:
    free(text);
    return pt_agree(&run->team, err) ? err->status : pt_check_same_options(run, err);
}

static void check_analyses(const pt_problem *problem, const pt_job *job, pt_error *err) {
    if (job->kernel.tune.wanted) pt_tune_check(problem, job, err);
    if (job->neighbors.wanted) pt_neighbors_check(problem, job, err);
    if (job->clusters.wanted) pt_clusters_check(problem, job, err);
    if (job->map.wanted) pt_map_check(problem, job, err);
}

/* For a step that has read the inputs, whether it failed or not. */
static pt_status check_unchanged(const pt_running *run, pt_error *err) {
    pt_stamps_check(run->stamps, &run->job, err);
    return pt_agree(&run->team, err);
}

/* All that the inputs' shapes can tell. */
static pt_status open_problem(pt_running *run, pt_error *err) {
    const pt_job *job = &run->job;
    if (run->team.node_rank == 0) run->stamps = pt_stamps_take(job, err);
    if (run->team.rank == 0) {
        pt_output_check_input(&run->output, job->path, err);
        for (size_t i = 0; i < job->inputs.count; i++) pt_output_check_input(&run->output, job->inputs.values[i], err);
        if (job->reuse && !err->status) pt_check_reusable(job->reuse, err);
    }
    if (pt_agree(&run->team, err) || pt_check_same_inputs(run, err)) return err->status;
    run->task = job->task == PT_TASK_KERNEL ? &pt_kernel_task : &pt_rmsd_task;
    if (run->task->open(job, &run->team, &run->problem, err)) return check_unchanged(run, err);
    run->seconds[PT_STAGE_READING] = pt_now_s() - run->start_s;
    run->context.memory_bytes = job->memory_bytes ? (size_t)job->memory_bytes : pt_bind_memory(&run->team);
    check_analyses(run->problem, job, err);
    pt_size_output(run, job->tile, err);
    return pt_agree(&run->team, err);
}

/* The job may run on another machine, so what this one lacks is only a warning. */
static pt_status dry_run(const pt_running *run, pt_error *err) {
    pt_error here = {0};
    if (pt_share_budget(run, &(size_t){0}, run->job.memory_bytes ? err : &here) && err->status) return err->status;
    if (run->team.rank != 0) return PT_OK;
    pt_print_dry_run(run);
    if (!pt_output_check_place(&run->output, &here)) pt_output_check_room(&run->output, &here);
    if (here.status) pt_warn("%s", here.message);
    return PT_OK;
}

static pt_status claim_output(pt_running *run, pt_error *err) {
    if (!pt_record_job(run, err) && run->team.rank == 0 && !pt_output_check_place(&run->output, err))
        pt_output_lock(&run->output, err);
    if (pt_agree(&run->team, err) || pt_check_same_output(run, err)) return err->status;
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
    run->task->load(run->problem, space, &given, err);
    const uint64_t given_checksum = pt_datasets_checksum(&given);
    if (!adopt_all(&run->datasets, &given, err)) pt_record_inputs(run, err);
    pt_datasets_free(&given);
    if (!pt_agree(&run->team, err) && (!run->job.reuse || !pt_read_reused(run, err)))
        pt_record_fingerprint(run, given_checksum, err);
    run->seconds[PT_STAGE_READING] += pt_now_s() - start_s;
    return check_unchanged(run, err);
}

static pt_status start_engine(pt_running *run, size_t host_bytes, pt_error *err) {
    pt_context *context = &run->context;
    /* Libraries allocate on a GPU too, and so do the measures and the analyses. */
    const size_t free_bytes = context->device->free_bytes / 10 * 8, asked = run->job.device_memory_bytes;
    if (!pt_record_devices(run, err))
        pt_engine_create(&run->team, context->device, host_bytes, asked && asked < free_bytes ? asked : free_bytes,
                         &context->engine, err);
    return pt_agree(&run->team, err);
}

/* Gets the items, the device and the engine ready, unless the job proves to be `complete`. */
static pt_status set_up(pt_running *run, bool *complete, pt_error *err) {
    const int threads = run->job.threads ? (int)run->job.threads : pt_bind_threads(&run->team);
    pt_space space = {.scratch_prefix = run->output.scratch_prefix, .threads = threads};
    if (pt_share_budget(run, &space.memory_bytes, err) || claim_output(run, err)) return err->status;
    const size_t host_bytes = run->context.memory_bytes - space.memory_bytes;

    pt_device **device = &run->context.device;
    pt_binding binding;
    pt_bind_device_start(&binding, &run->team, run->job.backend, threads);
    if (pt_items_bytes(run->problem) > QUICKLY_READ_BYTES) pt_bind_device_finish(&binding, device, err);
    if (!err->status && !load_inputs(run, &space, err) && !pt_meet_earlier_runs(run, complete, err) && !*complete &&
        (*device || !pt_bind_device_finish(&binding, device, err)))
        start_engine(run, host_bytes + space.memory_bytes, err);
    pt_bind_device_abandon(&binding);
    return err->status;
}

static pt_status survey(pt_running *run, pt_error *err) { return run->task->survey(run->problem, &run->context, err); }

static pt_status tune(pt_running *run, pt_error *err) {
    return pt_tune_run(run->task, run->problem, &run->context, err);
}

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
    pt_combine_all(&run->team, bound, 2, MPI_DOUBLE, MPI_MAX); /* the ranks' processors may differ too */
    metric->absolute_error = bound[0];
    metric->relative_error = bound[1];
    pt_datasets_put(&run->datasets, PT_STATE "/error_bound", pt_vector_of(PT_FLOAT64, 2, bound), err);
}

static pt_status prepare(pt_running *run, pt_error *err) {
    if (run->task->prepare(run->problem, &run->context, err)) return err->status;
    if (pt_job_needs_metric(&run->job)) keep_widest_bound(run, err);
    for (size_t i = 0; i < run->problem->matrix_count; i++) {
        const pt_pass pass = pt_matrix_pass(run, i);
        if (pt_matrix_is_stored(run, i)) pt_engine_check(run->context.engine, &pass, true, err);
    }
    return pt_agree(&run->team, err);
}

static pt_status neighbors(pt_running *run, pt_error *err) {
    return pt_neighbors_run(run->problem, &run->context, err);
}

static pt_status clusters(pt_running *run, pt_error *err) { return pt_clusters_run(run->problem, &run->context, err); }
static pt_status map(pt_running *run, pt_error *err) { return pt_map_run(run->problem, &run->context, err); }
static pt_status preview(pt_running *run, pt_error *err) { return pt_preview_run(run->problem, &run->context, err); }

/* Steps save their own state as they go, and stop there if asked. This keeps what the one before has finished. */
static pt_status begin_step(pt_running *run, const char *name, pt_error *err) {
    int due = pt_now_s() - run->saved_s > WORTH_SAVING_S;
    pt_combine_all(&run->team, &due, 1, MPI_INT, MPI_MAX);
    pt_datasets_put_text(&run->datasets, PT_STEP, name, err);
    return pt_agree(&run->team, err) || !due ? err->status : pt_save_records(run, err);
}

static pt_status compute_records(pt_running *run, pt_error *err) {
    const pt_job *job = &run->job;
    const struct {
        const char *name;
        bool wanted;
        pt_status (*take)(pt_running *run, pt_error *err);
    } steps[] = {
        {"statistics", run->task->survey != NULL, survey},
        {"tune", job->kernel.tune.wanted, tune},
        {"measures", true, prepare},
        {"neighbors", job->neighbors.wanted, neighbors},
        {"clusters", job->clusters.wanted, clusters},
        {"map", job->map.wanted, map},
        {"preview", job->store.count == 0, preview},
    };
    run->saved_s = pt_now_s();
    for (size_t i = 0; i < PT_COUNT_OF(steps) && !err->status; i++) {
        if (!steps[i].wanted || begin_step(run, steps[i].name, err)) continue;
        const double start_s = pt_now_s() - pt_engine_seconds(run);
        steps[i].take(run, err);
        malloc_trim(0); /* the C library would keep the step's freed buffers, outside every budget */
        run->seconds[PT_STAGE_ANALYSING] += fmax(0, pt_now_s() - pt_engine_seconds(run) - start_s);
    }
    return err->status;
}

static void carry_out(pt_running *run, pt_error *err) {
    bool complete = false;
    if (!set_up(run, &complete, err) && complete)
        pt_note("%s is already complete, so there is nothing to do; --overwrite computes it again", run->output.path);
    else if (!err->status && !compute_records(run, err) && !pt_store_result(run, err))
        pt_note_times(run);
    if (err->status == PT_STOPPED) pt_report_stop(run, err);
}

static void clean_up(pt_running *run) {
    pt_engine_destroy(run->context.engine);
    if (run->problem) run->task->close(run->problem);
    if (run->context.device) run->context.device->backend->close(run->context.device);
    pt_datasets_free(&run->datasets);
    pt_datasets_free(&run->reused);
    pt_output_free(&run->output);
    free(run->stamps);
    pt_job_free(&run->job);
    MPI_Barrier(run->team.comm); /* no rank returns while the output is locked, or has scratch files beside it */
    pt_team_destroy(&run->team);
}

pt_status pt_run(MPI_Comm comm, const char *job_path, const pt_run_options *options, pt_error *err) {
    int started;
    MPI_Initialized(&started);
    if (!started) return pt_fail(err, PT_EUSAGE, "pt_run() needs MPI; call MPI_Init_thread() first");
    pt_running run = {.options = options ? *options : (pt_run_options){0}, .start_s = pt_now_s()};
    run.team = pt_team_create(comm);
    run.context = (pt_context){
        .job = &run.job, .team = &run.team, .records = &run.datasets, .save = pt_save_records, .saver = &run};
    pt_log_set_level(run.team.rank != 0 ? PT_LOG_NOTHING : run.options.quiet ? PT_LOG_WARNINGS : PT_LOG_ALL);
    pt_stop_set_deadline(run.options.time_limit_s > 0 ? run.start_s + run.options.time_limit_s : 0);
    *err = (pt_error){0};

    H5E_BEGIN_TRY { /* HDF5 prints no errors of its own here, and afterwards does as the caller had set it to */
        if (!read_job(&run, job_path, err) && !open_problem(&run, err)) {
            if (run.options.dry_run)
                dry_run(&run, err);
            else
                carry_out(&run, err);
        }
        clean_up(&run);
    }
    H5E_END_TRY;
    pt_stop_reset();
    return err->status;
}

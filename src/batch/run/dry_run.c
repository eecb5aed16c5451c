/* `--dry-run`: what a job would do. */
#include "batch/run/dry_run.h"

#include "batch/console/console.h"
#include "batch/job/parse.h"
#include "batch/run/analyses.h"
#include "batch/run/forecast.h"
#include "batch/run/sizing.h"
#include "core/base/units.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void print_items(const pt_items *items) {
    printf("items:   %s, %" PRId64 " of %s each\n", items->name, items->count,
           pt_show_bytes((double)items->record_bytes + pt_items_sparse_bytes(items) / (double)items->count).text);
}

/* Returns how many tiles the engine computes for the matrix. */
static int64_t print_matrix(const pt_running *run, size_t matrix) {
    const pt_matrix *m = &run->matrices[matrix];
    const pt_grid grid = pt_matrix_grid(run, matrix);
    const pt_stored *stored = m->destinations.of[PT_VALUES];
    printf("matrix:  /%s, %" PRId64 " x %" PRId64 ", ", m->name, grid.rows, grid.columns);
    if (stored)
        printf("%" PRId64 " tiles to compute, %" PRId64 " tiles stored\n", pt_grid_tiles(&grid), stored->tiles);
    else
        printf("not stored\n");
    return pt_grid_tiles(&grid);
}

static pt_need work_of(pt_running *run, const pt_analysis *analysis, bool on_gpu) {
    pt_footprint footprint = {0};
    run->session.on_gpu = on_gpu;
    analysis->plan(run, &footprint, &(pt_error){0});
    return footprint.work;
}

static void print_solver(pt_running *run) {
    if (run->job.device_memory_bytes) run->session.device_pool.budget_bytes = (double)run->job.device_memory_bytes;
    const pt_need gpu = work_of(run, &pt_svm_analysis, true), cpu = work_of(run, &pt_svm_analysis, false);
    printf("svm:     about %s of that on a CPU, or up to %s on a GPU; the support vectors come on top\n",
           pt_show_bytes(cpu.host_bytes + cpu.device_bytes).text, pt_show_bytes(gpu.device_bytes).text);
}

static void print(pt_running *run, const pt_forecast *cpu, const pt_forecast *gpu) {
    print_items(run->problem->items);
    if (run->problem->others) print_items(run->problem->others);
    printf("tile:    %" PRId64 " rows a side\n", run->problem->tile);
    int64_t most_tiles = 0;
    for (size_t i = 0; i < run->matrix_count; i++) most_tiles = pt_max(most_tiles, print_matrix(run, i));
    printf("output:  %s, %s (%.0f bytes) for its matrices\n", run->output.path,
           pt_show_bytes(pt_output_bytes(&run->output)).text, pt_output_bytes(&run->output));
    printf("memory:  about %s a rank on a CPU, or %s and CUDA's own with a GPU, of a budget of %s%s\n",
           pt_show_bytes(cpu->peak_bytes).text, pt_show_bytes(gpu->peak_bytes).text,
           pt_show_bytes(run->session.host_pool.budget_bytes).text,
           run->job.neighbors.cutoff > 0 ? "; the neighbors within the cutoff come on top" : "");
    if (run->job.kernel.svm.wanted) print_solver(run);
    if (cpu->items_bytes > cpu->items_share_bytes)
        printf("scratch: up to %s beside the output, for the items\n", pt_show_bytes(cpu->items_bytes).text);
    printf("ranks:   up to %" PRId64 " can be kept busy, with a tile each\n", most_tiles);
}

/* The job may run on another machine, so what only this one lacks, or only a CPU would, is a warning. */
pt_status pt_dry_run(pt_running *run, pt_error *err) {
    pt_error on_gpu = {0}, on_cpu = {0};
    pt_forecast gpu, cpu;
    pt_forecast_of(run, true, &gpu, &on_gpu);
    pt_forecast_of(run, false, &cpu, &on_cpu);
    const pt_error *certain = pt_job_may_use_gpu(&run->job) ? &on_gpu : &on_cpu;
    if (certain->status && (certain->status != PT_ENOMEM || run->job.memory_bytes)) return (*err = *certain).status;
    if (run->team->rank != 0) return PT_OK;
    print(run, &cpu, &gpu);
    pt_error here = strcmp(run->job.backend, "cuda") ? on_cpu : on_gpu;
    run->output.datasets_bytes = cpu.results_bytes;
    if (!here.status && !pt_output_check_place(&run->output, &here)) pt_output_check_room(&run->output, &here);
    if (here.status) pt_warn("%s", here.message);
    return PT_OK;
}

/* A job file, parsed and checked, with its defaults filled in. Paths are ready to open from the working folder. */
#pragma once

#include "batch/job/analysis_job.h"
#include "batch/job/kernel_job.h"
#include "batch/job/rmsd_job.h"
#include "core/base/error.h"
#include "core/base/real.h"
#include "pairtile.h"

typedef enum { PT_TASK_KERNEL, PT_TASK_RMSD } pt_task_kind;
typedef enum { PT_IO_COLLECTIVE, PT_IO_INDEPENDENT } pt_io;

typedef struct {
    const char *path; /* of the job file, for messages */
    pt_task_kind task;
    const char *output, *reuse; /* reuse may be NULL */
    pt_strings store;           /* the matrices to write, by name; all of the job's unless given */
    const char *backend;        /* "auto", "cuda", "cpu" or "reference" */
    pt_type precision;
    int64_t tile, threads, memory_bytes, device_memory_bytes; /* 0 unless given */
    pt_io io;
    pt_strings io_hints; /* key, value, key, value, … */
    pt_job_kernel kernel;
    pt_job_rmsd rmsd;
    pt_job_neighbors neighbors;
    pt_job_clusters clusters;
    pt_job_map map;

    const char *json;       /* the job with its defaults filled in */
    uint64_t settings_hash; /* of all that decides the result: not of paths, back end, threads, budgets or I/O */
    pt_strings inputs;      /* every file that the job names, other than its output: sorted, and each once */
    struct pt_arena *arena; /* owns everything above */
} pt_job;

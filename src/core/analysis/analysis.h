/* What a job can ask for besides its matrices. Each is collective, leaves its results in the context's records, does
 * nothing if a resumed job already has them, and saves its state there as it goes. */
#pragma once

#include "core/base/log.h"
#include "core/measures/problem.h"

/* Working memory up to this is about what the program takes to start, and is not refused whatever the budget. */
enum { PT_SMALL_WORK_BYTES = 64 << 20 };

/* For a cutoff within which no two items lie, which is most often one in the wrong unit. */
static inline void pt_warn_of_small_cutoff(const pt_job *job, const char *key, double cutoff) {
    pt_warn("every %s is alone within \"%s\", which is %g%s", job->task == PT_TASK_RMSD ? "frame" : "item", key, cutoff,
            job->task == PT_TASK_RMSD ? " angstrom; a cutoff in nm must be multiplied by 10" : "; raise it");
}

/* These refuse, from the inputs' shapes alone, settings that cannot work. They are not collective. */
pt_status pt_tune_check(const pt_problem *problem, const pt_job *job, pt_error *err);
pt_status pt_neighbors_check(const pt_problem *problem, const pt_job *job, pt_error *err);
pt_status pt_clusters_check(const pt_problem *problem, const pt_job *job, pt_error *err);
pt_status pt_map_check(const pt_problem *problem, const pt_job *job, pt_error *err);

/* Between the task's `survey` and its `prepare`: replaces /channels/weight. */
pt_status pt_tune_run(const pt_task *task, pt_problem *problem, const pt_context *context, pt_error *err);

/* After `prepare`. */
pt_status pt_neighbors_run(const pt_problem *problem, const pt_context *context, pt_error *err);
pt_status pt_clusters_run(const pt_problem *problem, const pt_context *context, pt_error *err);
pt_status pt_map_run(const pt_problem *problem, const pt_context *context, pt_error *err);

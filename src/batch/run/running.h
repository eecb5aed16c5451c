/* A job while it runs. */
#pragma once

#include "batch/job/job.h"
#include "batch/readers/loading.h"
#include "batch/store/matrix_sink.h"
#include "core/engine/checkpoint.h"
#include "core/measures/problem.h"
#include "core/team/mpi.h"

/* The last is the time from start to end. The others overlap. */
typedef enum {
    PT_STAGE_READING,
    PT_STAGE_PREPARING,
    PT_STAGE_COMPUTING,
    PT_STAGE_COPYING,
    PT_STAGE_ANALYSING,
    PT_STAGE_WRITING,
    PT_STAGE_CHECKPOINTING,
    PT_STAGE_TOTAL,
    PT_STAGES
} pt_stage;

/* What the partial file holds of this job. */
typedef enum {
    PT_SAVED_NOTHING,
    PT_SAVED_DATASETS, /* each save replaces the file */
    PT_SAVED_LAYOUT    /* the datasets are final, and the file stays: only tiles are still to come */
} pt_saved;

typedef struct {
    const char *name; /* "train", "test" or "rmsd" */
    pt_view rows, columns;
    bool symmetric;
    bool has_best_permutation;
    int64_t gradient_atoms; /* 0 without gradients */
    pt_destinations destinations;
} pt_matrix;

typedef struct {
    pt_run_options options;
    pt_mpi_team ranks;
    const pt_team *team;
    pt_job job;
    pt_session session;

    /* Set by the task when it opens. */
    void *inputs;
    pt_problem *problem;
    pt_matrix matrices[2];
    size_t matrix_count;

    pt_output output;
    /* A resumed job finds here, on every rank, what it had saved. Rank 0's datasets are the ones that are written. */
    pt_datasets datasets;
    pt_datasets reused; /* of the job's `reuse` file */
    pt_need held;       /* by those two */
    pt_checkpoint_store store;
    char scope[32]; /* comes before the names of the core's checkpoints */
    pt_saved saved;
    uint64_t given_checksum; /* of the datasets that repeat the inputs */

    double start_s, saved_s;
    double seconds[PT_STAGES];         /* this rank's, outside the engine */
    double earlier_seconds[PT_STAGES]; /* of the runs that this one resumes */
} pt_running;

/* The attributes by which a later run knows a result. */
#define PT_SETTINGS_HASH "/@settings_hash"
#define PT_JOB_FOLDER "/@job_folder"
#define PT_ITEMS_HASH "/@items_hash"
#define PT_FINGERPRINT "/@fingerprint"         /* absent from the partial file of a run that stopped while reading */
#define PT_SPARSE_CHANNELS "/@sparse_channels" /* a 0 or 1 for each; absent if all are held dense */
#define PT_TILE "/@tile"
#define PT_STEP PT_STATE "/step" /* the step in hand, in a partial file that is not laid out yet */

/* The core takes 0 for the default, where a job has its defaults filled in. */
static inline double pt_as_option(double value) { return value == 0 ? PT_ZERO : value; }

/* Brings the pool's count of the datasets up to date. */
void pt_count_datasets(pt_running *run);

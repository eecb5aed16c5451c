/* A job while it runs, and the pieces that run.c puts in order. */
#pragma once

#include "batch/run/stamps.h"
#include "batch/store/matrix_sink.h"
#include "core/measures/problem.h"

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
    PT_SAVED_RECORDS, /* each save replaces the file */
    PT_SAVED_LAYOUT   /* the datasets are final, and the file stays: only tiles are still to come */
} pt_saved;

typedef struct {
    pt_run_options options;
    pt_team team;
    pt_job job;
    pt_stamp *stamps; /* on one rank of each node */
    const pt_task *task;
    pt_problem *problem;
    pt_context context;

    pt_output output;
    pt_destinations destinations[2]; /* of each matrix */
    pt_datasets datasets, reused;
    pt_saved saved;

    double start_s, saved_s;
    double seconds[PT_STAGES];         /* this rank's, outside the engine */
    double earlier_seconds[PT_STAGES]; /* of the runs that this one resumes */
} pt_running;

/* The attributes by which a later run knows a result. */
#define PT_SETTINGS_HASH "/@settings_hash"
#define PT_JOB_FOLDER "/@job_folder"
#define PT_ITEMS_HASH "/@items_hash"
#define PT_FINGERPRINT "/@fingerprint" /* absent from the partial file of a run that stopped while reading */
#define PT_TILE "/@tile"
#define PT_STEP PT_STATE "/step" /* the step in hand, in a partial file that is not laid out yet */

/* ---- sizing.c: what follows from the inputs' shapes. Not collective. ---- */

/* Sets the context's tile and the output's datasets, and refuses a tile that the file cannot hold. */
pt_status pt_size_output(pt_running *run, int64_t tile, pt_error *err);

/* The matrix's pass in the tile that the engine computes, and whether any of it is stored. */
pt_pass pt_matrix_pass(const pt_running *run, size_t matrix);
bool pt_matrix_is_stored(const pt_running *run, size_t matrix);

double pt_items_bytes(const pt_problem *problem);

/* Refuses a host budget that no back end could work in, and else gives the part of it that the items may take. */
pt_status pt_share_budget(const pt_running *run, size_t *items_bytes, pt_error *err);

void pt_print_dry_run(const pt_running *run);

/* ---- sameness.c: refusing ranks that do not see the same job. Collective. ---- */

pt_status pt_check_same_options(const pt_running *run, pt_error *err);
pt_status pt_check_same_inputs(const pt_running *run, pt_error *err);
pt_status pt_check_same_output(const pt_running *run, pt_error *err); /* once rank 0 holds its lock */

/* ---- earlier.c: results of earlier runs. Collective. ---- */

/* Refuses to replace what another job left at the output: by its settings alone, until the datasets hold this job's
 * fingerprint. With that, finds out whether the job is `complete`, or else takes up its partial file. */
pt_status pt_meet_earlier_runs(pt_running *run, bool *complete, pt_error *err);

/* Not collective. Refuses a `reuse` file that is no complete result. */
pt_status pt_check_reusable(const char *path, pt_error *err);

/* Reads the job's `reuse` file, once the datasets hold the items' hash. */
pt_status pt_read_reused(pt_running *run, pt_error *err);

/* ---- provenance.c: the file's attributes ---- */

pt_status pt_record_job(pt_running *run, pt_error *err);
pt_status pt_record_inputs(pt_running *run, pt_error *err);
pt_status pt_record_fingerprint(pt_running *run, uint64_t given_checksum, pt_error *err);
pt_status pt_record_devices(pt_running *run, pt_error *err); /* collective */

/* ---- saving.c. Collective. ---- */

/* The context's `save`. */
pt_status pt_save_records(void *self, pt_error *err);

/* Makes sure that a stopped job leaves a partial file, even one with no work in it, and words the stop's message. */
void pt_report_stop(pt_running *run, pt_error *err);

/* Lays out the file, stores the matrices, and gives the file its name. */
pt_status pt_store_result(pt_running *run, pt_error *err);

/* ---- preview.c. Collective. ---- */

enum { PT_PREVIEW_SIDE = 1024 };

pt_status pt_preview_run(const pt_problem *problem, const pt_context *context, pt_error *err);

/* ---- times.c ---- */

/* This rank's time in the engine so far. */
double pt_engine_seconds(const pt_running *run);

/* Collective. Puts the slowest rank's time in each stage, with that of earlier runs, in the datasets. */
pt_status pt_record_times(pt_running *run, pt_error *err);

/* Collective. */
void pt_note_times(const pt_running *run);

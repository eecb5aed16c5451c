/* Getting a job's work onto the disk. Collective. */
#pragma once

#include "batch/run/running.h"

/* Keeps the core's checkpoints in the partial file, under PT_STATE and the run's `scope`. */
pt_checkpoint_store pt_checkpoint_store_of(pt_running *run);

/* Makes sure that a stopped job leaves a partial file, even one with no work in it, and words the stop's message. */
void pt_report_stop(pt_running *run, pt_error *err);

/* Lays out the file, stores the matrices, and gives the file its name. */
pt_status pt_store_result(pt_running *run, pt_error *err);

/* Where a job's time went. */
#pragma once

#include "batch/run/running.h"

/* This rank's time in the engine so far. */
double pt_engine_seconds(const pt_running *run);

/* Collective. Puts the slowest rank's time in each stage, with that of earlier runs, in the datasets. */
pt_status pt_record_times(pt_running *run, pt_error *err);

/* Collective. */
void pt_note_times(const pt_running *run);

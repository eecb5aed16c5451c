/* What a job will take, from its inputs' shapes. A run and a dry run both go by this. Not collective. */
#pragma once

#include "batch/run/running.h"

typedef struct {
    double items_bytes;
    double items_share_bytes; /* of the budget; sets of items that do not fit in it go to a scratch file */
    double results_bytes;     /* the least that all but the matrices take, in memory and in the file */
    double peak_bytes;        /* of a rank's host memory */
} pt_forecast;

/* For a rank on a GPU, or on a CPU. It refuses what the shapes rule out there, and even then gives the figures. */
pt_status pt_forecast_of(pt_running *run, bool on_gpu, pt_forecast *forecast, pt_error *err);

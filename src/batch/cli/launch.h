/* Starting and ending this process as a rank of a job. Only `run` does. */
#pragma once

#include "core/base/error.h"

/* Starts MPI, after seeing to it that SIGUSR1, SIGTERM and SIGINT stop the job in good order. */
pt_status pt_launch_start(pt_error *err);

/* These two also serve a process that has not started MPI. */
bool pt_launch_speaks(void); /* whether it is the one that reports the job's error */
void pt_launch_end(void);

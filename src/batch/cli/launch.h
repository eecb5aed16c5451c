/* Starting and ending this process as a rank of a job. Only `run` and `doctor` do. */
#pragma once

#include "core/base/monitor.h"

/* Starts MPI, after seeing to it that SIGUSR1, SIGTERM and SIGINT stop the job in good order. */
pt_status pt_launch_start(pt_error *err);

/* Warns if the tasks of a Slurm step have not found each other. */
void pt_launch_check_world(const pt_monitor *monitor);

/* These two also serve a process that has not started MPI. */
bool pt_launch_speaks(void); /* whether it is the one that reports the job's error */
void pt_launch_end(void);

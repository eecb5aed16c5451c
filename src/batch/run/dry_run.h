/* `--dry-run`: what a job would do. */
#pragma once

#include "batch/run/running.h"

pt_status pt_dry_run(pt_running *run, pt_error *err);

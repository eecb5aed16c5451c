/* Refusing ranks that do not see the same job. Collective. */
#pragma once

#include "batch/run/running.h"

pt_status pt_check_same_options(const pt_running *run, pt_error *err);
pt_status pt_check_same_inputs(const pt_running *run, pt_error *err);

/* Comes once rank 0 holds the lock. */
pt_status pt_check_same_output(const pt_team *team, const pt_output *output, pt_error *err);

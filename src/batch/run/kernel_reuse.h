/* Whether a kernel job can reuse an earlier result. */
#pragma once

#include "batch/readers/features.h"
#include "batch/run/running.h"

/* Collective. Refuses one of another kernel, or of other training items. */
pt_status pt_check_reused_kernel(const pt_running *run, const pt_features *features, pt_error *err);

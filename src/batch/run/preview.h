/* /preview, for a result that stores no matrix. */
#pragma once

#include "batch/run/running.h"

enum { PT_PREVIEW_SIDE = 1024 };

/* Collective. */
pt_status pt_preview_run(pt_running *run, pt_error *err);

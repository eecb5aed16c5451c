/* The process-wide request to stop in good order, from a signal or a time limit. */
#pragma once

#include "core/base/error.h"

#include <stdbool.h>

void pt_stop_request(void); /* safe in a signal handler */
bool pt_stop_requested(void);

/* A job is also due to stop once pt_now_s() passes this. 0 means never. */
void pt_stop_set_deadline(double deadline_s);
bool pt_stop_due(void);

/* For a step that saves nothing: fails with PT_STOPPED if it should be given up. The deadline counts only after
 * pt_stop_note_saved(), or a step that is longer than the time limit would end no run. Thread-safe. */
pt_status pt_stop_check_unsaved(const char *step, pt_error *err);
void pt_stop_note_saved(void); /* this run has saved work that the next will not repeat */

/* Forgets all of the above, when a job has ended. */
void pt_stop_reset(void);

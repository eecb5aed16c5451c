/* Whoever watches the work: it hears notes, warnings and progress, and may ask for a stop. */
#pragma once

#include "core/base/error.h"
#include "pairtile/session.h"

#include <stdatomic.h>

/* Start it as {0}, with any callbacks. */
typedef struct {
    pt_callbacks callbacks;
    atomic_bool stop_requested; /* which a signal handler may set */
    double deadline_s;          /* the work is also due to stop once pt_now_s() passes this; 0 for never */
    bool has_saved;             /* this run has saved work that the next will not repeat */
    double asked_s;             /* when the `stop` callback was last called */
} pt_monitor;

__attribute__((format(printf, 3, 4))) void pt_tell(const pt_monitor *monitor, pt_severity severity, const char *format,
                                                   ...);

/* Whether the work should be saved and ended. These two may be called inside a parallel region. */
bool pt_stop_due(pt_monitor *monitor);

/* For a step that saves nothing: fails with PT_STOPPED if it should be given up. The deadline counts only once
 * something has been saved, or a step that is longer than the time limit would end no run. */
pt_status pt_stop_check(pt_monitor *monitor, const char *step, pt_error *err);

/* Short work reports nothing, and nor does work whose label is NULL. */
typedef struct {
    const pt_monitor *monitor;
    pt_progress_report report;
    double done_at_start, start_s, reported_s;
} pt_progress;

pt_progress pt_progress_start(const pt_monitor *monitor, const char *label, const char *unit, double done,
                              double total);
void pt_progress_update(pt_progress *progress, double done);
void pt_progress_finish(pt_progress *progress, double done);

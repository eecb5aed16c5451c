/* Whoever watches the work. */
#include "core/base/monitor.h"

#include "core/base/clock.h"
#include "core/base/utf8.h"

#include <omp.h>
#include <stdarg.h>
#include <stdio.h>

static const double SECONDS_A_QUESTION = 0.05, SECONDS_A_REPORT = 0.2;

void pt_tell(const pt_monitor *monitor, pt_severity severity, const char *format, ...) {
    if (!monitor->callbacks.message) return;
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    monitor->callbacks.message(monitor->callbacks.user, severity, pt_escape(text).text);
}

/* Thread 0 of a parallel region is the one that started it. */
static bool is_requested(pt_monitor *monitor) {
    if (monitor->callbacks.stop && omp_get_thread_num() == 0 && !monitor->stop_requested &&
        pt_now_s() - monitor->asked_s >= SECONDS_A_QUESTION) {
        monitor->stop_requested = monitor->callbacks.stop(monitor->callbacks.user);
        monitor->asked_s = pt_now_s();
    }
    return monitor->stop_requested;
}

bool pt_stop_due(pt_monitor *monitor) {
    return is_requested(monitor) || (monitor->deadline_s > 0 && pt_now_s() >= monitor->deadline_s);
}

pt_status pt_stop_check(pt_monitor *monitor, const char *step, pt_error *err) {
    if (monitor->has_saved ? pt_stop_due(monitor) : is_requested(monitor))
        pt_error_set(err, PT_STOPPED, "stopped at the %s", step);
    return err->status;
}

pt_progress pt_progress_start(const pt_monitor *monitor, const char *label, const char *unit, double done,
                              double total) {
    const double now_s = pt_now_s();
    return (pt_progress){.monitor = monitor,
                         .report = {.label = label, .unit = unit, .total = total, .detail = ""},
                         .done_at_start = done,
                         .start_s = now_s,
                         .reported_s = now_s};
}

static void report(pt_progress *progress, double done) {
    const pt_callbacks *callbacks = &progress->monitor->callbacks;
    progress->reported_s = pt_now_s();
    progress->report.done = done;
    progress->report.rate = (done - progress->done_at_start) / (progress->reported_s - progress->start_s);
    callbacks->progress(callbacks->user, &progress->report);
}

void pt_progress_update(pt_progress *progress, double done) {
    if (progress->report.label && progress->monitor->callbacks.progress && done < progress->report.total &&
        pt_now_s() - progress->reported_s >= SECONDS_A_REPORT)
        report(progress, done);
}

void pt_progress_finish(pt_progress *progress, double done) {
    progress->report.finished = true;
    if (progress->reported_s > progress->start_s) report(progress, done);
}

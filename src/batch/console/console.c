/* Notes, warnings and progress, on stderr: a bar on a terminal, and a line every few seconds in a log. */
#include "batch/console/console.h"

#include "core/base/clock.h"
#include "core/base/units.h"

#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 24 };

static pt_log_level log_level = PT_LOG_ALL;
static bool bar_on_screen;

/* Of the work in hand. */
static struct {
    double start_s, shown_s;
    bool begun, shown;
} work;

void pt_log_set_level(pt_log_level level) { log_level = level; }

/* One write a line, so that a launcher never interleaves it with another's. */
static void print_message(void *user, pt_severity severity, const char *text) {
    (void)user;
    if (log_level < (severity == PT_WARNING ? PT_LOG_WARNINGS : PT_LOG_ALL)) return;
    fprintf(stderr, "%spairtile: %s%s\n", bar_on_screen ? "\r\033[K" : "", severity == PT_WARNING ? "warning: " : "",
            text);
    bar_on_screen = false;
}

static void show(const pt_progress_report *report, bool as_bar) {
    work.shown_s = pt_now_s();
    work.shown = true;
    const double share = report->total > 0 ? report->done / report->total : 1;
    char status[192];
    snprintf(status, sizeof status, "%3d%%, %s %s/s, %s left%s%s", (int)(100 * share), pt_show_count(report->rate).text,
             report->unit, report->rate > 0 ? pt_show_seconds((report->total - report->done) / report->rate).text : "?",
             *report->detail ? ", " : "", report->detail);
    if (!as_bar) {
        pt_note("%s: %s", report->label, status);
        return;
    }
    char bar[BAR_WIDTH + 1] = {0};
    for (int i = 0; i < BAR_WIDTH; i++) bar[i] = i < share * BAR_WIDTH ? '#' : '.';
    fprintf(stderr, "\r\033[K%s [%s] %s", report->label, bar, status);
    bar_on_screen = true;
}

static void print_progress(void *user, const pt_progress_report *report) {
    (void)user;
    if (log_level < PT_LOG_ALL) return;
    const double now_s = pt_now_s();
    if (!work.begun) work.start_s = work.shown_s = now_s;
    work.begun = true;
    if (report->finished) {
        if (work.shown) show(report, false);
        work.begun = work.shown = false;
    } else if (isatty(STDERR_FILENO)) {
        show(report, true);
    } else if (now_s - work.shown_s >= 1.8 + (now_s - work.start_s) / 50) { /* a day's run leaves a few hundred */
        show(report, false);
    }
}

pt_monitor pt_console = {.callbacks = {.message = print_message, .progress = print_progress}};

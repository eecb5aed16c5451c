/* Notes, warnings and progress, on stderr. */
#include "core/base/log.h"

#include "core/base/clock.h"
#include "core/base/units.h"
#include "core/base/utf8.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 24 };

static pt_log_level log_level = PT_LOG_ALL;
static bool bar_on_screen;

void pt_log_set_level(pt_log_level level) { log_level = level; }

/* One write a line, so that a launcher never interleaves it with another's. */
static void print_line(const char *prefix, const char *format, va_list arguments) {
    char text[2048];
    vsnprintf(text, sizeof text, format, arguments);
    fprintf(stderr, "%spairtile: %s%s\n", bar_on_screen ? "\r\033[K" : "", prefix, pt_escape(text).text);
    bar_on_screen = false;
}

void pt_note(const char *format, ...) {
    if (log_level < PT_LOG_ALL) return;
    va_list arguments;
    va_start(arguments, format);
    print_line("", format, arguments);
    va_end(arguments);
}

void pt_warn(const char *format, ...) {
    if (log_level < PT_LOG_WARNINGS) return;
    va_list arguments;
    va_start(arguments, format);
    print_line("warning: ", format, arguments);
    va_end(arguments);
}

pt_progress pt_progress_start(const char *label, const char *unit, double done, double total) {
    const double now_s = pt_now_s();
    return (pt_progress){
        .label = label, .unit = unit, .total = total, .done_at_start = done, .start_s = now_s, .shown_s = now_s};
}

static void show(pt_progress *progress, double done, bool as_bar) {
    progress->shown_s = pt_now_s();
    progress->shown = true;
    const double share = progress->total > 0 ? done / progress->total : 1;
    const double rate = (done - progress->done_at_start) / (progress->shown_s - progress->start_s);
    char status[128];
    snprintf(status, sizeof status, "%3d%%, %s %s/s, %s left", (int)(100 * share), pt_show_count(rate).text,
             progress->unit, rate > 0 ? pt_show_seconds((progress->total - done) / rate).text : "?");
    if (!as_bar) {
        pt_note("%s: %s", progress->label, status);
        return;
    }
    char bar[BAR_WIDTH + 1] = {0};
    for (int i = 0; i < BAR_WIDTH; i++) bar[i] = i < share * BAR_WIDTH ? '#' : '.';
    fprintf(stderr, "\r\033[K%s [%s] %s", progress->label, bar, status);
    bar_on_screen = true;
}

void pt_progress_update(pt_progress *progress, double done) {
    if (!progress->label || log_level < PT_LOG_ALL || done >= progress->total) return; /* the end is finish's to show */
    const double now_s = pt_now_s(), quiet_s = now_s - progress->shown_s;
    if (quiet_s < 0.2) return;
    /* A log's lines thin out as the pass goes on, so that a day's run leaves a few hundred. */
    if (isatty(STDERR_FILENO))
        show(progress, done, true);
    else if (quiet_s >= 2 + (now_s - progress->start_s) / 50)
        show(progress, done, false);
}

void pt_progress_finish(pt_progress *progress, double done) {
    if (progress->shown) show(progress, done, false);
}

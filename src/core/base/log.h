/* Notes, warnings and progress, on stderr. One rank of a job speaks; the others are silent. */
#pragma once

#include <stdbool.h>

typedef enum { PT_LOG_NOTHING, PT_LOG_WARNINGS, PT_LOG_ALL } pt_log_level;

void pt_log_set_level(pt_log_level level); /* PT_LOG_ALL until set */

__attribute__((format(printf, 1, 2))) void pt_note(const char *format, ...);
__attribute__((format(printf, 1, 2))) void pt_warn(const char *format, ...);

/* A bar on a terminal, and a line every few seconds in a log. Short work shows nothing. */
typedef struct {
    const char *label, *unit; /* a NULL label shows nothing */
    double total, done_at_start, start_s, shown_s;
    bool shown;
} pt_progress;

pt_progress pt_progress_start(const char *label, const char *unit, double done, double total);
void pt_progress_update(pt_progress *progress, double done);
void pt_progress_finish(pt_progress *progress, double done);

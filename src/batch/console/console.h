/* The program's monitor: notes, warnings and progress on stderr, and the request to stop. One rank of a job speaks. */
#pragma once

#include "core/base/monitor.h"

extern pt_monitor pt_console;

typedef enum { PT_LOG_NOTHING, PT_LOG_WARNINGS, PT_LOG_ALL } pt_log_level;

void pt_log_set_level(pt_log_level level); /* PT_LOG_ALL until set */

#define pt_note(...) pt_tell(&pt_console, PT_NOTE, __VA_ARGS__)
#define pt_warn(...) pt_tell(&pt_console, PT_WARNING, __VA_ARGS__)

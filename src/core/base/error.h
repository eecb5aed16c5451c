/* Reporting a failure. A message names the file, the place and the fix; only main() prints it. */
#pragma once

#include "core/base/linkage.h"
#include "pairtile/status.h"

PT_BEGIN_C

/* Records a failure, unless `err` already holds one: the first cause is the one to report. */
__attribute__((format(printf, 3, 4))) void pt_error_set(pt_error *err, pt_status status, const char *format, ...);

/* Records a failure and yields its status. A macro, so that static analysis sees that the result is not PT_OK. */
#define pt_fail(err, status, ...) (pt_error_set(err, status, __VA_ARGS__), (pt_status)(status))

/* Returns from a function, whose error is `err`, if a step fails. For functions that have nothing to clean up. */
#define PT_TRY(step)                                                                                                   \
    do {                                                                                                               \
        const pt_status step_status = (step);                                                                          \
        if (step_status) return step_status;                                                                           \
    } while (0)

PT_END_C

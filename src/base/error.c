/* Reporting a failure. */
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void pt_error_set(pt_error *err, pt_status status, const char *format, ...) {
    if (err->status) return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    err->status = status;
}

/* Reporting a failure. */
#include "core/base/error.h"

#include "core/base/utf8.h"

#include <stdarg.h>
#include <stdio.h>

void pt_error_set(pt_error *err, pt_status status, const char *format, ...) {
    if (err->status) return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    snprintf(err->message, sizeof err->message, "%.*s", (int)sizeof err->message - 1, pt_escape(err->message).text);
    pt_utf8_repair(err->message); /* it may end inside a character */
    err->status = status;
}

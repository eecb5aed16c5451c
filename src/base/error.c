/* Reporting a failure. */
#include "base/error.h"

#include "base/utf8.h"

#include <stdarg.h>
#include <stdio.h>

void pt_error_set(pt_error *err, pt_status status, const char *format, ...) {
    if (err->status) return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    pt_utf8_mend(err->message); /* it may quote a file, or end inside a character */
    err->status = status;
}

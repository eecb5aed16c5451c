/* Decimal numbers in text, correctly rounded, whatever the locale. */
#pragma once

#include "core/base/linkage.h"

#include <stdbool.h>
#include <string.h>

PT_BEGIN_C

/* Parses the number at the start of `text`, whose decimal mark is `decimal`, and returns where it ends; NULL if there
 * is none. `end` is the text's zero byte. "nan", "inf" and Fortran's 0.5000D+01 and 0.3140-114 are numbers here. */
const char *pt_number_parse_before(const char *text, const char *end, char decimal, double *value);

/* The same for a short text, whose end is not known. */
static inline const char *pt_number_parse(const char *text, char decimal, double *value) {
    return pt_number_parse_before(text, text + strlen(text), decimal, value);
}

/* Whether all of `text` is one number. */
static inline bool pt_number_is(const char *text, char decimal, double *value) {
    const char *end = pt_number_parse(text, decimal, value);
    return end && !*end;
}

PT_END_C

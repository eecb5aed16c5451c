/* Decimal numbers in text, correctly rounded, whatever the locale. */
#pragma once

#include <stdbool.h>

/* Parses the number at the start of `text`, whose decimal mark is `decimal`, and returns where it ends; NULL if there
 * is none. "nan" and "inf" are numbers here. */
const char *pt_number_parse(const char *text, char decimal, double *value);

/* Whether all of `text` is one number. */
static inline bool pt_number_is(const char *text, char decimal, double *value) {
    const char *end = pt_number_parse(text, decimal, value);
    return end && !*end;
}

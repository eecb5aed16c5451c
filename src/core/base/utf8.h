/* Text that came from a user's file: keeping it valid, and ordering it. */
#pragma once

#include <stdbool.h>

/* Replaces each byte that is not valid UTF-8 with '?', and returns whether there was any. */
bool pt_utf8_repair(char *text);

/* Text that is safe to print: one line, with control characters written as JSON writes them. What is too long is cut.
 * The text lives until the end of the calling expression. */
typedef struct {
    char text[2048];
} pt_escaped;

pt_escaped pt_escape(const char *text);

/* Orders an array of strings by code point, for qsort() and bsearch(). */
int pt_utf8_compare(const void *a, const void *b);

/* The members of a zip archive, stored or deflated, as NumPy writes them. */
#pragma once

#include "core/base/error.h"

#include <stdio.h>

/* A stream of the member's bytes, which the caller closes. It fails as it reaches their end if they do not match their
 * checksum. Without such a member it is NULL, and `err` stays clear. `bytes` is no more than the archive could hold. */
FILE *pt_zip_open_member(const char *path, const char *name, int64_t *bytes, pt_error *err);

/* Files in formats that are not read, and how to convert them. */
#pragma once

#include "core/base/error.h"

/* Whether a zip archive lists what SciPy saves of a sparse matrix, or has lost its list. */
bool pt_may_be_scipy_archive(const char *path);

/* Refuses the file if its first `count` bytes, unpacked and followed by a zero byte, show such a format. */
pt_status pt_refuse_foreign_format(const char *path, const char *head, size_t count, pt_error *err);

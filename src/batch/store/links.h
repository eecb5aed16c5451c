/* Writing through a symbolic link. */
#pragma once

#include "core/base/error.h"

/* The file that `path` stands for, which need not exist yet. Renaming onto that keeps the link. The caller frees it. */
char *pt_follow_links(const char *path, pt_error *err);

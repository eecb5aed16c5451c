/* Noticing an input that changes while it is read, which would mix its old contents with its new. A process runs one
 * job at a time, and so has one set of stamps. Nothing here is collective. */
#pragma once

#include "core/base/error.h"

/* Notes what the file system says of a file, before its contents are read. A file keeps its first stamp. Threads may
 * call this. */
pt_status pt_stamp_file(const char *path, pt_error *err);

/* Refuses a stamped file that has changed. That replaces an error of reading in `err`, as the change is the likely
 * cause. With `may_grow`, a file that was only appended to gets a warning. */
pt_status pt_stamps_check(bool may_grow, pt_error *err);

void pt_stamps_forget(void);

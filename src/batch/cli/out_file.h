/* A file that a command writes. It takes its name only when it is whole, and until then an older one stays. */
#pragma once

#include "core/base/error.h"

#include <stdio.h>

typedef struct {
    FILE *stream;
    const char *path;
    char *target, *draft; /* NULL for the standard output, a pipe or a device, which are written as they are */
} pt_out_file;

/* The path "-" is the standard output. `input`, which the command reads, is refused. One is open at a time.
 * On failure too, close the file. */
pt_status pt_out_file_open(pt_out_file *out, const char *path, const char *input, pt_error *err);

/* Refuses a path that is the file `input`, for a command that has more inputs than one. */
pt_status pt_out_file_spare(const char *path, const char *input, pt_error *err);

pt_status pt_out_file_write(pt_out_file *out, const void *data, size_t bytes, pt_error *err);

/* Keeps the file unless `err` holds a failure or a write to its stream has failed. Safe on a zeroed struct. */
pt_status pt_out_file_close(pt_out_file *out, pt_error *err);

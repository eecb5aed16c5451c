/* What the commands that read results share. */
#pragma once

#include "batch/store/reader.h"

/* Refuses a partial file, and says so too where only `path`.partial exists. On failure too, close the file. */
pt_status pt_open_complete_result(const char *path, pt_result_file *file, pt_error *err);

/* `path`.partial, which the caller frees, if there is that but no `path`; else NULL. */
char *pt_partial_in_place_of(const char *path, pt_error *err);

/* "3 x 4", or "scalar". */
typedef struct {
    char text[72];
} pt_shape_text;

pt_shape_text pt_show_shape(int axes, const int64_t *shape);

/* Reading a caller's options. */
#pragma once

#include "core/base/array.h"

/* Copies a struct that starts with its size into this version's, which is zeroed first. `given` may be NULL. */
pt_status pt_options_copy(void *options, size_t bytes, const void *given, const char *name, pt_error *err);

/* Replaces 0 by the default and PT_ZERO by 0, and refuses what then lies outside `least` … `most`. */
pt_status pt_option_real(double *value, const char *name, double preset, double least, double most, pt_error *err);
pt_status pt_option_integer(int64_t *value, const char *name, int64_t preset, int64_t least, int64_t most,
                            pt_error *err);

pt_status pt_require(const void *argument, const char *name, pt_error *err); /* refuses NULL */

/* Refuses all but a vector of this length, in host memory and with no gaps. */
pt_status pt_require_list(const pt_array *list, const char *name, int64_t length, pt_error *err);

/* Sets a caller's pointer to NULL, as it is to be on failure. `output` is its address. */
pt_status pt_result_clear(void *output, const char *name, pt_error *err);

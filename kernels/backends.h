/* Finding a back end by name. */
#pragma once

#include "kernels/backend.h"

/* "reference", "cpu" or "cuda". The last is a module, loaded by the first call that names it. */
pt_status pt_backend_find(const char *name, const pt_backend **backend, pt_error *err);

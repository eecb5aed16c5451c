/* What `info` says of a result. */
#pragma once

#include "core/base/error.h"

#include <cjson/cJSON.h>

/* Adds to `facts` a complete or partial result's progress, shapes, settings, provenance and times. */
pt_status pt_result_describe(const char *path, cJSON *facts, pt_error *err);

/* What `info` says of a result's SVM. */
#pragma once

#include "batch/store/reader.h"

#include <cjson/cJSON.h>

/* Adds "svm" to the facts, if the result has a model. */
pt_status pt_svm_describe(const pt_result_file *file, cJSON *facts, pt_error *err);

/* Shorthand for the tables of keys. The order of their rows is part of the settings hash, and so of the result's
 * format. */
#pragma once

#include "batch/job/rules.h"
#include "batch/job/types.h"
#include "core/base/sizes.h"

#include <math.h>

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define ROWS(rows) .fields = (rows), .count = PT_COUNT_OF(rows)
#define POSITIVE .above_min = true, .max = INFINITY
#define ANY_NUMBER .min = -INFINITY, .max = INFINITY
#define KERNEL_JOBS .only = {"task", WORDS("kernel")}
#define RMSD_JOBS .only = {"task", WORDS("rmsd")}
#define TEXT_TABLES .only = {"format", WORDS("auto", "csv", "tsv")}

/* The key, its type, and the member of OWNER that takes its value. */
#define KEY(name, kind, member) .key = (name), .type = &pt_##kind##_type, .offset = offsetof(OWNER, member)

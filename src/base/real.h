/* Arrays whose floating-point type is chosen at run time. */
#pragma once

#include "base/linkage.h"

#include <stddef.h>
#include <stdint.h>

typedef enum { PT_FLOAT32, PT_FLOAT64 } pt_precision;

PT_SHARED size_t pt_real_bytes(pt_precision precision) { return precision == PT_FLOAT64 ? 8 : 4; }

/* The largest relative error of one rounding. */
PT_SHARED double pt_real_roundoff(pt_precision precision) { return precision == PT_FLOAT64 ? 0x1p-53 : 0x1p-24; }

PT_SHARED double pt_real_get(pt_precision precision, const void *array, int64_t i) {
    return precision == PT_FLOAT64 ? ((const double *)array)[i] : ((const float *)array)[i];
}

PT_SHARED void pt_real_set(pt_precision precision, void *array, int64_t i, double value) {
    if (precision == PT_FLOAT64)
        ((double *)array)[i] = value;
    else
        ((float *)array)[i] = (float)value;
}

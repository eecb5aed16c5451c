/* Arrays whose floating-point type is chosen at run time. */
#pragma once

#include "core/base/array.h"

#include <stddef.h>
#include <stdint.h>

PT_SHARED size_t pt_real_bytes(pt_type precision) { return precision == PT_FLOAT64 ? 8 : 4; }

/* The largest relative error of one rounding. */
PT_SHARED double pt_real_roundoff(pt_type precision) { return precision == PT_FLOAT64 ? 0x1p-53 : 0x1p-24; }

PT_SHARED double pt_real_get(pt_type precision, const void *array, int64_t i) {
    return precision == PT_FLOAT64 ? ((const double *)array)[i] : ((const float *)array)[i];
}

PT_SHARED void pt_real_set(pt_type precision, void *array, int64_t i, double value) {
    if (precision == PT_FLOAT64)
        ((double *)array)[i] = value;
    else
        ((float *)array)[i] = (float)value;
}

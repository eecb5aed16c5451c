/* Quantities as people read them. The text lives until the end of the calling expression. */
#pragma once

#include "core/base/linkage.h"

PT_BEGIN_C

typedef struct {
    char text[32];
} pt_shown;

pt_shown pt_show_bytes(double bytes);     /* "1.5 GiB" */
pt_shown pt_show_count(double count);     /* "12.3 M" */
pt_shown pt_show_seconds(double seconds); /* "4.2 s", "3m07s", "2h05m" */

PT_END_C

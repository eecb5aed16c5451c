/* Colours that readers with a colour vision deficiency can tell apart. */
#pragma once

#include <stdint.h>

typedef uint32_t pt_color; /* 0xRRGGBB, as in a cairo image */

enum { PT_WHITE = 0xffffff, PT_INK = 0x222222, PT_FAINT = 0xcccccc, PT_CATEGORY_COLORS = 10 };

/* For 0 … PT_CATEGORY_COLORS − 1. */
pt_color pt_color_of_category(int category);

/* From dark to light, evenly, as `value` goes from `low` to `high`. */
pt_color pt_color_of_value(double value, double low, double high);

/* A share 0 … 1 of the way from one colour to another. */
pt_color pt_color_mix(pt_color from, pt_color to, double share);

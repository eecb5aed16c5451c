/* Colours that readers with a colour vision deficiency can tell apart. */
#include "batch/cli/plot/palette.h"

#include "core/base/sizes.h"

#include <math.h>

/* Petroff's accessible sequence of ten (2021), with a green in place of its grey, which is the colour of noise. */
static const pt_color categories[PT_CATEGORY_COLORS] = {0x3f90da, 0xffa90e, 0xbd1f01, 0x2e9e5b, 0x832db6,
                                                        0xa96b59, 0xe76300, 0xb9ac70, 0x717581, 0x92dadd};

/* Even samples of viridis, by Smith, van der Walt and Firing. */
static const pt_color ramp[] = {0x440154, 0x48186a, 0x472d7b, 0x424086, 0x3b528b, 0x33638d,
                                0x2c728e, 0x26828e, 0x21918c, 0x1fa088, 0x28ae80, 0x3fbc73,
                                0x5ec962, 0x84d44b, 0xaddc30, 0xd8e219, 0xfde725};

pt_color pt_color_of_category(int category) { return categories[category]; }

pt_color pt_color_of_value(double value, double low, double high) {
    enum { STEPS = PT_COUNT_OF(ramp) - 1 };
    const double place = fmin(fmax((value - low) / (high - low), 0), 1) * STEPS;
    const int64_t below = pt_min((int64_t)place, STEPS - 1);
    return pt_color_mix(ramp[below], ramp[below + 1], place - (double)below);
}

pt_color pt_color_mix(pt_color from, pt_color to, double share) {
    pt_color mixed = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        const double a = from >> shift & 0xff, b = to >> shift & 0xff;
        mixed |= (pt_color)lrint(a + share * (b - a)) << shift;
    }
    return mixed;
}

/* Quantities as people read them. */
#include "core/base/units.h"

#include <stdio.h>

static pt_shown scaled(double value, double step, const char *const units[7]) {
    int unit = 0;
    for (; value >= step && unit < 6; unit++) value /= step;
    pt_shown shown;
    snprintf(shown.text, sizeof shown.text, "%.*f%s", unit > 0 && value < 100, value, units[unit]);
    return shown;
}

pt_shown pt_show_bytes(double bytes) {
    return scaled(bytes, 1024, (const char *const[]){" bytes", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"});
}

pt_shown pt_show_count(double count) {
    return scaled(count, 1000, (const char *const[]){"", " k", " M", " G", " T", " P", " E"});
}

pt_shown pt_show_seconds(double seconds) {
    pt_shown shown;
    const int whole = seconds < 1e9 ? (int)seconds : 1000000000;
    if (seconds < 60)
        snprintf(shown.text, sizeof shown.text, "%.*f s", seconds < 10 ? 2 : 1, seconds);
    else if (seconds < 3600)
        snprintf(shown.text, sizeof shown.text, "%dm%02ds", whole / 60, whole % 60);
    else
        snprintf(shown.text, sizeof shown.text, "%dh%02dm", whole / 3600, whole / 60 % 60);
    return shown;
}

/* Python's slices. */
#include "batch/job/job.h"
#include "core/base/sizes.h"

#include <stdlib.h>

bool pt_slice_parse(const char *text, pt_slice *slice) {
    int64_t parts[3] = {0, 0, 1};
    bool given[3] = {0};
    int count = 0;
    do {
        char *end;
        const int64_t value = strtoll(text, &end, 10);
        if (end != text) {
            parts[count] = pt_max(value, -INT64_MAX); /* so that it can be negated */
            given[count] = true;
        }
        text = end;
    } while (++count < 3 && *text == ':' && text++);
    if (*text || count < 2 || !parts[2]) return false;
    *slice = (pt_slice){parts[0], parts[1], parts[2], given[0], given[1]};
    return true;
}

static int64_t bound(int64_t index, int64_t length, int64_t lowest, int64_t highest) {
    return pt_min(pt_max(index < 0 ? index + length : index, lowest), highest);
}

pt_range pt_slice_apply(pt_slice slice, int64_t length) {
    const bool forward = slice.step > 0;
    const int64_t lowest = forward ? 0 : -1, highest = lowest + length;
    const int64_t first = slice.has_start ? bound(slice.start, length, lowest, highest) : forward ? lowest : highest;
    const int64_t stop = slice.has_stop ? bound(slice.stop, length, lowest, highest) : forward ? highest : lowest;
    const int64_t span = forward ? stop - first : first - stop;
    return (pt_range){first, slice.step, span > 0 ? (span - 1) / llabs(slice.step) + 1 : 0};
}

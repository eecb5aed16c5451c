/* What a result says about each of its items, as numbers to draw. */
#include "batch/cli/plot/item_datasets.h"

#include <math.h>

const pt_array *pt_datasets_numbers(const pt_datasets *datasets, const char *path, int64_t rows, int64_t columns) {
    const pt_array *array = pt_datasets_find(datasets, path);
    if (!array || array->type == PT_STRING || array->axes == 0 || array->shape[0] < 1) return NULL;
    return (rows == PT_ANY_ROWS || array->shape[0] == rows) && pt_array_count(array) == array->shape[0] * columns
               ? array
               : NULL;
}

/* Takes the largest unit in which the latest time is at least 2, unless a time is unknown or all are the same. */
static void use_time(pt_timeline *timeline, const pt_array *time) {
    double latest_ps = 0;
    bool varies = false;
    for (int64_t i = 0; i < time->shape[0]; i++) {
        const double time_ps = pt_array_number(time, i);
        if (!isfinite(time_ps)) return;
        varies |= time_ps != pt_array_number(time, 0);
        latest_ps = fmax(latest_ps, fabs(time_ps));
    }
    if (!varies) return;
    timeline->time = time;
    timeline->unit_ps = latest_ps >= 2e6 ? 1e6 : latest_ps >= 2e3 ? 1e3 : 1;
    timeline->label = latest_ps >= 2e6 ? "time (µs)" : latest_ps >= 2e3 ? "time (ns)" : "time (ps)";
}

pt_status pt_timeline_read(const pt_result_file *file, pt_datasets *datasets, pt_timeline *timeline, pt_error *err) {
    if (pt_result_file_datasets(file, "/frames", datasets, err) ||
        pt_result_file_datasets(file, "/time", datasets, err))
        return err->status;
    *timeline = (pt_timeline){.frames = pt_datasets_numbers(datasets, "/frames", PT_ANY_ROWS, 2), .label = "frame"};
    const pt_array *time = pt_datasets_numbers(datasets, "/time", pt_timeline_count(timeline), 1);
    if (time) use_time(timeline, time);
    return PT_OK;
}

int64_t pt_timeline_count(const pt_timeline *timeline) { return timeline->frames ? timeline->frames->shape[0] : 0; }

double pt_timeline_moment(const pt_timeline *timeline, int64_t item) {
    return timeline->time ? pt_array_number(timeline->time, item) / timeline->unit_ps
                          : pt_array_number(timeline->frames, 2 * item + 1);
}

double pt_timeline_trajectory(const pt_timeline *timeline, int64_t item) {
    return pt_array_number(timeline->frames, 2 * item);
}

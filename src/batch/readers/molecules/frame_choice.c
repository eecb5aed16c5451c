#include "batch/readers/molecules/frame_choice.h"

#include <inttypes.h>
#include <math.h>

/* Most files keep their times, or their step, in single precision. */
static const double time_rounding = 2e-7;

double pt_frame_time_ps(const pt_trajectory *trajectory, int64_t index, double timestep_ps) {
    const pt_frame_place place = pt_contents_place(&trajectory->contents, index);
    return timestep_ps > 0 ? (double)place.number * timestep_ps : place.time_ps;
}

/* The slack stays below the frames' spacing, however late in a run they lie. */
static bool is_in_time(const pt_frame_choice *choice, double time_ps, double spacing_ps) {
    const double slack = fmin(time_rounding * fabs(time_ps), fabs(spacing_ps) / 2);
    return time_ps + slack >= choice->start_ps && time_ps - slack <= choice->stop_ps;
}

/* Finds the frames between the two times, which must follow each other. */
static pt_status find_window(const pt_trajectory *trajectory, const pt_frame_choice *choice, double timestep_ps,
                             pt_range *window, pt_error *err) {
    *window = (pt_range){.step = 1};
    const int64_t last = trajectory->contents.frames - 1;
    if (last > 0 && pt_frame_time_ps(trajectory, 0, timestep_ps) == pt_frame_time_ps(trajectory, last, timestep_ps))
        return pt_fail(err, PT_EDATA,
                       "%s: its first and last frames have the same time; give a \"timestep\", or choose frames by "
                       "\"start\" and \"stop\"",
                       trajectory->path);
    double before_ps = NAN;
    for (int64_t i = 0; i < trajectory->contents.frames; i++) {
        const double time_ps = pt_frame_time_ps(trajectory, i, timestep_ps), spacing_ps = time_ps - before_ps;
        before_ps = time_ps;
        if (isnan(time_ps))
            return pt_fail(err, PT_EDATA,
                           "%s: frame %" PRId64 " has no time, which \"start_ps\" and \"stop_ps\" need; give a "
                           "\"timestep\"",
                           trajectory->path, i);
        if (!is_in_time(choice, time_ps, spacing_ps)) continue;
        if (window->count == 0) window->first = i;
        if (i != window->first + window->count++)
            return pt_fail(err, PT_EDATA,
                           "%s: its times do not keep rising, and come back to %g ps in frame %" PRId64
                           "; give a \"timestep\", or choose frames by \"start\" and \"stop\"",
                           trajectory->path, time_ps, i);
    }
    return PT_OK;
}

pt_status pt_choose_frames(const pt_trajectory *trajectory, const pt_frame_choice *choice, double timestep_ps,
                           pt_range *range, pt_error *err) {
    pt_range window = {.count = trajectory->contents.frames};
    if (choice->by_time) PT_TRY(find_window(trajectory, choice, timestep_ps, &window, err));
    *range = pt_slice_apply(choice->slice, window.count);
    range->first += window.first;
    return PT_OK;
}

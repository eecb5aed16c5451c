/* What is marked along one side of a matrix. */
#include "batch/cli/plot/ruler.h"

#include <math.h>

static double item_at(const pt_ruler_side *side, int64_t i) {
    return side->items ? pt_array_number(side->items, i) : (double)i;
}

static double value_at(const pt_ruler_side *side, int64_t i) {
    return side->timeline ? pt_timeline_moment(side->timeline, (int64_t)item_at(side, i)) : item_at(side, i);
}

static bool starts_trajectory(const pt_ruler_side *side, int64_t i) {
    if (i == 0 || !side->timeline) return i == 0;
    return pt_timeline_trajectory(side->timeline, (int64_t)item_at(side, i)) !=
           pt_timeline_trajectory(side->timeline, (int64_t)item_at(side, i - 1));
}

/* How far the values travel in all, within trajectories. */
static double span_of(const pt_ruler_side *side) {
    double span = 0;
    for (int64_t i = 1; i < side->count; i++)
        if (!starts_trajectory(side, i)) span += fabs(value_at(side, i) - value_at(side, i - 1));
    return span;
}

/* False if the timeline cannot be shown. */
static bool find_seams(const pt_ruler_side *side, pt_ruler *ruler) {
    const double known = (double)pt_timeline_count(side->timeline);
    for (int64_t i = 0; i < side->count; i++) {
        if (!(item_at(side, i) >= 0 && item_at(side, i) < known)) return false;
        if (i == 0 || !starts_trajectory(side, i)) continue;
        if (ruler->seam_count == PT_MOST_SEAMS) return false;
        ruler->seams[ruler->seam_count++] = (double)i / (double)side->count;
    }
    return span_of(side) > 0;
}

/* A row stands for the values from halfway to the one before it to halfway to the one after. It gets the tick of the
 * multiple of `step` that is nearest to its own value, if that lies among them. */
static void mark_row(const pt_ruler_side *side, int64_t i, double step, pt_axis *axis) {
    const bool is_first = starts_trajectory(side, i), is_last = i + 1 == side->count || starts_trajectory(side, i + 1);
    const double value = value_at(side, i), round_value = step * round(value / step);
    const double next_gap = is_last ? 0 : value_at(side, i + 1) - value;
    const double last_gap = is_first ? 0 : value - value_at(side, i - 1);
    const double gap = is_last || ((round_value - value) * next_gap < 0 && !is_first) ? last_gap : next_gap;
    const double offset = round_value == value ? 0 : (round_value - value) / gap; /* in rows */
    if (fabs(offset) <= 0.5 && axis->count < PT_MOST_TICKS)
        axis->ticks[axis->count++] = (pt_tick){((double)i + 0.5 + offset) / (double)side->count, round_value};
}

pt_ruler pt_ruler_of(pt_ruler_side side) {
    pt_ruler ruler = {0};
    if (side.timeline && !find_seams(&side, &ruler)) {
        side.timeline = NULL;
        ruler.seam_count = 0;
    }
    ruler.axis.label = side.timeline ? side.timeline->label : side.noun;
    const bool whole_numbers = !side.timeline || !side.timeline->time;
    const double step = pt_tick_step(fmax(span_of(&side), whole_numbers ? 10 : 0));
    /* At a seam there is room for one number, and it goes to the trajectory that starts there. */
    for (int64_t i = 0; i < side.count; i++)
        if (i + 1 == side.count || !starts_trajectory(&side, i + 1)) mark_row(&side, i, step, &ruler.axis);
    return ruler;
}

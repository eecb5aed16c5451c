/* What is asked of the entries of a fast measure.
 *
 * A fast measure finds an interval for each pair that is sure to hold the exact distance. It gives a point of that
 * interval if that meets the demand, and otherwise computes the pair again as the accurate measure does. */
#pragma once

#include <stdbool.h>

typedef struct {
    /* An interval [low, high] will do if high − low ≤ absolute + relative × low, */
    double absolute, relative;
    /* or if it lies wholly on one side of this, unless this is 0. */
    double cutoff;
    /* No entry, not even one computed again, is to exceed the exact distance. Otherwise the midpoint is given. */
    bool from_below;
    /* An entry must depend on its pair alone. Otherwise the measure may give up on a part of a tile where it is
     * failing. */
    bool is_stored;
} pt_demand;

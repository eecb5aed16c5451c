/* Telling the user how the distances are spread, as a help in choosing a cutoff. */
#pragma once

#include "core/measures/problem.h"

/* Collective. Notes percentiles of the distances between `rows` and `columns`, and of each row's distance to its
 * nearest column. Both come from samples, unless the caller has the neighbours' `distances`: rows × k, nearest first.
 */
pt_status pt_tell_percentiles(pt_problem *problem, const pt_items *rows, const pt_items *columns,
                              const pt_array *distances, pt_error *err);

/* Choosing a map's landmarks, and measuring them, on one rank. */
#pragma once

#include "core/analysis/map/landmarks.h"

/* Sets `items`: the pinned ones, then others by k-means++. Lowers `count` if the items that differ run out. */
pt_status pt_landmarks_draw(const pt_problem *problem, const pt_map_options *settings, pt_landmarks *landmarks,
                            pt_error *err);

/* Sets `distances`. */
pt_status pt_landmarks_measure(const pt_problem *problem, pt_landmarks *landmarks, pt_error *err);

/* Placing items among the landmarks. */
#pragma once

#include "core/analysis/map/landmarks.h"

/* Collective. Fills xy[items]. */
pt_status pt_landmarks_project(const pt_problem *problem, const pt_map *map, const pt_landmarks *landmarks,
                               const pt_items *items, pt_point *xy, pt_error *err);

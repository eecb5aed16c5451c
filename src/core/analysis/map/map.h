/* The map: what pt_map_create() and pt_map_place() would refuse and take. */
#pragma once

#include "core/measures/problem.h"
#include "pairtile/map.h"

/* Needs only the items' shapes. It counts the places of all the problem's items. */
pt_status pt_map_plan(const pt_problem *problem, const pt_map_options *options, pt_footprint *footprint, pt_error *err);

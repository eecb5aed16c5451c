/* The k nearest neighbours of each row. */
#pragma once

#include "core/analysis/neighbors/search.h"

/* `choices` is how many items a row can choose from. */
pt_status pt_nearest_plan(const pt_problem *problem, int64_t rows, int64_t choices, int64_t k, pt_footprint *footprint,
                          pt_error *err);

/* Collective. */
pt_status pt_search_nearest(pt_search *search, pt_error *err);

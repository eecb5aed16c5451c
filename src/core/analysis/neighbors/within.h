/* All neighbours within a cutoff. */
#pragma once

#include "core/analysis/neighbors/search.h"

/* Collective. Takes the memory for its lists from the pool as they grow. */
pt_status pt_search_within(pt_search *search, pt_error *err);

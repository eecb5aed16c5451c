/* The knots of a short chi2 series. */
#pragma once

#include "core/measures/kernel/sample.h"

/* For a channel whose method and rank are set, from the sample's values. */
void pt_choose_knots(pt_channel *channel, const pt_item_sample *sample, pt_type records);

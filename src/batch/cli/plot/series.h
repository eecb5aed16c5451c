/* A matrix of one column as a line. */
#pragma once

#include "batch/cli/plot/ruler.h"

/* `values` has one for each of the side's rows. It comes after the title. */
void pt_series_draw(cairo_t *figure, const double *values, pt_ruler_side rows, const char *quantity);

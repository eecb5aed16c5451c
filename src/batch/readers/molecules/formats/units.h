/* The units of length and time that molecular files declare. */
#pragma once

#include "core/base/error.h"

/* Each gives the size of a unit such as "nm", "Angstroms" or, as H5MD allows, "0.1 nm". NaN if it is not known. */
double pt_length_unit_angstrom(const char *unit);
double pt_time_unit_ps(const char *unit);

/* Refuses positions in a unit that is not known. */
pt_status pt_fail_in_unit(const char *source, const char *unit, pt_error *err);

/* Makes each value offset + scale × value. */
void pt_rescale(double *values, int64_t count, double scale, double offset);

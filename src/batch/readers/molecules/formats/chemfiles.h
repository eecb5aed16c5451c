/* What the users of chemfiles share. */
#pragma once

#include "batch/readers/molecules/box.h"
#include "batch/readers/molecules/topology.h"

#include <chemfiles.h>

/* Comes before any other call of chemfiles, which would print its warnings, and its errors too, on every rank. */
void pt_chemfiles_silence(void);

/* NaN for what is no element's symbol. */
double pt_chemfiles_element_mass(const char *symbol);

/* Parses one frame of `count` atoms, which the caller frees. The positions point into it. NULL on failure. */
CHFL_FRAME *pt_chemfiles_parse(const char *text, size_t bytes, const char *format, int64_t count, pt_point **positions);

pt_box pt_chemfiles_box(CHFL_FRAME *frame);

/* The box with a along x and b in the xy plane. There is none unless the numbers make one. */
pt_box pt_box_from_angles(const double lengths[3], const double degrees[3]);

/* Writing frames with no box as a DCD or an XTC file. chemfiles would map the file, and so crash on a full disk. */
#pragma once

#include "batch/readers/molecules/box.h"
#include "core/base/error.h"

#include <stdint.h>
#include <stdio.h>

/* Positions are in Å. The caller checks the stream for errors. */

void pt_dcd_write_header(FILE *out, int64_t frames, int64_t atoms);
void pt_dcd_write_frame(FILE *out, const pt_point *positions, int64_t atoms);

/* Rounds to 0.01 Å, as GROMACS does by default. */
pt_status pt_xtc_write_frame(FILE *out, const pt_point *positions, int64_t atoms, int64_t step, double time_ps,
                             pt_error *err);

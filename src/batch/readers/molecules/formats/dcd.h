/* Where the frames of a DCD file lie, and how they are written. */
#pragma once

#include "batch/readers/molecules/box.h"

#include <stdint.h>

typedef struct {
    bool little_endian, has_cell, has_fourth_axis;
    int marker_bytes;
    uint64_t version; /* of CHARMM; 0 for X-PLOR */
    uint64_t fixed_atoms, free_list_start, frames_start;
} pt_dcd_layout;

pt_box pt_dcd_cell(const double cell[6], uint64_t version);

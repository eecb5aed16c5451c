/* The six numbers of a DCD file's unit cell, which each program writes in its own way. */
#pragma once

#include "batch/readers/molecules/box.h"

#include <stdint.h>

pt_box pt_dcd_cell(const double cell[6], uint64_t version);

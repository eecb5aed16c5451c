/* What follows from the inputs' shapes: the tiles and the result's datasets. Not collective. */
#pragma once

#include "batch/run/running.h"

/* Sets the problem's tile and the output's datasets, and refuses a tile that the file cannot hold. */
pt_status pt_size_output(pt_running *run, int64_t tile, pt_error *err);

/* The matrix's pass in the tile that the engine computes, and whether any of it is stored. */
pt_pass pt_matrix_pass(const pt_running *run, size_t matrix);
bool pt_matrix_is_stored(const pt_running *run, size_t matrix);

/* The tiles in which the engine computes the matrix. */
pt_grid pt_matrix_grid(const pt_running *run, size_t matrix);

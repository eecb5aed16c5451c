/* A frames × atoms × 3 array in a .npy or HDF5 file, as a trajectory. */
#pragma once

#include "items/tables/array_file.h"

/* `source` is "FILE" or "FILE:/dataset". On failure too, close the file. */
pt_status pt_coordinate_array_open(pt_array_file *file, const char *source, pt_error *err);

/* 1, unless the dataset says that it is in nanometres, as MDTraj's do. */
double pt_coordinate_array_angstroms(const pt_array_file *file);

/* What the attributes and the neighbours of an HDF5 dataset say about its values. */
#pragma once

#include "batch/readers/tables/table.h"

/* Sets the packing, the legend and the column names of a table whose array is open, or refuses it, or warns. */
pt_status pt_hdf5_read_conventions(pt_table *table, pt_error *err);

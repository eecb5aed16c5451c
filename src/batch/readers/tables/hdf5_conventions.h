/* What the attributes and the neighbours of an HDF5 dataset say about its values. */
#pragma once

#include "batch/readers/tables/hdf5_library.h"
#include "batch/readers/tables/table.h"

/* Sets the packing, the legend and the column names of a table whose array is open, or refuses it, or warns. */
pt_status pt_hdf5_read_conventions(pt_table *table, pt_error *err);

/* If the member is a matrix of AnnData's, sets `path` to the dataset that names its columns. */
void pt_hdf5_find_anndata_variables(const pt_hdf5_member *member, char *path, size_t bytes);

/* Takes the table's column names from a dataset of its file, if that is a list of as many. */
pt_status pt_hdf5_name_columns(pt_table *table, const char *dataset, pt_error *err);

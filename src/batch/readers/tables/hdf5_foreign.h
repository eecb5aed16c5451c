/* What other programs keep in HDF5 that is no plain array, and how to make one of it. */
#pragma once

#include "batch/readers/tables/hdf5_library.h"

/* Refuses the group or dataset at `object` in the open file `path`, if it is such a thing or a mere part of one. */
pt_status pt_hdf5_refuse_foreign_object(hid_t file, const char *path, const char *object, pt_error *err);

/* Refuses a file of which no dataset was named, if a known program wrote it. `largest` is its largest dataset. */
pt_status pt_hdf5_refuse_foreign_file(hid_t file, const char *path, const char *largest, pt_error *err);

/* Whether the values of an HDF5 dataset are there at all. */
#pragma once

#include "batch/readers/tables/hdf5_library.h"

/* Stamps the files that hold a dataset's values, which links may lead to, and refuses a virtual dataset that lacks one
 * of its sources. `creation` is its property list. */
void pt_hdf5_check_storage(hid_t dataset, hid_t creation, const char *name, pt_error *err);

/* False if some chunk of it, or all of it, was never written. */
bool pt_hdf5_is_written(hid_t dataset);

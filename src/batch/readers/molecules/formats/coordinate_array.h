/* A frames × atoms × 3 array in a .npy or HDF5 file, as a trajectory. */
#pragma once

#include "batch/readers/molecules/formats/format.h"
#include "batch/readers/tables/array_file.h"

/* `source` is "FILE" or "FILE:/dataset". On failure too, close the file. */
pt_status pt_coordinate_array_open(pt_array_file *file, const char *source, pt_error *err);

typedef enum { PT_PLAIN_ARRAY, PT_H5MD, PT_MDTRAJ, PT_MDTRAJ_WITHOUT_NAMES } pt_hdf5_convention;

/* A dataset that is named is a plain array, in any file. */
pt_hdf5_convention pt_hdf5_convention_of(const char *source);

pt_status pt_mdtraj_parse_topology(const char *text, pt_topology *topology, pt_error *err);

/* What an HDF5 file says of its coordinates. These enter the HDF5 library unguarded, so only the main thread calls
 * them, and before any frame is decoded. */

/* Sets the contents' scale and offset from the dataset's attributes. */
pt_status pt_hdf5_coordinates_scale(const pt_array_file *file, pt_contents *contents, pt_error *err);

/* Refuses a file of several datasets, among which some may be positions, with advice on which to name. */
pt_status pt_hdf5_coordinates_advise(const char *path, pt_error *err);

bool pt_hdf5_has_dataset(const char *path, const char *dataset);

/* A frames × atoms × 3 array in a .npy or HDF5 file, as a trajectory. */
#include "batch/readers/molecules/formats/coordinate_array.h"

#include "batch/readers/molecules/formats/atom_ids.h"
#include "batch/readers/molecules/formats/format.h"
#include "core/base/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MATLAB_AXES "MATLAB reverses the axes, so save permute(X, [3 2 1]) of an array of frames x atoms x 3"

static pt_status refuse_shape(const pt_array_file *file, pt_error *err) {
    char shape[128] = "";
    size_t used = 0;
    for (int axis = 0; axis < file->axes && used < sizeof shape; axis++)
        used += snprintf(shape + used, sizeof shape - used, "%s%" PRId64, axis ? " x " : "", file->shape[axis]);
    return pt_fail(err, PT_EDATA, "%s: its shape is %s; %s", file->name, shape,
                   file->from_matlab ? MATLAB_AXES : "give an array of frames x atoms x 3, with at least one of each");
}

pt_status pt_coordinate_array_open(pt_array_file *file, const char *source, pt_error *err) {
    char *text = pt_format(err, "%s", source);
    if (!text) return PT_ENOMEM;
    const pt_shard shard = pt_shard_from_text(text);
    if (!pt_array_file_open(file, &shard, err) &&
        (file->axes != 3 || file->shape[0] == 0 || file->shape[1] == 0 || file->shape[2] != 3))
        refuse_shape(file, err);
    free(text);
    return err->status;
}

static void check_ids(const pt_array_file *positions, const pt_array_file *file, pt_error *err) {
    pt_array_cursor cursor = {0};
    pt_atom_ids first = {0};
    double *values = pt_alloc(file->row_elements, sizeof *values, err);
    for (int64_t frame = 0; values && frame < file->shape[0] && !err->status; frame++) {
        pt_array_file_read(file, &cursor, frame, 1, values, err);
        pt_atom_ids ids = {0};
        for (int64_t i = 0; i < file->row_elements; i++) pt_atom_ids_add(&ids, &values[i], sizeof *values);
        if (frame == 0) first = ids;
        pt_atom_ids_check(first, ids, positions->name, frame, err);
    }
    pt_array_cursor_close(&cursor);
    free(values);
}

/* In H5MD, GROUP/position/value may have GROUP/id/value beside it. */
static void check_h5md_order(const pt_array_file *positions, pt_error *err) {
    const char *element = strstr(positions->dataset, "position/value");
    if (!element) return;
    char *name = pt_format(err, "%.*sid/value", (int)(element - positions->dataset), positions->dataset);
    pt_array_file ids = {0};
    if (name && pt_hdf5_has_dataset(positions->path, name) &&
        !pt_array_file_open(&ids, &(pt_shard){.file = positions->path, .dataset = name}, err) &&
        ids.row_elements == positions->shape[1])
        check_ids(positions, &ids, err);
    pt_array_file_close(&ids);
    free(name);
}

pt_status pt_coordinate_array_scan(const char *path, pt_contents *contents, pt_error *err) {
    pt_array_file file = {0};
    contents->layout.array.scale = 1;
    if (pt_hdf5_coordinates_advise(path, err) || pt_coordinate_array_open(&file, path, err)) goto done;
    contents->frames = file.shape[0];
    contents->atoms = file.shape[1];
    if (file.from_matlab && file.shape[0] == 3)
        snprintf(contents->doubt, sizeof contents->doubt, "either end of its shape could be x, y and z; " MATLAB_AXES);
    if (file.format == PT_FORMAT_HDF5 && !pt_hdf5_coordinates_scale(&file, contents, err)) check_h5md_order(&file, err);
done:
    pt_array_file_close(&file);
    return err->status;
}

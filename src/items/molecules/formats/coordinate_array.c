/* A frames × atoms × 3 array in a .npy or HDF5 file, as a trajectory. */
#include "items/molecules/formats/coordinate_array.h"

#include "base/memory.h"
#include "items/molecules/chemistry.h"
#include "items/molecules/formats/format.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static pt_status refuse_shape(const pt_array_file *file, pt_error *err) {
    char shape[128] = "";
    size_t used = 0;
    for (int axis = 0; axis < file->axes && used < sizeof shape; axis++)
        used += snprintf(shape + used, sizeof shape - used, "%s%" PRId64, axis ? " x " : "", file->shape[axis]);
    return pt_fail(err, PT_EDATA, "%s: its shape is %s; give an array of frames x atoms x 3, with at least one of each",
                   file->name, shape);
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

double pt_coordinate_array_angstroms(const pt_array_file *file) {
    return pt_is_one_of(file->units, "nm nanometer nanometers nanometre nanometres") ? 10 : 1;
}

pt_status pt_coordinate_array_scan(const char *path, pt_contents *contents, pt_error *err) {
    pt_array_file file = {0};
    if (!pt_coordinate_array_open(&file, path, err)) contents->frames = file.shape[0], contents->atoms = file.shape[1];
    pt_array_file_close(&file);
    return err->status;
}

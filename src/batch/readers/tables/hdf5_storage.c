/* Whether the values of an HDF5 dataset are there at all. Where they are not, the library gives its fill value. */
#include "batch/readers/tables/hdf5_storage.h"

#include "batch/readers/stamps.h"
#include "core/base/sizes.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void stamp_files_of(hid_t dataset, pt_error *err) {
    char path[PATH_MAX] = "";
    if (H5Fget_name(dataset, path, sizeof path) > 0) pt_stamp_file(path, err);
    const hid_t creation = H5Dget_create_plist(dataset);
    for (int i = 0; i < H5Pget_external_count(creation); i++)
        if (H5Pget_external(creation, i, sizeof path - 1, path, NULL, NULL) >= 0) pt_stamp_file(path, err);
    pt_hdf5_release(creation);
}

static bool has_virtual_source(hid_t creation, size_t i, const char *owner, char *path, size_t bytes, pt_error *err) {
    char dataset[PATH_MAX], beside[2 * PATH_MAX];
    H5Pget_virtual_filename(creation, i, path, bytes);
    H5Pget_virtual_dsetname(creation, i, dataset, sizeof dataset);
    if (strchr(path, '%') || strchr(dataset, '%') || getenv("HDF5_VDS_PREFIX"))
        return true; /* only the library knows */
    const char *name = basename(owner);
    snprintf(beside, sizeof beside, "%.*s%s", (int)(name - owner), owner, *path == '/' ? basename(path) : path);
    const char *const places[] = {strcmp(path, ".") ? path : owner, beside, basename(path)};
    bool found = false;
    for (size_t k = 0; k < PT_COUNT_OF(places) && !found; k++) {
        const hid_t file = pt_hdf5_try_file(places[k]), source = H5Dopen2(file, dataset, H5P_DEFAULT);
        found = source >= 0;
        if (found) stamp_files_of(source, err);
        pt_hdf5_release(source), pt_hdf5_release(file);
    }
    return found;
}

void pt_hdf5_check_storage(hid_t dataset, hid_t creation, const char *name, pt_error *err) {
    char owner[PATH_MAX], path[PATH_MAX];
    size_t count = 0;
    stamp_files_of(dataset, err);
    if (H5Pget_layout(creation) != H5D_VIRTUAL || H5Fget_name(dataset, owner, sizeof owner) <= 0) return;
    H5Pget_virtual_count(creation, &count);
    for (size_t i = 0; i < count && !err->status; i++)
        if (!has_virtual_source(creation, i, owner, path, sizeof path, err))
            pt_error_set(err, PT_ENOINPUT,
                         "%s is a virtual dataset, and its source in %s cannot be opened; put that file beside it",
                         name, path);
}

bool pt_hdf5_is_written(hid_t dataset) {
    const hid_t space = H5Dget_space(dataset), creation = H5Dget_create_plist(dataset);
    const H5D_layout_t layout = H5Pget_layout(creation);
    bool written = layout != H5D_CONTIGUOUS || H5Pget_external_count(creation) || H5Dget_storage_size(dataset);
    hsize_t lengths[H5S_MAX_RANK], chunk[H5S_MAX_RANK], stored, needed = 1;
    const int axes = H5Sget_simple_extent_dims(space, lengths, NULL);
    if (layout == H5D_CHUNKED && H5Pget_chunk(creation, axes, chunk) == axes &&
        H5Dget_num_chunks(dataset, space, &stored) >= 0) {
        for (int axis = 0; axis < axes; axis++) needed *= pt_ceil_div((int64_t)lengths[axis], (int64_t)chunk[axis]);
        written = stored >= needed;
    }
    pt_hdf5_release(creation), pt_hdf5_release(space);
    return written;
}

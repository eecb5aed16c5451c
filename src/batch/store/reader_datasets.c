/* Reading a result's datasets: its attributes, and every dataset that is not tiled. */
#include "batch/store/checksum.h"
#include "batch/store/handles.h"
#include "batch/store/reader.h"
#include "core/base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 5 }; /* of groups; it also ends the walk where a user has linked a group into itself */

typedef struct {
    const pt_result_file *file;
    const char *prefix;
    bool with_data;
    pt_datasets *datasets;
    pt_h5_report report;
    const char *path; /* of the object being walked; "" for the root */
    int depth;
} walk;

static bool type_of(hid_t type, pt_type *found) {
    const H5T_class_t class = H5Tget_class(type);
    const size_t bytes = H5Tget_size(type);
    if (class == H5T_FLOAT)
        *found = bytes == 4 ? PT_FLOAT32 : PT_FLOAT64;
    else if (class == H5T_INTEGER && H5Tget_sign(type) == H5T_SGN_NONE)
        *found = bytes == 1 ? PT_UINT8 : PT_UINT64;
    else if (class == H5T_INTEGER)
        *found = bytes == 4 ? PT_INT32 : PT_INT64;
    else if (class == H5T_STRING && H5Tis_variable_str(type) > 0 && H5Tget_cset(type) == H5T_CSET_UTF8)
        *found = PT_STRING;
    else
        return false;
    return true;
}

bool pt_h5_describe(hid_t type, hid_t space, pt_array *array) {
    *array = (pt_array){.axes = H5Sget_simple_extent_ndims(space)};
    hsize_t extent[3] = {0};
    const bool known = type_of(type, &array->type) && H5Sget_simple_extent_type(space) != H5S_NULL &&
                       array->axes <= 3 && H5Sget_simple_extent_dims(space, extent, NULL) >= 0;
    for (int axis = 0; axis < 3; axis++) array->shape[axis] = (int64_t)extent[axis];
    H5Sclose(space);
    H5Tclose(type);
    return known && (double)extent[0] * (double)(extent[1] + 1) * (double)(extent[2] + 1) < 0x1p62;
}

static bool starts_with(const char *text, const char *start) { return !strncmp(text, start, strlen(start)); }

/* HDF5 allocates strings with malloc(), as a pt_array does, but gives NULL for some empty ones. */
static void read_data(const walk *w, hid_t object, bool attribute, pt_array *array) {
    pt_error *err = w->report.err;
    const int64_t count = pt_array_count(array);
    array->data = pt_alloc(count, pt_type_bytes(array->type), err);
    if (!array->data) return;
    const hid_t type = pt_h5_type(array->type);
    pt_h5(&w->report, attribute ? H5Aread(object, type, array->data)
                                : H5Dread(object, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, array->data));
    H5Tclose(type);
    char **strings = array->data;
    for (int64_t i = 0; array->type == PT_STRING && i < count && !err->status; i++)
        if (!strings[i]) strings[i] = pt_alloc(1, 1, err);
}

static void add_record(const walk *w, const char *path, hid_t object, bool attribute) {
    pt_array array;
    if (!starts_with(path, w->prefix) ||
        !pt_h5_describe(attribute ? H5Aget_type(object) : H5Dget_type(object),
                        attribute ? H5Aget_space(object) : H5Dget_space(object), &array))
        return;
    if (w->with_data) read_data(w, object, attribute, &array);
    if (w->report.err->status)
        pt_array_free(&array);
    else
        pt_datasets_adopt(w->datasets, path, &array, w->report.err);
}

static herr_t visit_attribute(hid_t owner, const char *name, const H5A_info_t *info, void *self) {
    (void)info;
    const walk *w = self;
    char *path = pt_format(w->report.err, "%s@%s", *w->path ? w->path : "/", name);
    const hid_t attribute = pt_h5(&w->report, H5Aopen(owner, name, H5P_DEFAULT));
    if (path && attribute >= 0) add_record(w, path, attribute, true);
    H5Aclose(attribute);
    free(path);
    return w->report.err->status != PT_OK;
}

static herr_t visit_link(hid_t group, const char *name, const H5L_info_t *info, void *self);

static void visit_object(walk *w, hid_t object) {
    pt_h5(&w->report, H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_INC, NULL, visit_attribute, w));
    if (H5Iget_type(object) == H5I_GROUP && w->depth < MAX_DEPTH)
        pt_h5(&w->report, H5Literate(object, H5_INDEX_NAME, H5_ITER_INC, NULL, visit_link, w));
    else if (H5Iget_type(object) == H5I_DATASET && !pt_result_file_find(w->file, w->path + 1))
        add_record(w, w->path, object, false);
}

static herr_t visit_link(hid_t group, const char *name, const H5L_info_t *info, void *self) {
    walk inner = *(const walk *)self;
    char *path = pt_format(inner.report.err, "%s/%s", inner.path, name);
    if (path && info->type == H5L_TYPE_HARD && strcmp(path, PT_LEDGER) != 0 &&
        (starts_with(path, inner.prefix) || starts_with(inner.prefix, path))) {
        inner.path = path;
        inner.depth++;
        const hid_t object = pt_h5(&inner.report, H5Oopen(group, name, H5P_DEFAULT));
        if (object >= 0) visit_object(&inner, object);
        H5Oclose(object);
    }
    free(path);
    return inner.report.err->status != PT_OK;
}

static pt_status gather(const pt_result_file *file, const char *prefix, bool with_data, pt_datasets *datasets,
                        pt_error *err) {
    walk w = {file, prefix, with_data, datasets, pt_reading_report(file->path, err), .path = ""};
    const hid_t root = pt_h5(&w.report, H5Gopen2(file->handles->file, "/", H5P_DEFAULT));
    if (root >= 0) visit_object(&w, root);
    H5Gclose(root);
    return err->status;
}

pt_status pt_result_file_datasets(const pt_result_file *file, const char *prefix, pt_datasets *datasets,
                                  pt_error *err) {
    return gather(file, prefix, true, datasets, err);
}

pt_status pt_result_file_shapes(const pt_result_file *file, const char *prefix, pt_datasets *datasets, pt_error *err) {
    return gather(file, prefix, false, datasets, err);
}

bool pt_result_datasets_intact(const pt_datasets *datasets) {
    const char *written = pt_datasets_text(datasets, PT_RECORDS_CHECKSUM);
    return written && !strcmp(written, pt_hex_of(pt_datasets_checksum(datasets)).text);
}

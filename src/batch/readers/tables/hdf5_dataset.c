/* HDF5 datasets, and so MATLAB v7.3 variables. A contiguous one is only located here, and then read as a plain file. */
#include "batch/readers/tables/array_formats.h"
#include "batch/readers/tables/hdf5_foreign.h"
#include "batch/readers/tables/hdf5_storage.h"
#include "core/base/memory.h"
#include "core/base/sizes.h"

#include <cjson/cJSON.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(H5S_MAX_RANK <= PT_MAX_AXES, "every dataset's shape fits");

static herr_t add_dataset(hid_t group, const char *name, const H5L_info_t *link, void *names) {
    (void)link;
    if (name[0] == '#' || strstr(name, "/_i_table/")) return 0; /* MATLAB's and pandas' own groups */
    const hid_t dataset = H5Dopen2(group, name, H5P_DEFAULT);
    if (dataset < 0) return 0;
    pt_hdf5_release(dataset);
    char *path = pt_format(&(pt_error){0}, "/%s", name);
    const bool added = path && cJSON_AddItemToArray(names, cJSON_CreateString(path));
    free(path);
    return added ? 0 : -1;
}

static pt_status list_datasets(hid_t file, const char *path, cJSON *names, pt_error *err) {
    if (H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, add_dataset, names) >= 0) return PT_OK;
    return pt_fail(err, PT_EDATA, "%s: cannot list its datasets; it is damaged, so copy it again", path);
}

pt_status pt_hdf5_list(const char *path, cJSON *names, pt_error *err) {
    pt_hdf5_enter();
    const hid_t file = pt_hdf5_open_file(path, err);
    if (file >= 0) list_datasets(file, path, names, err);
    pt_hdf5_release(file);
    pt_hdf5_leave();
    return err->status;
}

/* The dataset with the most elements is the likeliest to be wanted. */
static const char *find_largest(hid_t source, const cJSON *names) {
    const char *largest = NULL;
    hssize_t most = -1;
    for (const cJSON *name = names->child; name; name = name->next) {
        const hid_t dataset = H5Dopen2(source, name->valuestring, H5P_DEFAULT), space = H5Dget_space(dataset);
        const hssize_t count = H5Sget_simple_extent_npoints(space);
        if (count > most) most = count, largest = name->valuestring;
        pt_hdf5_release(space), pt_hdf5_release(dataset);
    }
    return largest;
}

static void refuse_choice(hid_t source, const pt_shard *shard, const cJSON *names, pt_error *err) {
    char list[512] = "none";
    size_t used = 0;
    for (const cJSON *name = names->child; name && used < sizeof list; name = name->next)
        used += snprintf(list + used, sizeof list - used, "%s%s", used ? ", " : "", name->valuestring);
    const char *more = used >= sizeof list ? "..." : "", *largest = find_largest(source, names);
    if (shard->dataset)
        pt_error_set(err, PT_ENOINPUT, "%s has no dataset %s; its datasets are: %s%s", shard->file, shard->dataset,
                     list, more);
    else if (!largest)
        pt_error_set(err, PT_EDATA, "%s has no datasets; give a file that holds the array", shard->file);
    else if (!pt_hdf5_refuse_foreign_file(source, shard->file, largest, err))
        pt_error_set(err, PT_EDATA, "%s has several datasets: %s%s; name one, as in \"%s:%s\"", shard->file, list, more,
                     shard->file, largest);
}

/* Opens the named dataset, or else the only one, and names the array after it. */
static hid_t choose_dataset(hid_t source, const pt_shard *shard, pt_array_file *file, pt_error *err) {
    const char *name = shard->dataset;
    if (name && !file->is_part && pt_hdf5_refuse_foreign_object(source, shard->file, name, err)) return H5I_INVALID_HID;
    hid_t dataset = name ? H5Dopen2(source, name, H5P_DEFAULT) : H5I_INVALID_HID;
    cJSON *names = cJSON_CreateArray();
    if (dataset < 0 && !list_datasets(source, shard->file, names, err)) {
        if (!name && cJSON_GetArraySize(names) == 1) {
            name = names->child->valuestring;
            if (!pt_hdf5_refuse_foreign_object(source, shard->file, name, err))
                dataset = H5Dopen2(source, name, H5P_DEFAULT);
        }
        if (dataset < 0 && !err->status) refuse_choice(source, shard, names, err);
    }
    if (dataset >= 0 && name) {
        file->dataset = pt_format(err, "%s", name);
        file->name = pt_format(err, "%s:%s%s", shard->file, name[0] == '/' ? "" : "/", name);
    }
    cJSON_Delete(names);
    return dataset;
}

static bool is_ieee(hid_t type) {
    size_t sign, exponent_at, exponent_bits, mantissa_at, mantissa_bits;
    H5Tget_fields(type, &sign, &exponent_at, &exponent_bits, &mantissa_at, &mantissa_bits);
    const size_t bytes = H5Tget_size(type), wanted_bits = bytes == 2 ? 5 : bytes == 4 ? 8 : 11;
    return bytes <= 8 && exponent_bits == wanted_bits && H5Tget_ebias(type) == (1U << (wanted_bits - 1)) - 1 &&
           mantissa_at == 0 && mantissa_bits == 8 * bytes - 1 - wanted_bits;
}

/* Whether the type's bytes can be used as they are stored, and if so as what. */
static bool find_element(hid_t type, pt_element *element) {
    const H5T_class_t class = H5Tget_class(type);
    *element = (pt_element){.bytes = H5Tget_size(type)};
    if (class == H5T_STRING) {
        element->kind = H5Tis_variable_str(type) > 0 ? PT_ELEMENT_POINTER : PT_ELEMENT_CHARS;
        return true;
    }
    element->swapped = H5Tget_order(type) == (PT_BIG_ENDIAN ? H5T_ORDER_LE : H5T_ORDER_BE);
    if (class == H5T_FLOAT)
        element->kind = PT_ELEMENT_FLOAT;
    else if (class == H5T_BITFIELD ||
             (class == H5T_ENUM && H5Tget_nmembers(type) == 2 && H5Tget_member_index(type, "TRUE") >= 0))
        element->kind = PT_ELEMENT_BOOL; /* as PyTables and h5py store one */
    else if (class == H5T_INTEGER || class == H5T_ENUM)
        element->kind = H5Tget_sign(type) == H5T_SGN_2 ? PT_ELEMENT_SIGNED : PT_ELEMENT_UNSIGNED;
    else
        return false;
    return pt_element_is_supported(*element) && H5Tget_precision(type) == 8 * element->bytes &&
           (class != H5T_FLOAT || is_ieee(type));
}

/* The type to read into: the stored one where that serves, and else double, to which the library converts. */
static hid_t memory_type(hid_t stored, pt_element *element) {
    const H5T_class_t class = H5Tget_class(stored);
    if (find_element(stored, element)) {
        const hid_t type = H5Tcopy(stored);
        if (class == H5T_STRING && H5Tget_strpad(type) == H5T_STR_SPACEPAD) H5Tset_strpad(type, H5T_STR_NULLPAD);
        return type;
    }
    *element = (pt_element){.kind = PT_ELEMENT_FLOAT, .bytes = sizeof(double)};
    return class == H5T_INTEGER || class == H5T_FLOAT ? H5Tcopy(H5T_NATIVE_DOUBLE) : H5I_INVALID_HID;
}

/* The elements may lie in another file than the shard's, behind an external link. */
static void locate_elements(hid_t dataset, pt_array_file *file, pt_error *err) {
    const haddr_t offset = H5Dget_offset(dataset);
    const ssize_t length = H5Fget_name(dataset, NULL, 0);
    if (offset == HADDR_UNDEF || H5Dget_storage_size(dataset) == 0 || length <= 0) return;
    free(file->path);
    file->path = pt_alloc(length + 1, 1, err);
    if (file->path) H5Fget_name(dataset, file->path, length + 1);
    file->offset = (int64_t)offset;
}

static uint64_t address_of(hid_t dataset) {
    hobj_ref_t reference = 0;
    H5Rcreate(&reference, dataset, ".", H5R_OBJECT, H5I_INVALID_HID);
    return reference;
}

static void inspect(hid_t dataset, bool transpose, pt_array_file *file, pt_error *err) {
    const hid_t space = H5Dget_space(dataset), stored = H5Dget_type(dataset), creation = H5Dget_create_plist(dataset);
    const hid_t type = memory_type(stored, &file->element);
    file->address = address_of(dataset);
    hsize_t lengths[H5S_MAX_RANK];
    file->axes = (int)pt_max(0, H5Sget_simple_extent_dims(space, lengths, NULL));
    for (int axis = 0; axis < file->axes; axis++)
        file->shape[axis] = lengths[axis] > INT64_MAX ? INT64_MAX : (int64_t)lengths[axis];
    const bool chunked = file->axes && H5Pget_chunk(creation, file->axes, lengths) == file->axes;
    file->chunk_rows = chunked ? pt_max(1, (int64_t)lengths[transpose ? file->axes - 1 : 0]) : 1;
    if (type < 0)
        pt_error_set(err, PT_EDATA,
                     "%s holds records, complex numbers, references or lists; save a plain array of numbers or, for "
                     "labels, strings",
                     file->name);
    else if (pt_element_is_number(file->element) && H5Tequal(type, stored) > 0 && !H5Pget_external_count(creation))
        locate_elements(dataset, file, err);
    pt_hdf5_check_storage(dataset, creation, file->name, err);
    pt_hdf5_release(type), pt_hdf5_release(creation), pt_hdf5_release(stored), pt_hdf5_release(space);
}

pt_status pt_hdf5_open(pt_array_file *file, const pt_shard *shard, pt_error *err) {
    file->offset = -1;
    file->path = pt_format(err, "%s", shard->file);
    pt_hdf5_enter();
    const hid_t source = pt_hdf5_open_file(shard->file, err);
    const hid_t dataset = source < 0 ? source : choose_dataset(source, shard, file, err);
    if (!err->status) inspect(dataset, shard->transpose == PT_YES, file, err);
    file->from_matlab = !err->status && H5Aexists(dataset, "MATLAB_class") > 0;
    pt_hdf5_release(dataset), pt_hdf5_release(source);
    pt_hdf5_leave();
    return err->status;
}

pt_status pt_hdf5_attach(const pt_array_file *file, int64_t *handle, pt_error *err) {
    pt_hdf5_enter();
    const hid_t source = pt_hdf5_open_file(file->path, err);
    *handle = H5Dopen2(source, file->dataset, H5P_DEFAULT);
    pt_hdf5_release(source); /* it stays open while the dataset does */
    pt_hdf5_leave();
    return *handle >= 0 ? PT_OK : pt_fail(err, PT_EIO, "%s: cannot open it again; has it changed?", file->name);
}

pt_status pt_hdf5_read(const pt_array_file *file, int64_t handle, int64_t first, int64_t count, void *elements,
                       pt_error *err) {
    hsize_t start[H5S_MAX_RANK] = {0}, lengths[H5S_MAX_RANK];
    const int last = file->axes - 1, row_axis = file->column_major ? last : 0;
    for (int axis = 0; axis <= last; axis++) lengths[axis] = file->shape[file->column_major ? last - axis : axis];
    start[row_axis] = first, lengths[row_axis] = count;

    pt_hdf5_enter();
    const hid_t space = H5Dget_space(handle), window = H5Screate_simple(file->axes, lengths, NULL);
    const hid_t stored = H5Dget_type(handle), type = memory_type(stored, &(pt_element){0});
    const bool read = H5Sselect_hyperslab(space, H5S_SELECT_SET, start, NULL, lengths, NULL) >= 0 &&
                      H5Dread(handle, type, window, space, H5P_DEFAULT, elements) >= 0;
    pt_hdf5_release(type), pt_hdf5_release(stored), pt_hdf5_release(window), pt_hdf5_release(space);
    pt_hdf5_leave();
    if (read) return PT_OK;
    return pt_fail(err, PT_EDATA,
                   "%s: cannot read its values: it is damaged, or compressed with a filter that this HDF5 lacks, such "
                   "as lzf; save it with gzip, or set HDF5_PLUGIN_PATH",
                   file->name);
}

void pt_hdf5_detach(int64_t handle) {
    pt_hdf5_enter();
    pt_hdf5_release(handle);
    pt_hdf5_leave();
}

void pt_hdf5_free_strings(char **strings, int64_t count) {
    pt_hdf5_enter();
    for (int64_t i = 0; i < count; i++) H5free_memory(strings[i]);
    pt_hdf5_leave();
}

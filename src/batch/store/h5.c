/* What the store's files share in talking to HDF5. */
#include "batch/store/h5.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { CAUSE_BYTES = 200 };

static pt_status fail(const pt_h5_report *report, const char *cause) {
    return pt_fail(report->err, report->status, "%s: cannot %s: %s; %s", report->path, report->action, cause,
                   report->fix);
}

pt_status pt_h5_report_errno(const pt_h5_report *report) { return fail(report, strerror(errno)); }

static herr_t keep_innermost(unsigned depth, const H5E_error2_t *error, void *cause) {
    if (depth == 0) snprintf(cause, CAUSE_BYTES, "%.*s", (int)strcspn(error->desc, "\n"), error->desc);
    return 0;
}

/* HDF5 and MPI also leave behind the errno of calls that were expected to fail. */
static bool is_fault_of_storage(int number) {
    return number == ENOSPC || number == EDQUOT || number == EFBIG || number == EIO || number == EACCES ||
           number == EROFS || number == ESTALE || number == EMFILE;
}

hid_t pt_h5(const pt_h5_report *report, hid_t result) {
    if (result < 0 && is_fault_of_storage(errno)) {
        pt_h5_report_errno(report);
    } else if (result < 0) {
        char cause[CAUSE_BYTES] = "HDF5 gave no cause";
        H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, cause);
        fail(report, cause);
    }
    errno = 0;
    return result;
}

hid_t pt_h5_file_access(void) {
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_file_locking(access, false, true);
    H5Pset_libver_bounds(access, H5F_LIBVER_EARLIEST, H5F_LIBVER_LATEST); /* HDF5 2 has a later default */
    H5Pset_cache(access, 0, 0, 0, 0);
    errno = 0;
    return access;
}

hid_t pt_h5_type(pt_type type) {
    const hid_t types[] = {
        [PT_UINT8] = H5T_NATIVE_UINT8,   [PT_INT32] = H5T_NATIVE_INT32,   [PT_INT64] = H5T_NATIVE_INT64,
        [PT_UINT64] = H5T_NATIVE_UINT64, [PT_FLOAT32] = H5T_NATIVE_FLOAT, [PT_FLOAT64] = H5T_NATIVE_DOUBLE,
        [PT_STRING] = H5T_C_S1};
    const hid_t copy = H5Tcopy(types[type]);
    if (type == PT_STRING) {
        H5Tset_size(copy, H5T_VARIABLE);
        H5Tset_cset(copy, H5T_CSET_UTF8);
    }
    return copy;
}

hid_t pt_h5_space(int axes, const int64_t *shape) {
    hsize_t extent[3] = {0};
    for (int axis = 0; axis < axes; axis++) extent[axis] = shape[axis];
    return axes ? H5Screate_simple(axes, extent, NULL) : H5Screate(H5S_SCALAR);
}

hid_t pt_h5_open_ledger(hid_t file, const pt_stored *stored) {
    char path[64];
    snprintf(path, sizeof path, PT_LEDGER "/%s", stored->name);
    return H5Dopen2(file, path, H5P_DEFAULT);
}

pt_h5_selection pt_h5_select(const pt_stored *stored, pt_region region, pt_type type) {
    const hsize_t start[3] = {region.row, region.column, 0};
    const hsize_t count[3] = {region.rows, stored->axes == 3 ? stored->shape[1] : region.columns, stored->shape[2]};
    const pt_h5_selection selection = {pt_h5_type(type), H5Screate_simple(stored->axes, count, NULL),
                                       pt_h5_space(stored->axes, stored->shape)};
    if (region.rows > 0) {
        H5Sselect_hyperslab(selection.file, H5S_SELECT_SET, start, NULL, count, NULL);
    } else {
        H5Sselect_none(selection.memory);
        H5Sselect_none(selection.file);
    }
    return selection;
}

void pt_h5_selection_close(pt_h5_selection selection) {
    H5Sclose(selection.file);
    H5Sclose(selection.memory);
    H5Tclose(selection.type);
}

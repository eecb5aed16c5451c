/* Taking turns in the HDF5 library, and reading small things with it. */
#include "batch/readers/tables/hdf5_library.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

/* The parallel library is not thread-safe, and prints its errors unless it is told not to. */
static pthread_mutex_t library = PTHREAD_MUTEX_INITIALIZER;
static H5E_auto2_t printer;
static void *printer_data;

void pt_hdf5_enter(void) {
    pthread_mutex_lock(&library);
    H5Eget_auto2(H5E_DEFAULT, &printer, &printer_data);
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

void pt_hdf5_leave(void) {
    H5Eset_auto2(H5E_DEFAULT, printer, printer_data);
    pthread_mutex_unlock(&library);
}

/* The variable is the one setting that also reaches the files which HDF5 opens by itself, behind links. */
static const char locking_variable[] = "HDF5_USE_FILE_LOCKING";
static bool checks_for_writers;

void pt_hdf5_spare_locks(bool overrule) {
    const char *setting = getenv(locking_variable);
    checks_for_writers |= !setting || (strcmp(setting, "FALSE") != 0 && strcmp(setting, "0") != 0);
    setenv(locking_variable, "FALSE", overrule);
}

static bool has_writer(const char *path) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return false;
    const bool is_locked = flock(descriptor, LOCK_SH | LOCK_NB) && errno == EWOULDBLOCK;
    close(descriptor);
    return is_locked;
}

hid_t pt_hdf5_try_file(const char *path) {
    return checks_for_writers && has_writer(path) ? H5I_INVALID_HID : H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
}

hid_t pt_hdf5_open_file(const char *path, pt_error *err) {
    const hid_t file = pt_hdf5_try_file(path);
    if (file < 0)
        pt_error_set(err, PT_EDATA,
                     "%s: HDF5 cannot open it: it is truncated or damaged, or a program has it open for writing; "
                     "close it there, or copy it again",
                     path);
    return file;
}

static hssize_t count_values(hid_t attribute) {
    const hid_t space = H5Aget_space(attribute);
    const hssize_t count = H5Sget_simple_extent_npoints(space);
    pt_hdf5_release(space);
    return count;
}

const char *pt_hdf5_text(hid_t object, const char *name, char *text, size_t bytes) {
    const hid_t attribute = H5Aopen(object, name, H5P_DEFAULT), stored = H5Aget_type(attribute), type = H5Tcopy(stored);
    char *variable = NULL;
    *text = 0;
    if (H5Tget_class(type) == H5T_STRING && count_values(attribute) == 1) {
        if (H5Tis_variable_str(type) > 0) {
            if (H5Aread(attribute, type, &variable) >= 0 && variable) snprintf(text, bytes, "%s", variable);
        } else if (H5Tset_size(type, bytes) >= 0 && H5Tset_strpad(type, H5T_STR_NULLTERM) >= 0) {
            H5Aread(attribute, type, text);
        }
    }
    H5free_memory(variable);
    pt_hdf5_release(type), pt_hdf5_release(stored), pt_hdf5_release(attribute);
    return text;
}

bool pt_hdf5_text_is(hid_t object, const char *name, const char *wanted) {
    char text[64];
    return !strcmp(pt_hdf5_text(object, name, text, sizeof text), wanted);
}

int pt_hdf5_numbers(hid_t object, const char *name, double *numbers, int room) {
    const hid_t attribute = H5Aopen(object, name, H5P_DEFAULT);
    if (attribute < 0) return 0;
    const hssize_t count = count_values(attribute);
    const bool read = count >= 0 && count <= room && H5Aread(attribute, H5T_NATIVE_DOUBLE, numbers) >= 0;
    pt_hdf5_release(attribute);
    return read ? (int)count : -1;
}

pt_hdf5_member pt_hdf5_member_open(hid_t file, const char *path) {
    const char *slash = strrchr(path, '/');
    pt_hdf5_member member = {
        .file = file, .object = H5Oopen(file, path, H5P_DEFAULT), .name = slash ? slash + 1 : path};
    snprintf(member.group_path, sizeof member.group_path, "%s%.*s", *path == '/' ? "" : "/", (int)(member.name - path),
             path);
    member.group = H5Gopen2(file, member.group_path, H5P_DEFAULT);
    return member;
}

void pt_hdf5_member_close(const pt_hdf5_member *member) {
    pt_hdf5_release(member->object), pt_hdf5_release(member->group);
}

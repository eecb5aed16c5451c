/* Taking turns in the HDF5 library, and reading small things with it. An invalid object has no attributes or members.
 */
#pragma once

#include "core/base/error.h"

#include <hdf5.h>
#include <stdbool.h>

/* Call it before HDF5 starts. HDF5 then takes no locks, without which some file systems would keep it from reading at
 * all. The functions below still refuse a file on which a writer holds one. Only with `overrule` does this
 * hold where the environment asks for locks. */
void pt_hdf5_spare_locks(bool overrule);

/* All other calls lie between these two, which also keep the library from printing its errors. */
void pt_hdf5_enter(void);
void pt_hdf5_leave(void);

/* Both give an invalid id on failure. */
hid_t pt_hdf5_try_file(const char *path);
hid_t pt_hdf5_open_file(const char *path, pt_error *err);

static inline void pt_hdf5_release(hid_t id) {
    if (id >= 0) H5Idec_ref(id);
}

static inline bool pt_hdf5_has_attribute(hid_t object, const char *name) { return H5Aexists(object, name) > 0; }
static inline bool pt_hdf5_has_member(hid_t group, const char *name) { return H5Lexists(group, name, H5P_DEFAULT) > 0; }

/* An attribute that is one string, cut to fit; else "". Returns `text`. */
const char *pt_hdf5_text(hid_t object, const char *name, char *text, size_t bytes);
bool pt_hdf5_text_is(hid_t object, const char *name, const char *wanted);

/* How many numbers an attribute has: 0 if it is absent, and −1 if it holds something else or more than `room`. */
int pt_hdf5_numbers(hid_t object, const char *name, double *numbers, int room);

/* An object of a file, and the group that holds it. Either may be invalid. */
typedef struct {
    hid_t file, group, object;
    char group_path[512]; /* ends with '/' */
    const char *name;     /* within the group */
} pt_hdf5_member;

/* `path` must outlive the member. */
pt_hdf5_member pt_hdf5_member_open(hid_t file, const char *path);
void pt_hdf5_member_close(const pt_hdf5_member *member);

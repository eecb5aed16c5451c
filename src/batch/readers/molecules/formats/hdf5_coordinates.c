/* What an HDF5 file says of its coordinates: which dataset holds them, and in what unit. */
#include "batch/readers/molecules/chemistry.h"
#include "batch/readers/molecules/formats/coordinate_array.h"
#include "batch/readers/molecules/formats/format.h"
#include "batch/readers/molecules/formats/units.h"
#include "batch/readers/tables/hdf5_library.h"
#include "core/base/memory.h"

#include <hdf5.h>
#include <libgen.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void release(hid_t id) {
    if (id >= 0) H5Idec_ref(id);
}

/* ---- Units ---- */

enum { UNIT_BYTES = 64 };

/* What one object's attributes declare. */
typedef struct {
    char unit[UNIT_BYTES]; /* empty if there is none */
    double scale, offset;  /* as in NetCDF, whose version 4 is HDF5 */
} declaration;

/* Whatever is not one string reads as "?". */
static void read_text(hid_t attribute, char text[UNIT_BYTES]) {
    const hid_t stored = H5Aget_type(attribute), type = H5Tcopy(stored);
    char *variable = NULL;
    snprintf(text, UNIT_BYTES, "?");
    if (H5Tis_variable_str(stored) > 0) {
        if (H5Aread(attribute, type, &variable) >= 0) snprintf(text, UNIT_BYTES, "%s", variable ? variable : "");
    } else if (H5Tget_class(stored) == H5T_STRING) {
        H5Tset_size(type, UNIT_BYTES);
        H5Tset_strpad(type, H5T_STR_NULLTERM);
        H5Aread(attribute, type, text);
    }
    H5free_memory(variable);
    release(type), release(stored);
}

static void note_unit(hid_t attribute, declaration *found) {
    char unit[UNIT_BYTES], earlier[UNIT_BYTES];
    read_text(attribute, unit);
    memcpy(earlier, found->unit, sizeof earlier);
    if (!earlier[0])
        memcpy(found->unit, unit, sizeof unit);
    else if (unit[0] && pt_length_unit_angstrom(unit) != pt_length_unit_angstrom(earlier))
        snprintf(found->unit, sizeof found->unit, "%.24s or %.24s", earlier, unit);
}

static herr_t note_attribute(hid_t owner, const char *name, const H5A_info_t *facts, void *data) {
    (void)facts;
    declaration *found = data;
    const hid_t attribute = H5Aopen(owner, name, H5P_DEFAULT), space = H5Aget_space(attribute);
    if (H5Sget_simple_extent_npoints(space) == 1) {
        if (pt_is_one_of(name, "unit units length_unit length_units")) note_unit(attribute, found);
        if (!strcmp(name, "scale_factor")) H5Aread(attribute, H5T_NATIVE_DOUBLE, &found->scale);
        if (!strcmp(name, "add_offset")) H5Aread(attribute, H5T_NATIVE_DOUBLE, &found->offset);
    } else if (pt_is_one_of(name, "unit units") && H5Sget_simple_extent_npoints(space) > 1) {
        snprintf(found->unit, sizeof found->unit, "?");
    }
    release(space), release(attribute);
    return 0;
}

static declaration declared_by(hid_t file, const char *object) {
    declaration found = {.scale = 1};
    H5Aiterate_by_name(file, object, H5_INDEX_NAME, H5_ITER_INC, NULL, note_attribute, &found, H5P_DEFAULT);
    return found;
}

/* The unit of the nearest group above the dataset that declares a length. A group's may be about something else. */
static double inherited_unit(hid_t file, char *path) {
    double size = NAN;
    while (isnan(size) && strcmp(path, "/") != 0 && strcmp(path, ".") != 0) {
        path = dirname(path);
        size = pt_length_unit_angstrom(declared_by(file, path).unit);
    }
    return isnan(size) ? 1 : size;
}

pt_status pt_hdf5_coordinates_scale(const pt_array_file *file, pt_contents *contents, pt_error *err) {
    /* An external link makes the array's `path` that of another file, but its `name` is the one that was given. */
    char *name = pt_format(err, "%s", file->name);
    if (!name) return PT_ENOMEM;
    const pt_shard shard = pt_shard_from_text(name);
    H5E_BEGIN_TRY {
        const hid_t source = pt_hdf5_try_file(shard.file);
        const declaration own = declared_by(source, shard.dataset);
        const double size =
            own.unit[0] ? pt_length_unit_angstrom(own.unit) : inherited_unit(source, (char *)shard.dataset);
        contents->layout.array.scale = size * own.scale;
        contents->layout.array.offset = size * own.offset;
        if (isnan(size)) pt_fail_in_unit(file->name, own.unit, err);
        release(source);
    }
    H5E_END_TRY;
    free(name);
    return err->status;
}

/* ---- Datasets ---- */

typedef struct {
    int datasets;
    char positions[256]; /* the likeliest dataset of frames × atoms × 3 */
    bool conventional;   /* it has the name that MDTraj, H5MD or Amber gives positions */
} survey;

static herr_t note_dataset(hid_t group, const char *name, const H5L_info_t *link, void *data) {
    (void)link;
    survey *found = data;
    const hid_t dataset = name[0] == '#' ? H5I_INVALID_HID : H5Dopen2(group, name, H5P_DEFAULT); /* MATLAB's own */
    const hid_t space = H5Dget_space(dataset);
    hsize_t shape[H5S_MAX_RANK];
    const bool fits = H5Sget_simple_extent_dims(space, shape, NULL) == 3 && shape[2] == 3;
    const bool conventional = !strcmp(name, "coordinates") || strstr(name, "position/value");
    found->datasets += dataset >= 0;
    if (fits && (!found->positions[0] || conventional > found->conventional)) {
        snprintf(found->positions, sizeof found->positions, "%s", name);
        found->conventional = conventional;
    }
    release(space), release(dataset);
    return 0;
}

pt_status pt_hdf5_coordinates_advise(const char *path, pt_error *err) {
    if (strstr(path, ":/")) return PT_OK;
    H5E_BEGIN_TRY {
        const hid_t file = pt_hdf5_try_file(path);
        survey found = {0};
        H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, note_dataset, &found);
        if (found.datasets > 1 && found.positions[0])
            pt_error_set(err, PT_EDATA,
                         "%s has several datasets, which `pairtile info` lists; name the positions, as in \"%s:/%s\"",
                         path, path, found.positions);
        else if (found.datasets > 1)
            pt_error_set(err, PT_EDATA, "%s has several datasets, but none of frames x atoms x 3; give a trajectory",
                         path);
        release(file);
    }
    H5E_END_TRY;
    return err->status;
}

bool pt_hdf5_has_dataset(const char *path, const char *dataset) {
    bool found;
    H5E_BEGIN_TRY {
        const hid_t file = pt_hdf5_try_file(path), opened = H5Dopen2(file, dataset, H5P_DEFAULT);
        found = opened >= 0;
        release(opened), release(file);
    }
    H5E_END_TRY;
    return found;
}

/* H5MD and MDTraj's HDF5: where they keep their positions, which are then read as an array, and their times and boxes.
 */
#include "batch/readers/molecules/formats/chemfiles.h"
#include "batch/readers/molecules/formats/coordinate_array.h"
#include "batch/readers/molecules/formats/units.h"
#include "batch/readers/tables/hdf5_library.h"
#include "core/base/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_BYTES = 200, UNIT_BYTES = 64 };

/* Whether it is a group of H5MD's particles. */
static bool names_particles(const char *object) {
    static const char folder[] = "/particles/";
    return !strncmp(object, folder, strlen(folder)) && !strchr(object + strlen(folder), '/');
}

pt_hdf5_convention pt_hdf5_convention_of(const char *source) {
    const pt_shard shard = pt_shard_from_text(strdupa(source));
    char text[UNIT_BYTES];
    pt_hdf5_convention found = PT_PLAIN_ARRAY;
    pt_hdf5_enter();
    const hid_t file = pt_hdf5_open_file(shard.file, &(pt_error){0});
    if (pt_hdf5_has_member(file, "h5md") && (!shard.dataset || names_particles(shard.dataset)))
        found = PT_H5MD;
    else if (!shard.dataset && (strstr(pt_hdf5_text(file, "conventions", text, sizeof text), "Pande") ||
                                strstr(pt_hdf5_text(file, "Conventions", text, sizeof text), "Pande")))
        found = pt_hdf5_has_member(file, "topology") ? PT_MDTRAJ : PT_MDTRAJ_WITHOUT_NAMES;
    pt_hdf5_release(file);
    pt_hdf5_leave();
    return found;
}

/* ---- Small datasets ---- */

typedef struct {
    double *values; /* NULL if there is no such dataset, or it cannot be used */
    int axes;
    int64_t count;
} numbers;

/* The unit is 1 if none is declared, and NaN if it is unknown. */
static double unit_of(hid_t dataset, double (*size_of)(const char *unit)) {
    char text[UNIT_BYTES];
    if (!*pt_hdf5_text(dataset, "unit", text, sizeof text)) pt_hdf5_text(dataset, "units", text, sizeof text);
    return *text && size_of ? size_of(text) : 1;
}

static numbers read_numbers(hid_t group, const char *name, int64_t most, double (*size_of)(const char *unit),
                            pt_error *err) {
    const hid_t dataset = H5Dopen2(group, name, H5P_DEFAULT), space = H5Dget_space(dataset);
    numbers read = {.axes = H5Sget_simple_extent_ndims(space), .count = H5Sget_simple_extent_npoints(space)};
    const double unit = unit_of(dataset, size_of);
    if (read.count > 0 && read.count <= most && !isnan(unit)) read.values = pt_alloc(read.count, sizeof(double), err);
    if (read.values && H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, read.values) >= 0) {
        pt_rescale(read.values, read.count, unit, 0);
    } else {
        free(read.values);
        read = (numbers){0};
    }
    pt_hdf5_release(space), pt_hdf5_release(dataset);
    return read;
}

/* H5MD may give one step in place of a list, and the first time as its "offset". */
static void read_times(hid_t group, const char *name, pt_contents *contents, pt_error *err) {
    const numbers times = read_numbers(group, name, contents->frames, pt_time_unit_ps, err);
    const hid_t dataset = H5Dopen2(group, name, H5P_DEFAULT);
    if (times.values && times.axes == 0) {
        contents->step_ps = times.values[0];
        if (pt_hdf5_numbers(dataset, "offset", &contents->start_ps, 1) == 1)
            contents->start_ps *= unit_of(dataset, pt_time_unit_ps);
    } else if (times.values && times.count == contents->frames) {
        contents->places = pt_alloc(times.count, sizeof *contents->places, err);
        for (int64_t i = 0; contents->places && i < times.count; i++)
            contents->places[i] = (pt_frame_place){.number = i, .time_ps = times.values[i]};
    } else if (dataset >= 0) {
        contents->doubts_times = true;
        snprintf(contents->doubt, sizeof contents->doubt,
                 "its times are in an unknown unit, or not one a frame, and are left out; give a \"timestep\"");
    }
    pt_hdf5_release(dataset);
    free(times.values);
}

/* Sets the contents to the array of positions, outside the HDF5 library. */
static pt_status scan_positions(const char *file, const char *group, const char *name, pt_contents *contents,
                                pt_error *err) {
    snprintf(contents->layout.array.dataset, sizeof contents->layout.array.dataset, "%s/%s", group, name);
    char *source = pt_format(err, "%s:%s", file, contents->layout.array.dataset);
    if (source) pt_coordinate_array_scan(source, contents, err);
    free(source);
    return err->status;
}

/* ---- H5MD ---- */

typedef struct {
    int count;
    char group[NAME_BYTES];
} particle_groups;

static herr_t note_group(hid_t particles, const char *name, const H5L_info_t *link, void *data) {
    (void)link;
    particle_groups *found = data;
    const hid_t group = H5Gopen2(particles, name, H5P_DEFAULT);
    if (pt_hdf5_has_member(group, "position") && found->count++ == 0)
        snprintf(found->group, sizeof found->group, "/particles/%s", name);
    pt_hdf5_release(group);
    return 0;
}

static pt_status find_particles(const char *path, particle_groups *found, pt_error *err) {
    pt_hdf5_enter();
    const hid_t file = pt_hdf5_open_file(path, err);
    H5Literate_by_name(file, "particles", H5_INDEX_NAME, H5_ITER_INC, NULL, note_group, found, H5P_DEFAULT);
    pt_hdf5_release(file);
    pt_hdf5_leave();
    if (found->count == 1) return err->status;
    if (found->count == 0)
        return pt_fail(err, PT_EDATA, "%s is an H5MD file without positions; give one that has them", path);
    return pt_fail(err, PT_EDATA, "%s is an H5MD file with %d groups of particles; name one, as in \"%s:%s\"", path,
                   found->count, path, found->group);
}

static void read_boundaries(hid_t group, bool open[3]) {
    const hid_t attribute = H5Aopen_by_name(group, "box", "boundary", H5P_DEFAULT, H5P_DEFAULT);
    const hid_t space = H5Aget_space(attribute), stored = H5Aget_type(attribute), type = H5Tcopy(stored);
    char fixed[3][16] = {""}, *variable[3] = {0};
    if (H5Sget_simple_extent_npoints(space) == 3 && H5Tget_class(type) == H5T_STRING) {
        if (H5Tis_variable_str(type) > 0)
            H5Aread(attribute, type, variable);
        else if (H5Tset_size(type, sizeof *fixed) >= 0)
            H5Aread(attribute, type, fixed);
    }
    for (int k = 0; k < 3; k++) {
        open[k] = !strncmp(variable[k] ? variable[k] : fixed[k], "none", 4);
        H5free_memory(variable[k]);
    }
    pt_hdf5_release(type), pt_hdf5_release(stored), pt_hdf5_release(space), pt_hdf5_release(attribute);
}

/* The edges are three lengths or three vectors, once or for each frame. Those of other frames cannot be used. */
static void read_h5md_boxes(hid_t group, pt_contents *contents, pt_error *err) {
    numbers edges = read_numbers(group, "box/edges", 9, pt_length_unit_angstrom, err);
    const bool fixed = edges.values;
    if (!fixed) edges = read_numbers(group, "box/edges/value", 9 * contents->frames, pt_length_unit_angstrom, err);
    const int64_t boxes = fixed ? 1 : contents->frames, width = edges.axes + fixed == 3 ? 9 : 3;
    if (edges.values && edges.count == boxes * width) contents->boxes = pt_alloc(contents->frames, sizeof(pt_box), err);
    bool open[3];
    read_boundaries(group, open);
    for (int64_t i = 0; edges.values && contents->boxes && i < contents->frames; i++) {
        const double *stored = edges.values + (fixed ? 0 : i * width);
        pt_point vectors[3] = {{stored[0], 0, 0}, {0, stored[1], 0}, {0, 0, stored[2]}};
        if (width == 9) memcpy(vectors, stored, sizeof vectors);
        contents->boxes[i] = pt_box_from_vectors(vectors[0], vectors[1], vectors[2]);
        pt_box_open_axes(&contents->boxes[i], open);
    }
    free(edges.values);
}

pt_status pt_h5md_scan(const char *path, pt_contents *contents, pt_error *err) {
    const pt_shard shard = pt_shard_from_text(strdupa(path));
    particle_groups found = {0};
    if (!shard.dataset) PT_TRY(find_particles(path, &found, err));
    const char *name = shard.dataset ? shard.dataset : found.group;
    PT_TRY(scan_positions(shard.file, name, "position/value", contents, err));
    pt_hdf5_enter();
    const hid_t file = pt_hdf5_open_file(shard.file, err), group = H5Gopen2(file, name, H5P_DEFAULT);
    read_times(group, "position/time", contents, err);
    read_h5md_boxes(group, contents, err);
    pt_hdf5_release(group), pt_hdf5_release(file);
    pt_hdf5_leave();
    return err->status;
}

/* ---- MDTraj ---- */

static void read_mdtraj_boxes(hid_t file, pt_contents *contents, pt_error *err) {
    const int64_t count = 3 * contents->frames;
    const numbers lengths = read_numbers(file, "cell_lengths", count, pt_length_unit_angstrom, err);
    const numbers degrees = read_numbers(file, "cell_angles", count, NULL, err);
    if (lengths.count == count && degrees.count == count)
        contents->boxes = pt_alloc(contents->frames, sizeof(pt_box), err);
    for (int64_t i = 0; contents->boxes && i < contents->frames; i++)
        contents->boxes[i] = pt_box_from_angles(lengths.values + 3 * i, degrees.values + 3 * i);
    free(lengths.values);
    free(degrees.values);
}

pt_status pt_mdtraj_scan(const char *path, pt_contents *contents, pt_error *err) {
    PT_TRY(scan_positions(path, "", "coordinates", contents, err));
    pt_hdf5_enter();
    const hid_t file = pt_hdf5_open_file(path, err);
    read_times(file, "time", contents, err);
    read_mdtraj_boxes(file, contents, err);
    pt_hdf5_release(file);
    pt_hdf5_leave();
    return err->status;
}

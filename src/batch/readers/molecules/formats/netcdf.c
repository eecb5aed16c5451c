/* NetCDF trajectories in Amber's convention, which LAMMPS and ASE follow with units of their own. chemfiles is not
 * used: it leaves out the times, takes unknown units for ångströms, and a nanometre for 10,000 of them. */
#include "batch/readers/molecules/chemistry.h"
#include "batch/readers/molecules/formats/atom_ids.h"
#include "batch/readers/molecules/formats/bytes.h"
#include "batch/readers/molecules/formats/chemfiles.h"
#include "batch/readers/molecules/formats/format.h"
#include "batch/readers/molecules/formats/units.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const double unwritten_time = 1e30; /* NetCDF's fill value lies above this */

static double angle_unit_degrees(const char *unit) {
    if (pt_is_one_of(unit, "rad radian radians")) return 180 / M_PI;
    return pt_is_one_of(unit, "deg degree degrees") ? 1 : NAN;
}

/* Makes the variable's scale and offset give our unit. Returns whether its own is known. */
static bool convert(pt_netcdf_variable *variable, double (*size_of)(const char *unit)) {
    const double size = variable->units[0] ? size_of(variable->units) : 1;
    variable->scale *= size;
    variable->offset *= size;
    return !isnan(size);
}

static bool holds_reals(const pt_netcdf_variable *variable, uint64_t count) {
    return variable->bytes > 0 && variable->bytes == count * variable->real_bytes;
}

/* A cell or times that cannot be used are dropped. */
static pt_status check_variables(const char *path, pt_contents *contents, pt_error *err) {
    pt_netcdf_header *header = &contents->layout.netcdf;
    pt_netcdf_variable *coordinates = &header->variables[PT_NETCDF_COORDINATES];
    pt_netcdf_variable *lengths = &header->variables[PT_NETCDF_CELL_LENGTHS];
    pt_netcdf_variable *angles = &header->variables[PT_NETCDF_CELL_ANGLES];
    pt_netcdf_variable *time = &header->variables[PT_NETCDF_TIME];
    if (!holds_reals(coordinates, 3 * header->atoms) || coordinates->last_length != 3)
        return pt_fail(err, PT_EDATA,
                       "%s: has no frames of \"coordinates\", as atoms x 3 reals; give a trajectory or a restart file",
                       path);
    if (!convert(coordinates, pt_length_unit_angstrom)) return pt_fail_in_unit(path, coordinates->units, err);
    if (!holds_reals(lengths, 3) || !holds_reals(angles, 3) || !convert(lengths, pt_length_unit_angstrom) ||
        !convert(angles, angle_unit_degrees))
        lengths->bytes = 0;
    contents->doubts_times = time->bytes && !convert(time, pt_time_unit_ps);
    if (contents->doubts_times)
        snprintf(contents->doubt, sizeof contents->doubt,
                 "its times are in the unknown unit \"%s\", and are left out; give a \"timestep\"", time->units);
    return PT_OK;
}

static uint64_t start_of(const pt_netcdf_header *header, pt_netcdf_variable_id id, uint64_t frame) {
    return header->variables[id].start + frame * header->record_bytes;
}

static double read_time(pt_bytes bytes, const pt_netcdf_header *header, uint64_t frame) {
    const pt_netcdf_variable *time = &header->variables[PT_NETCDF_TIME];
    if (!time->real_bytes) return NAN;
    bytes.at = start_of(header, PT_NETCDF_TIME, frame);
    const double stored = pt_bytes_real(&bytes, time->real_bytes);
    return !bytes.overrun && stored < unwritten_time ? time->offset + time->scale * stored : NAN;
}

static pt_atom_ids read_ids(pt_bytes bytes, const pt_netcdf_header *header, uint64_t frame) {
    const uint64_t width = header->variables[PT_NETCDF_ID].bytes / header->atoms;
    bytes.at = start_of(header, PT_NETCDF_ID, frame);
    const unsigned char *stored = pt_bytes_take(&bytes, width * header->atoms);
    pt_atom_ids ids = {0};
    for (uint64_t i = 0; stored && width && i < header->atoms; i++) pt_atom_ids_add(&ids, stored + i * width, width);
    return ids;
}

static pt_status add_only_frame(const pt_bytes *bytes, pt_contents *contents, pt_error *err) {
    const pt_netcdf_header *header = &contents->layout.netcdf;
    for (const pt_netcdf_variable *v = header->variables; v < header->variables + PT_NETCDF_VARIABLES; v++)
        contents->cut |= v->start > bytes->size || v->bytes > bytes->size - v->start;
    if (contents->cut) return PT_OK;
    const pt_frame_place place = {.time_ps = read_time(*bytes, header, 0)};
    return pt_contents_add(contents, bytes->path, (int64_t)header->atoms, place, err);
}

static pt_status walk(pt_bytes *bytes, pt_contents *contents, pt_error *err) {
    const unsigned char *magic = pt_bytes_take(bytes, 4);
    if (!magic) return PT_OK;
    if (memcmp(magic, "CDF\1", 4) != 0 && memcmp(magic, "CDF\2", 4) != 0)
        return pt_fail(err, PT_EDATA, "%s: this is no NetCDF 3 file, as Amber writes; `nccopy -6` converts NetCDF 4",
                       bytes->path);
    pt_netcdf_header *header = &contents->layout.netcdf;
    pt_netcdf_read_header(bytes, magic[3], header);
    if (bytes->overrun || check_variables(bytes->path, contents, err)) return err->status;
    if (!header->variables[PT_NETCDF_COORDINATES].in_records) return add_only_frame(bytes, contents, err);

    for (const pt_netcdf_variable *v = header->variables; v < header->variables + PT_NETCDF_VARIABLES; v++)
        if (v->bytes &&
            (v->bytes > header->record_bytes || v->start - header->records_start > header->record_bytes - v->bytes))
            return pt_fail(err, PT_EDATA, "%s: its header puts a variable outside the frames; copy or write it again",
                           bytes->path);
    const uint64_t stored_bytes = bytes->size > header->records_start ? bytes->size - header->records_start : 0;
    const uint64_t whole = stored_bytes / header->record_bytes;
    contents->cut = whole != header->records || stored_bytes % header->record_bytes != 0;
    const pt_atom_ids first_ids = read_ids(*bytes, header, 0);
    for (uint64_t frame = 0; frame < whole && frame < header->records && !err->status; frame++) {
        const pt_frame_place place = {.time_ps = read_time(*bytes, header, frame)};
        pt_atom_ids_check(first_ids, read_ids(*bytes, header, frame), bytes->path, (int64_t)frame, err);
        pt_contents_add(contents, bytes->path, (int64_t)header->atoms, place, err);
    }
    return err->status;
}

pt_status pt_netcdf_scan(const char *path, pt_contents *contents, pt_error *err) {
    return pt_bytes_walk(path, walk, contents, err);
}

static void read_values(pt_binary_file *file, const pt_netcdf_header *header, pt_netcdf_variable_id id, int64_t frame,
                        double *values, pt_error *err) {
    const pt_netcdf_variable *variable = &header->variables[id];
    const uint64_t count = variable->bytes / variable->real_bytes;
    pt_bytes bytes = pt_binary_file_read(file, start_of(header, id, frame), variable->bytes, err);
    pt_bytes_reals(&bytes, variable->real_bytes, count, values, 1);
    if (!err->status) pt_rescale(values, (int64_t)count, variable->scale, variable->offset);
}

pt_status pt_netcdf_read(pt_binary_file *file, const pt_contents *contents, int64_t frame, pt_frame_buffer *to,
                         pt_error *err) {
    const pt_netcdf_header *header = &contents->layout.netcdf;
    read_values(file, header, PT_NETCDF_COORDINATES, frame, *to->positions, err);
    to->box = (pt_box){0};
    if (!header->variables[PT_NETCDF_CELL_LENGTHS].bytes) return err->status;
    double lengths[3] = {0}, angles[3] = {0};
    read_values(file, header, PT_NETCDF_CELL_LENGTHS, frame, lengths, err);
    read_values(file, header, PT_NETCDF_CELL_ANGLES, frame, angles, err);
    to->box = pt_box_from_angles(lengths, angles);
    return err->status;
}

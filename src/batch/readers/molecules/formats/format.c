/* The table of molecular file formats, and what their scanners share. */
#include "batch/readers/molecules/formats/format.h"

#include "batch/readers/molecules/chemistry.h"
#include "batch/readers/molecules/formats/text.h"
#include "core/base/memory.h"
#include "core/base/sizes.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#define TEXT(format)                                                                                                   \
    .next_frame = pt_##format##_next_frame, .decode = pt_##format##_decode, .label = pt_##format##_label,              \
    .read_topology = pt_text_read_topology

static const pt_molecular_format formats[] = {
    {.name = "DCD", .suffixes = "dcd", .scan = pt_dcd_scan, .read = pt_dcd_read},
    {.name = "XTC", .suffixes = "xtc", .scan = pt_xtc_scan},
    {.name = "TRR", .suffixes = "trr", .scan = pt_trr_scan},
    {.name = "Amber NetCDF",
     .suffixes = "nc ncdf netcdf",
     .scan = pt_netcdf_scan,
     .read = pt_netcdf_read,
     .can_be_sparse = true},
    {.name = "PDB", .suffixes = "pdb ent pdbqt", TEXT(pdb)},
    {.name = "GRO", .suffixes = "gro", TEXT(gro)},
    {.name = "XYZ", .suffixes = "xyz extxyz", TEXT(xyz), .unit_assumed = true},
    {.name = "TPR", .suffixes = "tpr", .scan = pt_tpr_scan, .read_topology = pt_tpr_read_topology},
    {.name = "PSF", .suffixes = "psf", .read_topology = pt_psf_read_topology},
    {.name = "Amber prmtop", .suffixes = "prmtop parm7 parm top", .read_topology = pt_prmtop_read_topology},
    {.name = "array",
     .suffixes = "npy h5 hdf5 hdf h5md mat",
     .scan = pt_coordinate_array_scan,
     .unit_assumed = true,
     .array = true},
};

pt_suffix pt_suffix_of(const char *path) {
    size_t end = strlen(path);
    if (end > 3 && !strcasecmp(path + end - 3, ".gz")) end -= 3;
    const char *dot = memrchr(path, '.', end);
    pt_suffix suffix = {""};
    if (dot) PT_LABEL_SET(suffix.text, dot + 1, path + end - dot - 1);
    return suffix;
}

const pt_molecular_format *pt_molecular_format_of(const char *path) {
    const pt_molecular_format *arrays = &formats[PT_COUNT_OF(formats) - 1];
    const pt_suffix suffix = pt_suffix_of(path);
    for (const pt_molecular_format *format = formats; format <= arrays; format++)
        if (pt_is_one_of(suffix.text, format->suffixes)) return format;
    return strstr(path, ":/") ? arrays : NULL;
}

pt_status pt_fail_as_changed(const char *path, pt_error *err) {
    return pt_fail(err, PT_EDATA, "%s: the file changed while it was read; run the job again", path);
}

pt_status pt_fail_to_open(const char *path, pt_error *err) {
    return pt_fail(err, PT_ENOINPUT, "%s: cannot open this file: %s", path, strerror(errno));
}

pt_status pt_check_atom_count(const char *path, int64_t atoms, pt_error *err) {
    if (atoms <= PT_MAX_WIDTH) return PT_OK;
    return pt_fail(err, PT_EDATA, "%s: has %" PRId64 " atoms, and the limit is %d; write only the atoms that you need",
                   path, atoms, PT_MAX_WIDTH);
}

pt_status pt_contents_add(pt_contents *contents, const char *path, int64_t atoms, pt_frame_place place, pt_error *err) {
    place.number = contents->frames + contents->without_positions;
    if (contents->frames > 0 && atoms != contents->atoms)
        return pt_fail(err, PT_EDATA,
                       "%s: frame %" PRId64 " has %" PRId64 " atoms, but the frames before it have %" PRId64
                       "; every frame must hold the same atoms",
                       path, place.number, atoms, contents->atoms);
    if (pt_grow(&contents->places, &contents->capacity, contents->frames + 1, sizeof(pt_frame_place), err))
        return PT_ENOMEM;
    contents->atoms = atoms;
    contents->places[contents->frames++] = place;
    return PT_OK;
}

pt_frame_place pt_contents_place(const pt_contents *contents, int64_t frame) {
    if (contents->places) return contents->places[frame];
    const double time_ps = contents->step_ps != 0 ? contents->start_ps + (double)frame * contents->step_ps : NAN;
    return (pt_frame_place){.number = frame, .time_ps = time_ps};
}

pt_status pt_contents_scan(const char *path, const pt_molecular_format *format, pt_contents *contents, pt_error *err) {
    if (format->scan ? format->scan(path, contents, err) : pt_text_scan(path, format, contents, err))
        return err->status;
    if (contents->frames > 0 && contents->atoms > 0) return pt_check_atom_count(path, contents->atoms, err);
    if (contents->cut)
        return pt_fail(err, PT_EDATA, "%s: the file is cut short, and has no complete frame; copy or write it again",
                       path);
    if (contents->without_positions)
        return pt_fail(err, PT_EDATA, "%s: no frame has positions, only velocities or forces; give one that has", path);
    return pt_fail(err, PT_EDATA, "%s: found no complete frame with atoms; check that this is a %s file", path,
                   format->name);
}

#include "batch/readers/molecules/formats/known.h"

#include "batch/readers/molecules/chemistry.h"
#include "batch/readers/molecules/elements.h"
#include "batch/readers/molecules/formats/text.h"
#include "core/base/sizes.h"

#include <string.h>

static pt_status read_text_topology(pt_topology *topology, pt_error *err) {
    return pt_text_read_topology(pt_molecular_format_of(topology->path), topology, err);
}

#define TEXT(format)                                                                                                   \
    .next_frame = pt_##format##_next_frame, .decode = pt_##format##_decode, .label = pt_##format##_label,              \
    .read_topology = read_text_topology

static const pt_molecular_format formats[] = {
    {.name = "DCD", .suffixes = "dcd", .scan = pt_dcd_scan, .read = pt_dcd_read},
    {.name = "XTC", .suffixes = "xtc", .scan = pt_xtc_scan, .read = pt_xtc_read},
    {.name = "TRR", .suffixes = "trr", .scan = pt_trr_scan},
    {.name = "Amber NetCDF",
     .suffixes = "nc ncdf netcdf",
     .scan = pt_netcdf_scan,
     .read = pt_netcdf_read,
     .can_be_sparse = true},
    {.name = "PDB", .suffixes = "pdb ent pdbqt", TEXT(pdb)},
    {.name = "GRO", .suffixes = "gro", TEXT(gro)},
    {.name = "XYZ", .suffixes = "xyz extxyz", TEXT(xyz), .unit_assumed = true},
    {.name = "TPR", .suffixes = "tpr", .scan = pt_tpr_scan, .read = pt_tpr_read, .read_topology = pt_tpr_read_topology},
    {.name = "PSF", .suffixes = "psf", .read_topology = pt_psf_read_topology},
    {.name = "Amber prmtop", .suffixes = "prmtop parm7 parm top", .read_topology = pt_prmtop_read_topology},
    {.name = "array",
     .suffixes = "npy h5 hdf5 hdf h5md mat",
     .scan = pt_coordinate_array_scan,
     .unit_assumed = true,
     .array = true},
};

const pt_molecular_format *pt_molecular_format_of(const char *path) {
    const pt_molecular_format *arrays = &formats[PT_COUNT_OF(formats) - 1];
    const pt_suffix suffix = pt_suffix_of(path);
    for (const pt_molecular_format *format = formats; format <= arrays; format++)
        if (pt_is_one_of(suffix.text, format->suffixes)) return format;
    return strstr(path, ":/") ? arrays : NULL;
}

/* A residue is a run of atoms, because its number comes again in other chains and wraps in large systems. */
static void mark_residues(pt_topology *topology) {
    for (int64_t i = 0; i < topology->count; i++) {
        pt_atom *atom = &topology->atoms[i];
        atom->starts_residue |=
            i == 0 || atom->starts_chain || !topology->has_residues || !pt_atoms_share_residue(atom - 1, atom);
        topology->residues += topology->has_residues && atom->starts_residue;
    }
}

void pt_topology_complete(pt_topology *topology) {
    mark_residues(topology);
    pt_identify_atoms(topology);
}

pt_status pt_topology_read(const char *path, pt_topology *topology, pt_error *err) {
    *topology = (pt_topology){.path = path, .has_residues = true};
    const pt_molecular_format *format = pt_molecular_format_of(path);
    if (pt_check_not_foreign(path, err)) return err->status;
    if (!format || !format->read_topology)
        return pt_fail(err, PT_EDATA,
                       "%s: this is no topology; give a file that ends in .pdb, .gro, .tpr, .psf, .prmtop or .parm7",
                       path);
    if (format->read_topology(topology, err)) return err->status;
    if (topology->count == 0)
        return pt_fail(err, PT_EDATA, "%s: found no atoms; check that this is a %s file", path, format->name);
    pt_topology_complete(topology);
    return PT_OK;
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

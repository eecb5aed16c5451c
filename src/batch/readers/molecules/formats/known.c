#include "batch/readers/molecules/formats/known.h"

#include "batch/readers/molecules/chemistry.h"
#include "batch/readers/molecules/elements.h"
#include "batch/readers/molecules/formats/coordinate_array.h"
#include "batch/readers/molecules/formats/text.h"
#include "core/base/sizes.h"

#include <string.h>
#include <zlib.h>

static pt_status read_text_topology(pt_topology *topology, pt_error *err) {
    return pt_text_read_topology(pt_molecular_format_of(topology->path), topology, err);
}

#define TEXT(format)                                                                                                   \
    .next_frame = pt_##format##_next_frame, .decode = pt_##format##_decode, .label = pt_##format##_label,              \
    .read_topology = read_text_topology

#define POSITIONS(format) .next_frame = pt_##format##_next_frame, .decode = pt_listed_decode
#define LISTED(format) POSITIONS(format), .label = pt_listed_label, .read_topology = read_text_topology

static const pt_molecular_format netcdf = {
    .name = "Amber NetCDF", .scan = pt_netcdf_scan, .read = pt_netcdf_read, .can_be_sparse = true};
static const pt_molecular_format amber_restart = {.name = "Amber restart", POSITIONS(amber_restart)};
static const pt_molecular_format mdcrd = {.name = "Amber mdcrd", POSITIONS(mdcrd), .count_assumed = true};

static const pt_molecular_format arrays[] = {
    [PT_PLAIN_ARRAY] = {.name = "array", .scan = pt_coordinate_array_scan, .unit_assumed = true, .array = true},
    [PT_H5MD] = {.name = "H5MD", .scan = pt_h5md_scan, .unit_assumed = true, .array = true},
    [PT_MDTRAJ] = {.name = "MDTraj", .scan = pt_mdtraj_scan, .read_topology = pt_mdtraj_read_topology, .array = true},
    [PT_MDTRAJ_WITHOUT_NAMES] = {.name = "MDTraj", .scan = pt_mdtraj_scan, .array = true},
};

/* Those that their suffixes tell apart. */
static const struct {
    const char *suffixes; /* separated by blanks */
    pt_molecular_format format;
} by_suffix[] = {
    {"dcd", {.name = "DCD", .scan = pt_dcd_scan, .read = pt_dcd_read}},
    {"xtc", {.name = "XTC", .scan = pt_xtc_scan, .read = pt_xtc_read}},
    {"trr", {.name = "TRR", .scan = pt_trr_scan}},
    {"pdb ent pdbqt", {.name = "PDB", TEXT(pdb)}},
    {"gro", {.name = "GRO", TEXT(gro)}},
    {"xyz extxyz", {.name = "XYZ", TEXT(xyz), .unit_assumed = true}},
    {"cif mmcif pdbx", {.name = "mmCIF", LISTED(mmcif)}},
    {"sdf sd mol", {.name = "SDF", LISTED(sdf)}},
    {"mol2", {.name = "MOL2", LISTED(mol2)}},
    {"lammpstrj lammpsdump dump", {.name = "LAMMPS dump", LISTED(lammps), .unit_assumed = true}},
    {"tpr", {.name = "TPR", .scan = pt_tpr_scan, .read = pt_tpr_read, .read_topology = pt_tpr_read_topology}},
    {"psf", {.name = "PSF", .read_topology = pt_psf_read_topology}},
    {"prmtop parm7 parm top", {.name = "Amber prmtop", .read_topology = pt_prmtop_read_topology}},
};

/* Amber writes NetCDF or text under any of its names, and CHARMM and GROMOS use some of them too. */
static const pt_molecular_format *amber_format_of(const char *path) {
    char start[256] = "";
    gzFile file = gzopen(path, "rbe");
    gzread(file, start, sizeof start - 1);
    gzclose(file);
    if (!memcmp(start, "CDF\1", 4) || !memcmp(start, "CDF\2", 4) || !memcmp(start, "\x89HDF", 4)) return &netcdf;
    const char *second = start + strcspn(start, "\r\n");
    second += strspn(second, "\r\n");
    if (*start == '*' && *second == '*') return NULL;
    if (!strncmp(start, "TITLE", 5) && strstr(start, "\nEND")) return NULL;
    second += strspn(second, " ");
    const size_t digits = strspn(second, "0123456789");
    return digits > 0 && second[digits] != '.' ? &amber_restart : &mdcrd;
}

const pt_molecular_format *pt_molecular_format_of(const char *path) {
    const pt_suffix suffix = pt_suffix_of(path);
    for (size_t i = 0; i < PT_COUNT_OF(by_suffix); i++)
        if (pt_is_one_of(suffix.text, by_suffix[i].suffixes)) return &by_suffix[i].format;
    if (pt_is_one_of(suffix.text, "nc ncdf netcdf ncrst")) return &netcdf;
    if (pt_is_one_of(suffix.text, "mdcrd crd crdbox trj inpcrd rst7 rst restrt")) return amber_format_of(path);
    if (pt_is_one_of(suffix.text, "h5 hdf5 hdf h5md") || strstr(path, ":/"))
        return &arrays[pt_hdf5_convention_of(path)];
    return pt_is_one_of(suffix.text, "npy mat") ? &arrays[PT_PLAIN_ARRAY] : NULL;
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
    if (!format && pt_check_not_foreign(path, err)) return err->status;
    if (!format || !format->read_topology)
        return pt_fail(err, PT_EDATA,
                       "%s: this is no topology; give a file that names its atoms, such as .pdb, .cif, .gro, .tpr, "
                       ".psf or .prmtop",
                       path);
    if (format->read_topology(topology, err)) return err->status;
    if (topology->count == 0)
        return pt_fail(err, PT_EDATA, "%s: found no atoms; check that its format is %s", path, format->name);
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
    return pt_fail(err, PT_EDATA, "%s: found no complete frame with atoms; check that its format is %s", path,
                   format->name);
}

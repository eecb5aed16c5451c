/* GROMACS's run input files: a topology and one frame, both from chemfiles. */
#include "batch/readers/molecules/formats/bytes.h"
#include "batch/readers/molecules/formats/chemfiles.h"
#include "batch/readers/molecules/formats/format.h"
#include "batch/readers/molecules/formats/tpr_molecules.h"
#include "core/base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static pt_status read_frame(const char *path, CHFL_FRAME *frame, uint64_t *atoms, pt_error *err) {
    if (access(path, R_OK)) return pt_fail_to_open(path, err);
    pt_chemfiles_silence();
    CHFL_TRAJECTORY *file = chfl_trajectory_with_format(path, 'r', "TPR");
    if (!file || chfl_trajectory_read(file, frame) || chfl_frame_atoms_count(frame, atoms))
        pt_error_set(err, PT_EDATA, "%s: cannot read this TPR file (%s); `gmx editconf` makes a GRO file of it", path,
                     chfl_last_error());
    chfl_trajectory_close(file);
    return err->status;
}

pt_status pt_tpr_scan(const char *path, pt_contents *contents, pt_error *err) {
    CHFL_FRAME *frame = chfl_frame();
    uint64_t atoms = 0;
    if (!read_frame(path, frame, &atoms, err))
        pt_contents_add(contents, path, (int64_t)atoms, (pt_frame_place){.time_ps = NAN}, err);
    chfl_free(frame);
    return err->status;
}

static void copy_atoms(CHFL_FRAME *frame, uint64_t count, pt_topology *topology, pt_error *err) {
    for (uint64_t i = 0; i < count; i++) {
        pt_atom *atom = pt_topology_add_atom(topology, err);
        if (!atom) return;
        CHFL_ATOM *source = chfl_atom_from_frame(frame, i);
        chfl_atom_name(source, atom->name, sizeof atom->name);
        chfl_atom_type(source, atom->element, sizeof atom->element);
        chfl_atom_mass(source, &atom->mass);
        chfl_free(source);
    }
}

static char insertion_of(const CHFL_RESIDUE *residue) {
    CHFL_PROPERTY *property = chfl_residue_get_property(residue, "insertion_code");
    char code[2] = "";
    if (property) chfl_property_get_string(property, code, sizeof code);
    chfl_free(property);
    return code[0] == ' ' ? '\0' : code[0];
}

static void copy_residues(const CHFL_TOPOLOGY *source, pt_topology *topology) {
    uint64_t left = 0; /* of the current residue's atoms */
    for (int64_t i = 0; i < topology->count; i++) {
        const CHFL_RESIDUE *residue = chfl_residue_for_atom(source, i);
        if (!residue) continue;
        pt_atom *atom = &topology->atoms[i];
        int64_t number = 0;
        chfl_residue_name(residue, atom->residue, sizeof atom->residue);
        chfl_residue_id(residue, &number);
        atom->residue_number = (int32_t)number;
        atom->insertion = insertion_of(residue);
        /* Every copy of a molecule has the same residue numbers. */
        atom->starts_residue = left == 0;
        if (left == 0) chfl_residue_atoms_count(residue, &left);
        left--;
        chfl_free(residue);
    }
}

static void copy_bonds(const CHFL_TOPOLOGY *source, pt_topology *topology, pt_error *err) {
    uint64_t count = 0;
    chfl_topology_bonds_count(source, &count);
    uint64_t(*bonds)[2] = pt_alloc(count, sizeof *bonds, err);
    if (!bonds) return;
    chfl_topology_bonds(source, bonds, count);
    for (uint64_t i = 0; i < count && !err->status; i++)
        pt_topology_add_bond(topology, (int64_t)bonds[i][0], (int64_t)bonds[i][1], err);
    free(bonds);
}

pt_status pt_tpr_read_topology(pt_topology *topology, pt_error *err) {
    CHFL_FRAME *frame = chfl_frame();
    uint64_t atoms = 0;
    if (!read_frame(topology->path, frame, &atoms, err)) copy_atoms(frame, atoms, topology, err);
    if (!err->status) {
        const CHFL_TOPOLOGY *source = chfl_topology_from_frame(frame);
        copy_residues(source, topology);
        copy_bonds(source, topology, err);
        chfl_free(source);
    }
    if (!err->status) pt_tpr_number_molecules(topology, err);
    chfl_free(frame);
    return err->status;
}

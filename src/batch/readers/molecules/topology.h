/* What is known about a system's atoms, whichever file it came from. */
#pragma once

#include "core/base/error.h"

typedef struct {
    char name[8], type[8], residue[8], segment[20], chain[5];
    char element[3]; /* "C", "Zn", or "" if it cannot be known */
    char insertion;  /* 0 for none */
    bool starts_residue;
    bool starts_chain; /* the file says so, as a PDB's TER does */
    bool protein, nucleic, water;
    bool modified_within_chain; /* of a modified amino acid that does not start its chain */
    bool heavy;                 /* no hydrogen, and no particle that only a force field has */
    int32_t residue_number;
    double mass; /* NaN if it cannot be known */
} pt_atom;

/* Start it as {0}. */
typedef struct {
    const char *path; /* NULL if no file names the atoms: only their count is then known */
    int64_t count, residues;
    bool has_residues;
    bool is_renumbered;        /* atoms were left out before some of these, so the file's indices do not hold */
    bool is_ligand_file;       /* SDF or MOL2, whose bonds say more of an atom than its name does */
    double box_degrees[3];     /* if the file gives the shape of the box but no frame; else zeros */
    char unreadable_number[8]; /* of some residue, whose `residue_number` is then 0; else empty */
    pt_atom *atoms;
    int32_t (*bonds)[2];
    size_t bond_count, atom_capacity, bond_capacity;
} pt_topology;

void pt_topology_free(pt_topology *topology);

pt_status pt_check_atom_count(const char *path, int64_t atoms, pt_error *err);

/* For the formats' readers. The new atom is blank, and lasts until the next is added. NULL on failure. */
pt_atom *pt_topology_add_atom(pt_topology *topology, pt_error *err);
pt_status pt_topology_add_bond(pt_topology *topology, int64_t a, int64_t b, pt_error *err);

/* Puts the lower atom of each bond first, sorts the bonds, and keeps each once. */
void pt_topology_sort_bonds(pt_topology *topology);

bool pt_atoms_share_chain(const pt_atom *a, const pt_atom *b); /* and segment */

/* By their labels, which the residues of other molecules may repeat. */
bool pt_atoms_share_residue(const pt_atom *a, const pt_atom *b);

/* One past the last atom of the residue that starts at `first`. */
int64_t pt_residue_end(const pt_topology *topology, int64_t first);

/* Whether the bonds hold every molecule together. A PDB file's seldom do. */
pt_status pt_topology_is_bonded(const pt_topology *topology, bool *bonded, pt_error *err);

/* Copies text without the blanks around it, cut to fit. */
void pt_label_set(char *label, size_t bytes, const char *text, size_t length);
#define PT_LABEL_SET(label, text, length) pt_label_set(label, sizeof(label), text, length)

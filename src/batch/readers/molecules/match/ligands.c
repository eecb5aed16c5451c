/* A ligand's atoms have no standard names: C3 of one program may be C7 of another. */
#include "batch/readers/molecules/match/match.h"

#include "batch/console/console.h"
#include "batch/readers/molecules/bonds.h"
#include "batch/readers/molecules/elements.h"
#include "core/base/memory.h"

#include <inttypes.h>
#include <stdlib.h>

static bool is_chosen_ligand(const pt_match_side *side, const pt_residue *residue) {
    const int64_t atoms = residue->end - residue->first;
    return residue->chosen && residue->partner >= 0 && atoms > 1 && atoms <= PT_LARGEST_LIGAND &&
           !pt_residue_labels(side, residue)->water;
}

/* Looks for a bond of a selected atom that only one of the files has, going by the distances. */
static bool find_broken_bond(const pt_matching *m, const pt_residue *ligand, const int32_t *partners, int64_t ends[2]) {
    const pt_atom *atoms = m->ours.scene->topology->atoms;
    for (int64_t a = ligand->first; a < ligand->end; a++) {
        if (!m->ours.chosen[a] || partners[a] < 0) continue;
        for (int64_t b = ligand->first; b < ligand->end; b++) {
            if (partners[b] < 0 || !(m->ours.chosen[b] || atoms[b].heavy)) continue;
            ends[0] = a, ends[1] = b;
            if (pt_bonded_in_only_one(m->ours.scene, ends, &m->theirs.scene->frame,
                                      (int64_t[]){partners[a], partners[b]}))
                return true;
        }
    }
    return false;
}

static int64_t list_atoms(const pt_match_side *side, const pt_residue *residue, bool hydrogens, int64_t *list) {
    const pt_atom *atoms = side->scene->topology->atoms;
    int64_t count = 0;
    for (int64_t i = residue->first; i < residue->end; i++)
        if (atoms[i].heavy || (hydrogens && pt_atom_is_hydrogen(&atoms[i]))) list[count++] = i;
    return count;
}

/* Names that pair every selected atom, and keep the bonds, are left as they are. */
static pt_status pair_by_bonds(const pt_matching *m, const pt_residue *ligand, int32_t *partners, pt_error *err) {
    const pt_residue *other = &m->theirs.residues[ligand->partner];
    bool unpaired = false, hydrogens = false;
    for (int64_t i = ligand->first; i < ligand->end; i++) {
        unpaired |= m->ours.chosen[i] && partners[i] < 0;
        hydrogens |= m->ours.chosen[i] && pt_atom_is_hydrogen(&m->ours.scene->topology->atoms[i]);
    }
    if (!unpaired && !find_broken_bond(m, ligand, partners, (int64_t[2]){0})) return PT_OK;
    int64_t *ours = pt_alloc(ligand->end - ligand->first + other->end - other->first, sizeof *ours, err);
    if (!ours) return PT_ENOMEM;
    const int64_t count = list_atoms(&m->ours, ligand, hydrogens, ours);
    int64_t *theirs = ours + count;
    const bool paired =
        count > 0 && count == list_atoms(&m->theirs, other, hydrogens, theirs) &&
        pt_pair_by_bonds(m->ours.scene, ours, m->theirs.scene, theirs, count, m->across_box, partners, err);
    for (int64_t i = ligand->first, listed = 0; paired && i < ligand->end; i++) {
        if (listed < count && ours[listed] == i)
            listed++;
        else
            partners[i] = -1; /* its name means nothing either */
    }
    free(ours);
    return err->status;
}

static void warn_of_names(const pt_matching *m, const int64_t ends[2]) {
    const pt_atom *atoms = m->ours.scene->topology->atoms, *atom = &atoms[ends[0]];
    pt_warn(
        "%s and %s of %s %" PRId32 " are bonded in only one of %s and %s, so the same names mean other atoms; "
        "name them alike, or select one ligand and set \"symmetry\" to \"auto\", which pairs its copies by their bonds",
        atom->name, atoms[ends[1]].name, atom->residue, atom->residue_number, m->ours.scene->path,
        m->theirs.scene->path);
}

pt_status pt_match_ligands(const pt_matching *matching, int32_t *partners, pt_error *err) {
    const pt_match_side *side = &matching->ours;
    const pt_residue *first = side->residues + side->in_chains, *end = side->residues + side->residue_count;
    int64_t ligands = 0, ends[2];
    for (const pt_residue *residue = first; residue < end; residue++) ligands += is_chosen_ligand(side, residue);
    for (const pt_residue *residue = first; residue < end; residue++) {
        if (!is_chosen_ligand(side, residue)) continue;
        if (matching->by_bonds && ligands == 1) PT_TRY(pair_by_bonds(matching, residue, partners, err));
        if (!find_broken_bond(matching, residue, partners, ends)) continue;
        warn_of_names(matching, ends);
        break;
    }
    return PT_OK;
}

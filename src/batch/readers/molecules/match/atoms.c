/* Pairing the atoms of paired residues by name. */
#include "batch/readers/molecules/match/match.h"

#include "batch/readers/molecules/chemistry.h"
#include "batch/readers/molecules/elements.h"
#include "core/base/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool has_key(const pt_key *keys, int64_t count, const char *name, size_t last, char digit) {
    for (const pt_key *key = keys; key < keys + count; key++)
        if (!strncmp(key->text, name, last) && key->text[last] == digit && !key->text[last + 1]) return true;
    return false;
}

/* CHARMM and GROMACS number the hydrogens of an amino acid's CH2 group 1 and 2, where the PDB has 3 and 2. */
static void renumber_methylenes(const pt_atom *atoms, pt_key *keys, int64_t count) {
    for (pt_key *key = keys; key < keys + count; key++) {
        const pt_atom *atom = &atoms[key->owner];
        const size_t last = strlen(key->text) - 1;
        if (!atom->protein || !pt_atom_is_hydrogen(atom) || strlen(key->text) < 3 || key->text[last] != '1') continue;
        char carbon[sizeof key->text];
        memcpy(carbon, key->text, sizeof carbon);
        carbon[0] = 'C';
        if (has_key(keys, count, carbon, last, '\0') && has_key(keys, count, key->text, last, '2') &&
            !has_key(keys, count, key->text, last, '3'))
            key->text[last] = '3';
    }
}

static int64_t list_names(const pt_match_side *side, const pt_residue *residue, pt_key *keys) {
    const pt_atom *atoms = side->scene->topology->atoms;
    const int64_t count = residue->end - residue->first;
    for (int64_t i = 0; i < count; i++) {
        const pt_atom *atom = &atoms[residue->first + i];
        keys[i] = (pt_key){.owner = residue->first + i};
        const bool ion = count == 1 && atom->element[0] && !atom->protein && !atom->nucleic && !atom->water;
        if (ion)
            memcpy(keys[i].text, atom->element, sizeof atom->element);
        else
            pt_standard_name(atom, keys[i].text);
    }
    renumber_methylenes(atoms, keys, count);
    return count;
}

static pt_status pair_atoms(const pt_matching *m, const pt_residue *residue, int32_t *partners, pt_error *err) {
    const pt_residue *other = &m->theirs.residues[residue->partner];
    pt_key *keys = pt_alloc(residue->end - residue->first + other->end - other->first, sizeof *keys, err);
    if (!keys) return PT_ENOMEM;
    const int64_t count = list_names(&m->ours, residue, keys);
    pt_keys_pair(keys, count, keys + count, list_names(&m->theirs, other, keys + count));
    for (const pt_key *key = keys; key < keys + count; key++) partners[key->owner] = (int32_t)key->partner;
    free(keys);
    return PT_OK;
}

/* Leaves −1 for each atom that its name could not pair. */
static pt_status check_repeated_names(const pt_matching *m, int32_t *partners, pt_error *err) {
    const pt_topology *topology = m->ours.scene->topology;
    for (int64_t i = 0; i < topology->count; i++) {
        if (partners[i] != PT_KEY_REPEATED) continue;
        const pt_atom *atom = &topology->atoms[i];
        if (m->ours.chosen[i])
            return pt_fail(err, PT_EDATA,
                           "%s or %s has several atoms named %s in %s %" PRId32
                           ", so names cannot pair them; give each its own name, or remove \"match\"",
                           m->ours.scene->path, m->theirs.scene->path, atom->name, atom->residue, atom->residue_number);
        partners[i] = -1;
    }
    return PT_OK;
}

static pt_status check_residues(const pt_scene *scene, pt_error *err) {
    if (scene->topology->has_residues) return PT_OK;
    return pt_fail(err, PT_EDATA,
                   "%s does not name its residues, which \"match\" needs; give it a \"topology\" that does",
                   scene->path);
}

pt_status pt_match_atoms(pt_matching matching, int32_t *partners, pt_error *err) {
    pt_match_side *ours = &matching.ours, *theirs = &matching.theirs;
    PT_TRY(check_residues(ours->scene, err));
    PT_TRY(check_residues(theirs->scene, err));
    memset(partners, -1, ours->scene->topology->count * sizeof *partners);
    if (!pt_match_side_list(ours, err) && !pt_match_side_list(theirs, err)) pt_match_residues(&matching, err);
    for (int64_t i = 0; i < ours->residue_count && !err->status; i++)
        if (ours->residues[i].partner >= 0) pair_atoms(&matching, &ours->residues[i], partners, err);
    if (!err->status && !pt_match_ligands(&matching, partners, err)) check_repeated_names(&matching, partners, err);
    free(ours->residues), free(ours->chains);
    free(theirs->residues), free(theirs->chains);
    return err->status;
}

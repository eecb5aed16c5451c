/* From a TPR file's kinds of molecule to all its atoms. */
#include "batch/readers/molecules/formats/tpr.h"

#include "core/base/sizes.h"

#include <ctype.h>
#include <string.h>

static bool is_one_residue(const pt_topology *kind) { return pt_residue_end(kind, 0) == kind->count; }

/* GROMACS counts molecules of one residue on from the highest number in the longer ones. */
static int32_t highest_number(const pt_tpr *tpr) {
    int64_t highest = 0;
    for (const pt_topology *kind = tpr->kinds; kind < tpr->kinds + tpr->kind_count; kind++) {
        if (kind->count == 0 || is_one_residue(kind)) continue;
        for (int64_t i = 0; i < kind->count; i++) highest = pt_max(highest, kind->atoms[i].residue_number);
    }
    return (int32_t)highest;
}

/* ---- Chains, which the file does not store ---- */

/* pdb2gmx keeps the structure's letter in a name such as Protein_chain_B. */
static char named_chain(const pt_topology *kind) {
    const char *mark = strstr(kind->atoms[0].segment, "_chain_");
    return mark && isalnum((unsigned char)mark[7]) ? mark[7] : '\0';
}

/* The letters that no molecule's name has, in GROMACS's order. */
static void list_free_letters(const pt_tpr *tpr, char letters[64]) {
    for (const char *letter = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"; *letter; letter++) {
        int64_t block = 0;
        while (block < tpr->block_count && named_chain(&tpr->kinds[tpr->blocks[block].kind]) != *letter) block++;
        if (block == tpr->block_count) *letters++ = *letter;
    }
    *letters = '\0';
}

static char chain_of(const pt_topology *kind, int64_t copy, const char **free_letters) {
    if (named_chain(kind) && (copy == 0 || is_one_residue(kind))) return named_chain(kind);
    return is_one_residue(kind) || !**free_letters ? '\0' : *(*free_letters)++;
}

/* ---- Molecules ---- */

static pt_status add_bonds(pt_topology *topology, const pt_topology *from, int64_t first, pt_error *err) {
    for (size_t i = 0; i < from->bond_count; i++)
        PT_TRY(pt_topology_add_bond(topology, first + from->bonds[i][0], first + from->bonds[i][1], err));
    return PT_OK;
}

/* A `number` of 0 keeps the kind's own. */
static pt_status add_molecule(pt_topology *topology, const pt_topology *kind, char chain, int32_t number,
                              pt_error *err) {
    const int64_t first = topology->count;
    for (int64_t i = 0; i < kind->count; i++) {
        pt_atom *atom = pt_topology_add_atom(topology, err);
        if (!atom) return err->status;
        *atom = kind->atoms[i];
        atom->chain[0] = chain;
        atom->starts_chain = i == 0;
        if (number) atom->residue_number = number;
    }
    return add_bonds(topology, kind, first, err);
}

pt_status pt_tpr_expand(const pt_tpr *tpr, pt_topology *topology, pt_error *err) {
    char letters[64];
    list_free_letters(tpr, letters);
    const char *free_letters = letters;
    int32_t number = highest_number(tpr);
    for (const pt_tpr_block *block = tpr->blocks; block < tpr->blocks + tpr->block_count; block++) {
        const pt_topology *kind = &tpr->kinds[block->kind];
        const bool renumbered = is_one_residue(kind) && kind->count < tpr->atoms;
        for (int64_t copy = 0; copy < block->molecules; copy++) {
            number += renumbered && number < INT32_MAX;
            PT_TRY(add_molecule(topology, kind, chain_of(kind, copy, &free_letters), renumbered ? number : 0, err));
        }
    }
    return add_bonds(topology, &tpr->joints, 0, err);
}

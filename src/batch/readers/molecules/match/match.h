/* Pairing the atoms of two topologies by their labels: first chains, then their residues, then atoms by name. */
#pragma once

#include "batch/readers/molecules/scene.h"

typedef struct {
    int64_t first, end; /* its atoms */
    const char *kind;   /* the same pointer for all names of an amino acid or a nucleotide; NULL if it is none known */
    int break_signs;    /* of residues missing before it: a jump in the numbers, and a gap in space */
    bool chosen;        /* it has a selected atom */
    int64_t partner;    /* in the other side's list; −1 for none */
} pt_residue;

typedef struct {
    pt_residue *residues;
    int64_t count;
    bool chosen, paired;
} pt_chain;

/* One of the two topologies. */
typedef struct {
    const pt_scene *scene;
    const bool *chosen; /* [atoms]; NULL if it has no selection */

    pt_residue *residues; /* those of the chains, and then all others */
    int64_t in_chains, residue_count;
    pt_chain *chains; /* of proteins and nucleic acids */
    int64_t chain_count;
} pt_match_side;

typedef struct {
    pt_match_side ours, theirs;
    bool by_sequence;
    bool by_bonds, across_box; /* a ligand may be paired by its bonds, which may cross the periodic box */
    bool quiet;
} pt_matching;

/* Gives each of our atoms its partner, or −1. Only the sides' scenes and chosen atoms need be set. */
pt_status pt_match_atoms(pt_matching matching, int32_t *partners, pt_error *err);

static inline const pt_atom *pt_residue_labels(const pt_match_side *side, const pt_residue *residue) {
    return &side->scene->topology->atoms[residue->first];
}

/* ---- chains.c ---- */

/* On failure too, free the two lists. */
pt_status pt_match_side_list(pt_match_side *side, pt_error *err);

/* ---- residues.c ---- */

pt_status pt_match_residues(pt_matching *matching, pt_error *err);

/* ---- ligands.c ---- */

/* Checks the ligands' partners, which their names gave, and pairs a lone one by its bonds if they will not do. */
pt_status pt_match_ligands(const pt_matching *matching, int32_t *partners, pt_error *err);

/* ---- alignment.c ---- */

/* Gives each of our residues the place of its partner in their chain, or −1. */
pt_status pt_align_chains(const pt_matching *matching, const pt_chain *ours, const pt_chain *theirs, int64_t *places,
                          pt_error *err);
bool pt_residues_are_alike(const pt_matching *matching, const pt_residue *ours, const pt_residue *theirs);

/* ---- keys.c ---- */

typedef struct {
    char text[40];
    int64_t owner;
    int64_t partner; /* the owner of the other list's equal key, or one of the next two */
} pt_key;

enum { PT_KEY_ABSENT = -1, PT_KEY_REPEATED = -2 };

/* Sorts both lists, and finds the partners of ours. */
void pt_keys_pair(pt_key *ours, int64_t our_count, pt_key *theirs, int64_t their_count);

/* Checking, by their names, atoms of two files that are paired by position. Force fields disagree on many names, and a
 * mutant is a fair thing to compare with, so most differences earn only a warning. */
#include "batch/readers/molecules/pairs.h"

#include "batch/console/console.h"
#include "batch/readers/molecules/chemistry.h"
#include "batch/readers/molecules/elements.h"
#include "core/base/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <xxhash.h>

static const pt_atom *atom_of(const pt_atom_list *list, int64_t pair) {
    return &list->topology->atoms[list->atoms[pair]];
}

/* ---- Residues in another order ---- */

typedef struct {
    const pt_atom *first, *end;
} residue;

/* A file without residues counts as one. */
static residue residue_of(const pt_topology *topology, const pt_atom *atom) {
    if (!topology->has_residues) return (residue){topology->atoms, topology->atoms + topology->count};
    while (!atom->starts_residue) atom--;
    return (residue){atom, topology->atoms + pt_residue_end(topology, atom - topology->atoms)};
}

static bool holds(residue r, const pt_atom *atom) { return r.first && atom >= r.first && atom < r.end; }

static size_t list_names(residue r, bool heavy_only, const char **names) {
    size_t count = 0;
    for (const pt_atom *atom = r.first; atom < r.end; atom++)
        if (atom->heavy || !heavy_only) names[count++] = atom->name;
    return count;
}

static int compare_names(const void *a, const void *b) {
    return strcasecmp(*(const char *const *)a, *(const char *const *)b);
}

static bool same_names(const char **a, const char **b, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (compare_names(&a[i], &b[i])) return false;
    return true;
}

static bool is_reordered(residue ours, residue theirs, bool heavy_only, pt_error *err) {
    const char **a = pt_alloc(ours.end - ours.first, sizeof *a, err);
    const char **b = pt_alloc(theirs.end - theirs.first, sizeof *b, err);
    bool reordered = false;
    const size_t count = a && b ? list_names(ours, heavy_only, a) : 0;
    if (count > 0 && count == list_names(theirs, heavy_only, b) && !same_names(a, b, count)) {
        qsort(a, count, sizeof *a, compare_names);
        qsort(b, count, sizeof *b, compare_names);
        reordered = same_names(a, b, count);
    }
    free(a);
    free(b);
    return reordered;
}

/* The last two residues that were looked at. */
typedef struct {
    residue ours, theirs;
    bool all_reordered, heavy_reordered;
} order_memo;

/* Heavy atoms are also judged on their own, since the hydrogens may be missing or have other names. */
static bool is_out_of_order(const pt_pairs *pairs, const pt_atom *a, const pt_atom *b, order_memo *memo,
                            pt_error *err) {
    if (!holds(memo->ours, a) || !holds(memo->theirs, b)) {
        memo->ours = residue_of(pairs->ours.topology, a);
        memo->theirs = residue_of(pairs->theirs.topology, b);
        memo->all_reordered = is_reordered(memo->ours, memo->theirs, false, err);
        memo->heavy_reordered = is_reordered(memo->ours, memo->theirs, true, err);
    }
    return memo->all_reordered || (memo->heavy_reordered && (a->heavy || b->heavy));
}

/* ---- Differences ---- */

static void note_first(int64_t *first, int64_t pair) {
    if (*first == PT_NO_PAIR) *first = pair;
}

static void compare_names_of_atoms(const pt_pairs *pairs, pt_differences *found, pt_error *err) {
    order_memo memo = {0};
    for (int64_t i = 0; i < pairs->count && found->order == PT_NO_PAIR && !err->status; i++) {
        const pt_atom *a = atom_of(&pairs->ours, i), *b = atom_of(&pairs->theirs, i);
        if (!strcasecmp(a->name, b->name)) continue;
        if (!pt_atom_is_hydrogen(a) || !pt_atom_is_hydrogen(b)) note_first(&found->atom_names, i);
        if (!(pairs->any_order && pairs->any_order[i]) && is_out_of_order(pairs, a, b, &memo, err)) found->order = i;
    }
}

/* An XYZ file's names are elements, which is all that it shares with other formats. */
static void compare_elements(const pt_pairs *pairs, pt_differences *found) {
    for (int64_t i = 0; i < pairs->count; i++) {
        const pt_atom *a = atom_of(&pairs->ours, i), *b = atom_of(&pairs->theirs, i);
        if (a->element[0] && b->element[0] && strcmp(a->element, b->element) != 0 && strcasecmp(a->name, b->name) != 0)
            note_first(&found->atom_names, i);
    }
}

static bool in_same_residues(const pt_pairs *pairs, int64_t i, int64_t j) {
    return pt_atoms_share_residue(atom_of(&pairs->ours, i), atom_of(&pairs->ours, j)) &&
           pt_atoms_share_residue(atom_of(&pairs->theirs, i), atom_of(&pairs->theirs, j));
}

static void compare_names_of_residues(const pt_pairs *pairs, pt_differences *found) {
    for (int64_t i = 0; i < pairs->count; i++) {
        if (i > 0 && in_same_residues(pairs, i - 1, i)) continue;
        const char *a = atom_of(&pairs->ours, i)->residue, *b = atom_of(&pairs->theirs, i)->residue;
        found->residues++;
        if (!strcasecmp(a, b)) continue;
        found->unlike_residues++;
        note_first(&found->residue_names, i);
        if (pt_residue_names_conflict(a, b) && found->conflicting_residues++ == 0) found->residue_names = i;
    }
}

pt_status pt_pairs_compare(const pt_pairs *pairs, pt_differences *found, pt_error *err) {
    const pt_topology *ours = pairs->ours.topology, *theirs = pairs->theirs.topology;
    *found = (pt_differences){.atom_names = PT_NO_PAIR, .order = PT_NO_PAIR, .residue_names = PT_NO_PAIR};
    if (!ours->atoms || !theirs->atoms) return PT_OK;
    if (ours->has_residues == theirs->has_residues)
        compare_names_of_atoms(pairs, found, err);
    else
        compare_elements(pairs, found);
    if (ours->has_residues && theirs->has_residues) compare_names_of_residues(pairs, found);
    return err->status;
}

/* ---- Messages ---- */

static pt_pair_text describe_atom(const pt_atom_list *list, int64_t pair) {
    const pt_atom *atom = atom_of(list, pair);
    char in_residue[32] = "";
    if (list->topology->has_residues)
        snprintf(in_residue, sizeof in_residue, " in %s %" PRId32, atom->residue, atom->residue_number);
    pt_pair_text described;
    snprintf(described.text, sizeof described.text, "atom %" PRId64 " (%s)%s of %s", list->atoms[pair], atom->name,
             in_residue, list->source);
    return described;
}

pt_pair_text pt_pair_describe(const pt_pairs *pairs, int64_t pair) {
    pt_pair_text described;
    snprintf(described.text, sizeof described.text, "%.190s is paired with %.190s",
             describe_atom(&pairs->ours, pair).text, describe_atom(&pairs->theirs, pair).text);
    return described;
}

/* ---- Bonds ---- */

/* A hash of each pair's neighbours, which are known by their pairs' numbers. The caller frees them. */
static uint64_t *hash_neighbors(const pt_atom_list *list, int64_t count, pt_error *err) {
    const pt_topology *topology = list->topology;
    uint64_t *hashes = pt_alloc(count, sizeof *hashes, err);
    int64_t *pair_of = pt_alloc(topology->count, sizeof *pair_of, err); /* from 1 */
    for (int64_t i = 0; pair_of && i < count; i++) pair_of[list->atoms[i]] = i + 1;
    for (size_t i = 0; hashes && pair_of && i < topology->bond_count; i++) {
        const int64_t ends[2] = {pair_of[topology->bonds[i][0]], pair_of[topology->bonds[i][1]]};
        for (int end = 0; end < 2 && ends[0] && ends[1]; end++)
            hashes[ends[end] - 1] += XXH3_64bits(&ends[1 - end], sizeof *ends);
    }
    free(pair_of);
    return hashes;
}

static bool has_ligand_bonds(const pt_atom_list *list) {
    return list->topology->is_ligand_file && list->topology->bond_count;
}

static pt_status check_bonds(const pt_pairs *pairs, const char *advice, pt_error *err) {
    if (pairs->any_bonds || !has_ligand_bonds(&pairs->ours) || !has_ligand_bonds(&pairs->theirs)) return PT_OK;
    uint64_t *ours = hash_neighbors(&pairs->ours, pairs->count, err);
    uint64_t *theirs = hash_neighbors(&pairs->theirs, pairs->count, err);
    for (int64_t i = 0; i < pairs->count && !err->status; i++)
        if (ours[i] != theirs[i])
            pt_error_set(err, PT_EDATA, "%s, which has other bonds, so that is another molecule or another order; %s",
                         pt_pair_describe(pairs, i).text, advice);
    free(ours);
    free(theirs);
    return err->status;
}

pt_status pt_pairs_check(const pt_pairs *pairs, const char *advice, bool *warned, pt_error *err) {
    pt_differences found;
    if (pt_pairs_compare(pairs, &found, err)) return err->status;
    if (found.order != PT_NO_PAIR)
        return pt_fail(err, PT_EDATA, "%s, which lists the same atoms in another order; %s",
                       pt_pair_describe(pairs, found.order).text, advice);
    PT_TRY(check_bonds(pairs, advice, err));
    if (*warned) return PT_OK;
    if (found.residue_names != PT_NO_PAIR)
        pt_warn("the names of %" PRId64 " of the %" PRId64 " paired residues differ: %s; unless these are aliases or "
                "mutations, check that both files number and order them alike",
                found.unlike_residues, found.residues, pt_pair_describe(pairs, found.residue_names).text);
    if (found.atom_names != PT_NO_PAIR)
        pt_warn(
            "the names of paired atoms differ: %s; atoms pair up in order, so check that both files list them alike",
            pt_pair_describe(pairs, found.atom_names).text);
    *warned = found.residue_names != PT_NO_PAIR || found.atom_names != PT_NO_PAIR;
    return PT_OK;
}

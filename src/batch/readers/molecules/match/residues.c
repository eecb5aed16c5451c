/* Pairing the chains of two topologies, and their residues. */
#include "batch/readers/molecules/match/match.h"

#include "batch/console/console.h"
#include "core/base/memory.h"
#include "core/base/sizes.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Shares of the shorter chain's residues that have an alike partner. Unrelated chains reach about 0.2. */
static const double same_molecule = 0.9, related = 0.3;

enum { MOST_NOTES = 8 };

/* What a residue's key is made of. */
enum { CHAIN = 1, NUMBER = 2, NAME = 4 };

typedef struct {
    pt_matching *matching;
    bool only_chosen;    /* both sides' selections are being paired, before the rest */
    bool letters_shared; /* some chain letter is on both sides, so they mean something */
    pt_key *our_keys, *their_keys;
    int64_t *places; /* of the partners of one chain's residues */
    int notes;
    pt_error *err;
} pairing;

static const pt_atom *our_labels(const pairing *p, const pt_residue *r) {
    return pt_residue_labels(&p->matching->ours, r);
}
static const pt_atom *their_labels(const pairing *p, const pt_residue *r) {
    return pt_residue_labels(&p->matching->theirs, r);
}

/* Waters have many names, and so have ions. */
static const char *plain_name(const pt_atom *atom, const pt_residue *residue) {
    return atom->water ? "HOH" : residue->end == residue->first + 1 && atom->element[0] ? atom->element : atom->residue;
}

static pt_key key_of(const pt_match_side *side, const pt_residue *residue, int parts, int64_t owner) {
    const pt_atom *atom = pt_residue_labels(side, residue);
    pt_key key = {.owner = owner};
    snprintf(key.text, sizeof key.text, "%s %" PRId32 "%c %s", parts & CHAIN ? atom->chain : "",
             parts & NUMBER ? atom->residue_number : 0, parts & NUMBER && atom->insertion ? atom->insertion : ' ',
             parts & NAME || (atom->water && parts) ? plain_name(atom, residue) : "");
    return key;
}

typedef struct {
    char text[64];
} residue_text;

static residue_text describe(const pt_atom *atom) {
    residue_text described;
    snprintf(described.text, sizeof described.text, "%s %" PRId32 "%.1s%s%s", atom->residue, atom->residue_number,
             &atom->insertion, atom->chain[0] ? " of chain " : "", atom->chain);
    return described;
}

/* ---- Chains ---- */

typedef struct {
    int64_t paired, alike;
} agreement;

/* Sets the places. */
static agreement line_up(pairing *p, const pt_chain *ours, const pt_chain *theirs) {
    const pt_matching *m = p->matching;
    if (m->by_sequence) {
        pt_align_chains(m, ours, theirs, p->places, p->err);
    } else {
        for (int64_t i = 0; i < ours->count; i++) p->our_keys[i] = key_of(&m->ours, &ours->residues[i], NUMBER, i);
        for (int64_t i = 0; i < theirs->count; i++)
            p->their_keys[i] = key_of(&m->theirs, &theirs->residues[i], NUMBER, i);
        pt_keys_pair(p->our_keys, ours->count, p->their_keys, theirs->count);
        for (int64_t i = 0; i < ours->count; i++) p->places[p->our_keys[i].owner] = p->our_keys[i].partner;
    }
    agreement found = {0};
    for (int64_t i = 0; i < ours->count && !p->err->status; i++) {
        found.paired += p->places[i] >= 0;
        found.alike +=
            p->places[i] >= 0 && pt_residues_are_alike(m, &ours->residues[i], &theirs->residues[p->places[i]]);
    }
    return found;
}

/* A short chain is easily found in a long one, so that counts for half. All copies of a molecule fit equally well. */
static double likeness(pairing *p, const pt_chain *ours, const pt_chain *theirs) {
    const int64_t shorter = pt_min(ours->count, theirs->count), longer = pt_max(ours->count, theirs->count);
    return fmin(same_molecule,
                (double)line_up(p, ours, theirs).alike / (double)shorter / (2 * shorter < longer ? 2 : 1));
}

/* Mutations seldom lie side by side, but after a shift in the numbers nearly all residues differ. */
static void warn_of_shift(const pairing *p, const pt_chain *ours, const pt_chain *theirs) {
    enum { LONGEST_MUTATION = 3 };
    for (int64_t i = 0, run = 0; i < ours->count; i++) {
        if (p->places[i] < 0) continue;
        run = pt_residues_are_alike(p->matching, &ours->residues[i], &theirs->residues[p->places[i]]) ? 0 : run + 1;
        if (run <= LONGEST_MUTATION) continue;
        pt_warn("%s: by their numbers, several residues in a row up to %s pair with residues of other names; unless "
                "those are mutations, make \"match\" \"sequence\"",
                p->matching->theirs.scene->path, describe(our_labels(p, &ours->residues[i])).text);
        return;
    }
}

static void join_chains(pairing *p, pt_chain *ours, pt_chain *theirs) {
    const pt_matching *m = p->matching;
    const agreement found = line_up(p, ours, theirs);
    ours->paired = theirs->paired = true;
    int64_t start = -1;
    for (int64_t i = 0; i < ours->count && !p->err->status; i++) {
        if (p->places[i] < 0) continue;
        ours->residues[i].partner = &theirs->residues[p->places[i]] - m->theirs.residues;
        if (start < 0) start = i;
    }
    if (!ours->chosen || start < 0) return;
    const residue_text from = describe(our_labels(p, &ours->residues[start]));
    const residue_text to = describe(their_labels(p, &theirs->residues[p->places[start]]));
    const int64_t unlike = found.paired - found.alike;
    if (!m->by_sequence && unlike > 1 && unlike > found.alike)
        pt_error_set(p->err, PT_EDATA,
                     "%s: by their numbers, %" PRId64 " of the %" PRId64 " residues from %s on pair with residues of "
                     "other names; make \"match\" \"sequence\"",
                     m->theirs.scene->path, unlike, found.paired, from.text);
    else if (!m->quiet && p->notes++ < MOST_NOTES)
        pt_note("paired %" PRId64 " residues from %s on with those of %s from %s on; %" PRId64 " of them differ",
                found.paired, from.text, m->theirs.scene->path, to.text, unlike);
    if (!m->by_sequence && !p->err->status) warn_of_shift(p, ours, theirs);
}

static bool is_free(const pairing *p, const pt_chain *chain) {
    return !chain->paired && (chain->chosen || !p->only_chosen);
}

static bool share_letter(const pt_atom *a, const pt_atom *b) { return a->chain[0] && !strcmp(a->chain, b->chain); }

/* Gives each chain in turn the first of those that are most like it, and at least `least`. */
static void pair_chains(pairing *p, bool by_letter, double least) {
    const pt_match_side *ours = &p->matching->ours, *theirs = &p->matching->theirs;
    for (pt_chain *a = ours->chains; a < ours->chains + ours->chain_count && !p->err->status; a++) {
        if (!is_free(p, a)) continue;
        pt_chain *best = NULL;
        double most = -1;
        for (pt_chain *b = theirs->chains; b < theirs->chains + theirs->chain_count && most < same_molecule; b++) {
            const pt_atom *our_start = our_labels(p, a->residues), *their_start = their_labels(p, b->residues);
            if (!is_free(p, b) || our_start->protein != their_start->protein) continue;
            if (by_letter && !share_letter(our_start, their_start)) continue;
            const double found = likeness(p, a, b);
            if (found > most) most = found, best = b;
        }
        if (best && most >= least) join_chains(p, a, best);
        p->letters_shared |= best && by_letter;
    }
}

/* ---- Ligands, waters and ions ---- */

static int64_t list_keys(const pairing *p, const pt_match_side *side, int parts, pt_key *keys) {
    int64_t count = 0;
    for (int64_t i = side->in_chains; i < side->residue_count; i++) {
        const pt_residue *residue = &side->residues[i];
        if (residue->partner < 0 && (residue->chosen || !p->only_chosen))
            keys[count++] = key_of(side, residue, parts, i);
    }
    return count;
}

static void pair_others(pairing *p, int parts) {
    const pt_matching *m = p->matching;
    const int64_t count = list_keys(p, &m->ours, parts, p->our_keys);
    pt_keys_pair(p->our_keys, count, p->their_keys, list_keys(p, &m->theirs, parts, p->their_keys));
    for (const pt_key *key = p->our_keys; key < p->our_keys + count; key++) {
        if (key->partner < 0) continue;
        pt_residue *ours = &m->ours.residues[key->owner], *theirs = &m->theirs.residues[key->partner];
        const pt_atom *a = our_labels(p, ours), *b = their_labels(p, theirs);
        if (p->letters_shared && !p->only_chosen && a->chain[0] && b->chain[0] && !share_letter(a, b)) continue;
        ours->partner = key->partner;
        theirs->partner = key->owner;
        if (ours->chosen && !a->water && !m->quiet && p->notes++ < MOST_NOTES)
            pt_note("paired %s with %s of %s", describe(a).text, describe(b).text, m->theirs.scene->path);
    }
}

/* ---- All residues, from the surest pairs to the least sure ---- */

static void pair_residues(pairing *p) {
    const bool by_sequence = p->matching->by_sequence;
    pair_chains(p, true, by_sequence ? same_molecule : 0);
    if (by_sequence || p->only_chosen || !p->letters_shared) {
        pair_chains(p, false, same_molecule);
        pair_chains(p, false, related);
    }
    pair_others(p, CHAIN | NUMBER | NAME);
    pair_others(p, NUMBER | NAME);
    pair_others(p, by_sequence ? CHAIN | NAME : CHAIN | NUMBER);
    if (by_sequence || p->only_chosen) pair_others(p, NAME);
    if (p->only_chosen) pair_others(p, 0); /* the only one on each side */
}

pt_status pt_match_residues(pt_matching *matching, pt_error *err) {
    pairing p = {.matching = matching,
                 .only_chosen = true,
                 .our_keys = pt_alloc(matching->ours.residue_count, sizeof(pt_key), err),
                 .their_keys = pt_alloc(matching->theirs.residue_count, sizeof(pt_key), err),
                 .places = pt_alloc(matching->ours.in_chains, sizeof(int64_t), err),
                 .err = err};
    if (!err->status && matching->theirs.chosen) pair_residues(&p);
    p.only_chosen = false;
    if (!err->status) pair_residues(&p);
    free(p.our_keys);
    free(p.their_keys);
    free(p.places);
    return err->status;
}

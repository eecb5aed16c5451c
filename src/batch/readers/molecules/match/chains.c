/* A topology as chains of residues, and the residues that belong to none. */
#include "batch/readers/molecules/match/match.h"

#include "batch/readers/molecules/chemistry.h"
#include "core/base/memory.h"
#include "core/base/sizes.h"

#include <string.h>

static bool is_polymer(const pt_atom *atom) { return atom->protein || atom->nucleic; }

static bool lies_apart(const pt_scene *scene, const pt_residue *before, const pt_residue *residue) {
    static const struct {
        const char *from, *to;
        double longest_angstrom;
    } links[] = {{"C", "N", 2.5}, {"O3' O3*", "P", 2.5}, {"CA BB", "CA BB", 4.5}};
    for (size_t i = 0; i < PT_COUNT_OF(links); i++) {
        const int64_t a = pt_find_atom(scene->topology, before->first, before->end, links[i].from);
        const int64_t b = pt_find_atom(scene->topology, residue->first, residue->end, links[i].to);
        if (a < 0 || b < 0) continue;
        const pt_frame *frame = &scene->frame;
        return pt_box_distance(&frame->box, frame->positions[a], frame->positions[b]) > links[i].longest_angstrom;
    }
    return false;
}

/* Numbers that fall show a new chain only where there are no letters, as a fusion protein's fall within one. */
static bool starts_chain(const pt_match_side *side, const pt_residue *before, const pt_residue *residue) {
    const pt_atom *a = pt_residue_labels(side, before), *b = pt_residue_labels(side, residue);
    return !pt_atoms_share_chain(a, b) || a->protein != b->protein ||
           pt_residue_ends_molecule(side->scene->topology, before->first, before->end) ||
           (!b->chain[0] && b->residue_number < a->residue_number && lies_apart(side->scene, before, residue));
}

static void list_residues(pt_match_side *side, bool polymers) {
    const pt_topology *topology = side->scene->topology;
    for (int64_t first = 0, end; first < topology->count; first = end) {
        end = pt_residue_end(topology, first);
        if (is_polymer(&topology->atoms[first]) != polymers) continue;
        side->residues[side->residue_count++] =
            (pt_residue){.first = first,
                         .end = end,
                         .kind = polymers ? pt_residue_synonyms(topology->atoms[first].residue) : NULL,
                         .chosen = side->chosen && memchr(side->chosen + first, true, end - first),
                         .partner = -1};
    }
}

pt_status pt_match_side_list(pt_match_side *side, pt_error *err) {
    side->residues = pt_alloc(side->scene->topology->residues, sizeof *side->residues, err);
    if (!side->residues) return PT_ENOMEM;
    list_residues(side, true);
    side->in_chains = side->residue_count;
    list_residues(side, false);
    side->chains = pt_alloc(side->in_chains, sizeof *side->chains, err);
    if (!side->chains) return PT_ENOMEM;
    for (pt_residue *residue = side->residues; residue < side->residues + side->in_chains; residue++) {
        if (residue == side->residues || starts_chain(side, residue - 1, residue)) {
            side->chains[side->chain_count++].residues = residue;
        } else {
            const int64_t before = pt_residue_labels(side, residue - 1)->residue_number;
            residue->break_signs = (pt_residue_labels(side, residue)->residue_number > before + 1) +
                                   lies_apart(side->scene, residue - 1, residue);
        }
        side->chains[side->chain_count - 1].count++;
        side->chains[side->chain_count - 1].chosen |= residue->chosen;
    }
    return PT_OK;
}

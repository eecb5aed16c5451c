#include "batch/readers/molecules/bonds.h"

#include "batch/readers/molecules/chemistry.h"
#include "batch/readers/molecules/elements.h"
#include "batch/readers/molecules/near.h"
#include "core/base/memory.h"
#include "core/measures/symmetry/copies.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* A site, such as a lone pair, is left out unless it is selected. */
enum { LEFT_OUT = 0, HYDROGEN = 1, UNKNOWN_ELEMENT = 200, SELECTED_SITE };

/* Covalent radii in Å by atomic number, from Cordero et al. (2008). The others are taken for metals. */
static const double radii[UNKNOWN_ELEMENT + 1] = {
    [1] = 0.31,  [5] = 0.84,  [6] = 0.76,  [7] = 0.71,  [8] = 0.66,
    [9] = 0.57,  [14] = 1.11, [15] = 1.07, [16] = 1.05, [17] = 1.02,
    [33] = 1.19, [34] = 1.20, [35] = 1.20, [53] = 1.39, [UNKNOWN_ELEMENT] = 0.76};
static const double metal_radius = 1.39, largest_radius = 1.39, slack_angstrom = 0.45;

static int32_t element_of(const pt_atom *atom) {
    if (pt_atom_is_hydrogen(atom)) return HYDROGEN;
    const int32_t number = pt_element_number(atom->element);
    return !atom->heavy ? LEFT_OUT : number ? number : UNKNOWN_ELEMENT;
}

/* One scene's part of the bonding. */
typedef struct {
    const pt_topology *topology;
    pt_topology *bonded;
    int64_t offset; /* of its atoms there */
    int32_t *elements;
    bool *guessed; /* [atoms]: its bonds come from distances */
    pt_error *err;
} part;

static bool is_cysteine_sulfur(const pt_atom *atom) { return atom->protein && pt_is_one_of(atom->name, "SG"); }

/* A disulfide is left out, so that like chains do not trade places whether or not one joins them. */
static pt_status add_bond(const part *p, int64_t a, int64_t b) {
    if (is_cysteine_sulfur(&p->topology->atoms[a]) && is_cysteine_sulfur(&p->topology->atoms[b])) return PT_OK;
    if (p->elements[a] == LEFT_OUT || p->elements[b] == LEFT_OUT) return PT_OK;
    return pt_topology_add_bond(p->bonded, p->offset + a, p->offset + b, p->err);
}

/* ---- Which bonds the topology lacks ---- */

/* A PDB file often lists all the bonds of its ligands, and of its protein only the disulfides. */
static pt_status mark_unbonded(const part *p, pt_error *err) {
    const pt_topology *topology = p->topology;
    bool complete;
    PT_TRY(pt_topology_is_bonded(topology, &complete, err));
    if (complete || (topology->is_ligand_file && topology->bond_count > 0)) return PT_OK;
    bool *guessed = p->guessed;
    for (int64_t i = 0; i < topology->count; i++) guessed[i] = true;
    for (size_t i = 0; i < topology->bond_count; i++)
        guessed[topology->bonds[i][0]] = guessed[topology->bonds[i][1]] = false;
    for (int64_t first = 0, end; first < topology->count; first = end) {
        end = pt_residue_end(topology, first);
        bool lacking = topology->atoms[first].protein || topology->atoms[first].nucleic;
        for (int64_t i = first; i < end; i++) lacking |= guessed[i] && p->elements[i];
        for (int64_t i = first; i < end; i++) guessed[i] = lacking && p->elements[i];
    }
    return PT_OK;
}

/* ---- Bonds from distances ---- */

typedef struct {
    const part *part;
    int32_t atom, first, end; /* the one whose bonds are sought, and its residue */
    int32_t nearest;          /* the only one of a hydrogen */
    double nearest_angstrom;
} guess;

static double radius_of(int32_t element) { return radii[element] ? radii[element] : metal_radius; }

/* Among carbon, nitrogen and oxygen there is less slack, as atoms across a small ring come within 1.9 Å. */
static double longest_bond(int32_t a, int32_t b) {
    const bool first_row = a >= 6 && a <= 8 && b >= 6 && b <= 8;
    return radius_of(a) + radius_of(b) + (first_row ? 0.3 : slack_angstrom);
}

/* Amino acids join each other only by their backbones, however close a model puts the rest. */
static bool may_link(const pt_atom *a, const pt_atom *b) {
    if (a->water || b->water) return false;
    if (!pt_is_amino_acid_name(a->residue) || !pt_is_amino_acid_name(b->residue)) return true;
    return (pt_is_one_of(a->name, "C") && pt_is_one_of(b->name, "N")) ||
           (pt_is_one_of(a->name, "N") && pt_is_one_of(b->name, "C"));
}

static bool consider(void *self, int32_t other, double distance) {
    guess *g = self;
    const int32_t ours = g->part->elements[g->atom], theirs = g->part->elements[other];
    if (other == g->atom || distance > longest_bond(ours, theirs)) return false;
    const bool inside = !g->part->topology->has_residues || (other >= g->first && other < g->end);
    const bool metal = !radii[ours] || !radii[theirs];
    if (!inside && (metal || !may_link(&g->part->topology->atoms[g->atom], &g->part->topology->atoms[other])))
        return false;
    if (ours != HYDROGEN) return add_bond(g->part, g->atom, other);
    if (distance < g->nearest_angstrom) g->nearest = other, g->nearest_angstrom = distance;
    return false;
}

static void guess_residue(guess *g, const pt_near_points *near) {
    for (g->atom = g->first; g->atom < g->end && !g->part->err->status; g->atom++) {
        if (!g->part->guessed[g->atom]) continue;
        g->nearest = -1;
        g->nearest_angstrom = INFINITY;
        pt_near_points_visit(near, near->points[g->atom], consider, g);
        if (g->nearest >= 0) add_bond(g->part, g->atom, g->nearest);
    }
}

static pt_status guess_bonds(const part *p, const pt_scene *scene, const pt_box *box, pt_error *err) {
    const pt_topology *topology = scene->topology;
    bool *heavy = pt_alloc(topology->count, sizeof *heavy, err);
    if (!heavy) return PT_ENOMEM;
    for (int64_t i = 0; i < topology->count; i++) heavy[i] = p->elements[i] > HYDROGEN;
    pt_near_points near;
    pt_near_points_sort(&near, scene->frame.positions, heavy, topology->count, box, 2 * largest_radius + slack_angstrom,
                        err);
    for (guess g = {.part = p}; g.first < topology->count && !err->status; g.first = g.end) {
        g.end = (int32_t)pt_residue_end(topology, g.first);
        guess_residue(&g, &near);
    }
    pt_near_points_free(&near);
    free(heavy);
    return err->status;
}

/* ---- Scenes ---- */

static pt_status check_elements(const pt_scene *scene, const int64_t *atoms, int64_t count, pt_error *err) {
    if (!scene->topology->atoms)
        return pt_fail(err, PT_EDATA, "\"symmetry\" is \"auto\", but %s does not name its atoms; add a \"topology\"",
                       scene->path);
    for (int64_t i = 0; i < count; i++) {
        const pt_atom *atom = &scene->topology->atoms[atoms[i]];
        if (atom->heavy && !atom->element[0])
            return pt_fail(err, PT_EDATA,
                           "%s: the element of atom %" PRId64 " (%s) cannot be known from its name, and \"symmetry\": "
                           "\"auto\" needs it; use a topology with elements, or list the permutations",
                           scene->path, atoms[i], atom->name);
    }
    return PT_OK;
}

pt_status pt_bonding_add(pt_bonding *bonding, const pt_scene *scene, const int64_t *atoms, int64_t count,
                         bool across_box, pt_error *err) {
    const pt_topology *topology = scene->topology;
    const int64_t offset = bonding->bonded.count;
    PT_TRY(check_elements(scene, atoms, count, err));
    PT_TRY(pt_grow(&bonding->elements, &bonding->element_capacity, offset + topology->count, sizeof(int32_t), err));
    PT_TRY(pt_grow(&bonding->selection, &bonding->selection_capacity, bonding->selected + count, sizeof(int64_t), err));
    const part p = {
        topology, &bonding->bonded, offset, bonding->elements + offset, pt_alloc(topology->count, sizeof(bool), err),
        err};
    if (!p.guessed) return PT_ENOMEM;
    bonding->bonded.count += topology->count;
    for (int64_t i = 0; i < topology->count; i++) p.elements[i] = element_of(&topology->atoms[i]);
    if (!mark_unbonded(&p, err)) guess_bonds(&p, scene, across_box ? &scene->frame.box : &(pt_box){0}, err);
    for (int64_t i = 0; i < count; i++) {
        bonding->selection[bonding->selected++] = offset + atoms[i];
        bonding->has_guesses |= p.guessed[atoms[i]];
        if (p.elements[atoms[i]] == LEFT_OUT) p.elements[atoms[i]] = SELECTED_SITE;
    }
    for (size_t i = 0; i < topology->bond_count; i++) add_bond(&p, topology->bonds[i][0], topology->bonds[i][1]);
    free(p.guessed);
    return err->status;
}

void pt_bonding_free(pt_bonding *bonding) {
    pt_topology_free(&bonding->bonded);
    free(bonding->elements);
    free(bonding->selection);
}

pt_bond_graph pt_bonding_graph(const pt_bonding *bonding) {
    return (pt_bond_graph){.size = sizeof(pt_bond_graph),
                           .atoms = bonding->bonded.count,
                           .elements = bonding->elements,
                           .bond_count = (int64_t)bonding->bonded.bond_count,
                           .bonds = (const int32_t *)bonding->bonded.bonds,
                           .frame_atoms = bonding->selected,
                           .selection = bonding->selection};
}

bool pt_pair_by_bonds(const pt_scene *ours, const int64_t *our_atoms, const pt_scene *theirs,
                      const int64_t *their_atoms, int64_t count, bool across_box, int32_t *partners, pt_error *err) {
    pt_bonding both = {0};
    int64_t *places = pt_alloc(count, sizeof *places, err);
    bool paired = false;
    if (places && !pt_bonding_add(&both, ours, our_atoms, count, across_box, err) &&
        !pt_bonding_add(&both, theirs, their_atoms, count, across_box, err)) {
        const pt_bond_graph graph = pt_bonding_graph(&both);
        paired = !pt_copies_pair(&graph, places, err) && places[0] >= 0;
    }
    for (int64_t i = 0; paired && i < count; i++) partners[our_atoms[i]] = (int32_t)their_atoms[places[i]];
    pt_bonding_free(&both);
    free(places);
    return paired;
}

static double distance_in(const pt_frame *frame, const int64_t ends[2]) {
    return pt_box_distance(&frame->box, frame->positions[ends[0]], frame->positions[ends[1]]);
}

bool pt_bonded_in_only_one(const pt_scene *ours, const int64_t atoms[2], const pt_frame *theirs,
                           const int64_t partners[2]) {
    /* No bond is longer than these, and none stretches by so much. */
    const double bond_angstrom = 1.9, bond_to_hydrogen_angstrom = 1.3, stretch_angstrom = 0.5;
    const bool heavy = ours->topology->atoms[atoms[0]].heavy && ours->topology->atoms[atoms[1]].heavy;
    const double here = distance_in(&ours->frame, atoms), there = distance_in(theirs, partners);
    return fmin(here, there) < (heavy ? bond_angstrom : bond_to_hydrogen_angstrom) &&
           fabs(here - there) > stretch_angstrom;
}

/* Factoring the symmetry of a bond graph into groups on disjoint atoms.
 *
 * Once a molecule's colours are refined, an atom with a colour of its own cannot move. The other atoms fall into parts,
 * joined by bonds or by a shared colour, and each part's automorphisms are independent of every other's. */
#include "core/base/memory.h"
#include "core/base/options.h"
#include "core/measures/symmetry/automorphisms.h"
#include "core/measures/symmetry/molecules.h"

#include <stdlib.h>
#include <string.h>

/* A few seconds. A protein chain takes about 30 for each atom. */
enum { MOST_STEPS_A_MOLECULE = 50 * 1000 * 1000 };

typedef struct {
    const int32_t *places;
    int64_t steps_left;
    pt_symmetry_group *groups;
    int32_t *table;
    size_t group_count, group_capacity, table_length, table_capacity;
} finding;

static bool has_selected_atom(const finding *f, const pt_graph *graph) {
    for (int32_t v = 0; v < graph->count; v++)
        if (f->places[graph->atoms[v]] >= 0) return true;
    return false;
}

/* Lists the selected vertices that any automorphism moves, and returns their count. */
static int32_t list_moved(const finding *f, const pt_graph *part, const pt_automorphisms *found, int32_t *moved) {
    int32_t count = 0;
    for (int32_t v = 0; v < part->count; v++) {
        bool moves = false;
        for (int64_t k = 1; k < found->count && !moves; k++) moves = found->rows[k * part->count + v] != v;
        if (moves && f->places[part->atoms[v]] >= 0) moved[count++] = v;
    }
    return count;
}

static pt_status add_group(finding *f, const pt_graph *part, const pt_automorphisms *found, const int32_t *moved,
                           int32_t atoms, pt_error *err) {
    const size_t length = f->table_length + (size_t)atoms * found->count;
    if (length > INT32_MAX)
        return pt_fail(err, PT_EDATA, "the equivalent atoms are too many to list; select fewer atoms");
    PT_TRY(pt_grow(&f->groups, &f->group_capacity, f->group_count + 1, sizeof *f->groups, err));
    PT_TRY(pt_grow(&f->table, &f->table_capacity, length, sizeof *f->table, err));
    f->groups[f->group_count++] = (pt_symmetry_group){(int32_t)f->table_length, atoms, found->count};
    for (int64_t k = 0; k < found->count; k++)
        for (int32_t i = 0; i < atoms; i++)
            f->table[f->table_length++] = f->places[part->atoms[found->rows[k * part->count + moved[i]]]];
    return PT_OK;
}

static pt_status take_part(void *self, pt_graph *part, pt_error *err) {
    finding *f = self;
    pt_automorphisms found = {0};
    int32_t *moved = pt_alloc(part->count, sizeof *moved, err);
    if (moved && !pt_automorphisms_find(part, f->places, &f->steps_left, &found, err) && found.count > 1)
        add_group(f, part, &found, moved, list_moved(f, part, &found, moved), err);
    free(found.rows);
    free(moved);
    return err->status;
}

/* Links the vertices of each cell in a cycle, and leaves out those that are alone in theirs. */
static void link_cells(const pt_colouring *colouring, int32_t count, int32_t *links) {
    for (int32_t first = 0, end; first < count; first = end) {
        end = pt_cell_end(colouring, count, first);
        for (int32_t i = first; i < end; i++) {
            const int32_t next = colouring->sorted[i + 1 < end ? i + 1 : first].vertex;
            links[colouring->sorted[i].vertex] = end > first + 1 ? next : PT_LEFT_OUT;
        }
    }
}

static pt_status take_molecule(void *self, pt_graph *molecule, pt_error *err) {
    finding *f = self;
    if (!has_selected_atom(f, molecule)) return PT_OK;
    f->steps_left = MOST_STEPS_A_MOLECULE;
    pt_colouring colouring = {0};
    int32_t *links = pt_alloc(molecule->count, sizeof *links, err);
    if (links && !pt_colouring_refine(&colouring, molecule, molecule->colours, PT_LEFT_OUT, &f->steps_left, err)) {
        memcpy(molecule->colours, colouring.colours, molecule->count * sizeof *molecule->colours);
        link_cells(&colouring, molecule->count, links);
        pt_graph_split(molecule, links, take_part, f, err);
    }
    pt_colouring_free(&colouring);
    free(links);
    return err->status;
}

/* It takes over the finding's arrays. */
static pt_symmetry *conclude(finding *f, int64_t frame_atoms, pt_error *err) {
    pt_symmetry *symmetry = pt_alloc(1, sizeof *symmetry + frame_atoms * sizeof(bool), err);
    if (!symmetry) return NULL;
    bool *moves = (bool *)(symmetry + 1);
    for (size_t k = 0; k < f->table_length; k++) moves[f->table[k]] = true;
    *symmetry =
        (pt_symmetry){frame_atoms, (int64_t)f->group_count, (int64_t)f->table_length, f->groups, f->table, moves};
    *f = (finding){0};
    return symmetry;
}

pt_status pt_symmetry_find(const pt_bond_graph *graph, pt_symmetry **symmetry, pt_error *err) {
    if (!err) return PT_EUSAGE;
    *err = (pt_error){0};
    PT_TRY(pt_result_clear(symmetry, "symmetry", err));
    pt_molecules molecules;
    pt_molecules_create(&molecules, graph, err);
    finding f = {.places = molecules.places};
    if (!err->status && !pt_graph_split(&molecules.graph, molecules.links, take_molecule, &f, err))
        *symmetry = conclude(&f, molecules.frame_atoms, err);
    free(f.groups);
    free(f.table);
    pt_molecules_free(&molecules);
    return err->status;
}

void pt_symmetry_free(pt_symmetry *symmetry) {
    if (!symmetry) return;
    free((void *)symmetry->groups);
    free((void *)symmetry->table);
    free(symmetry);
}

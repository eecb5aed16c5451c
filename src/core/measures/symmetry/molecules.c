/* A caller's bond graph, checked and coloured. */
#include "core/measures/symmetry/molecules.h"

#include "core/base/memory.h"
#include "core/base/options.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { UNKNOWN = 0, HYDROGEN = 1 };

static pt_status check_numbers(const pt_bond_graph *g, pt_error *err) {
    if (g->atoms < 1 || g->atoms > INT32_MAX)
        return pt_fail(err, PT_EUSAGE, "atoms is %" PRId64 "; set it from 1 to %d", g->atoms, INT32_MAX);
    PT_TRY(pt_require(g->elements, "elements", err));
    if (g->bond_count < 0 || (g->bond_count > 0 && !g->bonds))
        return pt_fail(err, PT_EUSAGE, "bond_count is %" PRId64 "; it must count the pairs in bonds", g->bond_count);
    if (g->frame_atoms < 0 || g->frame_atoms > g->atoms || !g->selection != !g->frame_atoms)
        return pt_fail(err, PT_EUSAGE, "frame_atoms is %" PRId64 "; it must count the atoms in selection",
                       g->frame_atoms);
    for (int64_t k = 0; k < 2 * g->bond_count; k++)
        if (g->bonds[k] < 0 || g->bonds[k] >= g->atoms)
            return pt_fail(err, PT_EDATA, "bond %" PRId64 " names atom %d; atoms count from 0 to %" PRId64, k / 2,
                           g->bonds[k], g->atoms - 1);
    return PT_OK;
}

static int by_value(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

static pt_status join_atoms(pt_graph *graph, const pt_bond_graph *g, pt_error *err) {
    const int64_t count = 2 * g->bond_count;
    int64_t *arcs = pt_alloc(count, sizeof *arcs, err);
    if (!arcs) return PT_ENOMEM;
    for (int64_t k = 0; k < count; k++) arcs[k] = g->bonds[k] * g->atoms + g->bonds[k ^ 1];
    qsort(arcs, count, sizeof *arcs, by_value);
    for (int64_t k = 0, kept = 0; k < count; k++) {
        const int64_t from = arcs[k] / g->atoms, to = arcs[k] % g->atoms;
        if (from == to || (k > 0 && arcs[k] == arcs[k - 1])) continue;
        graph->neighbours[kept++] = (int32_t)to;
        graph->starts[from + 1]++;
    }
    for (int32_t v = 0; v < graph->count; v++) graph->starts[v + 1] += graph->starts[v];
    free(arcs);
    return PT_OK;
}

static pt_status place_atoms(pt_molecules *m, const pt_bond_graph *g, pt_error *err) {
    memset(m->places, -1, g->atoms * sizeof *m->places);
    for (int32_t place = 0; place < m->frame_atoms; place++) {
        const int64_t atom = g->selection ? g->selection[place] : place;
        if (atom < 0 || atom >= g->atoms || m->places[atom] >= 0)
            return pt_fail(err, PT_EDATA,
                           "entry %d of the selection is %" PRId64 "; name each atom once, from 0 to %" PRId64, place,
                           atom, g->atoms - 1);
        m->places[atom] = place;
    }
    return PT_OK;
}

static uint64_t bits_of(double weight) {
    uint64_t bits = 0;
    if (weight != 0) memcpy(&bits, &weight, sizeof bits);
    return bits;
}

static void colour_atoms(pt_molecules *m, const pt_bond_graph *g) {
    bool with_hydrogens = false;
    for (int32_t atom = 0; atom < g->atoms; atom++) {
        const int32_t place = m->places[atom], element = g->elements[atom];
        const double weight = place < 0 ? 0 : g->weights ? g->weights[place] : 1;
        const double fit_weight = place >= 0 && g->fit_weights ? g->fit_weights[place] : 0;
        const uint64_t kind = pt_colour_mix(element, element == UNKNOWN ? atom : 0);
        m->graph.atoms[atom] = atom;
        m->graph.colours[atom] = pt_colour_mix(pt_colour_mix(kind, bits_of(weight)), bits_of(fit_weight));
        if (weight == 0 && fit_weight == 0) m->places[atom] = -1;
        with_hydrogens |= element == HYDROGEN && m->places[atom] >= 0;
    }
    for (int32_t atom = 0; atom < g->atoms; atom++)
        m->links[atom] = with_hydrogens || g->elements[atom] != HYDROGEN ? atom : PT_LEFT_OUT;
}

pt_status pt_molecules_create(pt_molecules *molecules, const pt_bond_graph *given, pt_error *err) {
    *molecules = (pt_molecules){0};
    pt_bond_graph g;
    PT_TRY(pt_require(given, "graph", err));
    PT_TRY(pt_options_copy(&g, sizeof g, given, "pt_bond_graph", err));
    PT_TRY(check_numbers(&g, err));
    molecules->frame_atoms = g.selection ? g.frame_atoms : g.atoms;
    molecules->links = pt_alloc(g.atoms, sizeof *molecules->links, err);
    molecules->places = pt_alloc(g.atoms, sizeof *molecules->places, err);
    if (!molecules->links || !molecules->places) return PT_ENOMEM;
    PT_TRY(pt_graph_create(&molecules->graph, (int32_t)g.atoms, 2 * g.bond_count, err));
    PT_TRY(place_atoms(molecules, &g, err));
    colour_atoms(molecules, &g);
    return join_atoms(&molecules->graph, &g, err);
}

void pt_molecules_free(pt_molecules *molecules) {
    pt_graph_free(&molecules->graph);
    free(molecules->links);
    free(molecules->places);
}

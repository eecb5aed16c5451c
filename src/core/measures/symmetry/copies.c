/* An automorphism that takes an atom of one copy into the other takes all of that copy there. */
#include "core/measures/symmetry/copies.h"

#include "core/base/memory.h"
#include "core/measures/symmetry/automorphisms.h"
#include "core/measures/symmetry/molecules.h"

#include <stdlib.h>

enum { MOST_STEPS = 50 * 1000 * 1000 };

typedef struct {
    const int32_t *places;
    int64_t half, *partners;
} pairing;

/* Takes the map only if it moves the whole first half of the selection onto the second. */
static bool take_map(const pairing *p, const pt_graph *part, const int32_t *map) {
    int64_t crossing = 0;
    for (int32_t v = 0; v < part->count; v++) {
        const int32_t from = p->places[part->atoms[v]], to = p->places[part->atoms[map[v]]];
        if (from < 0 || from >= p->half || to < p->half) continue;
        p->partners[from] = to - p->half;
        crossing++;
    }
    for (int64_t i = 0; crossing < p->half && i < p->half; i++) p->partners[i] = -1;
    return crossing == p->half;
}

static pt_status pair_within(void *self, pt_graph *part, pt_error *err) {
    const pairing *p = self;
    int32_t first = 0;
    while (first < part->count && p->places[part->atoms[first]] != 0) first++;
    if (first == part->count) return PT_OK;
    int64_t steps_left = MOST_STEPS;
    int32_t *map = pt_alloc(part->count, sizeof *map, err);
    for (int32_t v = 0; v < part->count && !err->status; v++)
        if (p->places[part->atoms[v]] >= p->half && part->colours[v] == part->colours[first] &&
            pt_automorphism_between(part, first, v, &steps_left, map, err) && take_map(p, part, map))
            break;
    free(map);
    return err->status;
}

pt_status pt_copies_pair(const pt_bond_graph *graph, int64_t *partners, pt_error *err) {
    const int64_t half = graph->frame_atoms / 2;
    for (int64_t i = 0; i < half; i++) partners[i] = -1;
    pt_molecules molecules;
    if (!pt_molecules_create(&molecules, graph, err)) {
        const int32_t a = (int32_t)graph->selection[0], b = (int32_t)graph->selection[half];
        molecules.links[a] = b, molecules.links[b] = a; /* so that the two make one part */
        pt_graph_split(&molecules.graph, molecules.links, pair_within, &(pairing){molecules.places, half, partners},
                       err);
    }
    pt_molecules_free(&molecules);
    return err->status;
}

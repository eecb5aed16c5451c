/* Making whole the molecules that the periodic box has split. */
#include "batch/readers/molecules/whole.h"

#include "batch/readers/molecules/chemistry.h"
#include "core/base/memory.h"

#include <stdlib.h>
#include <string.h>

/* Atom i's neighbours are neighbors[starts[i]] … neighbors[starts[i + 1] − 1], and the atoms next to it in the file
 * where `follows` says so. */
typedef struct {
    int64_t atoms, *starts;
    int32_t *neighbors;
    bool *follows; /* atom i is joined to atom i − 1 */
} bond_graph;

static void list_neighbors(bond_graph *graph, const pt_topology *topology) {
    for (size_t i = 0; i < topology->bond_count; i++)
        for (int end = 0; end < 2; end++) graph->starts[topology->bonds[i][end]]++;
    for (int64_t i = 1; i <= graph->atoms; i++) graph->starts[i] += graph->starts[i - 1];
    for (size_t i = 0; i < topology->bond_count; i++)
        for (int end = 0; end < 2; end++)
            graph->neighbors[--graph->starts[topology->bonds[i][end]]] = topology->bonds[i][1 - end];
    /* A massless site has no bond, and goes with its residue. */
    for (int64_t i = 0; i < graph->atoms; i++) {
        if (graph->starts[i] < graph->starts[i + 1]) continue;
        if (!topology->atoms[i].starts_residue)
            graph->follows[i] = true;
        else if (pt_residue_end(topology, i) > i + 1)
            graph->follows[i + 1] = true;
    }
}

/* Joins each atom to the one before it, except where the labels show that another molecule starts. */
static void chain_in_file_order(bond_graph *graph, const pt_topology *topology) {
    for (int64_t i = 1; i < graph->atoms; i++) graph->follows[i] = true;
    if (!topology->atoms) return;
    for (int64_t before = 0, first = pt_residue_end(topology, 0), end; first < topology->count; first = end) {
        end = pt_residue_end(topology, first);
        graph->follows[first] =
            !pt_molecule_starts_at(topology, before, first) && !pt_residue_is_solvent(topology, first, end);
        before = first;
    }
}

static void reach(pt_unwrapping *unwrapping, int64_t atom, int64_t parent) {
    if (unwrapping->step_of[atom] >= 0) return;
    unwrapping->step_of[atom] = (int32_t)unwrapping->step_count;
    if (atom >= unwrapping->end) unwrapping->end = atom + 1;
    unwrapping->steps[unwrapping->step_count++] = (pt_unwrapping_step){(int32_t)atom, (int32_t)parent};
}

/* Breadth first; the steps are their own queue. */
static void walk_from(pt_unwrapping *unwrapping, const bond_graph *graph, int64_t root) {
    int64_t step = unwrapping->step_count;
    for (reach(unwrapping, root, -1); step < unwrapping->step_count; step++) {
        const int64_t atom = unwrapping->steps[step].atom;
        for (int64_t i = graph->starts[atom]; i < graph->starts[atom + 1]; i++)
            reach(unwrapping, graph->neighbors[i], step);
        if (atom > 0 && graph->follows[atom]) reach(unwrapping, atom - 1, step);
        if (graph->follows[atom + 1]) reach(unwrapping, atom + 1, step);
    }
}

/* The walk starts at the molecule's first atom, so that where the molecule lies does not depend on the selection. */
static void add_molecule(pt_unwrapping *unwrapping, const bond_graph *graph, int64_t atom) {
    if (unwrapping->step_of[atom] >= 0) return;
    const int64_t start = unwrapping->step_count;
    walk_from(unwrapping, graph, atom);
    while (unwrapping->step_count > start) {
        const int64_t member = unwrapping->steps[--unwrapping->step_count].atom;
        unwrapping->step_of[member] = -1;
        if (member < atom) atom = member;
    }
    walk_from(unwrapping, graph, atom);
}

pt_status pt_unwrapping_plan(pt_unwrapping *unwrapping, const pt_topology *topology, int64_t anchor,
                             const int64_t *wanted, int64_t wanted_count, pt_error *err) {
    bond_graph graph = {.atoms = topology->count,
                        .starts = pt_alloc(topology->count + 1, sizeof *graph.starts, err),
                        .neighbors = pt_alloc(2 * topology->bond_count, sizeof *graph.neighbors, err),
                        .follows = pt_alloc(topology->count + 1, sizeof *graph.follows, err)};
    *unwrapping = (pt_unwrapping){.steps = pt_alloc(topology->count, sizeof *unwrapping->steps, err),
                                  .step_of = pt_alloc(topology->count, sizeof *unwrapping->step_of, err)};
    bool bonded;
    if (err->status || pt_topology_is_bonded(topology, &bonded, err)) goto done;
    unwrapping->in_file_order = !bonded;
    if (!bonded)
        chain_in_file_order(&graph, topology);
    else
        list_neighbors(&graph, topology);
    memset(unwrapping->step_of, -1, topology->count * sizeof *unwrapping->step_of);
    add_molecule(unwrapping, &graph, anchor);
    for (int64_t i = 0; i < wanted_count; i++) add_molecule(unwrapping, &graph, wanted[i]);
done:
    free(graph.starts);
    free(graph.neighbors);
    free(graph.follows);
    return err->status;
}

void pt_unwrapping_free(pt_unwrapping *unwrapping) {
    free(unwrapping->steps);
    free(unwrapping->step_of);
    *unwrapping = (pt_unwrapping){0};
}

/* Unwraps the molecule that starts at step `first`, and returns the step after its last. */
static int64_t unwrap_molecule(const pt_unwrapping *unwrapping, int64_t first, const pt_box *box,
                               const pt_point *positions, pt_point *whole, pt_point center) {
    pt_point sum = {0};
    int64_t step = first;
    do {
        memcpy(whole[step], positions[unwrapping->steps[step].atom], sizeof(pt_point));
        if (step > first) pt_box_bring_near(box, whole[unwrapping->steps[step].parent], whole[step]);
        for (int k = 0; k < 3; k++) sum[k] += whole[step][k];
    } while (++step < unwrapping->step_count && unwrapping->steps[step].parent >= 0);
    for (int k = 0; k < 3; k++) center[k] = sum[k] / (double)(step - first);
    return step;
}

void pt_unwrap(const pt_unwrapping *unwrapping, const pt_box *box, bool gather, const pt_point *positions,
               pt_point *whole) {
    pt_point anchor, center;
    int64_t step = unwrap_molecule(unwrapping, 0, box, positions, whole, anchor);
    while (step < unwrapping->step_count) {
        const int64_t end = unwrap_molecule(unwrapping, step, box, positions, whole, center);
        pt_point image = {center[0], center[1], center[2]};
        if (gather) pt_box_bring_near(box, anchor, image);
        for (; step < end; step++)
            for (int k = 0; k < 3; k++) whole[step][k] += image[k] - center[k];
    }
}

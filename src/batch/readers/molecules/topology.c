/* What is known about a system's atoms. */
#include "batch/readers/molecules/topology.h"

#include "core/base/memory.h"
#include "core/base/sizes.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void pt_label_set(char *label, size_t bytes, const char *text, size_t length) {
    while (length > 0 && *text == ' ') text++, length--;
    while (length > 0 && text[length - 1] == ' ') length--;
    length = pt_min(length, bytes - 1);
    memcpy(label, text, length);
    label[length] = '\0';
}

pt_status pt_check_atom_count(const char *path, int64_t atoms, pt_error *err) {
    if (atoms <= PT_MAX_WIDTH) return PT_OK;
    return pt_fail(err, PT_EDATA, "%s: has %" PRId64 " atoms, and the limit is %d; write only the atoms that you need",
                   path, atoms, PT_MAX_WIDTH);
}

pt_atom *pt_topology_add_atom(pt_topology *topology, pt_error *err) {
    if (pt_check_atom_count(topology->path, topology->count + 1, err) ||
        pt_grow(&topology->atoms, &topology->atom_capacity, topology->count + 1, sizeof(pt_atom), err))
        return NULL;
    topology->atoms[topology->count] = (pt_atom){.mass = NAN};
    return &topology->atoms[topology->count++];
}

pt_status pt_topology_add_bond(pt_topology *topology, int64_t a, int64_t b, pt_error *err) {
    if (a < 0 || b < 0 || a >= topology->count || b >= topology->count)
        return pt_fail(err, PT_EDATA, "%s: bond %zu names an atom outside the file's %" PRId64 "; write the file again",
                       topology->path, topology->bond_count + 1, topology->count);
    if (a == b) return PT_OK;
    if (pt_grow(&topology->bonds, &topology->bond_capacity, topology->bond_count + 1, sizeof *topology->bonds, err))
        return PT_ENOMEM;
    topology->bonds[topology->bond_count][0] = (int32_t)a;
    topology->bonds[topology->bond_count++][1] = (int32_t)b;
    return PT_OK;
}

static int compare_bonds(const void *first, const void *second) {
    const int32_t *a = first, *b = second;
    return a[0] != b[0] ? a[0] - b[0] : a[1] - b[1];
}

void pt_topology_sort_bonds(pt_topology *topology) {
    int32_t(*bonds)[2] = topology->bonds;
    if (topology->bond_count == 0) return;
    for (size_t i = 0; i < topology->bond_count; i++) {
        const int32_t a = bonds[i][0], b = bonds[i][1];
        if (a > b) bonds[i][0] = b, bonds[i][1] = a;
    }
    qsort(bonds, topology->bond_count, sizeof *bonds, compare_bonds);
    size_t kept = 1;
    for (size_t i = 1; i < topology->bond_count; i++)
        if (compare_bonds(bonds[kept - 1], bonds[i])) memmove(bonds[kept++], bonds[i], sizeof *bonds);
    topology->bond_count = kept;
}

int64_t pt_residue_end(const pt_topology *topology, int64_t first) {
    int64_t end = first + 1;
    while (end < topology->count && !topology->atoms[end].starts_residue) end++;
    return end;
}

bool pt_atoms_share_chain(const pt_atom *a, const pt_atom *b) {
    return !strcmp(a->chain, b->chain) && !strcmp(a->segment, b->segment);
}

bool pt_atoms_share_residue(const pt_atom *a, const pt_atom *b) {
    return a->residue_number == b->residue_number && a->insertion == b->insertion && !strcmp(a->residue, b->residue) &&
           pt_atoms_share_chain(a, b);
}

void pt_topology_free(pt_topology *topology) {
    free(topology->atoms);
    free(topology->bonds);
    *topology = (pt_topology){0};
}

/* Only an ion or a massless site has a reason to be without a bond. */
pt_status pt_topology_is_bonded(const pt_topology *topology, bool *bonded, pt_error *err) {
    *bonded = topology->bond_count > 0;
    if (!*bonded) return PT_OK;
    bool *has_bond = pt_alloc(topology->count, sizeof *has_bond, err);
    if (!has_bond) return PT_ENOMEM;
    for (size_t i = 0; i < topology->bond_count; i++)
        has_bond[topology->bonds[i][0]] = has_bond[topology->bonds[i][1]] = true;
    for (int64_t i = 0; i < topology->count; i++) {
        const pt_atom *atom = &topology->atoms[i];
        const bool ion = atom->starts_residue && pt_residue_end(topology, i) == i + 1 && !atom->protein;
        *bonded &= has_bond[i] || ion || atom->mass == 0;
    }
    free(has_bond);
    return PT_OK;
}

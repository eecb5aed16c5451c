/* Working out which of a topology's atoms a trajectory holds, when it was saved without the rest. */
#include "batch/readers/molecules/system.h"

#include "batch/console/console.h"
#include "batch/readers/molecules/chemistry.h"
#include "core/base/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef enum { PROTEIN, POLYMERS, SOLUTE, DRY, FRONT, GROUPS } group;

static const char *const group_names[GROUPS] = {"the protein", "the protein and nucleic acids",
                                                "all but water and ions", "all but water", "the first molecules"};

/* Whether the first `count` atoms hold every polymer, and end where another kind of molecule starts. */
static bool is_natural_front(const pt_topology *topology, int64_t count) {
    const pt_atom *atoms = topology->atoms;
    bool in_front = false, behind = false;
    for (int64_t i = 0; i < topology->count; i++)
        *(i < count ? &in_front : &behind) |= atoms[i].protein || atoms[i].nucleic;
    return in_front && !behind && strcmp(atoms[count - 1].residue, atoms[count].residue) != 0;
}

/* Gives each member its number in the group, and the others −1. Returns how many there are. */
static int64_t number_members(const pt_topology *topology, group wanted, int64_t saved, int32_t *numbers) {
    const int64_t front = wanted == FRONT && is_natural_front(topology, saved) ? saved : 0;
    int32_t count = 0;
    for (int64_t first = 0, end; first < topology->count; first = end) {
        end = pt_residue_end(topology, first);
        const pt_atom *atom = &topology->atoms[first];
        const bool member[GROUPS] = {atom->protein, atom->protein || atom->nucleic,
                                     wanted == SOLUTE && !pt_residue_is_solvent(topology, first, end), !atom->water,
                                     first < front};
        for (int64_t i = first; i < end; i++) numbers[i] = member[wanted] ? count++ : -1;
    }
    return count;
}

static void keep_members(pt_topology *topology, const int32_t *numbers, int64_t count) {
    size_t bonds = 0;
    for (size_t i = 0; i < topology->bond_count; i++) {
        const int32_t a = numbers[topology->bonds[i][0]], b = numbers[topology->bonds[i][1]];
        if (a >= 0 && b >= 0) topology->bonds[bonds][0] = a, topology->bonds[bonds++][1] = b;
    }
    for (int64_t i = 0; i < topology->count; i++) {
        if (numbers[i] < 0) continue;
        topology->atoms[numbers[i]] = topology->atoms[i];
        topology->is_renumbered |= numbers[i] != i;
    }
    topology->count = count;
    topology->bond_count = bonds;
}

/* Returns the first group of as many atoms, and its numbers; GROUPS if there is none, or another with other atoms. */
static group find_group(const pt_topology *topology, int64_t saved, int32_t *numbers, int32_t *others) {
    group found = GROUPS;
    for (group tried = 0; tried < GROUPS; tried++) {
        if (number_members(topology, tried, saved, found == GROUPS ? numbers : others) != saved) continue;
        if (found == GROUPS)
            found = tried;
        else if (memcmp(numbers, others, topology->count * sizeof *numbers) != 0)
            return GROUPS;
    }
    return found;
}

pt_status pt_topology_keep_saved(pt_topology *topology, const pt_trajectory *trajectory, pt_error *err) {
    const int64_t saved = trajectory->contents.atoms, all = topology->count;
    int32_t *numbers = pt_alloc(2 * all, sizeof *numbers, err);
    if (!numbers) return PT_ENOMEM;
    const group found =
        saved < all && topology->has_residues ? find_group(topology, saved, numbers, numbers + all) : GROUPS;
    if (found < GROUPS) keep_members(topology, numbers, saved);
    free(numbers);
    if (found == GROUPS)
        return pt_fail(err, PT_EDATA,
                       "%s has %" PRId64 " atoms, but the topology %s has %" PRId64 "; give the topology of "
                       "exactly the atoms that were saved",
                       trajectory->path, saved, topology->path, all);
    pt_warn("%s has %" PRId64 " of the %" PRId64 " atoms of %s, and is taken to hold %s%s", trajectory->path, saved,
            all, topology->path, group_names[found],
            topology->is_renumbered ? "; indices count those atoms alone" : "");
    return PT_OK;
}

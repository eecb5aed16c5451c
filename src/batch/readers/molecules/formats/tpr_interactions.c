/* The interactions in a TPR file. Only the bonds are wanted, but nothing states the others' sizes. */
#include "batch/readers/molecules/formats/tpr.h"

#include "core/base/sizes.h"

typedef enum { NO_BOND, BOND, RIGID_WATER } bonding;

typedef struct {
    uint8_t reals, integers;
} parameters;

/* Some consecutive kinds of interaction. A file numbers, in this order, those that its version has. */
typedef struct {
    int kinds;
    parameters size;
    bonding bonding;
    int since;       /* the first version that has them */
    int changed;     /* a version that gave them other parameters, or 0 */
    parameters then; /* their size from that version on */
} interaction;

// clang-format off
static const interaction interactions[] = {
    {2, .size = {4, 0}, BOND},                                      /* harmonic and GROMOS bonds */
    {1, .size = {3, 0}, BOND, .changed = 79, {6, 0}},               /* Morse */
    {1, .size = {3, 0}, BOND},                                      /* cubic */
    {1, .size = {0, 0}, BOND},                                      /* connections */
    {1, .size = {4, 0}, BOND},                                      /* springs */
    {1, .size = {2, 0}, BOND},                                      /* FENE */
    {2, .size = {2, 1}, BOND},                                      /* tabulated bonds */
    {1, .size = {8, 0}, .since = 70},                               /* restraint potentials */
    {2, .size = {4, 0}},                                            /* harmonic and GROMOS angles */
    {1, .size = {2, 0}, .since = 98, .changed = 134, {4, 0}},       /* restricted bending */
    {1, .size = {4, 0}, .since = 76},                               /* linear angles */
    {1, .size = {3, 0}},                                            /* bond-bond cross terms */
    {1, .size = {4, 0}},                                            /* bond-angle cross terms */
    {1, .size = {4, 0}, .changed = 79, {8, 0}},                     /* Urey-Bradley */
    {1, .size = {6, 0}},                                            /* quartic angles */
    {1, .size = {2, 1}},                                            /* tabulated angles */
    {1, .size = {4, 1}},                                            /* proper dihedrals */
    {1, .size = {12, 0}},                                           /* Ryckaert-Bellemans */
    {1, .size = {2, 0}, .since = 98, .changed = 134, {4, 0}},       /* restricted torsion */
    {1, .size = {6, 0}, .since = 98, .changed = 134, {12, 0}},      /* bending with torsion */
    {1, .size = {12, 0}},                                           /* Fourier dihedrals */
    {1, .size = {4, 0}},                                            /* improper dihedrals */
    {1, .size = {4, 1}},                                            /* periodic ones */
    {1, .size = {2, 1}},                                            /* tabulated dihedrals */
    {1, .size = {0, 2}, .since = 65},                               /* CMAP */
    {1, .size = {9, 0}, .since = 60, .changed = 68, {5, 0}},        /* generalised Born, 1-2 */
    {2, .size = {9, 0}, .since = 61, .changed = 68, {5, 0}},        /* and 1-3 and 1-4 */
    {2, .since = 72},                                               /* energies of implicit solvent */
    {1, .size = {4, 0}},                                            /* Lennard-Jones 1-4 */
    {1, .size = {0, 0}},                                            /* Coulomb 1-4 */
    {1, .size = {5, 0}},                                            /* both, 1-4 */
    {1, .size = {4, 0}},                                            /* both, of listed pairs */
    {1, .size = {2, 0}},                                            /* Lennard-Jones */
    {1, .size = {3, 0}},                                            /* Buckingham */
    {7, .size = {0, 0}},                                            /* non-bonded energies */
    {1, .since = 93},                                               /* Lennard-Jones in reciprocal space */
    {1, .size = {0, 0}},                                            /* dissipative dynamics */
    {1, .size = {1, 0}},                                            /* polarisation */
    {1, .size = {6, 0}},                                            /* that of water */
    {1, .size = {4, 0}, .changed = 127, {3, 0}},                    /* Thole's */
    {1, .size = {3, 0}, .since = 76},                               /* anharmonic */
    {1, .size = {12, 0}},                                           /* position restraints */
    {1, .size = {5, 1}, .since = 90},                               /* flat-bottomed ones */
    {2, .size = {4, 2}},                                            /* distance restraints, and their violations */
    {2, .size = {3, 3}},                                            /* orientation restraints, likewise */
    {2, .size = {4, 1}},                                            /* angle restraints */
    {2, .size = {3, 2}, .changed = 82, {6, 0}},                     /* dihedral restraints, and their violations */
    {2, .size = {2, 0}, BOND},                                      /* constraints */
    {1, .size = {2, 0}, RIGID_WATER},                               /* SETTLE */
    {1, .since = 121},                                              /* virtual sites of one atom */
    {1, .size = {1, 0}},                                            /* of two */
    {1, .size = {1, 0}, .since = 118},                              /* of two, at a fixed distance */
    {3, .size = {2, 0}},                                            /* of three, in their plane */
    {3, .size = {3, 0}},                                            /* of three out of it, and of four */
    {1, .size = {1, 1}},                                            /* of any number */
    {11, .size = {0, 0}},                                           /* from here on, energies in no special order */
    {1, .since = 66}, {1, .since = 69}, {5, .since = 79}, {1, .since = 117}, {1, .since = 137},
};
// clang-format on

enum { MOST_KINDS = 128, REPULSION_SINCE = 66, THREE_WATER_ATOMS_SINCE = 78 };

/* Lists the version's kinds by their numbers, and returns their count. */
static int64_t list_kinds(int64_t version, const interaction *kinds[MOST_KINDS]) {
    int64_t count = 0;
    for (const interaction *row = interactions; row < interactions + PT_COUNT_OF(interactions); row++)
        for (int i = 0; i < row->kinds && version >= row->since; i++) kinds[count++] = row;
    return count;
}

int64_t pt_tpr_count(pt_tpr *tpr, int64_t least_bytes) {
    pt_bytes *bytes = &tpr->bytes;
    const uint64_t count = pt_bytes_word(bytes);
    bytes->overrun |= count * least_bytes > bytes->size - bytes->at;
    return bytes->overrun ? 0 : (int64_t)count;
}

void pt_tpr_skip_force_field(pt_tpr *tpr) {
    pt_bytes *bytes = &tpr->bytes;
    const interaction *kinds[MOST_KINDS];
    const int64_t kind_count = list_kinds(tpr->version, kinds);
    pt_bytes_word(bytes); /* the number of atom types */
    const int64_t count = pt_tpr_count(tpr, 4);
    pt_bytes numbers = *bytes;
    pt_bytes_take(bytes, 4 * count);
    pt_bytes_take(bytes, (tpr->version >= REPULSION_SINCE ? 8 : 0) + tpr->real_bytes); /* two constants */
    for (int64_t i = 0; i < count; i++) {
        const int64_t number = (int64_t)pt_bytes_word(&numbers);
        bytes->overrun |= number >= kind_count;
        if (bytes->overrun) return;
        const interaction *kind = kinds[number];
        const parameters size = kind->changed && tpr->version >= kind->changed ? kind->then : kind->size;
        pt_bytes_take(bytes, size.reals * tpr->real_bytes + size.integers * 4);
    }
}

/* Each entry of a list is the number of its parameters, and then its atoms. */
static void read_list(pt_tpr *tpr, bonding kind, pt_topology *molecule, pt_error *err) {
    const int64_t words = pt_tpr_count(tpr, 4);
    pt_bytes list = tpr->bytes;
    pt_bytes_take(&tpr->bytes, 4 * words);
    const bool implied = kind == RIGID_WATER && tpr->version < THREE_WATER_ATOMS_SINCE; /* the hydrogens follow */
    while (kind != NO_BOND && list.at < tpr->bytes.at && !tpr->bytes.overrun && !err->status) {
        pt_bytes_word(&list);
        const int64_t first = (int64_t)pt_bytes_word(&list);
        for (int i = 1; i <= (kind == BOND ? 1 : 2); i++) {
            const int64_t second = implied ? first + i : (int64_t)pt_bytes_word(&list);
            tpr->bytes.overrun |= list.overrun || pt_max(first, second) >= molecule->count;
            if (!tpr->bytes.overrun) pt_topology_add_bond(molecule, first, second, err);
        }
    }
}

pt_status pt_tpr_read_bonds(pt_tpr *tpr, pt_topology *molecule, pt_error *err) {
    const interaction *kinds[MOST_KINDS];
    const int64_t count = list_kinds(tpr->version, kinds);
    for (int64_t i = 0; i < count; i++) read_list(tpr, kinds[i]->bonding, molecule, err);
    pt_topology_sort_bonds(molecule);
    return err->status;
}

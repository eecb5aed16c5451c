/* The molecules of a TPR file, which chemfiles does not pass on.
 *
 * They are listed in blocks of equal molecules, after parameters whose layout changes with every release of GROMACS.
 * So the list is found by its contents: its molecules each start a residue, their atoms add up to the system's, and
 * that total follows it. */
#include "batch/readers/molecules/formats/tpr_molecules.h"

#include "batch/readers/molecules/formats/bytes.h"
#include "batch/readers/molecules/formats/format.h"
#include "core/base/sizes.h"

static int64_t word(pt_bytes *bytes) { return (int64_t)pt_bytes_unsigned(bytes, 4); }

/* Returns whether the list starts here. With `mark`, each molecule's first atom becomes the start of a chain. */
static bool walk_blocks(pt_bytes bytes, int64_t real_bytes, pt_topology *topology, bool mark) {
    const int64_t blocks = word(&bytes);
    int64_t next_atom = 0;
    if (blocks > topology->count) return false;
    for (int64_t block = 0; block < blocks; block++) {
        const int64_t kind = word(&bytes), molecules = word(&bytes), atoms = word(&bytes);
        if (kind >= blocks || atoms < 1 || molecules > (topology->count - next_atom) / atoms) return false;
        for (int state = 0; state < 2; state++) { /* each has its reference positions for restraints, or none */
            const int64_t restrained = word(&bytes);
            if (restrained != 0 && restrained != molecules * atoms) return false;
            pt_bytes_take(&bytes, 3 * restrained * real_bytes);
        }
        for (int64_t i = 0; i < molecules; i++, next_atom += atoms) {
            if (!topology->atoms[next_atom].starts_residue) return false;
            if (mark) topology->atoms[next_atom].starts_chain = true;
        }
    }
    return next_atom == topology->count && word(&bytes) == topology->count;
}

static bool mark_molecules(pt_bytes *bytes, pt_topology *topology) {
    word(bytes);
    pt_bytes_take(bytes, pt_round_up(word(bytes), 4)); /* the version, as text */
    const int64_t real_bytes = word(bytes);
    for (; bytes->at < bytes->size; bytes->at++) /* since GROMACS 2020, words are not aligned */
        if (walk_blocks(*bytes, real_bytes, topology, false)) return walk_blocks(*bytes, real_bytes, topology, true);
    return false;
}

static bool is_whole_molecule(const pt_topology *topology, int64_t first, int64_t end) {
    return topology->atoms[first].starts_chain && (end == topology->count || topology->atoms[end].starts_chain);
}

/* Molecules of one residue are counted on from the highest number in the longer ones, unless there is only one. */
static void renumber(pt_topology *topology) {
    if (pt_residue_end(topology, 0) == topology->count) return;
    int32_t number = 0;
    for (int64_t first = 0, end; first < topology->count; first = end) {
        end = pt_residue_end(topology, first);
        if (!is_whole_molecule(topology, first, end))
            number = (int32_t)pt_max(number, topology->atoms[first].residue_number);
    }
    for (int64_t first = 0, end; first < topology->count; first = end) {
        end = pt_residue_end(topology, first);
        if (!is_whole_molecule(topology, first, end)) continue;
        number += number < INT32_MAX;
        for (int64_t i = first; i < end; i++) topology->atoms[i].residue_number = number;
    }
}

pt_status pt_tpr_number_molecules(pt_topology *topology, pt_error *err) {
    pt_bytes bytes;
    if (topology->count == 0 || pt_bytes_map(&bytes, topology->path, err)) return err->status;
    if (mark_molecules(&bytes, topology))
        renumber(topology);
    else
        pt_error_set(err, PT_EDATA,
                     "%s: cannot find the molecules of this TPR file; `gmx editconf` makes a GRO file of it",
                     topology->path);
    pt_bytes_unmap(&bytes);
    return err->status;
}

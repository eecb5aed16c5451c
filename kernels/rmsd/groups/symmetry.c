/* Giving an RMSD specification its groups of equivalent atoms. */
#include "kernels/rmsd/groups/symmetry.h"

#include "core/base/sizes.h"

int64_t pt_symmetry_permutation_count(const pt_symmetry *symmetry) {
    int64_t count = 1;
    for (int64_t g = 0; g < symmetry->group_count; g++) {
        count *= symmetry->groups[g].order;
        if (count > PT_MAX_PERMUTATIONS) return 0;
    }
    return count;
}

void pt_symmetry_multiply(const pt_symmetry *symmetry, int32_t *permutations) {
    const int64_t count = pt_symmetry_permutation_count(symmetry);
    for (int64_t p = 0; p < count; p++) {
        int32_t *permutation = permutations + p * symmetry->frame_atoms;
        for (int32_t i = 0; i < symmetry->frame_atoms; i++) permutation[i] = i;
        for (int64_t g = 0, rest = p; g < symmetry->group_count; g++) {
            const pt_symmetry_group group = symmetry->groups[g];
            const int32_t *atoms = symmetry->table + group.start, *partners = atoms + rest % group.order * group.atoms;
            for (int32_t i = 0; i < group.atoms; i++) permutation[atoms[i]] = partners[i];
            rest /= group.order;
        }
    }
}

pt_status pt_rmsd_check_search(const pt_rmsd_spec *spec, pt_error *err) {
    if (!pt_rmsd_is_searched(spec) || !spec->fit_weights || !spec->refit) return PT_OK;
    int64_t still = 0, moved = 0;
    for (int64_t i = 0; i < spec->atoms; i++) *(spec->symmetry.moves[i] ? &moved : &still) += spec->fit_weights[i] > 0;
    if (moved > 0 && still < 3)
        return pt_fail(err, PT_EDATA,
                       "the equivalent atoms have more than %d permutations, and a search among them starts from three "
                       "fitted atoms that have no equivalent; fit on more atoms, or select fewer",
                       PT_MAX_PERMUTATIONS);
    return PT_OK;
}

/* What an rmsd job compares: its frames, the atoms of a record, their weights and their permutations. */
#pragma once

#include "batch/readers/molecules/frames.h"
#include "batch/readers/molecules/select.h"
#include "kernels/rmsd.h"
#include "pairtile/symmetry.h"

typedef struct {
    const pt_job_rmsd *job;
    pt_frames rows, reference; /* without a reference, it counts 0 */
    const pt_scene *scene;     /* the leading system's, whose numbers the atoms below have */

    int64_t measured, atoms; /* a record has the measured atoms, then those that are only fitted */
    int64_t *record;         /* [atoms] */
    int64_t anchor;          /* the first fitted atom, or else the first measured one */
    pt_integers selected;    /* the measured atoms */
    pt_integers fitted;      /* if the fit has a selection of its own */
    pt_integers unpaired;    /* those of either selection that "match" has left out */
    int32_t *places;         /* [topology's atoms]: each one's place in a record, or −1 */
    double *weights, *fit_weights;
    int32_t *permutations;
    int64_t permutation_count;
    pt_symmetry *symmetry; /* the groups of equivalent atoms, if they were found from the bonds */
} pt_comparison;

/* Collective, unless `team` is NULL. The comparison must not move afterwards. On failure too, free it. */
pt_status pt_comparison_open(pt_comparison *comparison, const pt_job_rmsd *job, const pt_team *team, pt_error *err);
void pt_comparison_free(pt_comparison *comparison);

/* It gives float64 values and no other plane, and points into the comparison. */
pt_rmsd_spec pt_comparison_spec(const pt_comparison *comparison);

/* The rows or the reference as a set of items, not yet loaded. */
pt_items pt_comparison_items(const pt_comparison *comparison, const pt_frames *frames);

/* Readies the rows or the reference to be decoded into the comparison's records. */
pt_status pt_comparison_prepare(const pt_comparison *comparison, pt_frames *frames, int threads, pt_error *err);

/* ---- For pt_comparison_open() ---- */

/* Sets the permutations from the job's cycles. */
pt_status pt_comparison_permute(pt_comparison *comparison, pt_error *err);

/* Sets them from the bonds. */
pt_status pt_comparison_find_symmetry(pt_comparison *comparison, pt_error *err);

/* Reorders the partners of a ligand's measured atoms so that their bonds agree, and tells whether it could. */
pt_status pt_comparison_pair_by_bonds(const pt_comparison *comparison, pt_system *system, bool *paired, pt_error *err);

/* For each atom of a record, whether the job's own cycles move it. The caller frees the list. */
bool *pt_comparison_moved_atoms(const pt_comparison *comparison, pt_error *err);

/* The systems after the leading one, of the rows and then of the reference. NULL past the last. */
pt_system *pt_comparison_follower(const pt_comparison *comparison, size_t number);

/* Sets every system's partners by their labels, and drops the selected atoms that any lacks. */
pt_status pt_comparison_match(pt_comparison *comparison, pt_error *err);

/* Sets a system's partners of the record's atoms by their order, and checks their names. */
pt_status pt_comparison_pair_in_order(const pt_comparison *comparison, pt_system *system, pt_error *err);

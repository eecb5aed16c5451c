/* What an rmsd job compares: its frames, the atoms of a record, their weights and their permutations. */
#pragma once

#include "batch/readers/molecules/frames.h"
#include "batch/readers/molecules/select.h"
#include "kernels/rmsd.h"

/* The frames of the rows, or those of the reference. */
typedef struct {
    pt_frames frames;
    pt_topology own_topology;
    pt_scene scene; /* of the first frame. The reference's topology may be that of the rows */
    int64_t *atoms; /* of a record, in the topology's numbers */
    int64_t anchor; /* the first fitted atom, or else the first measured one */
} pt_side;

typedef struct {
    const pt_job_rmsd *job;
    pt_side rows, reference; /* without a reference, its frames count 0 */

    int64_t measured, atoms; /* a record has the measured atoms, then those that are only fitted */
    pt_integers fitted;      /* in the topology's numbers, if the fit has a selection of its own */
    int32_t *places;         /* [topology's atoms]: each one's place in a record, or −1 */
    double *weights, *fit_weights;
    int32_t *permutations;
    int64_t permutation_count;
} pt_comparison;

/* Collective, unless `team` is NULL. The comparison must not move afterwards. On failure too, free it. */
pt_status pt_comparison_open(pt_comparison *comparison, const pt_job_rmsd *job, const pt_team *team, pt_error *err);
void pt_comparison_free(pt_comparison *comparison);

/* It gives float64 values and no other plane, and points into the comparison. */
pt_rmsd_spec pt_comparison_spec(const pt_comparison *comparison);

/* A side's frames as a set of items, not yet loaded. */
pt_items pt_comparison_items(const pt_comparison *comparison, const pt_side *side);

/* Readies a side's frames to be decoded into the comparison's records. */
pt_status pt_comparison_prepare(const pt_comparison *comparison, pt_side *side, int threads, pt_error *err);

/* ---- For pt_comparison_open() ---- */

/* Sets the permutations from the job's cycles. */
pt_status pt_comparison_permute(pt_comparison *comparison, pt_error *err);

/* For each atom of a record, whether any permutation moves it. The caller frees the list. */
bool *pt_comparison_moved_atoms(const pt_comparison *comparison, pt_error *err);

/* Sets the reference's atoms, and checks their names against the rows'. */
pt_status pt_comparison_pair_reference(pt_comparison *comparison, pt_error *err);

/* What the tuned measures over groups of equivalent atoms share: the permutations as terms, and their slabs.
 *
 * A permutation p changes a covariance by Σ a_i (b_p(i) − b_i)ᵀ. The differences add up to nothing around a cycle, so
 * the cycle's first atom h can be taken from every a_i, and its own term vanishes. A swap is then a single product. */
#pragma once

#include "kernels/rmsd/entry.h"

PT_BEGIN_C

/* The last is for a group of two permutations. */
enum { PT_ENDS_NOTHING, PT_ENDS_PERMUTATION, PT_ENDS_GROUP, PT_ENDS_SWAP };

/* (a_slot − a_head) (b_partner − b_slot)ᵀ. Slots are counted from the section's first moved one. */
typedef struct __attribute__((aligned(16))) {
    int32_t slot, head, partner, ends;
} pt_term;

/* The terms of every permutation of every group in a section, but for the identities. */
typedef struct {
    const pt_term *terms;
    int32_t count;
} pt_terms;

/* The covariances that a search starts from, with every atom compared with itself. */
typedef enum { PT_OF_STILL_FITTED, PT_OF_FITTED, PT_OF_MEASURED, PT_COVARIANCES } pt_covariance;

/* PT_OF_MEASURED is only computed if it differs. */
PT_SHARED pt_covariance pt_covariance_of_measured(const pt_rmsd_plan *plan) {
    return plan->measured.start == plan->fitted.start ? PT_OF_FITTED : PT_OF_MEASURED;
}

/* Its pointers are to device memory. */
typedef struct {
    pt_rmsd_spec spec; /* for the pairs that are left in doubt */
    pt_terms measured, fitted;
} pt_group_plan;

/* A slab has the accurate measure's panels, and then the records as they came. */
typedef struct {
    pt_rmsd_measure accurate;
    pt_group_plan plan;
    pt_buffer arrays, terms;
} pt_group_measure;

/* The caller fills in `prepare` and `compute`. */
pt_status pt_group_measure_create(pt_device *device, const pt_rmsd_spec *spec, int panel_frames, pt_measure **out,
                                  pt_error *err);

size_t pt_group_slab_bytes(const pt_measure *measure, int64_t count);

static inline double *pt_group_records(const pt_measure *measure, const void *slab, int64_t count) {
    return (double *)((char *)slab + pt_rmsd_slab_bytes(measure, count));
}

typedef struct {
    pt_rmsd_tile accurate;
    pt_group_plan groups;
    const double *row_records, *column_records;
} pt_group_tile;

static inline pt_group_tile pt_group_tile_describe(const pt_measure *measure, const pt_block *block) {
    const pt_group_tile tile = {pt_rmsd_tile_describe(measure, block), ((const pt_group_measure *)measure)->plan,
                                pt_group_records(measure, block->row_slab, block->rows),
                                pt_group_records(measure, block->column_slab, block->columns)};
    return tile;
}

PT_END_C

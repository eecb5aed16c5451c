/* An RMSD specification, rearranged so that covariances are plain products of prepared frames.
 *
 * A prepared frame is a row of slots. A slot holds one atom, centred on the fit and multiplied by the root of its share
 * of the weight. So Σ a bᵀ over a run of slots is a weighted covariance, and Σ |a − Rb|² a mean squared deviation. */
#pragma once

#include "kernels/rmsd.h"

PT_BEGIN_C

/* Runs of slots are padded with zeros to a multiple of this. */
enum { PT_SLOT_GROUP = 4 };

/* The slots of one selection. Those before `moved` hold the atoms that no permutation moves. */
typedef struct {
    int32_t start, moved, end;
    const int32_t *partners; /* [permutation][end − moved]: the column's slot that each moved slot is compared with */
} pt_section;

typedef enum {
    PT_FIT_NONE,
    PT_FIT_MEASURED, /* the rotation minimises the very RMSD that is asked for, so it need not be found */
    PT_FIT_APART     /* it comes from other atoms, other weights or another permutation */
} pt_fit_kind;

typedef struct {
    int32_t atoms, slots, permutation_count; /* at least one permutation */
    pt_fit_kind fit;
    bool refit;
    pt_section measured, fitted; /* the same slots, if the weights are the same */
    double rounding;             /* of a sum over the slots, as a share of the sum of its terms' sizes */
    const double *scale;         /* [slots]: √(weight / Σ weight); 0 for padding */
    const int32_t *atom;         /* [slots] */
    void *memory;                /* on the device; it holds all the arrays */
} pt_rmsd_plan;

/* Whether its plan's fit would be PT_FIT_APART. */
bool pt_rmsd_fits_apart(const pt_rmsd_spec *spec);

/* Marks a value or a permutation that is not settled yet. */
enum { PT_IN_DOUBT = -1 };

/* The plan is left zeroed on failure. Releasing a zeroed plan is fine. */
pt_status pt_rmsd_plan_create(pt_device *device, const pt_rmsd_spec *spec, pt_rmsd_plan *plan, pt_error *err);
void pt_rmsd_plan_release(pt_rmsd_plan *plan, pt_device *device);

/* A tuned measure. Its slabs are panels of a few frames: their slots, in the back end's order, and then each frame's
 * sum of squares over the measured slots. The last frame fills up the last panel. It needs no scratch. */
typedef struct {
    pt_measure base;
    pt_rmsd_plan plan;
    int panel_frames;
    bool is_fast, from_below; /* it is part of a fast measure, and that one's demand is from below */
} pt_rmsd_measure;

/* The caller fills in `prepare` and `compute`. */
pt_status pt_rmsd_measure_create(pt_device *device, const pt_rmsd_spec *spec, int panel_frames, pt_measure **out,
                                 pt_error *err);

/* Its parts, for a measure that extends it. On failure too, destroy a measure that was started. */
pt_status pt_rmsd_measure_start(pt_device *device, const pt_rmsd_spec *spec, int panel_frames, pt_rmsd_measure *measure,
                                pt_error *err);
size_t pt_rmsd_slab_bytes(const pt_measure *base, int64_t count);
void pt_rmsd_measure_destroy(pt_measure *base);

PT_SHARED int64_t pt_panel_squares_at(const pt_rmsd_plan *plan, int panel_frames) {
    return (int64_t)plan->slots * 3 * panel_frames;
}

PT_SHARED int64_t pt_panel_doubles(const pt_rmsd_plan *plan, int panel_frames) {
    return pt_panel_squares_at(plan, panel_frames) + panel_frames;
}

/* The partners of the slots from `moved` on. */
PT_SHARED const int32_t *pt_section_partners(const pt_section *section, int32_t permutation) {
    return section->partners + (int64_t)permutation * (section->end - section->moved);
}

PT_SHARED int32_t pt_section_partner(const pt_section *section, int32_t permutation, int32_t slot) {
    return slot < section->moved ? slot : pt_section_partners(section, permutation)[slot - section->moved];
}

PT_END_C

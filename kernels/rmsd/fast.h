/* The fast RMSD measure, as the back ends share it.
 *
 * Every frame is laid on one reference r, and only its small deviation δ from there is rounded and multiplied. So the
 * errors scale with the frames' distance from the reference, and not with the size of the molecule. deviation.h
 * prepares a frame, and interval.h bounds the RMSD of a pair.
 *
 * A slab is the accurate measure's slab, followed by the deviations and the terms in the back end's layout. */
#pragma once

#include "core/base/sizes.h"
#include "kernels/rmsd/plan.h"

PT_BEGIN_C

/* What a back end does with the deviations. */
typedef struct {
    int panel_frames, slot_group; /* frames and runs of slots are padded to multiples of these */
    size_t value_bytes;
    /* The error of a sum of products over so many slots, as a share of the sum of their sizes. */
    double (*sum_error)(int64_t slots);
} pt_fast_format;

/* A frame's share of the matrix of every pair that it is in. See interval.h. */
typedef struct {
    float squares;
    float unit;      /* the Å that 1 stands for in its rounded deviation; a power of two, or 0 */
    float rounding;  /* the RMSD by which rounding has moved it, or more */
    float stiffness; /* twice its least moment of inertia, or less */
    float twist[3], diagonal[3], off_diagonal[3];
    float padding[3]; /* to a multiple of 16 bytes */
} pt_frame_terms;

enum { PT_FRAME_TERMS = sizeof(pt_frame_terms) / sizeof(float) };

typedef struct {
    /* The deviations have the accurate plan's slots, with each of the two runs padded further. */
    int32_t still_slots, slots;
    const double *reference;        /* [the accurate plan's slots][3], on the device */
    double inertia[3], products[3]; /* of the reference: Σ y² + z² and Σ yz, and so on in turn */

    /* What is taken off the diagonal of a pair's matrix, with g = Σ δa² + δb²: margin × g from all four entries, and
     * axis_margins[k] + PT_AXIS_MARGIN × g more from that of axis k. */
    float margin, axis_margins[3];

    /* The demand, with the cutoff as a band that is everything if there is none. */
    float absolute, relative, band_low, band_high;
    bool from_below, is_stored;
} pt_fast_plan;

/* Forming and factoring a pair's matrix in float32 is exact for a matrix whose entry (k, l) differs by at most
 * γ s_k s_l. Here γ = 20 × 2⁻²⁴ counts the roundings, and s_0² = 4g and s_k² = 8 inertia[k] + 12g bound the sizes of an
 * entry's terms. By Cauchy and Schwarz, with weights of 3/4 and 1/12, that difference is less than the diagonal matrix
 * of 4/3 γ s_0² and 12 γ s_k². */
#define PT_SOLVER_ERROR (20 * 0x1p-24f)
#define PT_AXIS_MARGIN (12 * 12 * PT_SOLVER_ERROR)

typedef struct {
    pt_rmsd_measure accurate;
    pt_fast_plan plan;
    pt_fast_format format;
    pt_buffer reference;
} pt_fast_measure;

/* The caller fills in `prepare` and `compute`. `panel_frames` is the accurate measure's. */
pt_status pt_fast_measure_create(pt_device *device, const pt_rmsd_spec *spec, int panel_frames,
                                 const pt_fast_format *format, pt_measure **out, pt_error *err);

/* Where the parts of a slab of `count` frames start, and where it ends, in bytes. */
typedef struct {
    size_t deviations, terms, end;
} pt_fast_layout;

pt_fast_layout pt_fast_layout_of(const pt_measure *measure, int64_t count);

/* Where one of the accurate plan's slots lies among the deviations' slots. */
PT_SHARED int32_t pt_fast_slot(const pt_rmsd_plan *accurate, const pt_fast_plan *plan, int32_t slot) {
    return slot < accurate->measured.moved ? slot : slot - accurate->measured.moved + plan->still_slots;
}

PT_END_C

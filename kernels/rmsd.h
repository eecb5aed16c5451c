/* What an RMSD measure computes. A record is one frame: atoms × 3 float64 coordinates in Å, as they were read. */
#pragma once

#include "kernels/backend.h"
#include "kernels/demand.h"
#include "pairtile/rmsd.h"

PT_BEGIN_C

typedef struct pt_rmsd_spec {
    int64_t atoms;         /* in a record: the measured ones first, then those that are only fitted */
    const double *weights; /* [atoms], ≥ 0 and not all 0; 0 for an atom that is not measured */
    const double
        *fit_weights; /* the same for the fit; equal to `weights` if it is on the measured atoms; NULL: no fit */

    /* [permutation_count][atoms], a group, identity first. Under p, atom i of the row's frame is compared with atom
     * p[i] of the column's. Atoms that trade places have equal weights. NULL and 0 without symmetry. */
    const int32_t *permutations;
    int64_t permutation_count;
    bool refit; /* fit again for each permutation */

    /* In their place, groups with too many products to try: see rmsd/groups/pair.h. They give only values. */
    pt_symmetry symmetry;

    pt_type precision;     /* of the values and the gradients; the arithmetic is float64 */
    bool best_permutation; /* give that plane: an int32 a pair, ties to the lowest */
    bool gradients;        /* give that plane: d RMSD / d (the row's record), atoms × 3 a pair */
    double tolerance;      /* of a problem's matrix, or 0. A back end does not read it. */

    /* A few typical records ask for the fast measure, which meets the demand. The reference back end has none. */
    const double *sample;
    int64_t sample_count;
    pt_demand demand;
} pt_rmsd_spec;

static inline bool pt_rmsd_is_searched(const pt_rmsd_spec *spec) { return spec->symmetry.group_count > 0; }

/* Only then may a specification have a sample. */
bool pt_rmsd_can_be_fast(const pt_rmsd_spec *spec);

/* Both return memory that the specification points into, which the caller frees, or NULL on failure. The first checks
 * the options, and points into their arrays too. */
void *pt_rmsd_spec_create(int64_t atoms, const pt_rmsd_options *options, pt_rmsd_spec *spec, pt_error *err);
void *pt_rmsd_spec_copy(const pt_rmsd_spec *from, pt_rmsd_spec *to, pt_error *err);

/* A copy whose arrays are in `memory`, which has that many bytes: on the device, or on the host if that is NULL. */
size_t pt_rmsd_spec_bytes(const pt_rmsd_spec *spec);
pt_rmsd_spec pt_rmsd_spec_copy_to(const pt_rmsd_spec *from, pt_device *device, void *memory);

/* No back end's RMSD is further than this from pt_rmsd_pair()'s, before it is rounded to `precision`. */
#define PT_RMSD_ERROR_ANGSTROM 2e-6

/* That leaves room for rounding an RMSD of up to 250 Å to float32. */
#define PT_RMSD_LEAST_TOLERANCE 1e-5

/* One pair in plain float64, on the host. Thread-safe. `best_permutation` and `gradient` may be NULL; when both are,
 * the value is exactly symmetric in the two records. What is only rounding (about 1e-10 Å) counts as 0, or as a tie. */
double pt_rmsd_pair(const pt_rmsd_spec *spec, const double *row, const double *column, int32_t *best_permutation,
                    double *gradient);

/* The rotation that lays the column's frame on the row's in pt_rmsd_pair(), once both are centred on the fit. */
void pt_rmsd_pair_rotation(const pt_rmsd_spec *spec, const double *row, const double *column, double rotation[9]);

/* For the back ends: a measure with all but its functions filled in. */
pt_measure pt_rmsd_measure_sizes(pt_device *device, const pt_rmsd_spec *spec);

PT_END_C

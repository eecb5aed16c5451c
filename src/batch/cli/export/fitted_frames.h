/* The frames that an rmsd result was made from, read again, made whole and fitted as its job asked. */
#pragma once

#include "batch/readers/molecules/comparison.h"
#include "batch/store/reader.h"

typedef struct {
    const char *path; /* of the result */
    pt_datasets attributes;
    pt_job job;
    pt_comparison comparison;

    /* A structure is the job's record, for the fit, and then the atoms to show. */
    pt_integers shown;
    int64_t *atoms;
    pt_point *target, *current;
    bool has_target;
} pt_fitted_frames;

/* Finds the job's inputs. On failure too, close the frames, which must not move until then. */
pt_status pt_fitted_frames_open(pt_fitted_frames *frames, const pt_result_file *file, pt_error *err);
void pt_fitted_frames_close(pt_fitted_frames *frames);

/* Comes before reading, and refuses frames that have changed. `select` is NULL for all atoms. */
pt_status pt_fitted_frames_prepare(pt_fitted_frames *frames, const char *select, pt_error *err);

/* The shown atoms of an item, fitted onto the target if there is one. They last until the next call; NULL on failure.
 */
const pt_point *pt_fitted_frames_read(pt_fitted_frames *frames, int64_t item, pt_error *err);

/* Reads an item, and makes it the target. */
pt_status pt_fitted_frames_aim(pt_fitted_frames *frames, int64_t item, pt_error *err);

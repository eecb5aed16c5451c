/* A set of frames: slices of trajectories joined in order, and the record that each frame becomes. */
#pragma once

#include "batch/job/job.h"
#include "batch/readers/loading.h"
#include "batch/readers/molecules/system.h"

typedef struct {
    pt_trajectory trajectory;
    pt_system *system;
    pt_range range; /* of its contents' frames */
    int64_t first_row;
} pt_frames_part;

typedef enum {
    PT_AS_STORED, /* but frames that look split are noted */
    PT_WHOLE,
    PT_WHOLE_AND_GATHERED
} pt_imaging;

/* Which of the leading atoms make a record, and what is done to them. The lists must outlive the frames. */
typedef struct {
    const int64_t *atoms;
    int64_t count;
    int64_t anchor; /* the atom whose molecule the others are brought near */
    pt_imaging imaging;
    const double *fit_weights; /* [count], if the atoms that have one must not lie in a line; else NULL */
} pt_record_recipe;

/* The first rows in which a decoder met these; PT_NO_ROW if it has not. */
#define PT_NO_ROW INT64_MAX
typedef struct {
    int64_t split, without_box;
} pt_findings;

typedef struct {
    pt_frames_part *parts;
    pt_system *systems;
    size_t part_count, system_count;
    int64_t count;
    int64_t atoms; /* the most that a frame has */

    /* Set by pt_frames_prepare(). */
    pt_record_recipe recipe;
    int64_t longest_walk; /* of the systems' unwrappings */
    int threads;
    struct pt_frame_worker *workers;
    pt_findings findings;
} pt_frames;

/* Opens the job's frames or its reference, whose `fallback` is the leading topology. Collective, unless `team` is NULL:
 * the ranks share the scanning of the files. On failure too, free the frames. */
pt_status pt_frames_open(pt_frames *frames, const pt_job_rmsd *job, const pt_job_frames *wanted,
                         const pt_topology *fallback, const pt_team *team, pt_error *err);
void pt_frames_free(pt_frames *frames);

/* The part that a row comes from, and the row's index among the frames of that part's contents. */
const pt_frames_part *pt_frames_locate(const pt_frames *frames, int64_t row, int64_t *index);

/* Compares these leading atoms' names in each topology with those in every frame that has its own. `any_order` is as in
 * pt_pairs. */
pt_status pt_frames_check_names(const pt_frames *frames, const int64_t *atoms, int64_t count, const bool *any_order,
                                pt_error *err);

/* Warns of a file that need not declare its unit, and seems to be in nanometres. */
pt_status pt_frames_check_scale(const pt_frames *frames, pt_error *err);

/* Refuses a file that does not declare its count of atoms, and seems to have another than its topology. */
pt_status pt_frames_check_count(const pt_frames *frames, pt_error *err);

/* Warns of a file in which the ligands among these leading atoms have other bonds than in the leading scene. Many
 * programs name a ligand's atoms by their elements, or number them anew, so names do not show that. */
pt_status pt_frames_check_ligands(const pt_frames *frames, const pt_scene *leading, const int64_t *atoms, int64_t count,
                                  const bool *any_order, pt_error *err);

/* Comes before decoding, and may come again with another recipe. */
pt_status pt_frames_prepare(pt_frames *frames, pt_record_recipe recipe, int threads, pt_error *err);

/* A pt_decoder's function, whose `self` is the frames. */
pt_status pt_frames_decode(void *self, int64_t first, int64_t count, void *records, pt_error *err);

/* Closes the files, and forgets the recipe. */
void pt_frames_finish(pt_frames *frames);

/* Collective. Warns of what any rank has found while decoding. */
void pt_frames_warn(const pt_frames *frames, const pt_team *team);

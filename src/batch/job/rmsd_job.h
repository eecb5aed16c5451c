/* What an rmsd job says. */
#pragma once

#include "batch/job/values.h"

/* Exactly one form is set, or none if the key was not given. */
typedef struct {
    const char *text;
    pt_integers indices;
    const char *file, *group;
} pt_selection;

static inline bool pt_selection_is_given(const pt_selection *selection) {
    return selection->text || selection->file || selection->indices.values;
}

/* Whether it states its atoms' order. It may be NULL. */
static inline bool pt_selection_is_listed(const pt_selection *selection) { return selection && !selection->text; }

/* The slice is applied to the frames between the times. Its step is 0 if the key was not given. */
typedef struct {
    pt_slice slice;
    bool by_time;
    double start_ps, stop_ps; /* either may be infinite */
} pt_frame_choice;

/* All but the path may be missing. */
typedef struct {
    const char *path, *topology;
    pt_frame_choice frames;
    pt_selection select, fit;
} pt_job_trajectory;

typedef struct {
    pt_job_trajectory *values;
    size_t count;
} pt_job_trajectories;

typedef struct {
    pt_job_trajectories trajectories; /* none: not given */
    const char *topology;             /* or NULL */
    pt_frame_choice frames;
    pt_selection select, fit; /* for one that is not given, no form is set */
} pt_job_frames;

/* A permutation, as cycles of topology indices. */
typedef struct {
    pt_integers *cycles;
    size_t count;
} pt_cycles;

typedef enum { PT_JOB_FIT_MEASURED, PT_JOB_FIT_NONE, PT_JOB_FIT_SELECTION } pt_job_fit;
typedef enum { PT_MATCH_ORDER, PT_MATCH_NAMES, PT_MATCH_SEQUENCE } pt_match;
typedef enum { PT_WEIGHTS_NONE, PT_WEIGHTS_MASS, PT_WEIGHTS_LIST } pt_weights;

typedef struct {
    pt_job_frames frames, reference;
    double timestep_ps; /* 0 unless given */
    pt_job_fit fit;
    pt_match match;
    pt_weights weights;
    pt_reals weight_list;
    pt_cycles *symmetry;
    size_t symmetry_count;
    bool auto_symmetry;
    bool whole, refit, gradients;
} pt_job_rmsd;

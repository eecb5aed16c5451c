/* Choosing a trajectory's frames, by time and by a slice. */
#pragma once

#include "batch/job/job.h"
#include "batch/readers/molecules/trajectory.h"

/* NaN if it is unknown. A `timestep_ps` above 0 replaces the file's times. */
double pt_frame_time_ps(const pt_trajectory *trajectory, int64_t index, double timestep_ps);

pt_status pt_choose_frames(const pt_trajectory *trajectory, const pt_frame_choice *choice, double timestep_ps,
                           pt_range *range, pt_error *err);

/* The keys of the objects in an rmsd job. */
#include "batch/job/rows.h"

// clang-format off

#define OWNER pt_frame_choice
static const pt_field slice_fields[] = {
    {KEY("start", integer, slice.start), ANY_NUMBER, .nullable = true, .absent = "the first",
     .help = "The first frame taken, counted from 0, or from the end if negative."},
    {KEY("stop", integer, slice.stop), ANY_NUMBER, .nullable = true, .absent = "past the last",
     .help = "The frame before which to stop, counted likewise."},
    {KEY("step", integer, slice.step), ANY_NUMBER, .nullable = true, .preset = "1", .help = "The stride, which is not 0."},
    {KEY("start_ps", real, start_ps), ANY_NUMBER, .nullable = true, .absent = "the first frame's",
     .help = "The earliest time taken, in picoseconds."},
    {KEY("stop_ps", real, stop_ps), ANY_NUMBER, .nullable = true, .absent = "the last frame's",
     .help = "The latest time taken. A frame at this time is included."},
};
#undef OWNER

const pt_key_table pt_slice_table = {
    "frames", "`frames`", "A Python slice, applied to each trajectory. With a range of times, it counts the frames in that range.", ROWS(slice_fields),
    .schema = PT_JSON({"not": {"required": ["step"], "properties": {"step": {"const": 0}}}})};

#define OWNER pt_selection
static const pt_field group_fields[] = {
    {KEY("file", input, file), .required = true, .hashing = PT_HASH_NOTHING, .help = "A GROMACS index file."},
    {KEY("group", text, group), .required = true, .help = "The group in it."},
};
#undef OWNER

const pt_key_table pt_group_table = {
    "group", "A selection",
    "A selection is text, such as `\"backbone and resid 1 to 29\"`, which gives atoms in the topology's order; a list "
    "of indices from 0; or an object with these keys. The last two keep their own order.",
    ROWS(group_fields)};

#define OWNER pt_job_trajectory
static const pt_field trajectory_fields[] = {
    {KEY("file", trajectory_path, path), .required = true, .help = "The trajectory."},
    {KEY("topology", input, topology), .absent = "its own, or the job's", .help = "Its topology."},
    {KEY("frames", slice, frames), .table = &pt_slice_table, .absent = "the job's", .help = "Which of its frames to take."},
    {KEY("select", selection, select), .absent = "the job's", .help = "Its measured atoms."},
    {KEY("fit", selection, fit), .absent = "the job's", .help = "Its fitted atoms, if the job's `fit` is a selection."},
};
#undef OWNER

const pt_key_table pt_trajectory_table = {
    "trajectory", "An entry of `trajectories`", "A path alone stands for `{\"file\": PATH}`.", ROWS(trajectory_fields)};

#define OWNER pt_job_frames
static const pt_field reference_fields[] = {
    {KEY("trajectories", trajectories, trajectories), .required = true, .hashing = PT_HASH_PRESENCE,
     .help = "The reference frames."},
    {KEY("topology", input, topology), .hashing = PT_HASH_NOTHING, .absent = "their own, or the job's",
     .help = "Their topology."},
    {KEY("frames", slice, frames), .table = &pt_slice_table, .absent = "all", .help = "Which of them to take."},
    {KEY("select", selection, select), .absent = "the job's",
     .help = "Their atoms, which pair up with the measured ones."},
    {KEY("fit", selection, fit), .absent = "the job's",
     .help = "Their atoms that pair up with those of the job's `fit`, if that is a selection."},
};
#undef OWNER

const pt_key_table pt_reference_table = {
    "reference", "`reference`", "A path alone stands for `{\"trajectories\": PATH}`.", ROWS(reference_fields)};

// clang-format on

/* A set of frames: slices of trajectories, joined in order. */
#include "batch/readers/molecules/frames.h"

#include "batch/console/console.h"
#include "batch/readers/molecules/formats/known.h"
#include "core/base/memory.h"
#include "core/base/sizes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Gives every rank what the rank `scanner` has found. */
static pt_status share_scan(pt_trajectory *trajectory, const pt_team *team, int scanner, pt_error *err) {
    pt_contents *contents = &trajectory->contents;
    pt_team_broadcast(team, scanner, contents, sizeof *contents);
    if (!contents->places) return PT_OK;
    if (team->rank != scanner) contents->places = pt_alloc(contents->frames, sizeof *contents->places, err);
    if (!pt_agree(team, err))
        pt_team_broadcast(team, scanner, contents->places, contents->frames * sizeof *contents->places);
    return err->status;
}

static pt_status scan_parts(pt_frames *frames, const pt_strings *paths, const pt_team *team, pt_error *err) {
    const size_t rank = team ? team->rank : 0, ranks = team ? team->size : 1;
    frames->parts = pt_alloc(paths->count, sizeof *frames->parts, err);
    frames->part_count = frames->parts ? paths->count : 0;
    for (size_t i = 0; i < frames->part_count && !err->status; i++) {
        const char *path = paths->values[i];
        frames->parts[i].trajectory = (pt_trajectory){.path = path, .format = pt_molecular_format_of(path)};
        if (i % ranks == rank) pt_trajectory_scan(&frames->parts[i].trajectory, path, NULL, err);
    }
    if (!team || pt_agree(team, err)) return err->status;
    for (size_t i = 0; i < frames->part_count && !err->status; i++)
        share_scan(&frames->parts[i].trajectory, team, (int)(i % ranks), err);
    return err->status;
}

static void warn_of_losses(const pt_trajectory *trajectory) {
    const pt_contents *contents = &trajectory->contents;
    if (contents->cut)
        pt_warn("%s is truncated: its last frame is incomplete and is left out, which leaves %" PRId64 " frames",
                trajectory->path, contents->frames);
    if (contents->without_positions)
        pt_warn("%s: %" PRId64 " of its frames have velocities or forces but no positions, and are left out",
                trajectory->path, contents->without_positions);
}

static pt_status join_parts(pt_frames *frames, pt_slice slice, pt_error *err) {
    const pt_trajectory *first = &frames->parts[0].trajectory;
    frames->atoms = first->contents.atoms;
    for (pt_frames_part *part = frames->parts; part < frames->parts + frames->part_count; part++) {
        if (part->trajectory.contents.atoms != frames->atoms)
            return pt_fail(err, PT_EDATA,
                           "%s has %" PRId64 " atoms, but %s has %" PRId64 "; trajectories that are joined must hold "
                           "the same atoms",
                           part->trajectory.path, part->trajectory.contents.atoms, first->path, frames->atoms);
        part->range = pt_slice_apply(slice, part->trajectory.contents.frames);
        part->first_row = frames->count;
        frames->count += part->range.count;
        if (frames->count > PT_MAX_ITEMS)
            return pt_fail(err, PT_EDATA,
                           "%s: brings the frames to %" PRId64 ", and the limit is %d; take fewer with "
                           "\"frames\"",
                           part->trajectory.path, frames->count, PT_MAX_ITEMS);
    }
    if (frames->count > 0) return PT_OK;
    return pt_fail(err, PT_EDATA, "%s: \"frames\" takes none of its %" PRId64 " frames; check the start, stop and step",
                   first->path, first->contents.frames);
}

pt_status pt_frames_open(pt_frames *frames, const pt_job_frames *wanted, const pt_team *team, pt_error *err) {
    *frames = (pt_frames){0};
    if (scan_parts(frames, &wanted->trajectories, team, err) || join_parts(frames, wanted->frames, err))
        return err->status;
    for (const pt_frames_part *part = frames->parts; part < frames->parts + frames->part_count; part++) {
        warn_of_losses(&part->trajectory);
        if (part->range.count == 0)
            pt_warn("%s: \"frames\" takes none of its %" PRId64 " frames", part->trajectory.path,
                    part->trajectory.contents.frames);
    }
    return PT_OK;
}

void pt_frames_free(pt_frames *frames) {
    pt_frames_finish(frames);
    for (size_t i = 0; i < frames->part_count; i++) pt_trajectory_free(&frames->parts[i].trajectory);
    free(frames->parts);
    *frames = (pt_frames){0};
}

const pt_frames_part *pt_frames_locate(const pt_frames *frames, int64_t row, int64_t *index) {
    size_t low = 0, high = frames->part_count; /* the last part that starts at or before the row is in [low, high) */
    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        *(frames->parts[middle].first_row <= row ? &low : &high) = middle;
    }
    const pt_frames_part *part = &frames->parts[low];
    *index = part->range.first + (row - part->first_row) * part->range.step;
    return part;
}

pt_status pt_frames_read_first(const pt_frames *frames, pt_frame *frame, pt_error *err) {
    int64_t index;
    const pt_frames_part *part = pt_frames_locate(frames, 0, &index);
    pt_frame_reader *reader = NULL;
    pt_point *copy = pt_alloc(frames->atoms, sizeof *copy, err);
    if (copy && !pt_trajectory_read(&part->trajectory, &reader, index, frame, err))
        memcpy(copy, frame->positions, frames->atoms * sizeof *copy);
    frame->positions = (const pt_point *)copy;
    pt_frame_reader_close(&reader);
    return err->status;
}

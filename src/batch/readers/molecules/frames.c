/* A set of frames: slices of trajectories, joined in order. */
#include "batch/readers/molecules/frames.h"

#include "batch/console/console.h"
#include "batch/readers/molecules/formats/known.h"
#include "batch/readers/molecules/frame_choice.h"
#include "core/base/memory.h"
#include "core/base/sizes.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- Which topology each trajectory has ---- */

static const pt_selection *if_given(const pt_selection *selection) {
    return pt_selection_is_given(selection) ? selection : NULL;
}

static bool has_own_atoms(const pt_job_trajectory *entry) {
    return entry->topology || if_given(&entry->select) || if_given(&entry->fit);
}

static bool names_its_atoms(const pt_frames_part *part) {
    return part->trajectory.format && part->trajectory.format->read_topology;
}

/* The files that name their atoms are each their own topology, if the job expects them to differ. The job's topology
 * then serves the other files, or if there are none, the first. */
typedef struct {
    bool expects_differences, serves_others;
} topology_rule;

static topology_rule rule_of(const pt_frames *frames, const pt_job_rmsd *job, const pt_job_frames *wanted) {
    topology_rule rule = {.expects_differences =
                              job->match != PT_MATCH_ORDER || (job->auto_symmetry && !wanted->topology)};
    for (size_t i = 0; i < frames->part_count; i++) {
        const pt_job_trajectory *entry = &wanted->trajectories.values[i];
        rule.expects_differences |= !wanted->topology && has_own_atoms(entry);
        rule.serves_others |= !entry->topology && !names_its_atoms(&frames->parts[i]);
    }
    return rule;
}

static const char *topology_of(const pt_frames *frames, const pt_job_frames *wanted, topology_rule rule, size_t i) {
    const pt_job_trajectory *entry = &wanted->trajectories.values[i];
    const bool names = names_its_atoms(&frames->parts[i]);
    if (entry->topology) return entry->topology;
    if (names && rule.expects_differences && (i > 0 || rule.serves_others)) return entry->path;
    if (wanted->topology) return wanted->topology;
    return i > 0 ? frames->systems[0].topology_path : names ? entry->path : NULL;
}

static bool is_same_system(const pt_system *a, const pt_system *b) {
    const bool same_file = a->topology_path && b->topology_path ? !strcmp(a->topology_path, b->topology_path)
                                                                : a->topology_path == b->topology_path;
    return same_file && a->select == b->select && a->fit == b->fit;
}

/* A topology of another file is read now, as some trajectories cannot be scanned without it. */
static pt_status find_system(pt_frames *frames, pt_frames_part *part, pt_system wanted, pt_error *err) {
    const bool own_file = wanted.topology_path == part->trajectory.path;
    for (part->system = frames->systems; part->system < frames->systems + frames->system_count; part->system++)
        if (is_same_system(part->system, &wanted)) return PT_OK;
    frames->systems[frames->system_count++] = wanted;
    return wanted.topology_path && !own_file ? pt_topology_read(wanted.topology_path, &part->system->own_topology, err)
                                             : PT_OK;
}

static pt_status list_parts(pt_frames *frames, const pt_job_rmsd *job, const pt_job_frames *wanted, pt_error *err) {
    const pt_job_trajectory *entries = wanted->trajectories.values;
    frames->parts = pt_alloc(wanted->trajectories.count, sizeof *frames->parts, err);
    frames->systems = pt_alloc(wanted->trajectories.count, sizeof *frames->systems, err);
    if (!frames->parts || !frames->systems) return PT_ENOMEM;
    frames->part_count = wanted->trajectories.count;
    for (size_t i = 0; i < frames->part_count; i++)
        frames->parts[i].trajectory =
            (pt_trajectory){.path = entries[i].path, .format = pt_molecular_format_of(entries[i].path)};
    const topology_rule rule = rule_of(frames, job, wanted);
    for (size_t i = 0; i < frames->part_count; i++) {
        pt_system system = {.topology_path = topology_of(frames, wanted, rule, i),
                            .select = if_given(&entries[i].select),
                            .fit = if_given(&entries[i].fit),
                            .is_reference = wanted == &job->reference};
        if (system.is_reference && !system.select) system.select = if_given(&wanted->select);
        if (system.is_reference && !system.fit) system.fit = if_given(&wanted->fit);
        PT_TRY(find_system(frames, &frames->parts[i], system, err));
    }
    return PT_OK;
}

/* ---- Scanning ---- */

/* `list` is the address of a pointer, which is set on every rank or on none. */
static pt_status share_list(const pt_team *team, int scanner, void *list, size_t bytes, pt_error *err) {
    void **values = list;
    if (!*values) return err->status;
    if (team->rank != scanner) *values = pt_alloc(bytes, 1, err);
    if (!pt_agree(team, err)) pt_team_broadcast(team, scanner, *values, bytes);
    return err->status;
}

/* Gives every rank what the rank `scanner` has found. */
static pt_status share_scan(pt_contents *contents, const pt_team *team, int scanner, pt_error *err) {
    pt_team_broadcast(team, scanner, contents, sizeof *contents);
    share_list(team, scanner, &contents->places, contents->frames * sizeof *contents->places, err);
    return share_list(team, scanner, &contents->boxes, contents->frames * sizeof *contents->boxes, err);
}

static pt_status scan_parts(pt_frames *frames, const pt_topology *fallback, const pt_team *team, pt_error *err) {
    const size_t rank = team ? team->rank : 0, ranks = team ? team->size : 1;
    for (size_t i = rank; i < frames->part_count && !err->status; i += ranks) {
        pt_frames_part *part = &frames->parts[i];
        const pt_topology *named = &part->system->own_topology;
        pt_trajectory_scan(&part->trajectory, part->trajectory.path, named->path ? named : fallback, err);
    }
    if (!team || pt_agree(team, err)) return err->status;
    for (size_t i = 0; i < frames->part_count && !err->status; i++)
        share_scan(&frames->parts[i].trajectory.contents, team, (int)(i % ranks), err);
    return err->status;
}

/* ---- Joining ---- */

static void warn_of_losses(const pt_frames_part *part) {
    const pt_trajectory *trajectory = &part->trajectory;
    const pt_contents *contents = &trajectory->contents;
    if (contents->cut)
        pt_warn("%s is truncated: its last frame is incomplete and is left out, which leaves %" PRId64 " frames",
                trajectory->path, contents->frames);
    if (contents->without_positions)
        pt_warn("%s: %" PRId64 " of its frames have velocities or forces but no positions, and are left out",
                trajectory->path, contents->without_positions);
    if (part->range.count == 0)
        pt_warn("%s: \"frames\" takes none of its %" PRId64 " frames", trajectory->path, contents->frames);
}

static pt_status refuse_empty(const pt_trajectory *first, double timestep_ps, pt_error *err) {
    const int64_t count = first->contents.frames;
    const double start_ps = pt_frame_time_ps(first, 0, timestep_ps),
                 stop_ps = pt_frame_time_ps(first, count - 1, timestep_ps);
    char times[64] = "";
    if (!isnan(start_ps + stop_ps)) snprintf(times, sizeof times, ", from %g to %g ps", start_ps, stop_ps);
    return pt_fail(err, PT_EDATA,
                   "%s: \"frames\" takes none of its %" PRId64 " frames%s; check the start, stop and step", first->path,
                   count, times);
}

static pt_status join_parts(pt_frames *frames, const pt_job_frames *wanted, double timestep_ps, pt_error *err) {
    for (size_t i = 0; i < frames->part_count; i++) {
        pt_frames_part *part = &frames->parts[i];
        const pt_frame_choice *own = &wanted->trajectories.values[i].frames;
        PT_TRY(pt_choose_frames(&part->trajectory, own->slice.step ? own : &wanted->frames, timestep_ps, &part->range,
                                err));
        part->first_row = frames->count;
        frames->count += part->range.count;
        frames->atoms = pt_max(frames->atoms, part->trajectory.contents.atoms);
        if (frames->count > PT_MAX_ITEMS)
            return pt_fail(err, PT_EDATA,
                           "%s: brings the frames to %" PRId64 ", and the limit is %d; take fewer with "
                           "\"frames\"",
                           part->trajectory.path, frames->count, PT_MAX_ITEMS);
    }
    if (frames->count == 0) return refuse_empty(&frames->parts[0].trajectory, timestep_ps, err);
    for (size_t i = 0; i < frames->part_count; i++) warn_of_losses(&frames->parts[i]);
    return PT_OK;
}

/* A system's scene is the first frame that is taken of it, if any is. */
static pt_status settle_systems(pt_frames *frames, const pt_topology *fallback, pt_error *err) {
    const pt_frames_part *end = frames->parts + frames->part_count;
    for (const pt_frames_part *part = frames->parts; part < end; part++) {
        pt_system *system = part->system;
        if (!system->scene.topology) PT_TRY(pt_system_settle(system, &part->trajectory, fallback, err));
        if (part->trajectory.contents.atoms != system->scene.topology->count) {
            const pt_frames_part *first = frames->parts;
            while (first->system != system) first++;
            return pt_fail(err, PT_EDATA,
                           "%s has %" PRId64 " atoms, but %s has %" PRId64 "; trajectories that are joined must hold "
                           "the same atoms, or each have its own \"topology\"",
                           part->trajectory.path, part->trajectory.contents.atoms, first->trajectory.path,
                           first->trajectory.contents.atoms);
        }
        if (!system->scene.frame.positions && part->range.count > 0)
            PT_TRY(pt_system_set_scene(system, &part->trajectory, part->range.first, err));
    }
    for (const pt_frames_part *part = frames->parts; part < end; part++)
        if (!part->system->scene.frame.positions) PT_TRY(pt_system_set_scene(part->system, &part->trajectory, 0, err));
    return PT_OK;
}

pt_status pt_frames_open(pt_frames *frames, const pt_job_rmsd *job, const pt_job_frames *wanted,
                         const pt_topology *fallback, const pt_team *team, pt_error *err) {
    *frames = (pt_frames){0};
    list_parts(frames, job, wanted, err);
    if (!scan_parts(frames, fallback, team, err) && !join_parts(frames, wanted, job->timestep_ps, err))
        settle_systems(frames, fallback, err);
    return team ? pt_agree(team, err) : err->status;
}

void pt_frames_free(pt_frames *frames) {
    pt_frames_finish(frames);
    for (size_t i = 0; i < frames->part_count; i++) pt_trajectory_free(&frames->parts[i].trajectory);
    for (size_t i = 0; i < frames->system_count; i++) pt_system_free(&frames->systems[i]);
    free(frames->parts);
    free(frames->systems);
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

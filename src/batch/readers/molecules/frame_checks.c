/* Checking that the files of a set of frames name the atoms of the topology, in its order. */
#include "batch/readers/molecules/frames.h"

#include "batch/readers/molecules/pairs.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    pt_pairs pairs;
    pt_topology stand_in; /* for a topology that has fewer names than one of the frames */
    pt_frame_reader *reader;
    uint64_t checked; /* the hash of the last names that were; 0 for none */
    bool warned;
} name_check;

static pt_status check_frame(name_check *check, const pt_trajectory *trajectory, int64_t index, pt_error *err) {
    char source[PATH_MAX];
    if (index > 0) snprintf(source, sizeof source, "frame %" PRId64 " of %s", index, trajectory->path);
    pt_topology named;
    pt_pairs pairs = check->pairs;
    pairs.theirs = (pt_atom_list){&named, pairs.ours.atoms, index > 0 ? source : trajectory->path};
    if (!pt_trajectory_read_names(trajectory, &check->reader, index, &named, err))
        pt_pairs_check(&pairs, "write both in one order, or select only atoms that keep their places", &check->warned,
                       err);
    if (!pairs.ours.topology->atoms || named.has_residues > pairs.ours.topology->has_residues) {
        pt_topology_free(&check->stand_in);
        check->stand_in = named;
        check->pairs.ours = (pt_atom_list){&check->stand_in, pairs.ours.atoms, trajectory->path};
    } else {
        pt_topology_free(&named);
    }
    return err->status;
}

/* Most frames have the names of the one before, which their hashes show without reading them again. */
static void check_part(name_check *check, const pt_frames_part *part, pt_error *err) {
    const pt_trajectory *trajectory = &part->trajectory;
    const pt_range *range = &part->range;
    const char *topology_path = check->pairs.ours.topology->path;
    const bool is_topology = topology_path && !strcmp(topology_path, trajectory->path);
    if (is_topology) check->checked = pt_contents_place(&trajectory->contents, 0).names;
    for (int64_t i = 0; i < range->count && !err->status; i++) {
        const int64_t index = range->first + range->step * (range->step > 0 ? i : range->count - 1 - i);
        const uint64_t names = pt_contents_place(&trajectory->contents, index).names;
        if (names ? names != check->checked : !is_topology) check_frame(check, trajectory, index, err);
        check->checked = names;
        if (!trajectory->format->label) break; /* it names its atoms once */
    }
}

pt_status pt_frames_check_names(const pt_frames *frames, const int64_t *atoms, int64_t count, const bool *any_order,
                                pt_error *err) {
    name_check check = {.pairs = {.count = count, .any_order = any_order}};
    const pt_system *system = NULL;
    int64_t *partners = NULL;
    for (const pt_frames_part *part = frames->parts; part < frames->parts + frames->part_count && !err->status;
         part++) {
        if (!part->trajectory.format->read_topology) continue;
        if (part->system != system) {
            system = part->system;
            free(partners);
            partners = pt_system_partners(system, atoms, count, err);
            check.pairs.ours = (pt_atom_list){system->scene.topology, partners, system->scene.topology->path};
            check.checked = 0;
        }
        if (partners) check_part(&check, part, err);
    }
    free(partners);
    pt_frame_reader_close(&check.reader);
    pt_topology_free(&check.stand_in);
    return err->status;
}

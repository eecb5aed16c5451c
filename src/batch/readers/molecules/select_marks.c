/* The terms of a selection that chemfiles cannot evaluate. Each marks the atoms that it takes. */
#include "batch/readers/molecules/near.h"
#include "batch/readers/molecules/select_terms.h"

#include <fnmatch.h>
#include <string.h>

static bool stop_at_once(void *self, int32_t point, double distance) {
    (void)self, (void)point, (void)distance;
    return true;
}

pt_status pt_mark_within(const pt_scene *scene, double reach_angstrom, bool *marks, pt_error *err) {
    const pt_frame *frame = &scene->frame;
    pt_near_points near;
    pt_near_points_sort(&near, frame->positions, marks, scene->topology->count, &frame->box, reach_angstrom, err);
    for (int64_t i = 0; i < scene->topology->count && !err->status; i++)
        marks[i] = marks[i] || pt_near_points_visit(&near, frame->positions[i], stop_at_once, NULL);
    pt_near_points_free(&near);
    return err->status;
}

void pt_mark_whole_residues(const pt_topology *topology, bool *marks) {
    for (int64_t first = 0, end; first < topology->count; first = end) {
        end = pt_residue_end(topology, first);
        if (memchr(marks + first, true, end - first)) memset(marks + first, true, end - first);
    }
}

void pt_mark_matches(const pt_topology *topology, pt_question label, const char *pattern, bool literal, bool *marks) {
    for (int64_t i = 0; topology->atoms && i < topology->count; i++) {
        char room[2];
        const char *answer = pt_atom_answer(&topology->atoms[i], label, room);
        marks[i] |= !(literal ? strcmp(pattern, answer) : fnmatch(pattern, answer, 0));
    }
}

/* What the distances in a file's first frames show, where its labels do not: another unit, count or order of atoms. */
#include "batch/readers/molecules/frames.h"

#include "batch/console/console.h"
#include "batch/readers/molecules/bonds.h"
#include "batch/readers/molecules/elements.h"
#include "core/base/sizes.h"

#include <inttypes.h>

/* ---- Scale ---- */

/* No two atoms come nearer than 0.7 Å. In nanometres, nearly all neighbours in a file seem to: even alpha carbons, at
 * 0.38. */
static bool looks_shrunken(const pt_topology *topology, const pt_point *positions) {
    const double too_near_angstrom = 0.6;
    int64_t neighbors = 0, too_near = 0;
    for (int64_t i = 1; i < topology->count; i++) {
        const pt_atom *atom = &topology->atoms[i];
        if (topology->has_residues && atom->starts_residue && !atom->protein) continue;
        pt_point gap;
        pt_point_subtract(positions[i], positions[i - 1], gap);
        neighbors++;
        too_near += pt_point_dot(gap, gap) < too_near_angstrom * too_near_angstrom;
    }
    return 5 * too_near > 4 * neighbors;
}

pt_status pt_frames_check_scale(const pt_frames *frames, pt_error *err) {
    pt_frame_reader *reader = NULL;
    for (size_t i = 0; i < frames->part_count; i++) {
        const pt_frames_part *part = &frames->parts[i];
        const pt_topology *topology = part->system->scene.topology;
        pt_frame frame;
        if (!topology->atoms || !part->trajectory.format->unit_assumed || part->range.count == 0) continue;
        if (pt_trajectory_read(&part->trajectory, &reader, part->range.first, &frame, err)) break;
        if (!looks_shrunken(topology, frame.positions)) continue;
        pt_warn("%s: its atoms lie closer together than bonds allow; positions are read as angstroms, so multiply them "
                "by 10 if they are nanometres",
                part->trajectory.path);
        break;
    }
    pt_frame_reader_close(&reader);
    return err->status;
}

/* ---- Count ---- */

/* A bond to a hydrogen has the same length in every all-atom model. */
static bool looks_scrambled(const pt_topology *topology, const pt_frame *frame) {
    const double too_far_angstrom = 1.4;
    int64_t bonds = 0, too_far = 0;
    for (size_t i = 0; i < topology->bond_count; i++) {
        const int32_t a = topology->bonds[i][0], b = topology->bonds[i][1];
        if (pt_atom_is_hydrogen(&topology->atoms[a]) == pt_atom_is_hydrogen(&topology->atoms[b])) continue;
        bonds++;
        too_far += pt_box_distance(&frame->box, frame->positions[a], frame->positions[b]) > too_far_angstrom;
    }
    return bonds >= 10 && 4 * too_far > bonds;
}

/* Too small a count leaves the first frame right. */
pt_status pt_frames_check_count(const pt_frames *frames, pt_error *err) {
    pt_frame_reader *reader = NULL;
    for (const pt_frames_part *part = frames->parts; part < frames->parts + frames->part_count; part++) {
        const pt_trajectory *trajectory = &part->trajectory;
        const pt_topology *topology = part->system->scene.topology;
        const int64_t checked = trajectory->format->count_assumed ? pt_min(2, trajectory->contents.frames) : 0;
        pt_frame frame;
        for (int64_t i = 0; i < checked && !err->status; i++)
            if (!pt_trajectory_read(trajectory, &reader, i, &frame, err) && looks_scrambled(topology, &frame))
                pt_error_set(err, PT_EDATA,
                             "%s does not say how many atoms it has, and with the %" PRId64 " of %s, frame %" PRId64
                             " has broken bonds; give the topology of exactly the atoms that were saved",
                             trajectory->path, topology->count, topology->path, i);
    }
    pt_frame_reader_close(&reader);
    return err->status;
}

/* ---- Order ---- */

typedef struct {
    const pt_scene *scene;
    int64_t atoms[PT_LARGEST_LIGAND], count;
} ligand_atoms;

static bool warn_of_other_bonds(const ligand_atoms *ours, const pt_frames_part *part, const pt_frame *theirs) {
    const pt_topology *topology = ours->scene->topology;
    for (int64_t i = 0; i < ours->count; i++) {
        for (int64_t j = 0; j < i; j++) {
            const int64_t ends[2] = {ours->atoms[j], ours->atoms[i]};
            const int64_t partners[2] = {pt_system_partner(part->system, ends[0]),
                                         pt_system_partner(part->system, ends[1])};
            const pt_atom *a = &topology->atoms[ends[0]], *b = &topology->atoms[ends[1]];
            if (!pt_atoms_share_residue(a, b) || !pt_bonded_in_only_one(ours->scene, ends, theirs, partners)) continue;
            pt_warn("atoms %" PRId64 " (%s) and %" PRId64 " (%s) are bonded in only one of %s and %s, so their orders "
                    "may differ; for a ligand, set \"symmetry\" to \"auto\", which pairs its atoms by their bonds",
                    ends[0], a->name, ends[1], b->name, ours->scene->path, part->trajectory.path);
            return true;
        }
    }
    return false;
}

/* Bare XYZ files are as likely to hold a reaction, and a list of indices states the order. */
static bool may_be_reordered(const pt_frames_part *part, const pt_scene *leading) {
    const pt_topology *ours = leading->topology, *theirs = part->system->scene.topology;
    return part->range.count > 0 && (part->trajectory.format->read_topology || theirs != ours) &&
           !pt_selection_is_listed(part->system->select) &&
           (ours->has_residues || ours->is_ligand_file || theirs->is_ligand_file ||
            (theirs->atoms && theirs->has_residues));
}

pt_status pt_frames_check_ligands(const pt_frames *frames, const pt_scene *leading, const int64_t *atoms, int64_t count,
                                  const bool *any_order, pt_error *err) {
    ligand_atoms ours = {.scene = leading};
    for (int64_t i = 0; leading->topology->atoms && i < count && ours.count < PT_LARGEST_LIGAND; i++) {
        const pt_atom *atom = &leading->topology->atoms[atoms[i]];
        if (!any_order[i] && !atom->protein && !atom->nucleic && !atom->water) ours.atoms[ours.count++] = atoms[i];
    }
    pt_frame_reader *reader = NULL;
    for (const pt_frames_part *part = frames->parts; part < frames->parts + frames->part_count; part++) {
        const pt_scene *scene = &part->system->scene;
        const bool is_scene = part->system->scene_source == &part->trajectory;
        if (ours.count < 2 || !may_be_reordered(part, leading) || (is_scene && scene == leading)) continue;
        pt_frame frame = scene->frame;
        if (!is_scene && pt_trajectory_read(&part->trajectory, &reader, part->range.first, &frame, err)) break;
        if (warn_of_other_bonds(&ours, part, &frame)) break;
    }
    pt_frame_reader_close(&reader);
    return err->status;
}

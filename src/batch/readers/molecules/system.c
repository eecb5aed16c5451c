#include "batch/readers/molecules/system.h"

#include "batch/readers/molecules/formats/known.h"
#include "core/base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int64_t *pt_system_partners(const pt_system *system, const int64_t *atoms, int64_t count, pt_error *err) {
    int64_t *partners = pt_alloc(count, sizeof *partners, err);
    for (int64_t i = 0; partners && i < count; i++) partners[i] = pt_system_partner(system, atoms[i]);
    return partners;
}

void pt_system_keep_paired(const pt_system *system, pt_integers *atoms) {
    size_t kept = 0;
    for (size_t i = 0; i < atoms->count; i++)
        if (pt_system_partner(system, atoms->values[i]) >= 0) atoms->values[kept++] = atoms->values[i];
    atoms->count = kept;
}

const char *pt_system_role(const pt_system *system) {
    return system->is_reference ? "the reference" : "the trajectory";
}

pt_key_text pt_own_key(const pt_system *system, const char *key) {
    pt_key_text name;
    snprintf(name.text, sizeof name.text, "%s's \"%s\"", pt_system_role(system), key);
    return name;
}

pt_status pt_system_settle(pt_system *system, const pt_trajectory *trajectory, const pt_topology *fallback,
                           pt_error *err) {
    pt_topology *own = &system->own_topology;
    const int64_t atoms = trajectory->contents.atoms;
    const bool named = own->path; /* the job names it, so it has been read */
    if (!named) own->count = atoms;
    if (!named && system->topology_path) PT_TRY(pt_topology_read(system->topology_path, own, err));
    /* An XYZ file's bare elements say less than the rows' topology does. */
    const bool falls_back =
        !named && fallback && !own->has_residues && !own->is_ligand_file && fallback->count == atoms;
    system->scene.topology = falls_back ? fallback : own;
    system->scene.path = system->scene.topology->path ? system->scene.topology->path : trajectory->path;
    return own->count == atoms ? PT_OK : pt_topology_keep_saved(own, trajectory, err);
}

pt_status pt_system_set_scene(pt_system *system, const pt_trajectory *trajectory, int64_t index, pt_error *err) {
    system->scene_source = trajectory;
    pt_frame *frame = &system->scene.frame;
    pt_frame_reader *reader = NULL;
    pt_point *copy = pt_alloc(trajectory->contents.atoms, sizeof *copy, err);
    if (copy && !pt_trajectory_read(trajectory, &reader, index, frame, err))
        memcpy(copy, frame->positions, trajectory->contents.atoms * sizeof *copy);
    frame->positions = (const pt_point *)copy;
    pt_frame_reader_close(&reader);
    return err->status;
}

void pt_system_free(pt_system *system) {
    pt_topology_free(&system->own_topology);
    free((void *)system->scene.frame.positions);
    free(system->partners);
}

/* The atoms that some of a job's trajectories hold. */
#pragma once

#include "batch/readers/molecules/select.h"
#include "batch/readers/molecules/whole.h"

/* The first system of a job leads: the job's atoms go by their numbers in its topology. */
typedef struct {
    const char *topology_path;        /* NULL if no file names the atoms */
    const pt_selection *select, *fit; /* its own, or NULL */
    bool is_reference;

    pt_topology own_topology;
    pt_scene scene; /* of its first frame. A reference's topology may be the leading one */
    const pt_trajectory *scene_source;
    int32_t *partners; /* [leading topology's atoms]: the same atom here, or −1. NULL if the numbers are the same */

    /* While frames are decoded. */
    int64_t *atoms; /* of a record */
    pt_unwrapping unwrapping;
} pt_system;

static inline int64_t pt_system_partner(const pt_system *system, int64_t atom) {
    return system->partners ? system->partners[atom] : atom;
}

/* The partners of these leading atoms, which the caller frees. */
int64_t *pt_system_partners(const pt_system *system, const int64_t *atoms, int64_t count, pt_error *err);

/* Drops the leading atoms that have no partner. */
void pt_system_keep_paired(const pt_system *system, pt_integers *atoms);

/* For messages: "the reference", and "the reference's \"select\"". */
typedef struct {
    char text[40];
} pt_key_text;

const char *pt_system_role(const pt_system *system);
pt_key_text pt_own_key(const pt_system *system, const char *key);

/* Settles the topology, once the first of the system's trajectories is scanned. `fallback` may be NULL. */
pt_status pt_system_settle(pt_system *system, const pt_trajectory *trajectory, const pt_topology *fallback,
                           pt_error *err);

/* Keeps a copy of a frame as the scene's. */
pt_status pt_system_set_scene(pt_system *system, const pt_trajectory *trajectory, int64_t index, pt_error *err);

void pt_system_free(pt_system *system);

/* Cuts a topology down to the atoms of a trajectory that has fewer, if it is clear which those are. */
pt_status pt_topology_keep_saved(pt_topology *topology, const pt_trajectory *trajectory, pt_error *err);

/* Choosing atoms: by a selection's text, by a list, or by a group of a GROMACS index file. */
#pragma once

#include "batch/job/job.h"
#include "batch/readers/molecules/topology.h"
#include "batch/readers/molecules/trajectory.h"

/* A system as a selection sees it. */
typedef struct {
    const pt_topology *topology;
    const char *path; /* for messages: the topology's, or else the trajectory's */
    pt_frame frame;
} pt_scene;

/* Gives one or more distinct atoms, which the caller frees even on failure; all of them if no form is set. `key` names
 * the selection in messages. */
pt_status pt_select(const pt_selection *selection, const char *key, const pt_scene *scene, pt_integers *atoms,
                    pt_error *err);

/* A group's atoms, counted from 0. The caller frees them even on failure. `wanted` may be NULL if there is only one. */
pt_status pt_index_group_read(const char *path, const char *wanted, pt_integers *atoms, pt_error *err);

/* What a selection asks about. Each of the first ones is a property that chemfiles finds on an atom. */
typedef enum {
    PT_ASKS_PROTEIN,
    PT_ASKS_BACKBONE,
    PT_ASKS_HEAVY,
    PT_ASKS_ELEMENT,
    PT_ASKS_CHAIN,
    PT_ASKS_SEGMENT,
    PT_ASKS_INSERTION,
    PT_PROPERTIES,
    PT_ASKS_NAMES = PT_PROPERTIES,
    PT_ASKS_RESIDUES,
    PT_ASKS_NUMBERS,
    PT_ASKS_MASSES,
    PT_ASKS_BONDS,
    PT_QUESTIONS
} pt_question;

extern const char *const pt_property_names[PT_PROPERTIES];

/* Rewrites a selection in chemfiles' own language, as text that the caller frees, and notes what it asks about. */
char *pt_selection_translate(const char *text, const char *key, bool asks[PT_QUESTIONS], pt_error *err);

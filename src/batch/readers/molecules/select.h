/* Choosing atoms: by a selection's text, by a list, or by a group of a GROMACS index file. */
#pragma once

#include "batch/job/job.h"
#include "batch/readers/molecules/scene.h"

/* Gives one or more distinct atoms, which the caller frees even on failure; all of them if no form is set. `key` names
 * the selection in messages. */
pt_status pt_select(const pt_selection *selection, const char *key, const pt_scene *scene, pt_integers *atoms,
                    pt_error *err);

/* A group's atoms, counted from 0. The caller frees them even on failure. `wanted` may be NULL if there is only one. */
pt_status pt_index_group_read(const char *path, const char *wanted, pt_integers *atoms, pt_error *err);

/* Writing structures as the models of a PDB file. */
#pragma once

#include "batch/job/job.h"
#include "batch/readers/molecules/box.h"
#include "batch/readers/molecules/topology.h"

#include <stdio.h>

/* `positions` has a point for each of `atoms`. The caller checks the stream for errors. */
pt_status pt_pdb_write_model(FILE *out, int64_t model, const pt_topology *topology, const pt_integers *atoms,
                             const pt_point *positions, pt_error *err);

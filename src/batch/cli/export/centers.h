/* pairtile export FILE centers: the clusters' centres, as the models of a PDB file. */
#pragma once

#include "core/base/error.h"

/* Reads the job's trajectories again, and refuses them if they have changed. `select` may be NULL, for all atoms. */
pt_status pt_export_centers(const char *result_path, const char *out_path, const char *select, pt_error *err);

/* When and how an RMSD problem takes the fast measure. */
#pragma once

#include "core/measures/problem.h"
#include "kernels/rmsd.h"

/* Whether the session's back end has a fast measure for this specification. */
bool pt_rmsd_has_fast(const pt_problem *problem, const pt_rmsd_spec *spec);

pt_status pt_rmsd_create_fast(const pt_problem *problem, pt_rmsd_spec spec, pt_demand demand, pt_measure **fast,
                              pt_error *err);

/* How a matrix with a tolerance is computed. */
typedef struct {
    const char *method; /* "float16", "float32" or "float64" */
    double error;       /* the largest in a sample, in Å */
} pt_rmsd_method;

/* Collective. Creates the problem's measure for a specification with a tolerance. */
pt_status pt_rmsd_choose_measure(pt_problem *problem, const pt_rmsd_spec *spec, pt_rmsd_method *chosen, pt_error *err);

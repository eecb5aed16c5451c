/* The RMSD of frames, as a problem. */
#pragma once

#include "core/measures/rmsd_fast.h"

/* The specification is copied. Its planes and its precision are those of the entries. */
pt_status pt_rmsd_problem_new(pt_session *session, const pt_items *frames, const pt_items *others,
                              const pt_rmsd_spec *spec, pt_problem **problem, pt_error *err);

/* Of a problem with a tolerance, once its entries are prepared. */
pt_rmsd_method pt_rmsd_problem_method(const pt_problem *problem);

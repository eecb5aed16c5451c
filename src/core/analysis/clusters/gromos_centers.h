/* Choosing the next GROMOS clusters. */
#pragma once

#include "core/analysis/clusters/gromos_state.h"

/* Collective. Labels the next cluster, and as many after it as follow from the same pass, and lists their members as
 * leaving. Some item must be in play, and none be leaving. */
pt_status pt_gromos_choose(pt_gromos *gromos, pt_error *err);

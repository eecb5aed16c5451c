/* Finding out which tiles of a partial file a resumed run can keep. */
#pragma once

#include "batch/store/output.h"
#include "core/team/team.h"

/* Collective. Reads the ledgers into `ledgers`, one after another, less the tiles that fail their checksum. The ranks
 * share the reading. */
pt_status pt_ledgers_recover(const pt_team *team, const pt_output *output, uint64_t *ledgers, pt_error *err);

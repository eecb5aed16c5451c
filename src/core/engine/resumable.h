/* A reducing pass that a later run can take up where it stopped, on any number of ranks. */
#pragma once

#include "core/engine/checkpoint.h"
#include "core/engine/engine.h"

/* Collective. The caller has bound its own sums in `checkpoint`, and its sink's `checkpoint` merges the ranks' into
 * them. While the pass runs, this adds the tiles that are done. A resumed pass keeps its tile size, to which `pass` is
 * set. After the last tile, the caller merges the ranks' sums once more. */
pt_status pt_engine_run_resumably(pt_checkpoint *checkpoint, pt_pass *pass, const pt_sink *sink, pt_error *err);

/* Forgets the tiles that an earlier run did, for a caller that cannot use its sums. */
void pt_forget_tiles_done(const pt_checkpoint *checkpoint);

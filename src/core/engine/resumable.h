/* A reducing pass that a later run can take up where it stopped, on any number of ranks. */
#pragma once

#include "core/measures/problem.h"

/* Collective. Runs the pass, leaving out the tiles that the records under `state` (PT_STATE "/NAME/") show as done, and
 * in the tile size that they were done in. The caller first restores its own sums from under `state`. At each
 * checkpoint the sink's `checkpoint` merges the ranks' sums and puts them there; this adds the tiles and saves.
 * After the last tile everything under `state` is removed, and the caller merges the ranks' sums once more. */
pt_status pt_run_resumably(const pt_context *context, const char *state, pt_pass pass, const pt_sink *sink,
                           pt_error *err);

/* The pass in the tile size that pt_run_resumably() will use, for a sink that must know what tile numbers mean. */
pt_pass pt_resumed_pass(const pt_context *context, const char *state, pt_pass pass);

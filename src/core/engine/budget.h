/* Fitting passes, and all that is large, into a rank's memory. */
#pragma once

#include "core/engine/pass.h"
#include "core/engine/session.h"

/* Takes memory from the session's pools, and gives it back. The engine's cache makes room. `what` is for a warning. */
void pt_session_take(pt_session *session, pt_need need, const char *what);
void pt_session_give(pt_session *session, pt_need need);

/* Collective. Chooses the fastest tile that fits the budgets, for a pass whose result does not depend on it: square
 * for many rows, and wide for few. A job's own `tile`, if not 0, is taken instead. */
void pt_engine_choose_tile(const pt_engine *engine, pt_pass *pass, int64_t tile);

/* Refuses, with the fix, a pass that the budgets cannot hold with a `take` sink (`taken`) or a `reduce` sink.
 * pt_engine_run() does this too. Not collective. */
pt_status pt_engine_check(const pt_engine *engine, const pt_pass *pass, bool taken, pt_error *err);

/* ---- For the engine itself ---- */

/* Sets `slab_items`, makes the buffers large enough for the pass, and leaves the rest of the budget to the slab cache.
 */
pt_status pt_engine_reserve(pt_engine *engine, const pt_pass *pass, bool taken, pt_error *err);

/* The same for a reducing pass that keeps its slabs elsewhere, and computes each tile whole. */
pt_status pt_engine_reserve_buffers(pt_engine *engine, const pt_pass *pass, pt_error *err);

/* Leaves every buffer empty, and marked as pinned if it is to be. */
void pt_engine_release(pt_engine *engine);

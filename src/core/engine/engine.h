/* The one tile loop. */
#pragma once

#include "core/engine/budget.h"

/* Gives the session its device and its engine. It closes the device when it ends, even if this fails. A GPU's budget is
 * `device_bytes`, or if that is 0 or too much, most of what is free. */
pt_status pt_engine_start(pt_session *session, pt_device *device, size_t device_bytes, pt_error *err);
void pt_engine_end(pt_session *session);

/* Collective, unless the pass is local. Ranks agree on the status, which is PT_STOPPED after an orderly stop.
 * Buffers and slabs are kept between passes, so a long series of small passes is cheap. */
pt_status pt_engine_run(pt_engine *engine, const pt_pass *pass, const pt_sink *sink, pt_error *err);

/* Runs a pass over a small matrix, and leaves all of it on every rank: rows × columns, row-major. */
pt_status pt_engine_gather(pt_engine *engine, const pt_pass *pass, double *matrix, pt_error *err);

/* Empties the slab cache. Call it before destroying a measure, or when the cached views will not come again. */
void pt_engine_forget(pt_engine *engine);

/* Collective, for callers between the steps of long work. If a checkpoint is due or the work is to stop, calls `merge`,
 * unless it is NULL, and saves the bound arrays (see checkpoint.h). Returns PT_STOPPED in the second case. */
pt_status pt_engine_pause(pt_engine *engine, pt_status (*merge)(void *self, pt_error *err), void *self, pt_error *err);

pt_stage_times pt_engine_times(const pt_engine *engine);

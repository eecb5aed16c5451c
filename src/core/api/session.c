/* A session of one process. */
#include "core/base/memory.h"
#include "core/engine/binding.h"
#include "core/engine/engine.h"

#include <stdlib.h>

typedef struct {
    pt_session base;
    pt_monitor monitor;
} own_session;

pt_status pt_session_create(const pt_session_options *options, pt_session **session, pt_error *err) {
    if (!err) return PT_EUSAGE;
    *err = (pt_error){0};
    PT_TRY(pt_result_clear(session, "session", err));
    pt_session_options o;
    PT_TRY(pt_options_copy(&o, sizeof o, options, "pt_session_options", err));
    PT_TRY(pt_option_integer(&(int64_t){o.threads}, "threads", 1, 1, PT_MAX_THREADS, err));
    if (o.device < 0) return pt_fail(err, PT_EUSAGE, "\"device\" is %d; GPUs count from 0", o.device);

    const pt_team *team = &pt_serial_team;
    own_session *own = pt_alloc(1, sizeof *own, err);
    if (!own) return PT_ENOMEM;
    own->monitor.callbacks = o.callbacks;
    own->base = pt_session_of(team, &own->monitor, o.memory_bytes ? o.memory_bytes : pt_bind_memory(team));
    pt_binding binding = {.backend = o.backend ? o.backend : "auto",
                          .ordinal = o.device,
                          .threads = o.threads ? o.threads : pt_bind_threads(team)};
    if (pt_bind_device(&binding, &own->base, o.device_memory_bytes, err))
        pt_session_destroy(&own->base);
    else
        *session = &own->base;
    return err->status;
}

void pt_session_destroy(pt_session *session) {
    if (session) pt_engine_end(session);
    free(session);
}

const char *pt_session_backend(const pt_session *session) { return session ? session->device->backend->name : NULL; }

/* The process-wide request to stop in good order. */
#include "core/base/stop.h"

#include "core/base/clock.h"

#include <stdatomic.h>

static atomic_bool requested;
static double stop_at_s;
static bool saved;

void pt_stop_request(void) { requested = true; }
bool pt_stop_requested(void) { return requested; }
void pt_stop_set_deadline(double deadline_s) { stop_at_s = deadline_s; }
bool pt_stop_due(void) { return requested || (stop_at_s > 0 && pt_now_s() >= stop_at_s); }

pt_status pt_stop_check_unsaved(const char *step, pt_error *err) {
    if (saved ? pt_stop_due() : requested)
        pt_error_set(err, PT_STOPPED, "stopped at the %s; run the job again to resume it", step);
    return err->status;
}

void pt_stop_note_saved(void) { saved = true; }

void pt_stop_reset(void) {
    requested = saved = false;
    stop_at_s = 0;
}

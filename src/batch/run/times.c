/* Where a job's time went. */
#include "batch/run/times.h"

#include "batch/console/console.h"
#include "core/base/clock.h"
#include "core/base/units.h"

#include <stdio.h>
#include <string.h>

static const char *const stage_names[PT_STAGES] = {"reading",   "preparing", "computing",     "copying",
                                                   "analysing", "writing",   "checkpointing", "total"};

static pt_stage_times engine_times(const pt_running *run) {
    return run->session.engine ? pt_engine_times(run->session.engine) : (pt_stage_times){0};
}

double pt_engine_seconds(const pt_running *run) {
    const pt_stage_times t = engine_times(run);
    return t.slabs_s + t.compute_s + t.copy_s + t.write_s + t.checkpoint_s;
}

/* Of this run alone, on the rank that spent the most in each stage. */
static void gather_seconds(const pt_running *run, double seconds[PT_STAGES]) {
    const pt_stage_times engine = engine_times(run);
    memcpy(seconds, run->seconds, sizeof run->seconds);
    seconds[PT_STAGE_PREPARING] += engine.slabs_s;
    seconds[PT_STAGE_COMPUTING] += engine.compute_s;
    seconds[PT_STAGE_COPYING] += engine.copy_s;
    seconds[PT_STAGE_WRITING] += engine.write_s;
    seconds[PT_STAGE_CHECKPOINTING] += engine.checkpoint_s;
    seconds[PT_STAGE_TOTAL] = pt_now_s() - run->start_s;
    pt_team_reduce(run->team, seconds, PT_STAGES, PT_FLOAT64, PT_MAX);
}

pt_status pt_record_times(pt_running *run, pt_error *err) {
    double seconds[PT_STAGES];
    gather_seconds(run, seconds);
    for (int stage = 0; stage < PT_STAGES; stage++) seconds[stage] += run->earlier_seconds[stage];
    pt_datasets_put(&run->datasets, PT_TIMES_STAGE, pt_vector_of(PT_STRING, PT_STAGES, stage_names), err);
    pt_datasets_put(&run->datasets, PT_TIMES_SECONDS, pt_vector_of(PT_FLOAT64, PT_STAGES, seconds), err);
    return pt_agree(run->team, err);
}

void pt_note_times(const pt_running *run) {
    double seconds[PT_STAGES];
    gather_seconds(run, seconds);
    char list[PT_STAGES * 64];
    int used = 0, slowest = 0;
    for (int stage = 0; stage < PT_STAGE_TOTAL; stage++) {
        used += snprintf(list + used, sizeof list - used, "%s%s %s", stage ? ", " : "", stage_names[stage],
                         pt_show_seconds(seconds[stage]).text);
        if (seconds[stage] > seconds[slowest]) slowest = stage;
    }
    pt_note("time by stage: %s", list);
    pt_note("wrote %s in %s; the slowest stage was %s", run->output.path, pt_show_seconds(seconds[PT_STAGE_TOTAL]).text,
            stage_names[slowest]);
}

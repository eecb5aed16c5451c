/* Results of earlier runs: those at the output, which are resumed, kept or replaced, and the one that is reused. */
#include "batch/run/earlier.h"

#include "batch/console/console.h"
#include "batch/job/parse.h"
#include "batch/run/analyses.h"
#include "batch/run/provenance.h"
#include "batch/run/sizing.h"
#include "batch/store/reader.h"
#include "batch/store/seal.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* How a file at the output stands to this job. */
typedef enum { ABSENT, UNSTARTED, SAME, OTHER_INPUTS, OTHER_SETTINGS, FOREIGN } relation;

typedef enum { START, RESUME, NOTHING_TO_DO } decision;

/* What this run has not worked out yet counts as the same. */
static bool differs(const pt_datasets *ours, const pt_datasets *theirs, const char *path) {
    const char *our_text = pt_datasets_text(ours, path), *their_text = pt_datasets_text(theirs, path);
    return our_text && (!their_text || strcmp(our_text, their_text) != 0);
}

static relation relate(const pt_running *run, const char *path, bool must_be_complete) {
    if (access(path, F_OK)) return ABSENT;
    pt_error unreadable = {0};
    if (!must_be_complete && pt_seal_check(path, &unreadable)) return FOREIGN;
    pt_result_file file;
    pt_datasets attributes = {0};
    if (!pt_result_file_open(path, &file, &unreadable)) pt_result_file_datasets(&file, "/@", &attributes, &unreadable);
    relation found = SAME;
    if (unreadable.status || (must_be_complete && !file.complete))
        found = FOREIGN;
    else if (!file.complete && !pt_datasets_find(&attributes, PT_FINGERPRINT))
        found = UNSTARTED;
    else if (differs(&run->datasets, &attributes, PT_SETTINGS_HASH))
        found = OTHER_SETTINGS;
    else if (differs(&run->datasets, &attributes, PT_FINGERPRINT) && !pt_is_dense_form_of_run(run, &attributes))
        found = OTHER_INPUTS;
    pt_datasets_free(&attributes);
    pt_result_file_close(&file);
    return found;
}

static void refuse_other(const char *path, relation found, pt_error *err) {
    static const char *const causes[] = {[OTHER_INPUTS] = "comes from different inputs: their contents have changed",
                                         [OTHER_SETTINGS] = "comes from a job with different settings",
                                         [FOREIGN] = "is damaged, or is not what this job leaves there"};
    if (found > SAME)
        pt_error_set(err, PT_ECREATE, "%s exists and %s; add --overwrite to replace it, or change \"output\"", path,
                     causes[found]);
}

/* On rank 0. A partial file of this job is resumed with --overwrite too, or a requeued job would never end. */
static decision decide(const pt_running *run, pt_error *err) {
    const pt_output *output = &run->output;
    const bool certain = pt_datasets_find(&run->datasets, PT_FINGERPRINT), overwrite = run->options.overwrite;
    const relation result = overwrite ? ABSENT : relate(run, output->path, true);
    const relation partial = relate(run, output->partial, false);
    refuse_other(output->path, result, err);
    if (!overwrite && result != SAME) refuse_other(output->partial, partial, err);
    if (err->status) return START;
    if (certain && (partial == UNSTARTED || (overwrite && partial > SAME))) unlink(output->partial);
    if (result == SAME) return certain ? NOTHING_TO_DO : START;
    if (partial == SAME) return certain ? RESUME : START;
    if (certain || partial <= UNSTARTED) pt_output_check_room(output, err);
    return START;
}

static pt_status read_records(const char *path, pt_datasets *datasets, pt_error *err) {
    pt_result_file file;
    if (!pt_result_file_open(path, &file, err)) pt_result_file_datasets(&file, "/", datasets, err);
    pt_result_file_close(&file);
    return err->status;
}

/* The tile is the file's, in case the default has changed since a release that began it. */
static pt_status take_up(pt_running *run, pt_datasets *saved, pt_error *err) {
    const int64_t *tile = pt_datasets_data(saved, PT_TILE, PT_INT64, 1);
    const double *seconds = pt_datasets_data(saved, PT_TIMES_SECONDS, PT_FLOAT64, PT_STAGES);
    if (tile) pt_size_output(run, *tile, err);
    if (seconds) memcpy(run->earlier_seconds, seconds, sizeof run->earlier_seconds);
    run->saved = pt_datasets_find(saved, PT_STEP) ? PT_SAVED_DATASETS : PT_SAVED_LAYOUT;
    pt_datasets_free(&run->datasets);
    run->datasets = *saved;
    *saved = (pt_datasets){0};
    pt_note("resuming %s", run->output.partial);
    if (run->saved == PT_SAVED_DATASETS && run->team->rank == 0) pt_output_check_room(&run->output, err);
    return pt_agree(run->team, err);
}

static pt_status resume(pt_running *run, pt_error *err) {
    pt_datasets saved = {0};
    read_records(run->output.partial, &saved, err);
    int intact = pt_result_datasets_intact(&saved);
    if (!pt_agree(run->team, err)) {
        pt_team_reduce(run->team, &intact, 1, PT_INT32, PT_MIN);
        if (intact) {
            take_up(run, &saved, err);
        } else {
            pt_warn("%s: its records fail their checksum, so the job starts again", run->output.partial);
            if (run->team->rank == 0) unlink(run->output.partial);
        }
    }
    pt_datasets_free(&saved);
    return err->status;
}

pt_status pt_meet_earlier_runs(pt_running *run, bool *complete, pt_error *err) {
    decision next = run->team->rank == 0 ? decide(run, err) : START;
    if (pt_agree(run->team, err)) return err->status;
    pt_team_broadcast(run->team, 0, &next, sizeof next);
    *complete = next == NOTHING_TO_DO;
    return next == RESUME ? resume(run, err) : PT_OK;
}

pt_status pt_check_reusable(const char *path, pt_error *err) {
    if (pt_seal_check(path, err)) return err->status;
    pt_result_file file;
    if (!pt_result_file_open(path, &file, err) && !file.complete)
        pt_error_set(err, PT_EDATA, "%s: \"reuse\" needs a complete result, and this one is partial; finish its job",
                     path);
    pt_result_file_close(&file);
    return err->status;
}

static void check_reused(const pt_running *run, pt_error *err) {
    const char *path = run->job.reuse;
    /* Test files can widen a kernel job's records, so its task compares the items. */
    const bool kernels = run->job.task == PT_TASK_KERNEL && pt_datasets_find(&run->reused, "/channels@definition");
    if (!kernels && differs(&run->datasets, &run->reused, PT_ITEMS_HASH))
        pt_error_set(err, PT_EDATA,
                     "%s: \"reuse\" needs a result of the same task on the same training items, read in the same way "
                     "and precision, and this one's are different; give those items, or leave \"reuse\" out",
                     path);
    if (!pt_result_datasets_intact(&run->reused))
        pt_error_set(err, PT_EDATA,
                     "%s: its records fail their checksum, so it is no use to \"reuse\"; run its job "
                     "again with --overwrite",
                     path);
    const int64_t channels = (int64_t)run->job.kernel.channel_count;
    pt_job_check_reused(&run->job, pt_datasets_text(&run->reused, "/@job"),
                        pt_datasets_data(&run->reused, "/channels/gamma", PT_FLOAT64, channels),
                        pt_datasets_data(&run->reused, "/channels/weight", PT_FLOAT64, channels), err);
}

pt_status pt_read_reused(pt_running *run, pt_error *err) {
    if (!read_records(run->job.reuse, &run->reused, err)) check_reused(run, err);
    pt_datasets_remove(&run->reused, "/preview");
    PT_EACH_ANALYSIS (analysis) {
        char group[32];
        snprintf(group, sizeof group, "/%s/", analysis->name);
        if (!analysis->reused_if) pt_datasets_remove(&run->reused, group);
    }
    return pt_agree(run->team, err);
}

/* A job's `tune`. */
#include "core/analysis/tune/tune.h"

#include "batch/run/analyses/analysis.h"
#include "batch/run/explain.h"

static pt_tune_options tune_options(const pt_job_tune *keys) {
    return (pt_tune_options){sizeof(pt_tune_options),
                             (int64_t)pt_as_option((double)keys->steps),
                             keys->batch,
                             keys->rate,
                             pt_as_option(keys->penalty),
                             keys->seed};
}

static pt_status plan_tune(const pt_running *run, pt_footprint *footprint, pt_error *err) {
    const pt_tune_options options = tune_options(&run->job.kernel.tune);
    return pt_tune_plan(run->problem, &options, footprint, err);
}

static pt_status run_tune(pt_running *run, pt_error *err) {
    pt_datasets *datasets = &run->datasets;
    if (pt_datasets_find(datasets, "/tune/score")) return PT_OK;
    const pt_array *found = pt_datasets_find(datasets, "/labels/train");
    if (!found)
        return pt_fail(err, PT_EJOB, "%s: \"tune\" learns from labels; add \"labels\": {\"train\": ...}",
                       run->job.path);
    const pt_array labels = *found;
    const pt_tune_options options = tune_options(&run->job.kernel.tune);
    pt_tuning *tuning;
    if (pt_tune(run->problem, &labels, &options, &tuning, err)) return pt_explain(run->job.path, "tune", err);
    pt_datasets_adopt(datasets, "/channels/weight", &tuning->weight, err);
    pt_datasets_adopt(datasets, "/tune/score", &tuning->score, err);
    pt_datasets_adopt(datasets, "/tune/alignment", &tuning->alignment, err);
    pt_tuning_free(tuning);
    return pt_agree(run->team, err);
}

const pt_analysis pt_tune_analysis = {"tune", PT_WANTED(kernel.tune), .comes_early = true, .plan = plan_tune,
                                      .run = run_tune};

/* The table of analyses. */
#include "batch/run/analyses.h"

const pt_analysis *const pt_analyses[] = {&pt_tune_analysis,     &pt_svm_analysis, &pt_neighbors_analysis,
                                          &pt_clusters_analysis, &pt_map_analysis, NULL};

bool pt_analysis_is_wanted(const pt_running *run, const pt_analysis *analysis) {
    return *(const bool *)((const char *)&run->job + analysis->wanted_at) ||
           (analysis->reused_if && pt_datasets_find(&run->reused, analysis->reused_if));
}

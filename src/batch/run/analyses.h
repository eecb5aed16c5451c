/* The table of analyses. */
#pragma once

#include "batch/run/analyses/analysis.h"

extern const pt_analysis pt_tune_analysis, pt_svm_analysis, pt_neighbors_analysis, pt_clusters_analysis,
    pt_map_analysis;

extern const pt_analysis *const pt_analyses[]; /* in the order in which they run, and ended by NULL */

#define PT_EACH_ANALYSIS(analysis)                                                                                     \
    for (const pt_analysis *const *row_ = pt_analyses, *(analysis); ((analysis) = *row_); row_++)

bool pt_analysis_is_wanted(const pt_running *run, const pt_analysis *analysis);

/* What a job can ask for besides its matrices. Each turns its keys into the core's options, and its results into
 * datasets. */
#pragma once

#include "batch/run/running.h"

typedef struct {
    const char *name; /* its section of the job, and its group in the result */
    size_t wanted_at; /* the offset, in a pt_job, of the flag that asks for it */
    bool comes_early; /* it changes the problem, and so runs before the entries are prepared */
    bool uses_metric;
    bool visits_all_pairs; /* and so fills the slab cache */
    /* A dataset that a reused result has if it had this analysis, which is then taken over and continued. If NULL, the
     * reused result's group is of no use. */
    const char *reused_if;

    /* Not collective. Refuses what the inputs' shapes rule out. */
    pt_status (*plan)(const pt_running *run, pt_footprint *footprint, pt_error *err);
    /* Collective. Does only what the datasets lack. */
    pt_status (*run)(pt_running *run, pt_error *err);
    /* Optional and collective. Adds, after the last checkpoint, what is large and soon made, so that none rewrites it.
     */
    pt_status (*finish)(pt_running *run, pt_error *err);
} pt_analysis;

/* NOLINTNEXTLINE(bugprone-macro-parentheses): a member cannot stand in brackets */
#define PT_WANTED(section) offsetof(pt_job, section.wanted)

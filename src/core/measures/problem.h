/* A problem: one or two sets of items, and how a pair of them is compared. Matrices and analyses see only this. */
#pragma once

#include "core/engine/engine.h"

/* The problem's distance, for neighbours, clusters and maps. */
typedef struct {
    /* Tiles are fast and nearly right: within absolute_error + relative_error × d of the exact d, and never negative.
     */
    pt_measure *measure;
    pt_finish finish;
    double absolute_error, relative_error;

    /* Between two records, in float64, the same on every back end, and 0 for equal records. Thread-safe. */
    double (*exact)(const void *self, const void *a, const void *b);
    const void *self;

    bool squared; /* a map takes its root */
} pt_metric;

/* The first two are collective. */
typedef struct {
    const char *item, *unit; /* for messages: "frame", "angstrom". The unit may be NULL. */
    pt_status (*prepare_entries)(pt_problem *problem, pt_error *err); /* sets `measure` and `finish` */
    pt_status (*prepare_metric)(pt_problem *problem, pt_error *err);
    void (*destroy)(pt_problem *problem);
} pt_problem_kind;

/* Each kind extends this with its own state. Creating a problem needs only its items' shapes. */
struct pt_problem {
    const pt_problem_kind *kind;
    pt_session *session;
    const pt_items *items;  /* the training items or the frames: what clusters and the map are of */
    const pt_items *others; /* the test items or the reference frames; else NULL */
    pt_type precision;      /* of its results */
    double cpu_slab_bytes;  /* what a prepared item is likely to take on a CPU */

    /* The side of a tile where it decides a result's last bits, so that no budget does. If it `is_fixed`, the other
     * passes take it too. */
    int64_t tile;
    bool tile_is_fixed;

    /* Each is prepared when it is first wanted. */
    pt_measure *measure; /* of the matrix's entries */
    pt_finish finish;
    pt_metric metric;
};

pt_problem pt_problem_of(const pt_problem_kind *kind, pt_session *session, const pt_items *items,
                         const pt_items *others, pt_type precision);

/* Collective. They do nothing the second time. */
pt_status pt_problem_prepare_entries(pt_problem *problem, pt_error *err);
pt_status pt_problem_prepare_metric(pt_problem *problem, pt_error *err);

/* Destroys the measures, as when the problem has changed. */
void pt_problem_unprepare(pt_problem *problem);

/* Starts a public call: clears the error and any earlier stop, and refuses NULL. */
pt_status pt_problem_enter(const pt_problem *problem, pt_error *err);

/* Refuses items that are not one of the problem's sets. */
pt_status pt_problem_check_set(const pt_problem *problem, const pt_items *items, const char *name, pt_error *err);

/* A pass of the entries, but for its label and its tile size. */
static inline pt_pass pt_entries_pass(const pt_problem *problem, pt_view rows, pt_view columns, bool symmetric) {
    return (pt_pass){.rows = rows,
                     .columns = columns,
                     .symmetric = symmetric,
                     .measure = problem->measure,
                     .finish = problem->finish};
}

/* Collective. A pass of the metric, in the tile that suits the budgets, but for its label. */
pt_pass pt_metric_pass(const pt_problem *problem, pt_view rows, pt_view columns, bool symmetric);

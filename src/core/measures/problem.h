/* A problem: one or two sets of items, and how a pair of them is compared. Matrices and analyses see only this. */
#pragma once

#include "core/engine/engine.h"
#include "kernels/demand.h"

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

    /* NULL, or what pt_fast_open() calls. */
    pt_status (*open_fast)(const pt_problem *problem, pt_demand demand, pt_measure **fast, pt_error *err);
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
    double cpu_fast_bytes;  /* and what a fast measure adds to that */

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

/* Collective. A measure of the metric that is only as accurate as a demand asks, for passes between these two sets.
 * The metric's own error comes on top. It is NULL if the metric has none, or if so few items would not repay it. */
pt_status pt_fast_open(const pt_problem *problem, const pt_items *rows, const pt_items *columns, pt_demand demand,
                       pt_measure **fast, pt_error *err);
void pt_fast_close(const pt_problem *problem, pt_measure *fast);

/* For finding the nearest items. Lower bounds this close to the distances leave few candidates beyond those. */
#define PT_SEARCH_DEMAND ((pt_demand){.relative = 4e-3, .from_below = true})

/* A fast measure takes longer to prepare an item, which this many pairs repay. */
enum { PT_FAST_LEAST_ITEMS = 128 };

/* Collective. As pt_metric_pass(), with the fast measure unless that is NULL. */
pt_pass pt_fast_pass(const pt_problem *problem, const pt_measure *fast, pt_view rows, pt_view columns, bool symmetric);

/* A task turns a job into items and measures. The rest of the program sees only the problem that results. */
#pragma once

#include "batch/job/job.h"
#include "batch/readers/items.h"
#include "batch/store/datasets.h"
#include "core/engine/engine.h"

/* What a running job lends to its task and its analyses. */
typedef struct {
    const pt_job *job;
    const pt_team *team;
    pt_device *device;
    pt_engine *engine;
    int64_t tile;        /* the side of a stored tile: the job's, or the default */
    size_t memory_bytes; /* the host budget, against which a result that may not fit is refused */

    /* A resumed job finds here, on every rank, what it had saved. Rank 0's records are the ones that are written. */
    pt_datasets *records;
    const pt_datasets *reused; /* those of the job's `reuse` file, which had the same items; else NULL */

    /* Collective. Makes the records last, all or none of them. */
    pt_status (*save)(void *saver, pt_error *err);
    void *saver;
} pt_context;

/* The job's distance, for neighbours, clusters and maps. */
typedef struct {
    /* Tiles are fast and nearly right: within absolute_error + relative_error × d of the exact d, and never negative.
     */
    const pt_measure *measure;
    pt_finish finish;
    double absolute_error, relative_error;

    /* Between two records, in float64, the same on every back end, and 0 for equal records. Thread-safe. */
    double (*exact)(const void *self, const void *a, const void *b);
    const void *self;

    bool squared; /* a map takes its root */
} pt_metric;

typedef struct {
    const char *name; /* "train", "test" or "rmsd" */
    const pt_items *row_items, *column_items;
    int64_t rows, columns; /* fewer columns than items with `test_columns` */
    bool symmetric;
    bool has_best_permutation;
    int64_t gradient_atoms; /* 0 without gradients */

    pt_pass pass; /* set by `prepare`, but for its tile size */
} pt_matrix;

typedef struct pt_problem pt_problem;

/* The steps of a task, in order. Each is collective, and returns the same status on every rank. */
typedef struct {
    /* Reads the inputs' shapes, which is all that a dry run needs. On failure too, close a problem that is not NULL. */
    pt_status (*open)(const pt_job *job, const pt_team *team, pt_problem **problem, pt_error *err);
    /* Decodes the items, and adds what the result repeats from the inputs to `given`, the same on every rank. These
     * records are part of the job's fingerprint, so they hold no paths. */
    pt_status (*load)(pt_problem *problem, pt_space *space, pt_datasets *given, pt_error *err);
    /* Optional. Finds the statistics that the measures need, unless the records or the reused result hold them. */
    pt_status (*survey)(pt_problem *problem, const pt_context *context, pt_error *err);
    /* Optional, after `survey`, for `tune`: one channel alone, as γD, or as its kernel if the job sums them. The
     * caller destroys the measure. `prepare` takes the weights from the record /channels/weight. */
    pt_status (*measure_channel)(pt_problem *problem, const pt_context *context, size_t channel, pt_measure **measure,
                                 pt_error *err);
    /* Creates the measures: each matrix's pass, and the metric if the job has neighbours, clusters or a map. */
    pt_status (*prepare)(pt_problem *problem, const pt_context *context, pt_error *err);
    /* Not collective. Comes after the engine is destroyed and before the device is closed. */
    void (*close)(pt_problem *problem);
} pt_task;

/* Each task extends this with its own state. */
struct pt_problem {
    const pt_items *items;  /* the training items or the frames: what clusters and the map are of */
    const pt_items *others; /* the test items or the reference frames; else NULL */
    pt_matrix matrices[2];
    size_t matrix_count;
    pt_metric metric;
};

extern const pt_task pt_kernel_task, pt_rmsd_task;

static inline bool pt_job_needs_metric(const pt_job *job) {
    return job->neighbors.wanted || job->clusters.wanted || job->map.wanted;
}

/* A pass of the metric over two views, but for its label and its tile size. */
static inline pt_pass pt_metric_pass(const pt_metric *metric, pt_view rows, pt_view columns, bool symmetric) {
    return (pt_pass){
        .rows = rows, .columns = columns, .symmetric = symmetric, .measure = metric->measure, .finish = metric->finish};
}

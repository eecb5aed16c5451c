/* A job file, parsed and checked, with its defaults filled in. Paths are ready to open from the working folder. */
#pragma once

#include "core/base/error.h"
#include "core/base/kinds.h"
#include "core/base/real.h"

/* A Python slice. */
typedef struct {
    int64_t start, stop, step; /* step is never 0 */
    bool has_start, has_stop;
} pt_slice;

/* The slice applied to `length` things: they are first, first + step, …, and there are `count` of them. */
typedef struct {
    int64_t first, step, count;
} pt_range;

bool pt_slice_parse(const char *text, pt_slice *slice); /* "1:", "::2", "-10:" */
pt_range pt_slice_apply(pt_slice slice, int64_t length);

typedef struct {
    const char **values;
    size_t count;
} pt_strings;

typedef struct {
    int64_t *values;
    size_t count;
} pt_integers;

typedef struct {
    double *values;
    size_t count;
} pt_reals;

/* ---- Sources of features, labels and indices ---- */

typedef enum {
    PT_FORMAT_AUTO,
    PT_FORMAT_HDF5,
    PT_FORMAT_NPY,
    PT_FORMAT_CSV,
    PT_FORMAT_TSV,
    PT_FORMAT_LIBSVM
} pt_file_format;
typedef enum { PT_UNSAID, PT_NO, PT_YES } pt_answer;

typedef struct {
    const char *file, *dataset; /* dataset may be NULL */
    pt_file_format format;
    pt_strings columns; /* as written: header names, or one string that is a name or else a slice; none for all */
    const char *id;     /* or NULL */
    pt_answer transpose;
    char delimiter, decimal; /* 0 unless given */
    pt_answer header;
} pt_shard;

typedef struct {
    pt_shard *shards;
    size_t count; /* 0: not given */
} pt_source;

/* Splits "FILE" or "FILE:/dataset" in place. */
pt_shard pt_shard_from_text(char *text);

/* ---- kernel jobs ---- */

typedef enum { PT_SCALE_NONE, PT_SCALE_L1, PT_SCALE_L2 } pt_scale;

typedef struct {
    const char *name; /* never NULL */
    pt_kernel kernel;
    pt_source train, test;
    double weight, gamma /* 0 unless given */, coef0;
    int64_t degree;
    pt_scale scale;
} pt_job_channel;

static inline bool pt_kernel_has_gamma(pt_kernel kernel) {
    return pt_kernel_has_distance(kernel) || kernel == PT_POLYNOMIAL;
}

typedef struct {
    bool wanted;
    int64_t steps, batch, seed;
    double rate, penalty;
} pt_job_tune;

typedef struct {
    pt_job_channel *channels;
    size_t channel_count;
    pt_combine combine;
    double gamma_scale, tolerance;
    pt_source train_labels, test_labels;
    pt_integers test_columns; /* one of these two, or neither */
    pt_source test_columns_source;
    bool normalize, center;
    pt_job_tune tune;
} pt_job_kernel;

/* ---- rmsd jobs ---- */

/* Exactly one form is set, or none if the key was not given. */
typedef struct {
    const char *text;
    pt_integers indices;
    const char *file, *group;
} pt_selection;

typedef struct {
    pt_strings trajectories; /* none: not given */
    const char *topology;    /* or NULL */
    pt_slice frames;
    pt_selection select, fit; /* for one that is not given, no form is set */
} pt_job_frames;

/* A relabelling, as cycles of topology indices. */
typedef struct {
    pt_integers *cycles;
    size_t count;
} pt_cycles;

typedef enum { PT_JOB_FIT_MEASURED, PT_JOB_FIT_NONE, PT_JOB_FIT_SELECTION } pt_job_fit;
typedef enum { PT_WEIGHTS_NONE, PT_WEIGHTS_MASS, PT_WEIGHTS_LIST } pt_weights;

typedef struct {
    pt_job_frames frames, reference;
    double timestep_ps; /* 0 unless given */
    pt_job_fit fit;
    pt_weights weights;
    pt_reals weight_list;
    pt_cycles *symmetry;
    size_t symmetry_count;
    bool whole, refit, gradients;
} pt_job_rmsd;

/* ---- Analyses ---- */

typedef struct {
    bool wanted;
    int64_t k; /* one of these two; the other is 0 */
    double cutoff;
} pt_job_neighbors;

typedef enum { PT_GROMOS, PT_KCENTERS } pt_cluster_method;

typedef struct {
    bool wanted;
    pt_cluster_method method;
    double cutoff;
    int64_t k;
} pt_job_clusters;

typedef enum { PT_LAYOUT_GLOBAL, PT_LAYOUT_LOCAL } pt_layout;

typedef struct {
    int64_t item;
    double x, y;
} pt_pin;

typedef struct {
    bool wanted;
    int64_t landmarks, k /* 0 unless given */, seed;
    pt_layout layout;
    pt_loss loss;
    double weight_power, boost, adjust;
    pt_pin *pins;
    size_t pin_count;
} pt_job_map;

/* ---- The job ---- */

typedef enum { PT_TASK_KERNEL, PT_TASK_RMSD } pt_task_kind;
typedef enum { PT_IO_COLLECTIVE, PT_IO_INDEPENDENT } pt_io;

typedef struct {
    const char *path; /* of the job file, for messages */
    pt_task_kind task;
    const char *output, *reuse; /* reuse may be NULL */
    pt_strings store;           /* the matrices to write, by name; all of the job's unless given */
    const char *backend;        /* "auto", "cuda", "cpu" or "reference" */
    pt_type precision;
    int64_t tile, threads, memory_bytes, device_memory_bytes; /* 0 unless given */
    pt_io io;
    pt_strings io_hints; /* key, value, key, value, … */
    pt_job_kernel kernel;
    pt_job_rmsd rmsd;
    pt_job_neighbors neighbors;
    pt_job_clusters clusters;
    pt_job_map map;

    const char *json;       /* the job with its defaults filled in */
    uint64_t settings_hash; /* of all that decides the result: not of paths, back end, threads, budgets or I/O */
    pt_strings inputs;      /* every file that the job names, other than its output: sorted, and each once */
    struct pt_arena *arena; /* owns everything above */
} pt_job;

/* The text of a job file, which the caller frees. One rank reads it, and all parse it. */
pt_status pt_job_read(const char *path, char **text, size_t *bytes, pt_error *err);

/* Applies the `output` and `sets` of `options`. On failure too, the job is to be freed. */
pt_status pt_job_parse(const char *path, const char *text, size_t bytes, const pt_run_options *options, pt_job *job,
                       pt_error *err);
void pt_job_free(pt_job *job);

bool pt_job_stores(const pt_job *job, const char *matrix);

/* Refuses a key that `reuse` takes over, unless it agrees with the earlier result: with its job, or with the gamma and
 * the weight that each channel had. The two lists are NULL if the result has none for as many channels. */
pt_status pt_job_check_reused(const pt_job *job, const char *earlier_json, const double *gammas, const double *weights,
                              pt_error *err);

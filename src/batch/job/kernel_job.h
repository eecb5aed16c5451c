/* What a kernel job says. */
#pragma once

#include "batch/job/values.h"
#include "core/base/kinds.h"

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

/* ---- The kernel ---- */

typedef enum { PT_SCALE_NONE, PT_SCALE_L1, PT_SCALE_L2 } pt_scale;

typedef struct {
    const char *name; /* never NULL */
    pt_kernel kernel;
    pt_source train, test;
    double weight, gamma /* 0 unless given */, coef0;
    int64_t degree;
    pt_scale scale;
} pt_job_channel;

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

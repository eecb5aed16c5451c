/* What a kernel job says. */
#pragma once

#include "batch/job/values.h"
#include "core/base/kinds.h"
#include "pairtile/svm.h"

/* ---- Sources of features, labels and indices ---- */

typedef enum {
    PT_FORMAT_AUTO,
    PT_FORMAT_HDF5,
    PT_FORMAT_NPY,
    PT_FORMAT_CSV,
    PT_FORMAT_TSV,
    PT_FORMAT_LIBSVM,
    PT_FORMAT_NPZ,
    PT_FORMAT_MTX
} pt_file_format;
typedef enum { PT_UNSAID, PT_NO, PT_YES } pt_answer;
typedef enum { PT_MISSING_REFUSED, PT_MISSING_MEAN } pt_missing;

typedef struct {
    const char *file, *dataset; /* dataset may be NULL */
    pt_file_format format;
    /* As written: each is a name in the header, or else a number or a slice. No `columns` stands for all. */
    pt_strings columns, exclude, categorical;
    const char *id; /* or NULL */
    pt_missing missing;
    pt_answer transpose;
    char delimiter, decimal; /* 0 unless given */
    pt_answer header;
} pt_shard;

static inline bool pt_shard_picks_columns(const pt_shard *shard) {
    return shard->columns.count || shard->exclude.count;
}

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
    bool standardize;
    pt_scale scale;
} pt_job_channel;

typedef struct {
    bool wanted;
    int64_t steps, batch, seed;
    double rate, penalty;
} pt_job_tune;

typedef struct {
    bool balanced;
    pt_strings labels; /* as written, */
    double *weights;   /* and the weight of each */
} pt_class_weights;

typedef struct {
    bool wanted;
    pt_svm_type type;
    pt_reals C, epsilon, gamma_factor;
    double nu, gap;
    pt_class_weights class_weight;
    pt_source sample_weight;
    int64_t fold_count; /* one of these two, or neither */
    pt_source folds;
    pt_svm_score score;
    bool probability;
    int64_t seed;
} pt_job_svm;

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
    pt_job_svm svm;
} pt_job_kernel;

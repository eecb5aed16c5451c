/* All that `predict` takes from a result. */
#pragma once

#include "batch/readers/tables/encoding.h"
#include "batch/store/svm_model.h"

/* The model's datasets keep the arrays. docs/result-format.md describes them. */
typedef struct {
    pt_array vectors;      /* all their bins, or if they are sparse, those that are not 0 */
    const int64_t *starts; /* [vectors + 1], or NULL if they are dense */
    const int32_t *indices;
    int64_t bins;
    pt_encoding encoding;
    int64_t file_columns;
    const int64_t *columns;                            /* [bins], or NULL for all in order */
    const char **names;                                /* [bins], or NULL */
    const int64_t *first_index, *declared_first_index; /* of a LIBSVM file; or NULL */
} pt_saved_channel;

typedef struct {
    const char *path;
    pt_datasets datasets;
    pt_job job;
    pt_stored_svm svm;
    const double *gammas, *weights;
    pt_saved_channel *channels;
} pt_saved_model;

/* Refuses a damaged file. On failure too, free the model. */
pt_status pt_saved_model_read(const char *path, pt_saved_model *model, pt_error *err);
void pt_saved_model_free(pt_saved_model *model);

/* Parses the job that made the model, with some keys replaced. On failure too, free the job. */
pt_status pt_saved_model_job(const pt_saved_model *model, const pt_run_options *changes, pt_job *job, pt_error *err);

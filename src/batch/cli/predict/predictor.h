/* A saved model on a device, which predicts a block of records at a time. */
#pragma once

#include "batch/cli/predict/sources.h"

typedef struct {
    pt_type precision;
    int64_t width; /* of a record */
    pt_session *session;
    pt_svm_model model;
    void *records; /* of the support vectors, as wide as the new items' */
    pt_items *vectors;
    pt_channel_options *channels;
    pt_kernel_options kernel;
} pt_predictor;

/* On failure too, close the predictor. */
pt_status pt_predictor_open(pt_predictor *predictor, const pt_saved_model *model, const pt_new_items *items,
                            const char *backend, pt_error *err);
void pt_predictor_close(pt_predictor *predictor);

pt_status pt_predictor_apply(const pt_predictor *predictor, const void *records, int64_t count,
                             const pt_svm_outputs *outputs, pt_error *err);

/* A saved model on a device, which predicts a block of new items at a time. */
#pragma once

#include "batch/cli/predict/sources.h"

/* Records, and the rows of their sparse channels. */
typedef struct {
    pt_items items;
    pt_item_part *parts;   /* [channels] */
    pt_sparse_set *sparse; /* [channels] */
} pt_held_items;

typedef struct {
    pt_new_items *new_items;
    pt_type precision;
    pt_session *session;
    pt_svm_model model;
    pt_channel_options *channels;
    pt_kernel_options kernel;
    pt_held_items vectors, block; /* the vectors are as wide as the new items */
    pt_decoder decoder;
    size_t record_capacity;
} pt_predictor;

/* On failure too, close the predictor. */
pt_status pt_predictor_open(pt_predictor *predictor, const pt_saved_model *model, pt_new_items *items,
                            const char *backend, pt_error *err);
void pt_predictor_close(pt_predictor *predictor);

/* Reads some of the new items, which come in order, and fills their outputs. */
pt_status pt_predictor_apply(pt_predictor *predictor, int64_t first, int64_t count, const pt_svm_outputs *outputs,
                             pt_error *err);

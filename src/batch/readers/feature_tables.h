/* The open sources of a kernel job, and the two things that are read from them. */
#pragma once

#include "batch/readers/loading.h"
#include "batch/readers/tables/stack.h"
#include "core/base/array.h"

typedef enum { PT_TRAIN_SET, PT_TEST_SET, PT_SET_COUNT } pt_item_set;

/* A pair of sources for each channel, and after them the pair of the labels. */
typedef struct pt_feature_tables {
    size_t channel_count;
    pt_stack stacks[][PT_SET_COUNT];
} pt_feature_tables;

typedef struct {
    /* Set by pt_features_open(). A record is every channel's bins in turn, in the job's precision. */
    int64_t *bins; /* [channels] */
    pt_items train, test;

    /* Set by pt_features_load(), on every rank. Those that the job lacks have no data. */
    pt_array train_labels, test_labels; /* PT_INT64, PT_FLOAT64 or PT_STRING */
    pt_array train_ids, test_ids;       /* the same */

    pt_array test_columns; /* PT_INT64, each a training item; set by pt_features_open() */
    pt_feature_tables *tables;
} pt_features;

static inline pt_stack *pt_label_stacks(pt_feature_tables *tables) { return tables->stacks[tables->channel_count]; }

/* Takes the columns that the job names as labels or ids out of the channels that read the same files. */
pt_status pt_feature_tables_leave_out_labels(pt_feature_tables *tables, pt_error *err);

/* Collective. Surveys every table. Returns PT_STOPPED if a signal or the time limit asks for that. */
pt_status pt_feature_tables_count(pt_feature_tables *tables, const char *output, const pt_team *team, pt_error *err);

/* Warns of labels that are unlikely to be what was meant. They and the training items must be loaded. */
pt_status pt_features_check_labels(const pt_features *features, const pt_job *job, pt_error *err);

/* Collective. Fills the records of one set. */
pt_status pt_features_load_records(pt_features *features, pt_item_set set, const pt_job *job, const pt_team *team,
                                   pt_space *space, pt_error *err);

/* Collective. Sets the labels and the ids. */
pt_status pt_features_load_lists(pt_features *features, const pt_team *team, pt_error *err);

/* Sets the hash of `items`, which are the training items of these tables, and keeps no record. */
pt_status pt_feature_tables_hash(const pt_feature_tables *tables, const pt_job *job, int threads, pt_items *items,
                                 pt_error *err);

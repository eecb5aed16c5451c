/* The open sources of a kernel job, and the two things that are read from them. */
#pragma once

#include "batch/readers/loading.h"
#include "batch/readers/tables/encoding.h"

typedef enum { PT_TRAIN_SET, PT_TEST_SET, PT_SET_COUNT } pt_item_set;

/* Sources of one value an item. Only the labels have test items. */
typedef enum { PT_LABELS, PT_SAMPLE_WEIGHTS, PT_FOLDS, PT_LIST_COUNT } pt_item_list;

/* A pair of sources for each channel, and after them a pair for each list. */
typedef struct pt_feature_tables {
    size_t channel_count;
    pt_stack stacks[][PT_SET_COUNT];
} pt_feature_tables;

typedef struct {
    /* Set by pt_features_open(). A record is every channel's bins in turn, in the job's precision, or a sparse one's
     * handle. */
    int64_t *bins;          /* [channels] */
    pt_encoding *encodings; /* [channels]; loading fills in their numbers */
    pt_item_part *parts;    /* [2][channels]: the training items', and then the test items' */
    pt_sparse_set *sparse;  /* the same, for those that are held sparse; loading fills them in */
    pt_items train, test;

    /* Set by pt_features_load(), or with `svm` already by pt_features_open(), on every rank. Those that the job lacks
     * have no data. */
    pt_array train_labels, test_labels; /* PT_INT64, PT_FLOAT64 or PT_STRING */
    pt_array train_ids, test_ids;       /* the same */
    pt_array sample_weights, folds;     /* the same */

    pt_array test_columns; /* PT_INT64, each a training item; set by pt_features_open() */
    pt_feature_tables *tables;
} pt_features;

static inline size_t pt_pair_count(const pt_feature_tables *tables) { return tables->channel_count + PT_LIST_COUNT; }

static inline pt_stack *pt_list_stacks(pt_feature_tables *tables, pt_item_list list) {
    return tables->stacks[tables->channel_count + list];
}

static inline const char *pt_list_name(pt_item_list list) {
    return list == PT_LABELS ? "labels" : list == PT_FOLDS ? "folds" : "weights";
}

/* Takes the columns that the job names as lists or ids out of the channels that read the same files. */
pt_status pt_feature_tables_leave_out_labels(pt_feature_tables *tables, pt_error *err);

/* Collective. Surveys every table. Returns PT_STOPPED if a signal or the time limit asks for that. */
pt_status pt_feature_tables_count(pt_feature_tables *tables, const char *output, const pt_team *team, pt_error *err);

/* Once the tables are settled. Makes the encodings, which widens the channels that have categories. */
pt_status pt_features_find_categories(pt_features *features, const pt_job *job, pt_error *err);

/* Collective. Fills in the encodings' numbers. */
pt_status pt_features_find_moments(pt_features *features, const pt_team *team, pt_error *err);

/* Warns of a column that swamps the others, and of new categories among the test items. */
pt_status pt_features_check_columns(const pt_features *features, const pt_job *job, pt_error *err);

/* Warns of tables that seem to hold the same items in different orders. */
pt_status pt_feature_tables_check_order(const pt_feature_tables *tables, pt_error *err);

/* Warns of labels that are unlikely to be what was meant. They and the training items must be loaded. */
pt_status pt_features_check_labels(const pt_features *features, const pt_job *job, pt_error *err);

/* Decodes the records of one set of the job's channels, of which the sparse ones' rows must be loaded first. On failure
 * too, close the decoder. */
pt_status pt_feature_decoder_open(pt_decoder *decoder, const pt_feature_tables *tables, pt_item_set set,
                                  const pt_job *job, int threads, pt_error *err);
void pt_feature_decoder_close(pt_decoder *decoder);

/* Collective. Fills the records of one set. */
pt_status pt_features_load_records(pt_features *features, pt_item_set set, const pt_job *job, const pt_team *team,
                                   pt_space *space, pt_error *err);

/* Collective. Sets the lists and the ids. */
pt_status pt_features_load_lists(pt_features *features, const pt_team *team, pt_error *err);

/* Sets the hash of `items`, which are one set of these tables, and keeps no record. It loads their sparse rows. */
pt_status pt_feature_tables_hash(const pt_feature_tables *tables, pt_item_set set, const pt_job *job, int threads,
                                 pt_items *items, pt_error *err);

/* The sources that `predict` is given, opened as if they had been the test sources of the model's job. */
#pragma once

#include "batch/cli/predict/model.h"
#include "batch/readers/feature_tables.h"

typedef struct {
    pt_job job;                /* the model's, with these as its test sources */
    pt_feature_tables *tables; /* each training stack is one table with no rows to read, which stands for the model */
    int64_t rows;
} pt_new_items;

/* Takes a source for each channel, or one for all. On failure too, close the items. */
pt_status pt_new_items_open(pt_new_items *items, const pt_saved_model *model, pt_strings sources, pt_error *err);
void pt_new_items_close(pt_new_items *items);

static inline const pt_stack *pt_new_stack(const pt_new_items *items, size_t channel) {
    return &items->tables->stacks[channel][PT_TEST_SET];
}

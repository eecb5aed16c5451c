/* Channels that are held as sparse rows: choosing them, and reading their rows. */
#pragma once

#include "batch/readers/feature_tables.h"

/* Whether a channel is too wide to be dense, or test files have made it far wider than its training rows are. */
bool pt_is_far_wider(int64_t width, int64_t trained_bins);

/* Whether sparse arithmetic suits these settled sources, of which the first is for training. */
bool pt_prefers_sparse(const pt_stack stacks[PT_SET_COUNT]);

/* How many values the sparse files store, and the dense ones have, in all. */
int64_t pt_stack_nonzeros(const pt_stack *stack);

/* Consecutive rows of a source. */
typedef struct {
    const pt_stack *stack;
    const pt_job_channel *channel;
    int64_t first, count;
} pt_source_rows;

/* Collective. Reads them as bins into a set that has its precision and its tag. On failure too, free the set. */
pt_status pt_sparse_set_load(pt_sparse_set *set, pt_source_rows rows, const pt_team *team, int threads, pt_error *err);

/* Of a source's loaded rows. It does not depend on the bins that other sources add to the channel. */
uint64_t pt_sparse_set_hash(const pt_stack *stack);

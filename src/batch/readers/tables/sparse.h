/* The width and the index base of a channel's sparse files. */
#pragma once

#include "batch/readers/tables/table.h"

/* Gives the surveyed sparse tables their base and width, and picks their columns. The first stack holds the training
 * items; any other can only add columns in which those are all zero. */
pt_status pt_sparse_settle(pt_stack *stacks, size_t count, pt_error *err);

/* Opening all of a source's tables, and making them agree. */
#pragma once

#include "batch/readers/tables/table.h"

/* `memory_bytes` is the job's budget, or 0. On failure too, close the stack. */
pt_status pt_stack_open(pt_stack *stack, const pt_source *source, pt_table_use use, int64_t memory_bytes,
                        pt_error *err);
void pt_stack_close(pt_stack *stack);

/* Once every table is surveyed. `stacks` are a channel's training and test sources, or one source alone. Gives their
 * sparse files one width and one index base, and checks that all tables of features have the same columns. */
pt_status pt_stacks_settle(pt_stack *stacks, size_t count, pt_error *err);

/* Opens, surveys and settles one source, without the help of other ranks. */
pt_status pt_stack_prepare(pt_stack *stack, const pt_source *source, pt_table_use use, int64_t memory_bytes,
                           pt_error *err);

/* "FILE" or "FILE and 3 more", for a message. */
pt_place pt_stack_name(const pt_stack *stack);

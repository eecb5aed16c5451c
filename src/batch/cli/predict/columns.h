/* Finding, in a new table, the columns that a channel was trained on. */
#pragma once

#include "batch/cli/predict/model.h"

/* Opens a dense file, with a picked column for each of the channel's bins. `id` is the column that named the training
 * items, or NULL. A table that is `shared` serves other channels too. On failure too, close the table. */
pt_status pt_open_like_training(pt_table *table, pt_shard *shard, const pt_saved_channel *channel, const char *id,
                                bool shared, pt_error *err);

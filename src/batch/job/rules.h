/* The rules that tie keys together, and the defaults that depend on other keys. */
#pragma once

#include "batch/job/field.h"

const char *pt_derive_channel_name(pt_reading *reading, const pt_node *object);
const char *pt_derive_combine(pt_reading *reading, const pt_node *object);
const char *pt_derive_tolerance(pt_reading *reading, const pt_node *object);
const char *pt_derive_store(pt_reading *reading, const pt_node *object);

pt_status pt_check_job(pt_reading *reading, const pt_node *node, const void *object);
pt_status pt_check_shard(pt_reading *reading, const pt_node *node, const void *object);
pt_status pt_check_neighbors(pt_reading *reading, const pt_node *node, const void *object);
pt_status pt_check_map(pt_reading *reading, const pt_node *node, const void *object);

/* Memory of which each node has one copy, however many ranks it runs. */
#pragma once

#include "core/team/team.h"

typedef struct {
    char *data;
    bool shared; /* false if this node's ranks are kept apart, as by containers, and so have a copy each */
} pt_node_memory;

/* Collective. It is not zeroed, and its data is NULL on a rank that fails. */
pt_node_memory pt_node_memory_create(const pt_team *team, size_t bytes, pt_error *err);

/* Collective. Each rank has filled its share of `count` elements (see pt_share_start), and can then read them all. */
pt_status pt_node_memory_gather(pt_node_memory memory, const pt_team *team, int64_t count, size_t element_bytes,
                                pt_error *err);

/* Not collective. */
void pt_node_memory_free(void *data);

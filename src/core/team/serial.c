/* A team of one, which already has all that it could be told. */
#include "core/team/team.h"

static void broadcast(const pt_team *team, int root, void *data, size_t bytes) {
    (void)team, (void)root, (void)data, (void)bytes;
}

static void reduce(const pt_team *team, void *data, int count, pt_type type, pt_reduction reduction) {
    (void)team, (void)data, (void)count, (void)type, (void)reduction;
}

static void merge(const pt_team *team, void *data, int count, size_t element_bytes, pt_merge_fn *function) {
    (void)team, (void)data, (void)count, (void)element_bytes, (void)function;
}

static bool least_asleep(const pt_team *team, int *number, double patience_s) {
    (void)team, (void)number, (void)patience_s;
    return true;
}

static const pt_team_ops ops = {broadcast, reduce, merge, least_asleep};

const pt_team pt_serial_team = {.ops = &ops, .size = 1, .node = &pt_serial_team};

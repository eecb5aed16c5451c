/* The ranks that share some work, and the few ways in which they talk. Every function here is collective, unless it
 * says so. */
#pragma once

#include "core/base/array.h"

/* No result may depend on the order of the ranks, so PT_SUM is for whole numbers. */
typedef enum { PT_SUM, PT_MIN, PT_MAX, PT_OR, PT_AND } pt_reduction;

/* Merges one element into another. The order of the merges must not matter. */
typedef void pt_merge_fn(const void *from, void *to, size_t element_bytes);

typedef struct pt_team pt_team;

/* All are in place, and get at most a few MiB at a time. */
typedef struct {
    void (*broadcast)(const pt_team *team, int root, void *data, size_t bytes);
    void (*reduce)(const pt_team *team, void *data, int count, pt_type type, pt_reduction reduction);
    void (*merge)(const pt_team *team, void *data, int count, size_t element_bytes, pt_merge_fn *merge);
    /* The least of a number, waited for asleep. False if the others have not come within `patience_s`. */
    bool (*least_asleep)(const pt_team *team, int *number, double patience_s);
} pt_team_ops;

struct pt_team {
    const pt_team_ops *ops;
    int rank, size;
    const pt_team *node; /* the ranks that share this machine */
};

extern const pt_team pt_serial_team; /* one rank, and no MPI */

/* Not collective, but the same on every rank. */
static inline bool pt_spans_nodes(const pt_team *team) { return team->node->size < team->size; }

/* Every rank leaves with the error of the lowest failing rank, or all with PT_OK. Call it before any other
 * collective call that a failed rank would skip. */
pt_status pt_agree(const pt_team *team, pt_error *err);

/* The same for a long wait: MPI's own waits spin, and would take a core from a thread that computes. A rank that has
 * failed waits for only `patience_s`, and returns false if the others have not come. */
bool pt_agree_asleep(const pt_team *team, double patience_s, pt_error *err);

/* PT_TRY for a step that may fail on some ranks only. */
#define PT_TRY_TOGETHER(team, step)                                                                                    \
    do {                                                                                                               \
        (void)(step);                                                                                                  \
        PT_TRY(pt_agree(team, err));                                                                                   \
    } while (0)

void pt_team_broadcast(const pt_team *team, int root, void *data, size_t bytes);
void pt_team_reduce(const pt_team *team, void *data, int64_t count, pt_type type, pt_reduction reduction);
void pt_team_merge(const pt_team *team, void *data, int64_t count, size_t element_bytes, pt_merge_fn *merge);
bool pt_team_any(const pt_team *team, bool mine);

/* Each rank has filled its share of `count` elements (see pt_share_start) and leaves with all of them. */
void pt_team_gather_shares(const pt_team *team, void *data, int64_t count, size_t element_bytes);

/* The ranks of a job, and the few ways in which they talk. Every function here is collective, unless it says so. */
#pragma once

#include "core/base/error.h"

#include <mpi.h>
#include <stdbool.h>

typedef struct {
    MPI_Comm comm;
    int rank, size;
    MPI_Comm node; /* the ranks that share this machine */
    int node_rank, node_size;
} pt_team;

/* Works on a duplicate of `comm`, so that the caller's messages never meet ours. */
pt_team pt_team_create(MPI_Comm comm);
void pt_team_destroy(pt_team *team);

/* Not collective, but the same on every rank. */
static inline bool pt_spans_nodes(const pt_team *team) { return team->node_size < team->size; }

/* Every rank leaves with the error of the lowest failing rank, or all with PT_OK. Call it before any other
 * collective call that a failed rank would skip. */
pt_status pt_agree(const pt_team *team, pt_error *err);

/* Not collective. MPI_Wait(), but asleep: MPI's own waits spin, and would take a core from a thread that computes. */
void pt_await(MPI_Request *request);

/* These take sizes past MPI's `int` counts. */
void pt_broadcast(const pt_team *team, int root, void *data, size_t bytes);

/* In place, on every rank. Use only operations whose result does not depend on their order: MPI_MAX, MPI_BOR, or
 * MPI_SUM of integers. */
void pt_combine_all(const pt_team *team, void *data, int64_t count, MPI_Datatype type, MPI_Op operation);

/* Each rank has filled its share of `count` elements (see pt_share_start) and leaves with all of them. */
void pt_gather_shares(const pt_team *team, void *data, int64_t count, size_t element_bytes);

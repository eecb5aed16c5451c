/* A team of MPI ranks. Only the batch program links this. */
#pragma once

#include "core/team/team.h"

#include <mpi.h>

typedef struct {
    pt_team team;
    MPI_Comm comm;
} pt_mpi_ranks;

typedef struct {
    pt_mpi_ranks all, node;
} pt_mpi_team;

/* Collective. Works on a duplicate of `comm`, so that the caller's messages never meet ours. `room` must not move. */
const pt_team *pt_mpi_team_create(MPI_Comm comm, pt_mpi_team *room);
void pt_mpi_team_destroy(pt_mpi_team *room);

static inline MPI_Comm pt_mpi_comm(const pt_team *team) { return ((const pt_mpi_ranks *)team)->comm; }

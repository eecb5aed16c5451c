/* The ranks of a job, and the few ways in which they talk. */
#include "core/team/team.h"

#include "core/base/sizes.h"

#include <limits.h>
#include <time.h>

enum { MESSAGE_BYTES = 64 << 20 }; /* also bounds the temporary buffers that MPI allocates */

pt_team pt_team_create(MPI_Comm comm) {
    pt_team team;
    MPI_Comm_dup(comm, &team.comm);
    MPI_Comm_set_errhandler(team.comm, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(team.comm, &team.rank);
    MPI_Comm_size(team.comm, &team.size);
    MPI_Comm_split_type(team.comm, MPI_COMM_TYPE_SHARED, team.rank, MPI_INFO_NULL, &team.node);
    MPI_Comm_rank(team.node, &team.node_rank);
    MPI_Comm_size(team.node, &team.node_size);
    return team;
}

void pt_team_destroy(pt_team *team) {
    MPI_Comm_free(&team->node);
    MPI_Comm_free(&team->comm);
}

pt_status pt_agree(const pt_team *team, pt_error *err) {
    int first = err->status ? team->rank : INT_MAX;
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, team->comm);
    if (first != INT_MAX) MPI_Bcast(err, sizeof *err, MPI_BYTE, first, team->comm);
    return err->status;
}

void pt_await(MPI_Request *request) {
    enum { POLLS_A_NAP = 64, NAP_NS = 100000 };
    for (int64_t poll = 1;; poll++) {
        int done;
        MPI_Test(request, &done, MPI_STATUS_IGNORE);
        if (done) return;
        if (poll % POLLS_A_NAP == 0) nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
    }
}

void pt_broadcast(const pt_team *team, int root, void *data, size_t bytes) {
    for (size_t sent = 0; sent < bytes; sent += MESSAGE_BYTES)
        MPI_Bcast((char *)data + sent, (int)pt_min(MESSAGE_BYTES, bytes - sent), MPI_BYTE, root, team->comm);
}

void pt_combine_all(const pt_team *team, void *data, int64_t count, MPI_Datatype type, MPI_Op operation) {
    int element_bytes;
    MPI_Type_size(type, &element_bytes);
    const int64_t step = pt_max(1, MESSAGE_BYTES / element_bytes);
    for (int64_t first = 0; first < count; first += step)
        MPI_Allreduce(MPI_IN_PLACE, (char *)data + first * element_bytes, (int)pt_min(step, count - first), type,
                      operation, team->comm);
}

void pt_gather_shares(const pt_team *team, void *data, int64_t count, size_t element_bytes) {
    for (int rank = 0; rank < team->size; rank++) {
        const int64_t first = pt_share_start(count, rank, team->size);
        const int64_t end = pt_share_start(count, rank + 1, team->size);
        pt_broadcast(team, rank, (char *)data + first * element_bytes, (end - first) * element_bytes);
    }
}

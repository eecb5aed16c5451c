/* A team of MPI ranks. */
#include "core/team/mpi.h"

#include "core/base/clock.h"
#include "core/base/sizes.h"

static void broadcast(const pt_team *team, int root, void *data, size_t bytes) {
    MPI_Bcast(data, (int)bytes, MPI_BYTE, root, pt_mpi_comm(team));
}

static void reduce(const pt_team *team, void *data, int count, pt_type type, pt_reduction reduction) {
    const MPI_Datatype types[] = {[PT_UINT8] = MPI_UINT8_T,   [PT_INT32] = MPI_INT32_T, [PT_INT64] = MPI_INT64_T,
                                  [PT_UINT64] = MPI_UINT64_T, [PT_FLOAT32] = MPI_FLOAT, [PT_FLOAT64] = MPI_DOUBLE};
    const MPI_Op operations[] = {
        [PT_SUM] = MPI_SUM, [PT_MIN] = MPI_MIN, [PT_MAX] = MPI_MAX, [PT_OR] = MPI_BOR, [PT_AND] = MPI_BAND};
    MPI_Allreduce(MPI_IN_PLACE, data, count, types[type], operations[reduction], pt_mpi_comm(team));
}

static _Thread_local pt_merge_fn *merging; /* MPI passes its operations no argument of ours */

static void merge_each(void *from, void *to, int *count, MPI_Datatype *type) {
    MPI_Count bytes;
    MPI_Type_size_x(*type, &bytes);
    for (int64_t i = 0; i < *count; i++) merging((const char *)from + i * bytes, (char *)to + i * bytes, bytes);
}

static void merge(const pt_team *team, void *data, int count, size_t element_bytes, pt_merge_fn *function) {
    MPI_Datatype type;
    MPI_Op operation;
    MPI_Type_contiguous((int)element_bytes, MPI_BYTE, &type);
    MPI_Type_commit(&type);
    MPI_Op_create(merge_each, true, &operation);
    merging = function;
    MPI_Allreduce(MPI_IN_PLACE, data, count, type, operation, pt_mpi_comm(team));
    MPI_Op_free(&operation);
    MPI_Type_free(&type);
}

/* Naps grow with the wait, so that a long one takes little from the threads that compute, and a short one ends soon. */
static bool least_asleep(const pt_team *team, int *number, double patience_s) {
    enum { POLLS_A_NAP = 64, WAIT_OVER_NAP = 32, SHORTEST_NAP_NS = 100000, LONGEST_NAP_NS = 2000000 };
    const double start_s = pt_now_s();
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, number, 1, MPI_INT, MPI_MIN, pt_mpi_comm(team), &request);
    for (int64_t poll = 1;; poll++) {
        int done;
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        if (done) return true;
        if (poll % POLLS_A_NAP) continue;
        const double waited_s = pt_now_s() - start_s;
        if (waited_s > patience_s) return false;
        const int64_t nap_ns = pt_min(SHORTEST_NAP_NS + (int64_t)(1e9 * waited_s / WAIT_OVER_NAP), LONGEST_NAP_NS);
        nanosleep(&(struct timespec){.tv_nsec = nap_ns}, NULL);
    }
}

static const pt_team_ops ops = {broadcast, reduce, merge, least_asleep};

static void describe(pt_mpi_ranks *ranks, const pt_team *node) {
    ranks->team = (pt_team){.ops = &ops, .node = node};
    MPI_Comm_rank(ranks->comm, &ranks->team.rank);
    MPI_Comm_size(ranks->comm, &ranks->team.size);
}

const pt_team *pt_mpi_team_create(MPI_Comm comm, pt_mpi_team *room) {
    MPI_Comm_dup(comm, &room->all.comm);
    MPI_Comm_set_errhandler(room->all.comm, MPI_ERRORS_ARE_FATAL);
    describe(&room->all, &room->node.team);
    MPI_Comm_split_type(room->all.comm, MPI_COMM_TYPE_SHARED, room->all.team.rank, MPI_INFO_NULL, &room->node.comm);
    describe(&room->node, &room->node.team);
    return &room->all.team;
}

void pt_mpi_team_destroy(pt_mpi_team *room) {
    MPI_Comm_free(&room->node.comm);
    MPI_Comm_free(&room->all.comm);
}

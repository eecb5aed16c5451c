/* Memory that a node's ranks share. It is a System V segment: unlike a file in /dev/shm, that is not limited by a
 * container's small mount, and no kill leaves it behind. Unlike an MPI window, one rank can let go of it alone. */
#include "batch/readers/node_memory.h"

#include "core/base/memory.h"
#include "core/base/sizes.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/shm.h>

/* In another namespace the same number may name another segment, so this one starts with a random token. */
typedef struct {
    int number;
    uint64_t token;
} segment;

static char *attach(int number) {
    void *data = shmat(number, NULL, 0);
    return data == (void *)-1 ? NULL : data;
}

static char *create_segment(size_t bytes, segment *s) {
    s->number = shmget(IPC_PRIVATE, pt_max(bytes, sizeof s->token), 0600);
    char *data = attach(s->number);
    shmctl(s->number, IPC_RMID, NULL); /* Linux lets others attach until the last has let go */
    if (data && !getentropy(&s->token, sizeof s->token)) memcpy(data, &s->token, sizeof s->token);
    return data;
}

/* Collective on the node. NULL unless every rank has it. */
static char *share(const pt_team *node, size_t bytes) {
    segment s = {0};
    char *data = node->rank == 0 ? create_segment(bytes, &s) : NULL;
    pt_team_broadcast(node, 0, &s, sizeof s);
    if (node->rank != 0) data = attach(s.number);
    if (!pt_team_any(node, !data || !s.token || memcmp(data, &s.token, sizeof s.token) != 0)) {
        madvise(data, bytes, MADV_HUGEPAGE);
        return data;
    }
    if (data) shmdt(data);
    return NULL;
}

pt_node_memory pt_node_memory_create(const pt_team *team, size_t bytes, pt_error *err) {
    char *data = team->node->size > 1 ? share(team->node, bytes) : NULL;
    return (pt_node_memory){data ? data : pt_alloc_buffer(bytes, err), data != NULL};
}

void pt_node_memory_free(void *data) {
    if (data && shmdt(data)) free(data);
}

/* Every rank takes part in every broadcast, but a node's first rank alone keeps the shares of other nodes. */
static void exchange(pt_node_memory memory, const pt_team *team, const uint8_t *is_here, int64_t count,
                     size_t element_bytes, char *spare, size_t spare_bytes) {
    for (int root = 0; root < team->size; root++) {
        const bool keeps = root == team->rank || !memory.shared || (team->node->rank == 0 && !is_here[root]);
        const size_t end = pt_share_start(count, root + 1, team->size) * element_bytes;
        for (size_t at = pt_share_start(count, root, team->size) * element_bytes; at < end; at += spare_bytes)
            pt_team_broadcast(team, root, keeps ? memory.data + at : spare, pt_min(spare_bytes, end - at));
    }
}

pt_status pt_node_memory_gather(pt_node_memory memory, const pt_team *team, int64_t count, size_t element_bytes,
                                pt_error *err) {
    enum { SPARE_BYTES = 4 << 20 };
    char *spare = pt_alloc_buffer(SPARE_BYTES, err);
    uint8_t *is_here = pt_alloc(team->size, sizeof *is_here, err);
    atomic_thread_fence(memory_order_seq_cst);
    if (!pt_agree(team, err) && is_here && (pt_spans_nodes(team) || !memory.shared)) {
        is_here[team->rank] = true;
        pt_team_reduce(team->node, is_here, team->size, PT_UINT8, PT_OR);
        exchange(memory, team, is_here, count, element_bytes, spare, SPARE_BYTES);
        atomic_thread_fence(memory_order_seq_cst);
        pt_agree(team->node, err); /* waits for the first rank's last bytes */
    }
    free(spare);
    free(is_here);
    return err->status;
}

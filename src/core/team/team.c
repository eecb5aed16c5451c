/* The ways in which ranks talk, whatever carries their messages. */
#include "core/team/team.h"

#include "core/base/sizes.h"

#include <limits.h>
#include <math.h>

enum { MESSAGE_BYTES = 4 << 20 }; /* which bounds the temporary buffers that MPI allocates */

static void share_error(const pt_team *team, int first_failed, pt_error *err) {
    if (first_failed != INT_MAX) pt_team_broadcast(team, first_failed, err, sizeof *err);
}

pt_status pt_agree(const pt_team *team, pt_error *err) {
    int first_failed = err->status ? team->rank : INT_MAX;
    pt_team_reduce(team, &first_failed, 1, PT_INT32, PT_MIN);
    share_error(team, first_failed, err);
    return err->status;
}

bool pt_agree_asleep(const pt_team *team, double patience_s, pt_error *err) {
    int first_failed = err->status ? team->rank : INT_MAX;
    if (!team->ops->least_asleep(team, &first_failed, err->status ? patience_s : INFINITY)) return false;
    share_error(team, first_failed, err);
    return true;
}

void pt_team_broadcast(const pt_team *team, int root, void *data, size_t bytes) {
    for (size_t sent = 0; sent < bytes; sent += MESSAGE_BYTES)
        team->ops->broadcast(team, root, (char *)data + sent, pt_min(MESSAGE_BYTES, bytes - sent));
}

void pt_team_reduce(const pt_team *team, void *data, int64_t count, pt_type type, pt_reduction reduction) {
    const int64_t element_bytes = pt_type_bytes(type), step = MESSAGE_BYTES / element_bytes;
    for (int64_t first = 0; first < count; first += step)
        team->ops->reduce(team, (char *)data + first * element_bytes, pt_min(step, count - first), type, reduction);
}

void pt_team_merge(const pt_team *team, void *data, int64_t count, size_t element_bytes, pt_merge_fn *merge) {
    const int64_t step = pt_max(1, MESSAGE_BYTES / element_bytes);
    for (int64_t first = 0; first < count; first += step)
        team->ops->merge(team, (char *)data + first * element_bytes, pt_min(step, count - first), element_bytes, merge);
}

bool pt_team_any(const pt_team *team, bool mine) {
    uint8_t any = mine;
    pt_team_reduce(team, &any, 1, PT_UINT8, PT_OR);
    return any;
}

void pt_team_gather_shares(const pt_team *team, void *data, int64_t count, size_t element_bytes) {
    for (int rank = 0; rank < team->size; rank++) {
        const int64_t first = pt_share_start(count, rank, team->size);
        const int64_t end = pt_share_start(count, rank + 1, team->size);
        pt_team_broadcast(team, rank, (char *)data + first * element_bytes, (end - first) * element_bytes);
    }
}

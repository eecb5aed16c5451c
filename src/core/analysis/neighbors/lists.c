/* A shortlist for each row of a matrix, to which all ranks add. */
#include "core/analysis/neighbors/lists.h"

#include "core/base/memory.h"

#include <math.h>

pt_status pt_lists_create(pt_lists *lists, pt_error *err) {
    lists->entries = pt_alloc_buffer(pt_lists_bytes(lists), err);
    if (!lists->entries) return PT_ENOMEM;
    pt_shortlist_fill(lists->entries, lists->rows * lists->length, (pt_neighbor){INFINITY, PT_NO_ITEM});
    return PT_OK;
}

bool pt_lists_bind(pt_lists *lists, pt_checkpoint *checkpoint) {
    return pt_checkpoint_bind(checkpoint, "lists", PT_UINT64, lists->entries, pt_lists_bytes(lists) / sizeof(uint64_t));
}

void pt_lists_merge(pt_lists *lists, const pt_team *team) {
    pt_team_merge(team, lists->entries, lists->rows, lists->length * sizeof(pt_neighbor), pt_shortlist_merge);
}

void pt_lists_split(pt_lists *lists, const pt_team *team) {
    for (int64_t row = 0; team->rank > 0 && row < lists->rows; row++) {
        pt_neighbor *list = pt_lists_row(lists, row);
        pt_shortlist_fill(list, lists->length, pt_neighbor_behind(list[0]));
    }
}

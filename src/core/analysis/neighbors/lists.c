/* A shortlist for each row of a matrix, to which all ranks add. */
#include "core/analysis/neighbors/lists.h"

#include "core/base/memory.h"

#include <math.h>
#include <string.h>

enum { ENTRY_WORDS = sizeof(pt_neighbor) / sizeof(uint64_t) };

pt_status pt_lists_create(pt_lists *lists, const pt_datasets *records, const char *path, pt_error *err) {
    lists->entries = pt_alloc_buffer(pt_lists_bytes(lists), err);
    if (!lists->entries) return PT_ENOMEM;
    const void *saved = pt_datasets_data(records, path, PT_UINT64, lists->rows * lists->length * ENTRY_WORDS);
    if (saved)
        memcpy(lists->entries, saved, pt_lists_bytes(lists));
    else
        pt_shortlist_fill(lists->entries, lists->rows * lists->length, (pt_neighbor){INFINITY, PT_NO_ITEM});
    return PT_OK;
}

pt_status pt_lists_put(const pt_lists *lists, pt_datasets *records, const char *path, pt_error *err) {
    return pt_datasets_put(records, path,
                           pt_matrix_of(PT_UINT64, lists->rows, lists->length * ENTRY_WORDS, lists->entries), err);
}

/* An MPI reduction, whose element is one list. */
static void offer_all(void *from, void *to, int *rows, MPI_Datatype *list_type) {
    MPI_Count list_bytes;
    MPI_Type_size_x(*list_type, &list_bytes);
    const int64_t length = list_bytes / (int64_t)sizeof(pt_neighbor);
    for (int64_t first = 0; first < *rows * length; first += length)
        for (int64_t i = first; i < first + length; i++)
            pt_shortlist_offer((pt_neighbor *)to + first, length, ((const pt_neighbor *)from)[i]);
}

void pt_lists_merge(pt_lists *lists, const pt_team *team) {
    MPI_Datatype list_type;
    MPI_Op nearest;
    MPI_Type_contiguous((int)(lists->length * ENTRY_WORDS), MPI_UINT64_T, &list_type);
    MPI_Type_commit(&list_type);
    MPI_Op_create(offer_all, true, &nearest);
    pt_combine_all(team, lists->entries, lists->rows, list_type, nearest);
    MPI_Op_free(&nearest);
    MPI_Type_free(&list_type);
}

void pt_lists_split(pt_lists *lists, const pt_team *team) {
    for (int64_t row = 0; team->rank > 0 && row < lists->rows; row++) {
        pt_neighbor *list = pt_lists_row(lists, row);
        pt_shortlist_fill(list, lists->length, pt_neighbor_behind(list[0]));
    }
}

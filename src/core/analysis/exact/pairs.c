/* The pairs of a pass that lie within a cutoff. */
#include "core/analysis/exact/pairs.h"

#include "core/base/memory.h"

#include <stdlib.h>
#include <string.h>

void pt_pairs_free(pt_pairs *pairs) {
    free(pairs->list);
    pairs->list = NULL;
    pairs->count = pairs->capacity = pairs->shared = 0;
}

/* False if the list has overflowed, or memory has run out. */
static bool make_room(pt_pairs *pairs, int64_t count, pt_error *err) {
    pairs->overflowed |= count > pairs->most;
    if (pairs->overflowed) pt_pairs_free(pairs);
    return !pairs->overflowed && !pt_grow(&pairs->list, &pairs->capacity, count + 1, sizeof(pt_pair), err);
}

typedef struct {
    pt_pairs *pairs;
    const pt_selector *selector;
} listing;

static pt_status list_candidates(void *self, pt_candidates found, pt_error *err) {
    const listing *l = self;
    pt_pairs *pairs = l->pairs;
    if (pairs->overflowed ||
        pt_candidates_refine(l->selector, found, pt_fast_at_least(l->selector->pairing.metric, pairs->cutoff), err))
        return err->status;
    const pt_tile_place at = found.tile->place;
    for (const pt_candidate *entry = found.entries; entry < found.entries + found.count; entry++) {
        if (entry->value >= pairs->cutoff || (at.diagonal && entry->row >= entry->column)) continue;
        if (!make_room(pairs, (int64_t)pairs->count + 1, err)) break;
        pairs->list[pairs->count++] =
            (pt_pair){(int32_t)(at.row_first + entry->row), (int32_t)(at.column_first + entry->column)};
    }
    return err->status;
}

pt_status pt_pairs_add_tile(pt_pairs *pairs, pt_selector *selector, const pt_tile *tile, pt_error *err) {
    if (pairs->overflowed) return PT_OK;
    const pt_band band = {.low = 0, .high = pt_fast_at_most(selector->pairing.metric, pairs->cutoff)};
    return pt_select_candidates(selector, tile, band, list_candidates, &(listing){pairs, selector}, err);
}

pt_status pt_pairs_share(pt_pairs *pairs, const pt_team *team, pt_error *err) {
    const int64_t mine = (int64_t)(pairs->count - pairs->shared);
    int64_t sums[] = {mine, pairs->overflowed};
    pt_team_reduce(team, sums, PT_COUNT_OF(sums), PT_INT64, PT_SUM);
    pairs->overflowed = sums[1] > 0;
    const size_t total = pairs->shared + sums[0];
    const bool room = make_room(pairs, (int64_t)total, err);
    if (pt_agree(team, err) || !room) return err->status;

    /* This rank's pairs wait at the end, which the ranks before it do not reach. */
    const pt_pair *waiting = memmove(pairs->list + total - mine, pairs->list + pairs->shared, mine * sizeof(pt_pair));
    for (int rank = 0; rank < team->size; rank++) {
        int64_t count = mine;
        pt_team_broadcast(team, rank, &count, sizeof count);
        if (rank == team->rank) memmove(pairs->list + pairs->shared, waiting, mine * sizeof(pt_pair));
        pt_team_broadcast(team, rank, pairs->list + pairs->shared, count * sizeof(pt_pair));
        pairs->shared += count;
    }
    pairs->count = total;
    return PT_OK;
}

pt_status pt_pairs_to_rows(const pt_pairs *pairs, int64_t rows, pt_sparse_rows *sparse, pt_error *err) {
    int64_t *starts = sparse->starts = pt_alloc(rows + 1, sizeof *starts, err);
    int64_t *columns = sparse->columns = pt_alloc(pairs->count * (1 + pairs->symmetric), sizeof *columns, err);
    if (!starts || !columns) return PT_ENOMEM;
    for (size_t i = 0; i < pairs->count; i++) {
        starts[pairs->list[i].row]++;
        if (pairs->symmetric) starts[pairs->list[i].column]++;
    }
    /* Each row is filled from its end, which leaves its start. */
    for (int64_t row = 0; row < rows; row++) starts[row + 1] += starts[row];
    for (size_t i = 0; i < pairs->count; i++) {
        const pt_pair pair = pairs->list[i];
        columns[--starts[pair.row]] = pair.column;
        if (pairs->symmetric) columns[--starts[pair.column]] = pair.row;
    }
    return PT_OK;
}

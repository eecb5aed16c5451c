/* Channels that are held as sparse rows. Every rank holds all of their values, in memory. */
#include "batch/readers/feature_sparse.h"

#include "batch/console/console.h"
#include "batch/readers/tables/bins.h"
#include "core/base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum {
    DENSE_ONE_IN = 16, /* from about this share of values, the dense methods are faster */
    NARROW_BINS = 64,  /* and for so few bins, whatever the share */
    FEW_ADDED_BINS = 1 << 14,
    ROWS_WORTH_A_THREAD = 256
};

int64_t pt_stack_nonzeros(const pt_stack *stack) {
    int64_t count = 0;
    PT_EACH_TABLE (table, stack, 1)
        count += pt_table_is_sparse(table) ? pt_min(table->survey.nonzeros, table->survey.rows * table->width)
                                           : table->survey.rows * table->width;
    return count;
}

bool pt_is_far_wider(int64_t width, int64_t trained_bins) {
    return width > pt_min(FEW_ADDED_BINS + DENSE_ONE_IN * trained_bins, PT_MAX_WIDTH);
}

/* The training files decide, so that test files change no bit of what is learnt, unless those add very many bins. */
bool pt_prefers_sparse(const pt_stack stacks[PT_SET_COUNT]) {
    double nonzeros = 0, values = 0;
    PT_EACH_TABLE (table, stacks, 1) {
        if (!pt_table_is_sparse(table)) return false;
        const int64_t columns =
            table->format == PT_FORMAT_LIBSVM ? table->training_columns.count : table->survey.columns;
        nonzeros += (double)table->survey.nonzeros;
        values += (double)table->survey.rows * (double)columns;
    }
    const int64_t bins = stacks->tables->training_bins.count;
    return pt_is_far_wider(stacks->width, bins) || (bins > NARROW_BINS && DENSE_ONE_IN * nonzeros < values);
}

/* ---- Loading ---- */

/* What one thread has read. */
typedef struct {
    int64_t first, end; /* among the set's rows */
    int64_t count;
    int32_t *indices;
    void *values;
    size_t index_capacity, value_capacity;
    pt_error failure;
} piece;

static pt_status append_row(piece *p, const pt_entries *bins, pt_type precision, int64_t *length, pt_error *err) {
    PT_TRY(pt_grow(&p->indices, &p->index_capacity, p->count + bins->count, sizeof *p->indices, err));
    PT_TRY(pt_grow(&p->values, &p->value_capacity, p->count + bins->count, pt_real_bytes(precision), err));
    for (int64_t k = 0; k < bins->count; k++) {
        p->indices[p->count + k] = (int32_t)bins->at[k].index;
        pt_real_set(precision, p->values, p->count + k, bins->at[k].value);
    }
    p->count += *length = bins->count;
    return PT_OK;
}

static void read_piece(piece *p, pt_source_rows rows, pt_type precision, int64_t *lengths) {
    int64_t row = p->first, table_start = -rows.first;
    for (const pt_table *table = rows.stack->tables; row < p->end && !p->failure.status;
         table_start += table++->survey.rows) {
        pt_cursor cursor = {.table = table};
        for (; row < pt_min(p->end, table_start + table->survey.rows) && !p->failure.status; row++) {
            const pt_entries *bins =
                pt_bins_read_sparse(&cursor, row - table_start, rows.channel, precision, &p->failure);
            if (bins) append_row(p, bins, precision, &lengths[row], &p->failure);
            if (pt_console.stop_requested)
                pt_error_set(&p->failure, PT_STOPPED, "stopped while reading; run the job again to resume it");
        }
        pt_cursor_close(&cursor);
    }
}

/* Collective. Gives every rank every row. */
static pt_status join_pieces(pt_sparse_set *set, int64_t count, int64_t *lengths, piece *pieces, int piece_count,
                             const pt_team *team, pt_error *err) {
    pt_team_gather_shares(team, lengths, count, sizeof *lengths);
    int64_t total = 0;
    for (int64_t row = 0; row < count; row++) total += lengths[row];
    PT_TRY_TOGETHER(team, pt_sparse_set_allocate(set, count, total, err));
    for (int64_t row = 0; row < count; row++) set->starts[row + 1] = set->starts[row] + lengths[row];
    const size_t bytes = pt_real_bytes(set->precision);
    for (const piece *p = pieces; p < pieces + piece_count; p++) {
        if (!p->count) continue;
        memcpy(set->indices + set->starts[p->first], p->indices, p->count * sizeof *p->indices);
        memcpy((char *)set->values + set->starts[p->first] * bytes, p->values, p->count * bytes);
    }
    for (int rank = 0; rank < team->size; rank++) {
        const int64_t first = set->starts[pt_share_start(count, rank, team->size)];
        const int64_t share = set->starts[pt_share_start(count, rank + 1, team->size)] - first;
        pt_team_broadcast(team, rank, set->indices + first, share * sizeof *set->indices);
        pt_team_broadcast(team, rank, (char *)set->values + first * bytes, share * bytes);
    }
    pt_sparse_set_finish(set, err);
    return pt_agree(team, err);
}

pt_status pt_sparse_set_load(pt_sparse_set *set, pt_source_rows rows, const pt_team *team, int threads, pt_error *err) {
    const int64_t first = pt_share_start(rows.count, team->rank, team->size);
    const int64_t share = pt_share_start(rows.count, team->rank + 1, team->size) - first;
    int count = (int)pt_max(1, pt_min(threads, share / ROWS_WORTH_A_THREAD));
    PT_EACH_TABLE (table, rows.stack, 1) count = table->compressed ? 1 : count;
    int64_t *lengths = pt_alloc(rows.count, sizeof *lengths, err);
    piece *pieces = pt_alloc(count, sizeof *pieces, err);
    if (!lengths || !pieces) count = 0;
#pragma omp parallel for num_threads(threads) if (count > 1)
    for (int p = 0; p < count; p++) {
        pieces[p].first = first + pt_share_start(share, p, count);
        pieces[p].end = first + pt_share_start(share, p + 1, count);
        read_piece(&pieces[p], rows, set->precision, lengths);
    }
    for (int p = 0; p < count && !err->status; p++) *err = pieces[p].failure;
    if (!pt_agree(team, err) && count) join_pieces(set, rows.count, lengths, pieces, count, team, err);
    for (int p = 0; p < count; p++) free(pieces[p].indices), free(pieces[p].values);
    free(pieces);
    free(lengths);
    return err->status;
}

uint64_t pt_sparse_set_hash(const pt_stack *stack) {
    enum { RUN = 1024 };
    const pt_sparse_set *set = stack->sparse;
    uint64_t hash = XXH3_64bits(set->starts, (set->count + 1) * sizeof *set->starts);
    for (int64_t first = 0; first < set->nonzeros; first += RUN) {
        int32_t bins[RUN];
        const int64_t count = pt_min(RUN, set->nonzeros - first);
        for (int64_t k = 0; k < count; k++)
            bins[k] = (int32_t)(set->indices[first + k] - stack->tables->training_bins.first);
        hash = XXH3_64bits_withSeed(bins, count * sizeof *bins, hash);
    }
    return XXH3_64bits_withSeed(set->values, set->nonzeros * pt_real_bytes(set->precision), hash);
}

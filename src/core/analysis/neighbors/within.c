/* All neighbours within a cutoff, as compressed rows.
 *
 * One pass lists the pairs and counts them. Once the list outgrows the budget it is dropped, and the pass goes on
 * counting, so that the refusal can give the size. Distances are measured last, when the result is known to fit. */
#include "core/analysis/neighbors/within.h"

#include "core/analysis/exact/pairs.h"
#include "core/analysis/exact/totals.h"
#include "core/base/memory.h"
#include "core/base/units.h"
#include "core/engine/resumable.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    pt_search *search;
    pt_session *session;
    pt_checkpoint checkpoint;
    pt_need taken; /* for the lists */
    pt_pairs pairs;
    pt_totals totals;
    double *counts; /* [columns]; an item of a symmetric matrix counts itself */
    pt_sparse_rows result;
    void *distances;
} finder;

static double count_entries(const finder *f) {
    const pt_pass *pass = &f->search->pass;
    double entries = pass->symmetric ? -(double)pass->rows.count : 0;
    for (int64_t column = 0; column < pass->columns.count; column++) entries += f->counts[column];
    return entries;
}

static void take_for_lists(finder *f, double bytes) {
    pt_session_give(f->session, f->taken);
    f->taken.host_bytes = bytes;
    pt_session_take(f->session, f->taken, "the neighbor lists");
}

static pt_status list_tile(void *self, const pt_tile *tile, pt_error *err) {
    finder *f = self;
    PT_TRY(pt_totals_count_within(&f->totals, &f->search->selector, tile, f->pairs.cutoff, err));
    take_for_lists(f, (double)f->pairs.count * sizeof(pt_pair));
    return pt_pairs_add_tile(&f->pairs, &f->search->selector, tile, err);
}

static pt_status merge(void *self, pt_error *err) {
    finder *f = self;
    PT_TRY(pt_totals_flush(&f->totals, f->session->team, 1, f->counts, err));
    PT_TRY(pt_pairs_share(&f->pairs, f->session->team, err));
    pt_checkpoint_bind(&f->checkpoint, "pairs", PT_INT32, f->pairs.list, 2 * (int64_t)f->pairs.count); /* it moves */
    return PT_OK;
}

/* A run that had dropped its list starts over, as this one may have the memory for it. */
static void restore(finder *f) {
    const pt_array pairs = pt_checkpoint_take(&f->checkpoint, "pairs", PT_INT32);
    const int64_t columns = f->search->pass.columns.count;
    pt_checkpoint_bind(&f->checkpoint, "counts", PT_FLOAT64, f->counts, columns);
    f->pairs.list = pairs.data;
    f->pairs.count = f->pairs.capacity = f->pairs.shared = pt_array_count(&pairs) / 2;
    if (pairs.data) return;
    pt_forget_tiles_done(&f->checkpoint);
    for (int64_t column = 0; column < columns; column++) f->counts[column] = 0;
}

static pt_status refuse(const finder *f, pt_error *err) {
    const double entries = count_entries(f);
    return pt_fail(err, PT_ENOMEM,
                   "there are %.0f neighbors within the cutoff of %g, which take %s, but \"memory\" is %s; lower "
                   "\"cutoff\", ask for the \"k\" nearest instead, or raise \"memory\"",
                   entries, f->pairs.cutoff,
                   pt_show_bytes(entries * (double)pt_neighbor_bytes(f->search->problem)).text,
                   pt_show_bytes(f->session->host_pool.budget_bytes).text);
}

static void measure_row(void *self, pt_exact_thread *thread, int64_t row) {
    const finder *f = self;
    const int64_t first = f->result.starts[row], length = f->result.starts[row + 1] - first;
    int64_t *columns = f->result.columns + first;
    pt_neighbor *list = pt_alloc(length, sizeof *list, &thread->failure);
    if (!list) return;
    pt_shortlist_fill(list, length, (pt_neighbor){INFINITY, PT_NO_ITEM});
    for (int64_t i = 0; i < length; i++)
        pt_shortlist_replace(list, length, (pt_neighbor){pt_exact_distance(thread, row, columns[i]), columns[i]});
    pt_shortlist_sort(list, length);
    for (int64_t i = 0; i < length; i++) {
        columns[i] = list[i].item;
        pt_real_set(f->search->problem->precision, f->distances, first + i, list[i].distance);
    }
    free(list);
}

static pt_status measure_rows(finder *f, pt_error *err) {
    const pt_team *team = f->session->team;
    const int64_t rows = f->search->pass.rows.count;
    const size_t real_bytes = pt_real_bytes(f->search->problem->precision);
    pt_pairs_to_rows(&f->pairs, rows, &f->result, err);
    pt_pairs_free(&f->pairs);
    if (!err->status) f->distances = pt_alloc(f->result.starts[rows], real_bytes, err);
    if (pt_agree(team, err) ||
        pt_exact_share_out(&f->search->selector.pairing, "exact distances", rows, measure_row, f, err))
        return err->status;
    for (int rank = 0; rank < team->size; rank++) {
        const int64_t first = f->result.starts[pt_share_start(rows, rank, team->size)];
        const int64_t count = f->result.starts[pt_share_start(rows, rank + 1, team->size)] - first;
        pt_team_broadcast(team, rank, f->result.columns + first, count * sizeof(int64_t));
        pt_team_broadcast(team, rank, (char *)f->distances + first * real_bytes, count * real_bytes);
    }
    return PT_OK;
}

static pt_status find_within(finder *f, pt_error *err) {
    const pt_problem *problem = f->search->problem;
    pt_pass *pass = &f->search->pass;
    restore(f);
    pt_totals_start(&f->totals, pass->columns);
    const pt_sink sink = {.self = f, .reduce = list_tile, .checkpoint = merge};
    PT_TRY(pt_engine_run_resumably(&f->checkpoint, pass, &sink, err));
    PT_TRY(merge(f, err));
    if (f->pairs.overflowed) return refuse(f, err);
    const double entries = count_entries(f);
    if (entries == 0 && pass->columns.count > pass->symmetric) pt_warn_of_small_cutoff(problem, f->pairs.cutoff);
    take_for_lists(f, fmax(entries * (double)pt_neighbor_bytes(problem), 8 * (entries + (double)f->pairs.count)));
    return measure_rows(f, err);
}

pt_status pt_search_within(pt_search *search, pt_error *err) {
    pt_session *session = search->problem->session;
    const int64_t rows = search->pass.rows.count, columns = search->pass.columns.count;
    const size_t pair_bytes = pt_neighbor_bytes(search->problem) * (1 + search->pass.symmetric);
    finder f = {.search = search,
                .session = session,
                .pairs = {.cutoff = search->options.cutoff,
                          .symmetric = search->pass.symmetric,
                          .most = (int64_t)(session->host_pool.budget_bytes / (double)pair_bytes)},
                .counts = pt_alloc(columns, sizeof *f.counts, err)};
    pt_totals_create(&f.totals, session->device, columns, err);
    pt_checkpoint_open(&f.checkpoint, session, "");
    if (!pt_agree(session->team, err) && f.counts) find_within(&f, err);
    pt_checkpoint_close(&f.checkpoint);

    const int64_t entries = err->status || !f.result.starts ? 0 : f.result.starts[rows];
    *search->result = (pt_neighbors){.index = pt_vector_of(PT_INT64, entries, f.result.columns),
                                     .distance = pt_vector_of(search->problem->precision, entries, f.distances),
                                     .indptr = pt_vector_of(PT_INT64, rows + 1, f.result.starts)};
    pt_session_give(session, f.taken);
    pt_pairs_free(&f.pairs);
    pt_totals_free(&f.totals);
    free(f.counts);
    return err->status;
}

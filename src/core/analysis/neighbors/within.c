/* All neighbours within a cutoff, as compressed rows.
 *
 * One pass lists the pairs and counts them. Once the list outgrows the budget it is dropped, and the pass goes on
 * counting, so that the refusal can give the size. Distances are measured last, when the result is known to fit. */
#include "core/analysis/analysis.h"
#include "core/analysis/exact/pairs.h"
#include "core/analysis/exact/totals.h"
#include "core/analysis/neighbors/search.h"
#include "core/base/memory.h"
#include "core/base/units.h"
#include "core/engine/resumable.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    pt_search *search;
    const pt_context *context;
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

static pt_status list_tile(void *self, const pt_tile *tile, pt_error *err) {
    finder *f = self;
    if (pt_totals_count_within(&f->totals, &f->search->selector, tile, f->pairs.cutoff, err)) return err->status;
    return pt_pairs_add_tile(&f->pairs, &f->search->selector, tile, err);
}

static pt_status merge(finder *f, pt_error *err) {
    if (pt_totals_flush(&f->totals, f->context->team, 1, f->counts, err)) return err->status;
    return pt_pairs_share(&f->pairs, f->context->team, err);
}

static pt_status save(void *self, pt_error *err) {
    finder *f = self;
    pt_datasets *records = f->context->records;
    if (merge(f, err)) return err->status;
    pt_datasets_remove(records, pt_search_state(f->search, "pairs").text);
    if (!f->pairs.overflowed)
        pt_datasets_put(records, pt_search_state(f->search, "pairs").text,
                        pt_matrix_of(PT_INT32, (int64_t)f->pairs.count, 2, f->pairs.list), err);
    return pt_datasets_put(records, pt_search_state(f->search, "counts").text,
                           pt_vector_of(PT_FLOAT64, f->search->pass.columns.count, f->counts), err);
}

/* A run that had dropped its list starts over, as this one may have the memory for it. */
static pt_status restore(finder *f, pt_error *err) {
    pt_datasets *records = f->context->records;
    const int64_t columns = f->search->pass.columns.count;
    const double *counts = pt_datasets_data(records, pt_search_state(f->search, "counts").text, PT_FLOAT64, columns);
    const pt_array *pairs = pt_datasets_find(records, pt_search_state(f->search, "pairs").text);
    if (!counts || !pairs || pairs->type != PT_INT32) {
        pt_datasets_remove(records, pt_search_state(f->search, "").text);
        return PT_OK;
    }
    memcpy(f->counts, counts, columns * sizeof *counts);
    pt_array copy;
    if (pt_array_copy(pairs, &copy, err)) return err->status;
    f->pairs.list = copy.data;
    f->pairs.count = f->pairs.capacity = f->pairs.shared = pt_array_count(pairs) / 2;
    return PT_OK;
}

static pt_status refuse(const finder *f, pt_error *err) {
    const pt_context *context = f->context;
    const double entries = count_entries(f);
    return pt_fail(err, PT_ENOMEM,
                   "%s: /%s has %.0f neighbors within the cutoff of %g, which take %s, but \"memory\" is %s; lower "
                   "\"neighbors.cutoff\", ask for the \"k\" nearest instead, or raise \"memory\"",
                   context->job->path, f->search->matrix->name, entries, f->pairs.cutoff,
                   pt_show_bytes(entries * (double)pt_search_entry_bytes(f->search)).text,
                   pt_show_bytes((double)context->memory_bytes).text);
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
        pt_real_set(f->context->job->precision, f->distances, first + i, list[i].distance);
    }
    free(list);
}

static pt_status measure_rows(finder *f, pt_error *err) {
    const pt_team *team = f->context->team;
    const int64_t rows = f->search->pass.rows.count;
    const size_t real_bytes = pt_real_bytes(f->context->job->precision);
    pt_pairs_to_rows(&f->pairs, rows, &f->result, err);
    pt_pairs_free(&f->pairs);
    if (!err->status) f->distances = pt_alloc(f->result.starts[rows], real_bytes, err);
    if (pt_agree(team, err) ||
        pt_exact_share_out(&f->search->selector.pairing, "exact distances", rows, measure_row, f, err))
        return err->status;
    for (int rank = 0; rank < team->size; rank++) {
        const int64_t first = f->result.starts[pt_share_start(rows, rank, team->size)];
        const int64_t count = f->result.starts[pt_share_start(rows, rank + 1, team->size)] - first;
        pt_broadcast(team, rank, f->result.columns + first, count * sizeof(int64_t));
        pt_broadcast(team, rank, (char *)f->distances + first * real_bytes, count * real_bytes);
    }
    return PT_OK;
}

static pt_status record(finder *f, pt_error *err) {
    const int64_t rows = f->search->pass.rows.count;
    pt_search_record(f->search, pt_vector_of(PT_INT64, f->result.starts[rows], NULL), f->result.columns, f->distances,
                     err);
    f->result.columns = f->distances = NULL;
    return pt_datasets_put(f->context->records, pt_search_result(f->search, "indptr").text,
                           pt_vector_of(PT_INT64, rows + 1, f->result.starts), err);
}

pt_status pt_search_within(pt_search *search, pt_error *err) {
    const pt_context *context = search->context;
    const pt_pass *pass = &search->pass;
    const size_t pair_bytes = pt_search_entry_bytes(search) * (1 + pass->symmetric);
    finder f = {.search = search,
                .context = context,
                .pairs = {.cutoff = context->job->neighbors.cutoff,
                          .symmetric = pass->symmetric,
                          .most = (int64_t)(context->memory_bytes / pair_bytes)},
                .counts = pt_alloc(pass->columns.count, sizeof *f.counts, err)};
    if (f.counts && !pt_totals_create(&f.totals, context->device, pass->columns.count, err)) restore(&f, err);
    if (pt_agree(context->team, err)) goto done;

    pt_totals_start(&f.totals, pass->columns);
    const pt_sink sink = {.self = &f, .reduce = list_tile, .checkpoint = save};
    if (pt_run_resumably(context, pt_search_state(search, "").text, *pass, &sink, err) || merge(&f, err)) goto done;
    if (f.pairs.overflowed)
        refuse(&f, err);
    else if (!measure_rows(&f, err))
        record(&f, err);
    if (!err->status && count_entries(&f) == 0 && pass->columns.count > pass->symmetric)
        pt_warn_of_small_cutoff(context->job, "neighbors.cutoff", f.pairs.cutoff);
done:
    pt_pairs_free(&f.pairs);
    pt_totals_free(&f.totals);
    free(f.counts);
    free(f.result.starts);
    free(f.result.columns);
    free(f.distances);
    return err->status;
}

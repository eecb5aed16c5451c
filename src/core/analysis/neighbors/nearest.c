/* The k nearest neighbours of each row, exactly, from tiles that are only nearly right.
 *
 * 1. A pass keeps each row's nearest candidates by the tiles' values, a few more than k, on the device.
 * 2. The host measures them exactly, nearest first, until the error bound rules out the next, and so all that follow.
 * 3. A row whose candidates run out before that (many ties, or a loose bound) is in doubt. A second pass, of those rows
 *    alone, measures every entry that might precede the k-th found so far. */
#include "core/analysis/analysis.h"
#include "core/analysis/neighbors/lists.h"
#include "core/analysis/neighbors/search.h"
#include "core/base/memory.h"
#include "core/base/units.h"
#include "core/engine/resumable.h"

#include <stdlib.h>
#include <string.h>

enum { SPARE_CANDIDATES = 5 };

typedef struct {
    pt_search *search;
    const pt_context *context;
    const pt_metric *metric;
    pt_lists candidates, nearest;
    pt_buffer device_candidates;
    uint8_t *in_doubt; /* [rows] */
    double *row_highs; /* of a tile of the second pass */
} finder;

/* ---- 1. Candidates ---- */

static void upload_candidates(finder *f) {
    pt_device *device = f->context->device;
    pt_lists_split(&f->candidates, f->context->team);
    device->backend->copy(device, f->device_candidates.memory, f->candidates.entries, pt_lists_bytes(&f->candidates));
}

static pt_status merge_candidates(finder *f, pt_error *err) {
    pt_device *device = f->context->device;
    device->backend->copy(device, f->candidates.entries, f->device_candidates.memory, pt_lists_bytes(&f->candidates));
    device->backend->wait(device, err);
    if (!pt_agree(f->context->team, err)) pt_lists_merge(&f->candidates, f->context->team);
    return err->status;
}

static pt_status save_candidates(void *self, pt_error *err) {
    finder *f = self;
    if (merge_candidates(f, err)) return err->status;
    pt_lists_put(&f->candidates, f->context->records, pt_search_state(f->search, "first/lists").text, err);
    upload_candidates(f);
    return err->status;
}

static pt_status keep_candidates(void *self, const pt_tile *tile, pt_error *err) {
    const finder *f = self;
    pt_device *device = f->context->device;
    const pt_distances distances = pt_tile_distances(tile);
    const pt_tile_place at = tile->place;
    pt_neighbor *lists = f->device_candidates.memory;
    const int64_t length = f->candidates.length;
    const pt_select_ops *select = device->backend->select;
    select->keep_nearest(device, &distances,
                         &(pt_shortlists){lists + at.row_first * length, length, .first_item = at.column_first,
                                          .skip_diagonal = at.diagonal});
    if (tile->mirrored)
        select->keep_nearest(
            device, &distances,
            &(pt_shortlists){lists + at.column_first * length, length, .of_columns = true, .first_item = at.row_first});
    return err->status;
}

static pt_status find_candidates(finder *f, pt_error *err) {
    const pt_context *context = f->context;
    if (!pt_lists_create(&f->candidates, context->records, pt_search_state(f->search, "first/lists").text, err))
        pt_buffer_reserve(&f->device_candidates, context->device, pt_lists_bytes(&f->candidates), err);
    if (!pt_agree(context->team, err)) {
        upload_candidates(f);
        const pt_sink sink = {.self = f, .reduce = keep_candidates, .checkpoint = save_candidates};
        if (!pt_run_resumably(context, pt_search_state(f->search, "first/").text, f->search->pass, &sink, err))
            merge_candidates(f, err);
    }
    pt_buffer_release(&f->device_candidates, context->device);
    return err->status;
}

/* ---- 2. Exact distances ---- */

static int64_t choices(const pt_search *search) { return search->pass.columns.count - search->pass.symmetric; }

static void measure_candidates(void *self, pt_exact_thread *thread, int64_t row) {
    const finder *f = self;
    pt_neighbor *candidates = pt_lists_row(&f->candidates, row), *nearest = pt_lists_row(&f->nearest, row);
    pt_shortlist_sort(candidates, f->candidates.length);
    int64_t i = 0;
    for (; i < f->candidates.length && candidates[i].item != PT_NO_ITEM; i++) {
        if (pt_exact_at_least(f->metric, candidates[i].distance) > nearest->distance) return;
        const pt_neighbor measured = {pt_exact_distance(thread, row, candidates[i].item), candidates[i].item};
        pt_shortlist_offer(nearest, f->nearest.length, measured);
    }
    f->in_doubt[row] = i < choices(f->search);
    /* The second pass finds these again. */
    if (f->in_doubt[row]) pt_shortlist_fill(nearest, f->nearest.length, pt_neighbor_behind(nearest[0]));
}

static pt_status refine(finder *f, pt_error *err) {
    const int64_t rows = f->nearest.rows;
    if (pt_exact_share_out(&f->search->selector.pairing, "exact distances", rows, measure_candidates, f, err))
        return err->status;
    pt_gather_shares(f->context->team, f->nearest.entries, rows, f->nearest.length * sizeof(pt_neighbor));
    pt_gather_shares(f->context->team, f->in_doubt, rows, sizeof *f->in_doubt);
    return PT_OK;
}

/* ---- 3. Rows in doubt ---- */

static pt_status offer_catch(void *self, pt_candidates found, pt_error *err) {
    const finder *f = self;
    const pt_tile *tile = found.tile;
    int64_t kept = 0;
    for (const pt_candidate *hit = found.hits; hit < found.hits + found.count; hit++) {
        const int64_t row = pt_view_item(&tile->rows, hit->row);
        const pt_neighbor at_best = {pt_exact_at_least(f->metric, hit->value), tile->columns.first + hit->column};
        const bool itself = f->search->pass.symmetric && at_best.item == row;
        if (!itself && pt_neighbor_precedes(at_best, *pt_lists_row(&f->nearest, row))) found.hits[kept++] = *hit;
    }
    found.count = kept;
    if (pt_candidates_refine(&f->search->selector, found, 0, err)) return err->status;
    for (const pt_candidate *hit = found.hits; hit < found.hits + found.count; hit++)
        pt_shortlist_offer(pt_lists_row(&f->nearest, pt_view_item(&tile->rows, hit->row)), f->nearest.length,
                           (pt_neighbor){hit->value, tile->columns.first + hit->column});
    return PT_OK;
}

static pt_status offer_tile(void *self, const pt_tile *tile, pt_error *err) {
    const finder *f = self;
    /* A row that has its k copies of itself wants nothing from later columns, however many more copies they hold. */
    const pt_neighbor at_best = {0, tile->columns.first};
    for (int64_t i = 0; i < tile->place.rows; i++) {
        const pt_neighbor bar = *pt_lists_row(&f->nearest, pt_view_item(&tile->rows, i));
        f->row_highs[i] = pt_neighbor_precedes(at_best, bar) ? pt_fast_at_most(f->metric, bar.distance) : -1;
    }
    return pt_select_candidates(&f->search->selector, tile, (pt_band){.row_highs = f->row_highs},
                                (pt_catcher){self, offer_catch}, err);
}

static pt_status save_nearest(void *self, pt_error *err) {
    finder *f = self;
    const pt_context *context = f->context;
    pt_lists_merge(&f->nearest, context->team);
    pt_lists_put(&f->nearest, context->records, pt_search_state(f->search, "second/lists").text, err);
    pt_lists_split(&f->nearest, context->team);
    return pt_datasets_put(context->records, pt_search_state(f->search, "second/in_doubt").text,
                           pt_vector_of(PT_UINT8, f->nearest.rows, f->in_doubt), err);
}

static pt_status settle_doubts(finder *f, pt_error *err) {
    const pt_context *context = f->context;
    int64_t count = 0;
    for (int64_t row = 0; row < f->nearest.rows; row++) count += f->in_doubt[row] != 0;
    if (!count) return PT_OK;
    int64_t *rows = pt_alloc(count, sizeof *rows, err);
    f->row_highs = pt_alloc(count, sizeof *f->row_highs, err);
    if (!pt_agree(context->team, err)) {
        for (int64_t row = 0, i = 0; i < count; row++)
            if (f->in_doubt[row]) rows[i++] = row;
        pt_pass pass = pt_metric_pass(f->metric, pt_view_select(f->search->pass.rows, rows, count),
                                      f->search->pass.columns, false);
        pass.label = "near ties";
        pt_engine_choose_tile(context->engine, &pass, context->job->tile);
        /* A few rows are not worth new slabs of all the columns. */
        if (pass.tile_columns > f->search->pass.tile_columns) pass.tile_columns = f->search->pass.tile_columns;
        pt_lists_split(&f->nearest, context->team);
        const pt_sink sink = {.self = f, .reduce = offer_tile, .checkpoint = save_nearest};
        if (!pt_run_resumably(context, pt_search_state(f->search, "second/").text, pass, &sink, err))
            pt_lists_merge(&f->nearest, context->team);
    }
    free(rows);
    return err->status;
}

/* ---- The whole ---- */

static pt_status record(const finder *f, pt_error *err) {
    const int64_t rows = f->nearest.rows, k = f->nearest.length;
    const pt_type precision = f->context->job->precision;
    int64_t *index = pt_alloc(rows * k, sizeof *index, err);
    void *distance = pt_alloc(rows * k, pt_real_bytes(precision), err);
    if (index && distance) {
#pragma omp parallel for num_threads(f->context->device->threads)
        for (int64_t row = 0; row < rows; row++) {
            pt_neighbor *nearest = pt_lists_row(&f->nearest, row);
            pt_shortlist_sort(nearest, k);
            for (int64_t i = 0; i < k; i++) {
                index[row * k + i] = nearest[i].item;
                pt_real_set(precision, distance, row * k + i, nearest[i].distance);
            }
        }
    }
    return pt_search_record(f->search, pt_matrix_of(PT_INT64, rows, k, NULL), index, distance, err);
}

/* The candidates are held twice at any one time, besides the exact lists. */
static pt_status check_memory(const finder *f, pt_error *err) {
    const pt_context *context = f->context;
    const double rows = (double)f->nearest.rows, k = (double)f->nearest.length;
    const double bytes = rows * (2 * (double)f->candidates.length + k) * sizeof(pt_neighbor);
    if (bytes <= (double)context->memory_bytes || bytes <= PT_SMALL_WORK_BYTES) return PT_OK;
    return pt_fail(err, PT_ENOMEM,
                   "%s: %.0f neighbors for each of the %.0f rows of /%s take %s, and %s while they are found, but "
                   "\"memory\" is %s; lower \"neighbors.k\" or raise \"memory\"",
                   context->job->path, k, rows, f->search->matrix->name,
                   pt_show_bytes(rows * k * (double)pt_search_entry_bytes(f->search)).text, pt_show_bytes(bytes).text,
                   pt_show_bytes((double)context->memory_bytes).text);
}

pt_status pt_search_nearest(pt_search *search, pt_error *err) {
    const pt_context *context = search->context;
    const int64_t rows = search->pass.rows.count, k = context->job->neighbors.k;
    finder f = {.search = search,
                .context = context,
                .metric = search->selector.pairing.metric,
                .candidates = {.rows = rows, .length = pt_min(k + k / 8 + SPARE_CANDIDATES, choices(search))},
                .nearest = {.rows = rows, .length = k}};
    f.in_doubt = pt_alloc(rows, sizeof *f.in_doubt, err);
    if (!check_memory(&f, err))
        pt_lists_create(&f.nearest, context->records, pt_search_state(search, "second/lists").text, err);
    if (pt_agree(context->team, err)) goto done;

    const uint8_t *saved =
        pt_datasets_data(context->records, pt_search_state(search, "second/in_doubt").text, PT_UINT8, rows);
    if (saved)
        memcpy(f.in_doubt, saved, rows);
    else if (!find_candidates(&f, err))
        refine(&f, err);
    free(f.candidates.entries);
    if (!err->status && !settle_doubts(&f, err)) record(&f, err);
done:
    free(f.nearest.entries);
    free(f.in_doubt);
    free(f.row_highs);
    return err->status;
}

/* The k nearest neighbours of each row, exactly, from tiles that are only nearly right.
 *
 * 1. A pass keeps each row's nearest candidates by the tiles' values, a few more than k, on the device.
 * 2. The host measures them exactly, nearest first, until the error bound rules out the next, and so all that follow.
 * 3. A row whose candidates run out before that (many ties, or a loose bound) is in doubt. A second pass, of those rows
 *    alone, measures every entry that might precede the k-th found so far.
 *
 * A fast measure's values never exceed the exact distances. These steps ask only how much less than a value the
 * distance can be, so for them that measure has no error at all. */
#include "core/analysis/neighbors/nearest.h"

#include "core/analysis/neighbors/lists.h"
#include "core/base/memory.h"
#include "core/base/units.h"
#include "core/engine/resumable.h"

#include <stdio.h>
#include <stdlib.h>

enum { SPARE_CANDIDATES = 5 };

typedef struct {
    pt_search *search;
    pt_session *session;
    const pt_metric *metric; /* for its error bound */
    pt_lists candidates, nearest;
    pt_buffer on_gpu;  /* the candidates; a CPU works on the host's */
    uint8_t *in_doubt; /* [rows] */
    double *row_highs; /* of a tile of the second pass */
} finder;

/* ---- 1. Candidates ---- */

static void upload_candidates(finder *f) {
    pt_device *device = f->session->device;
    pt_lists_split(&f->candidates, f->session->team);
    if (f->on_gpu.memory) device->backend->copy(device, f->on_gpu.memory, f->candidates.entries, f->on_gpu.bytes);
}

static pt_status merge_candidates(finder *f, pt_error *err) {
    pt_device *device = f->session->device;
    if (f->on_gpu.memory) device->backend->copy(device, f->candidates.entries, f->on_gpu.memory, f->on_gpu.bytes);
    PT_TRY_TOGETHER(f->session->team, device->backend->wait(device, err));
    pt_lists_merge(&f->candidates, f->session->team);
    return PT_OK;
}

static pt_status save_candidates(void *self, pt_error *err) {
    PT_TRY(merge_candidates(self, err));
    upload_candidates(self);
    return PT_OK;
}

static pt_status keep_candidates(void *self, const pt_tile *tile, pt_error *err) {
    const finder *f = self;
    pt_device *device = f->session->device;
    const pt_distances distances = pt_tile_distances(tile);
    const pt_tile_place at = tile->place;
    pt_neighbor *lists = f->on_gpu.memory ? f->on_gpu.memory : f->candidates.entries;
    const int64_t length = f->candidates.length;
    const pt_shortlists of_rows = {lists + at.row_first * length, length, .first_item = at.column_first,
                                   .skip_diagonal = at.diagonal};
    const pt_shortlists of_columns = {tile->mirrored ? lists + at.column_first * length : NULL, length,
                                      .of_columns = true, .first_item = at.row_first};
    if (pt_screen_nearest(&f->search->selector, tile, &of_rows, &of_columns, err)) return err->status;
    device->backend->select->keep_nearest(device, &distances, &of_rows);
    if (tile->mirrored) device->backend->select->keep_nearest(device, &distances, &of_columns);
    return err->status;
}

static pt_status find_candidates(finder *f, pt_error *err) {
    pt_session *session = f->session;
    if (!pt_lists_create(&f->candidates, err) && session->on_gpu)
        pt_buffer_reserve(&f->on_gpu, session->device, pt_lists_bytes(&f->candidates), err);
    if (!pt_agree(session->team, err)) {
        pt_checkpoint checkpoint;
        pt_checkpoint_open(&checkpoint, session, "first/");
        /* Saved candidates may come from the metric's own measure. */
        if (pt_lists_bind(&f->candidates, &checkpoint)) f->metric = &f->search->problem->metric;
        upload_candidates(f);
        f->search->pass.deferred = pt_can_screen(f->search->fast);
        const pt_sink sink = {.self = f, .reduce = keep_candidates, .checkpoint = save_candidates};
        if (!pt_engine_run_resumably(&checkpoint, &f->search->pass, &sink, err)) merge_candidates(f, err);
        pt_checkpoint_close(&checkpoint);
    }
    pt_buffer_release(&f->on_gpu, session->device);
    return err->status;
}

/* ---- 2. Exact distances ---- */

static int64_t choices(const pt_search *search) { return search->pass.columns.count - search->pass.symmetric; }

/* Whether neither this candidate nor any behind it can precede the bar. */
static bool is_ruled_out(const pt_metric *metric, pt_neighbor candidate, pt_neighbor bar) {
    /* Without an absolute error, only a value of 0 can stand for a distance of 0. Those come in the order of their
     * items, so of thousands of copies only the first k are measured. */
    if (metric->absolute_error == 0 && bar.distance == 0) return pt_neighbor_precedes(bar, candidate);
    return pt_exact_at_least(metric, candidate.distance) > bar.distance;
}

static void measure_candidates(void *self, pt_exact_thread *thread, int64_t row) {
    const finder *f = self;
    pt_neighbor *candidates = pt_lists_row(&f->candidates, row), *nearest = pt_lists_row(&f->nearest, row);
    pt_shortlist_sort(candidates, f->candidates.length);
    int64_t i = 0;
    for (; i < f->candidates.length && candidates[i].item != PT_NO_ITEM; i++) {
        if (is_ruled_out(f->metric, candidates[i], *nearest)) return;
        if (i + 1 < f->nearest.length) pt_exact_prefetch(thread, candidates[i + 1].item);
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
    pt_team_gather_shares(f->session->team, f->nearest.entries, rows, f->nearest.length * sizeof(pt_neighbor));
    pt_team_gather_shares(f->session->team, f->in_doubt, rows, sizeof *f->in_doubt);
    return PT_OK;
}

/* ---- 3. Rows in doubt ---- */

static pt_status offer_candidates(void *self, pt_candidates found, pt_error *err) {
    const finder *f = self;
    const pt_tile *tile = found.tile;
    int64_t kept = 0;
    for (const pt_candidate *entry = found.entries; entry < found.entries + found.count; entry++) {
        const int64_t row = pt_view_item(&tile->rows, entry->row);
        const pt_neighbor at_best = {pt_exact_at_least(f->metric, entry->value), tile->columns.first + entry->column};
        const bool itself = f->search->pass.symmetric && at_best.item == row;
        if (!itself && pt_neighbor_precedes(at_best, *pt_lists_row(&f->nearest, row))) found.entries[kept++] = *entry;
    }
    found.count = kept;
    if (pt_candidates_refine(&f->search->selector, found, 0, err)) return err->status;
    for (const pt_candidate *entry = found.entries; entry < found.entries + found.count; entry++)
        pt_shortlist_offer(pt_lists_row(&f->nearest, pt_view_item(&tile->rows, entry->row)), f->nearest.length,
                           (pt_neighbor){entry->value, tile->columns.first + entry->column});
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
    return pt_select_candidates(&f->search->selector, tile, (pt_band){.row_highs = f->row_highs}, offer_candidates,
                                self, err);
}

static pt_status save_nearest(void *self, pt_error *err) {
    finder *f = self;
    pt_lists_merge(&f->nearest, f->session->team);
    pt_lists_split(&f->nearest, f->session->team);
    return err->status;
}

static pt_status settle_doubts(finder *f, pt_checkpoint *checkpoint, pt_error *err) {
    const pt_team *team = f->session->team;
    const pt_pass *first = &f->search->pass;
    int64_t count = 0;
    for (int64_t row = 0; row < f->nearest.rows; row++) count += f->in_doubt[row] != 0;
    if (!count) return PT_OK;
    int64_t *rows = pt_alloc(count, sizeof *rows, err);
    f->row_highs = pt_alloc(count, sizeof *f->row_highs, err);
    if (!pt_agree(team, err)) {
        for (int64_t row = 0, i = 0; i < count; row++)
            if (f->in_doubt[row]) rows[i++] = row;
        pt_pass pass = pt_fast_pass(f->search->problem, f->search->fast, pt_view_select(first->rows, rows, count),
                                    first->columns, false);
        pass.label = "near ties";
        /* A few rows are not worth new slabs of all the columns. */
        pass.tile_columns = pt_min(pass.tile_columns, first->tile_columns);
        pt_lists_split(&f->nearest, team);
        const pt_sink sink = {.self = f, .reduce = offer_tile, .checkpoint = save_nearest};
        if (!pt_engine_run_resumably(checkpoint, &pass, &sink, err)) pt_lists_merge(&f->nearest, team);
    }
    free(rows);
    return err->status;
}

/* ---- The whole ---- */

static pt_status fill_result(const finder *f, pt_neighbors *result, pt_error *err) {
    const int64_t rows = f->nearest.rows, k = f->nearest.length;
    result->index = pt_array_create(PT_INT64, rows, k, err);
    result->distance = pt_array_create(f->search->problem->precision, rows, k, err);
    if (err->status) return err->status;
#pragma omp parallel for num_threads(f->session->device->threads) if (rows * k > 1 << 14)
    for (int64_t row = 0; row < rows; row++) {
        pt_neighbor *nearest = pt_lists_row(&f->nearest, row);
        pt_shortlist_sort(nearest, k);
        for (int64_t i = 0; i < k; i++) {
            ((int64_t *)result->index.data)[row * k + i] = nearest[i].item;
            pt_real_set(result->distance.type, result->distance.data, row * k + i, nearest[i].distance);
        }
    }
    return PT_OK;
}

static int64_t count_candidates(int64_t k, int64_t choices) { return pt_min(k + k / 8 + SPARE_CANDIDATES, choices); }

/* The exact lists are held beside the candidates, and later beside the result, which is smaller than those. */
pt_status pt_nearest_plan(const pt_problem *problem, int64_t rows, int64_t choices, int64_t k, pt_footprint *footprint,
                          pt_error *err) {
    const double candidate_bytes = (double)rows * (double)count_candidates(k, choices) * sizeof(pt_neighbor);
    const double bytes = candidate_bytes + (double)rows * (double)k * sizeof(pt_neighbor);
    *footprint = (pt_footprint){{bytes, problem->session->on_gpu ? candidate_bytes : 0},
                                (double)rows * (double)k * (double)pt_neighbor_bytes(problem)};
    char what[160];
    snprintf(what, sizeof what, "%lld neighbors for each of %lld rows take %s, and while they are found", (long long)k,
             (long long)rows, pt_show_bytes(footprint->result_bytes).text);
    return pt_pool_check(&problem->session->host_pool, bytes, what, "lower \"k\"", err);
}

/* The second pass's state is bound only once it has begun, which is how a resumed search knows to skip the first. */
static pt_status find_nearest(finder *f, pt_checkpoint *second, pt_error *err) {
    if (!pt_checkpoint_bind(second, "in_doubt", PT_UINT8, f->in_doubt, f->nearest.rows)) {
        pt_checkpoint_bind(second, "in_doubt", PT_UINT8, NULL, 0);
        PT_TRY(find_candidates(f, err));
        PT_TRY(refine(f, err));
        free(f->candidates.entries);
        f->candidates.entries = NULL;
        pt_checkpoint_bind(second, "in_doubt", PT_UINT8, f->in_doubt, f->nearest.rows);
    }
    pt_lists_bind(&f->nearest, second);
    PT_TRY(settle_doubts(f, second, err));
    return fill_result(f, f->search->result, err);
}

pt_status pt_search_nearest(pt_search *search, pt_error *err) {
    const int64_t rows = search->pass.rows.count, k = search->options.k;
    static const pt_metric no_error = {0};
    finder f = {.search = search,
                .session = search->problem->session,
                .metric = search->fast ? &no_error : &search->problem->metric,
                .candidates = {.rows = rows, .length = count_candidates(k, choices(search))},
                .nearest = {.rows = rows, .length = k},
                .in_doubt = pt_alloc(rows, sizeof *f.in_doubt, err)};
    pt_lists_create(&f.nearest, err);
    pt_checkpoint second;
    pt_checkpoint_open(&second, f.session, "second/");
    if (!pt_agree(f.session->team, err)) find_nearest(&f, &second, err);
    pt_checkpoint_close(&second);
    free(f.candidates.entries);
    free(f.nearest.entries);
    free(f.in_doubt);
    free(f.row_highs);
    return err->status;
}

/* A total for each column of a pass. */
#include "core/analysis/exact/totals.h"

#include "core/base/memory.h"

#include <stdlib.h>
#include <string.h>

pt_status pt_totals_create(pt_totals *totals, pt_device *device, int64_t most_columns, pt_error *err) {
    totals->device = device;
    totals->on_host = pt_alloc(2 * most_columns, sizeof(double), err);
    pt_buffer_reserve(&totals->on_device, device, pt_max(1, most_columns) * sizeof(double), err);
    return err->status;
}

void pt_totals_free(pt_totals *totals) {
    pt_buffer_release(&totals->on_device, totals->device);
    free(totals->on_host);
}

void pt_totals_start(pt_totals *totals, pt_view columns) {
    totals->columns = columns;
    memset(totals->on_host, 0, columns.count * sizeof(double));
    totals->device->backend->fill(totals->device, totals->on_device.memory, 0, columns.count * sizeof(double));
}

static double *of_rows(const pt_totals *totals, const pt_tile *tile) {
    return tile->mirrored ? (double *)totals->on_device.memory + tile->place.row_first : NULL;
}

static double *of_columns(const pt_totals *totals, const pt_tile *tile) {
    return (double *)totals->on_device.memory + tile->place.column_first;
}

void pt_totals_add(pt_totals *totals, const pt_tile *tile, pt_term term) {
    const pt_distances distances = pt_tile_distances(tile);
    totals->device->backend->select->add_up(totals->device, &distances, &term, of_rows(totals, tile),
                                            of_columns(totals, tile));
}

typedef struct {
    const pt_selector *selector;
    double cutoff, *sums;
} counting;

static pt_status count_unsure(void *self, pt_candidates found, pt_error *err) {
    const counting *c = self;
    if (pt_candidates_refine(c->selector, found, 0, err)) return err->status;
    for (const pt_candidate *entry = found.entries; entry < found.entries + found.count; entry++) {
        if (entry->value >= c->cutoff) continue;
        c->sums[found.tile->place.column_first + entry->column]++;
        if (found.tile->mirrored) c->sums[found.tile->place.row_first + entry->row]++;
    }
    return PT_OK;
}

pt_status pt_totals_count_within(pt_totals *totals, pt_selector *selector, const pt_tile *tile, double cutoff,
                                 pt_error *err) {
    const pt_metric *metric = selector->pairing.metric;
    const pt_band unsure = {.low = pt_fast_at_least(metric, cutoff), .high = pt_fast_at_most(metric, cutoff)};
    counting on_host = {selector, cutoff, totals->on_host};
    const pt_counting on_device = {unsure.low, unsure.high, .row_totals = of_rows(totals, tile),
                                   .column_totals = of_columns(totals, tile)};
    if (pt_screen_within(selector, tile, on_device, count_unsure, &on_host, err)) return err->status;
    pt_totals_add(totals, tile, (pt_term){.below = unsure.low});
    return pt_select_candidates(selector, tile, unsure, count_unsure, &on_host, err);
}

pt_status pt_totals_flush(pt_totals *totals, const pt_team *team, double factor, double *by_item, pt_error *err) {
    const int64_t count = totals->columns.count;
    double *sums = totals->on_host, *downloaded = sums + count;
    totals->device->backend->copy(totals->device, downloaded, totals->on_device.memory, count * sizeof(double));
    totals->device->backend->wait(totals->device, err);
    if (pt_agree(team, err)) return err->status;
    for (int64_t i = 0; i < count; i++) sums[i] += downloaded[i];
    pt_team_reduce(team, sums, count, PT_FLOAT64, PT_SUM);
    pt_team_broadcast(team, 0, sums, count * sizeof(double));
    for (int64_t i = 0; i < count; i++) by_item[pt_view_item(&totals->columns, i)] += factor * sums[i];
    pt_totals_start(totals, totals->columns);
    return PT_OK;
}

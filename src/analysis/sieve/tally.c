/* A total for each column of a pass. */
#include "analysis/sieve/tally.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

pt_status pt_tally_create(pt_tally *tally, pt_device *device, int64_t most_columns, pt_error *err) {
    tally->device = device;
    tally->on_host = pt_alloc(2 * most_columns, sizeof(double), err);
    pt_buffer_reserve(&tally->on_device, device, pt_max(1, most_columns) * sizeof(double), err);
    return err->status;
}

void pt_tally_free(pt_tally *tally) {
    pt_buffer_release(&tally->on_device, tally->device);
    free(tally->on_host);
}

void pt_tally_start(pt_tally *tally, pt_view columns) {
    tally->columns = columns;
    memset(tally->on_host, 0, columns.count * sizeof(double));
    tally->device->backend->fill(tally->device, tally->on_device.memory, 0, columns.count * sizeof(double));
}

void pt_tally_add(pt_tally *tally, const pt_tile *tile, pt_term term) {
    const pt_distances distances = pt_tile_distances(tile);
    double *totals = tally->on_device.memory;
    tally->device->backend->sift->add_up(tally->device, &distances, &term,
                                         tile->mirrored ? totals + tile->place.row_first : NULL,
                                         totals + tile->place.column_first);
}

typedef struct {
    const pt_sieve *sieve;
    double cutoff, *totals;
} counting;

static pt_status count_unsure(void *self, pt_catch caught, pt_error *err) {
    const counting *c = self;
    if (pt_sieve_settle(c->sieve, caught, 0, err)) return err->status;
    for (const pt_hit *hit = caught.hits; hit < caught.hits + caught.count; hit++) {
        if (hit->value >= c->cutoff) continue;
        c->totals[caught.tile->place.column_first + hit->column]++;
        if (caught.tile->mirrored) c->totals[caught.tile->place.row_first + hit->row]++;
    }
    return PT_OK;
}

pt_status pt_tally_count_within(pt_tally *tally, pt_sieve *sieve, const pt_tile *tile, double cutoff, pt_error *err) {
    const pt_metric *metric = sieve->pairing.metric;
    const pt_band unsure = {.low = pt_fast_at_least(metric, cutoff), .high = pt_fast_at_most(metric, cutoff)};
    pt_tally_add(tally, tile, (pt_term){.below = unsure.low});
    return pt_sieve_tile(sieve, tile, unsure, (pt_catcher){&(counting){sieve, cutoff, tally->on_host}, count_unsure},
                         err);
}

pt_status pt_tally_flush(pt_tally *tally, const pt_team *team, double factor, double *by_item, pt_error *err) {
    const int64_t count = tally->columns.count;
    double *totals = tally->on_host, *downloaded = totals + count;
    tally->device->backend->copy(tally->device, downloaded, tally->on_device.memory, count * sizeof(double));
    tally->device->backend->wait(tally->device, err);
    if (pt_agree(team, err)) return err->status;
    for (int64_t i = 0; i < count; i++) totals[i] += downloaded[i];
    pt_combine_all(team, totals, count, MPI_DOUBLE, MPI_SUM);
    pt_broadcast(team, 0, totals, count * sizeof(double));
    for (int64_t i = 0; i < count; i++) by_item[pt_view_item(&tally->columns, i)] += factor * totals[i];
    pt_tally_start(tally, tally->columns);
    return PT_OK;
}

/* A total for each column of a pass, gathered on the device. A mirrored tile counts for its rows too. */
#pragma once

#include "core/analysis/exact/candidates.h"

typedef struct {
    pt_device *device;
    pt_view columns;
    pt_buffer on_device;
    double *on_host; /* what the host has added, and then as much room again */
} pt_totals;

/* For passes with up to `most_columns`. Start it as {0}, and free it on failure too. */
pt_status pt_totals_create(pt_totals *totals, pt_device *device, int64_t most_columns, pt_error *err);
void pt_totals_free(pt_totals *totals);

/* Before a pass over these columns. */
void pt_totals_start(pt_totals *totals, pt_view columns);

void pt_totals_add(pt_totals *totals, const pt_tile *tile, pt_term term);

/* Adds 1 for each pair whose exact distance is less than the cutoff, an item and itself included. */
pt_status pt_totals_count_within(pt_totals *totals, pt_selector *selector, const pt_tile *tile, double cutoff,
                                 pt_error *err);

/* Collective. Adds factor × the ranks' totals to by_item[the column's item], and starts again from zero. Every rank
 * gets the same bits, but only counts are free of rounding that depends on the ranks. */
pt_status pt_totals_flush(pt_totals *totals, const pt_team *team, double factor, double *by_item, pt_error *err);

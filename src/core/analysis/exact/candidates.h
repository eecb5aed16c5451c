/* Bringing the few entries of a tile that matter to the host, and making them exact. */
#pragma once

#include "core/analysis/exact/exact.h"
#include "kernels/select.h"

/* Start it with pt_selector_of(). Its buffers grow to a few MiB at most. */
typedef struct {
    pt_pairing pairing;
    pt_buffer found, hits, row_highs; /* on the device */
    pt_buffer host_hits;
} pt_selector;

static inline pt_selector pt_selector_of(const pt_context *context, const pt_metric *metric, const pt_items *rows,
                                         const pt_items *columns) {
    return (pt_selector){.pairing = {context, metric, rows, columns}, .host_hits.pinned = true};
}

void pt_selector_free(pt_selector *selector);

static inline pt_distances pt_tile_distances(const pt_tile *tile) {
    return (pt_distances){tile->precision, tile->planes[PT_VALUES], tile->place.rows, tile->place.columns};
}

/* Some of a tile's entries, which whoever gets them may change. */
typedef struct {
    const pt_tile *tile;
    pt_candidate *hits;
    int64_t count;
} pt_candidates;

typedef struct {
    void *self;
    pt_status (*take)(void *self, pt_candidates found, pt_error *err);
} pt_catcher;

/* Hands over every entry in the band once, in as many catches as that takes. Its `row_highs` are in host memory. */
pt_status pt_select_candidates(pt_selector *selector, const pt_tile *tile, pt_band band, pt_catcher catcher,
                               pt_error *err);

/* Replaces each value of `from` or more by the exact distance. */
pt_status pt_candidates_refine(const pt_selector *selector, pt_candidates found, double from, pt_error *err);

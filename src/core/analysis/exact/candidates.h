/* Bringing the few entries of a tile that matter to the host, and making them exact. */
#pragma once

#include "core/analysis/exact/exact.h"
#include "kernels/select.h"

/* Start it with pt_selector_of(). */
typedef struct {
    pt_pairing pairing;
    pt_buffer count, entries, row_highs; /* on the device */
    pt_buffer on_host;
} pt_selector;

enum { PT_SELECTOR_BYTES = 4 << 20 }; /* the most that it takes, on the host and again on the device */

static inline pt_selector pt_selector_of(const pt_problem *problem, const pt_items *rows, const pt_items *columns) {
    return (pt_selector){.pairing = {problem->session, &problem->metric, rows, columns}, .on_host.pinned = true};
}

void pt_selector_free(pt_selector *selector);

static inline pt_distances pt_tile_distances(const pt_tile *tile) {
    return (pt_distances){tile->precision, tile->planes[PT_VALUES], tile->place.rows, tile->place.columns};
}

/* Some of a tile's entries, which whoever gets them may change. */
typedef struct {
    const pt_tile *tile;
    pt_candidate *entries;
    int64_t count;
} pt_candidates;

typedef pt_status pt_candidate_fn(void *self, pt_candidates found, pt_error *err);

/* Hands every entry in the band to `take` once, in as many calls as that needs. The band's `row_highs` are in host
 * memory, and its `column_highs` on the device. */
pt_status pt_select_candidates(pt_selector *selector, const pt_tile *tile, pt_band band, pt_candidate_fn *take,
                               void *self, pt_error *err);

/* Whether a pass of this measure, which may be NULL, should be deferred so that its tiles can be screened. */
static inline bool pt_can_screen(const pt_measure *fast) {
    return fast && fast->device->backend->select->screen_nearest;
}

/* These deal with a deferred tile as select.h says, if they can. If they return false, the tile has its values. The
 * second fills in the counting's list, and hands that to `take`. */
bool pt_screen_nearest(pt_selector *selector, const pt_tile *tile, const pt_shortlists *of_rows,
                       const pt_shortlists *of_columns, pt_error *err);
bool pt_screen_within(pt_selector *selector, const pt_tile *tile, pt_counting counting, pt_candidate_fn *take,
                      void *self, pt_error *err);

/* Replaces each value of `from` or more by the exact distance. */
pt_status pt_candidates_refine(const pt_selector *selector, pt_candidates found, double from, pt_error *err);

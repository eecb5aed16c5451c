/* The CPU's loops for one feature channel, and the slab layout that they work on.
 *
 * A channel's slab is a run of panels, each of PANEL_BYTES' worth of items side by side, cut into chunks of bins that
 * fit the L1 cache. A chunk is there bin by bin, for when its items are a tile's columns, and, but for PT_OP_DOT, again
 * as one list of (bin, value) an item, for when they are its rows. Where an empty bin adds nothing, the lists leave it
 * out. */
#pragma once

#include "core/base/sizes.h"
#include "kernels/expansion.h"

enum {
    PT_PANEL_BYTES = 256,
    PT_CHUNK_BINS = 128, /* sums start afresh at each chunk, which keeps their rounding small */
    PT_GROUP_BINS = 4,   /* lists are padded to whole groups, which share a division */
    PT_PATCH_ROWS = 128, /* a thread computes a tile one patch at a time */
    PT_PATCH_COLUMNS = 256
};

typedef struct {
    int64_t panel_items, chunks, chunk_bins;
    size_t list_values_at, list_bins_at, list_lengths_at, chunk_bytes; /* within a chunk, after its bin-major copy */
    size_t panel_bytes;
} pt_panel_layout;

static inline pt_panel_layout pt_panel_layout_of(const pt_channel *channel, pt_type work) {
    pt_panel_layout layout = {.panel_items = PT_PANEL_BYTES / (int64_t)pt_real_bytes(work),
                              .chunks = pt_ceil_div(channel->bins, PT_CHUNK_BINS)};
    layout.chunk_bins = pt_round_up(pt_ceil_div(channel->bins, layout.chunks), PT_GROUP_BINS);
    layout.list_values_at = layout.chunk_bins * PT_PANEL_BYTES;
    layout.list_bins_at = 2 * layout.list_values_at;
    layout.list_lengths_at = layout.list_bins_at + layout.chunk_bins * layout.panel_items;
    layout.chunk_bytes = channel->op == PT_OP_DOT
                             ? layout.list_values_at
                             : (size_t)pt_round_up(layout.list_lengths_at + layout.panel_items, 64);
    layout.panel_bytes = layout.chunks * layout.chunk_bytes;
    return layout;
}

/* A patch of a tile, for one channel. It starts on a panel, and its buffers' rows are PT_PATCH_COLUMNS apart. */
typedef struct {
    const char *row_panels, *column_panels;
    const double *row_owns, *column_owns;
    int64_t rows, columns;
    int64_t diagonal; /* row i is the same item as column i + diagonal, and what lies left of that is not needed */
} pt_patch;

typedef struct {
    /* One panel, from `count` records or fewer, and each of those items' own term. */
    void (*prepare)(const pt_feature_spec *spec, const pt_channel *channel, const char *records, int64_t count,
                    char *panel, double *owns);
    /* Overwrites `part` with the channel's part of the patch. */
    void (*compute)(const pt_feature_spec *spec, const pt_channel *channel, const pt_patch *patch, void *part);
    /* Replaces each value by exp(−value). */
    void (*decay)(void *values, int64_t count);
    void (*add)(void *total, double share, const void *part, int64_t count); /* total += share × part */
} pt_feature_loops;

const pt_feature_loops *pt_feature_loops_for(pt_type work); /* in the widest vectors that the processor has */

/* Each has the loops for float32, and then those for float64. */
extern const pt_feature_loops pt_feature_loops_portable[2], pt_feature_loops_avx2[2], pt_feature_loops_avx512[2];

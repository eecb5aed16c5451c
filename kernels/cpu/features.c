/* The CPU's measure of feature channels. Threads share a tile's patches; each patch takes all its channels while it is
 * in the cache. A slab holds, for each channel in turn, its items' own terms and then its panels. */
#include "kernels/cpu/feature_loops.h"
#include "kernels/host/host.h"
#include "kernels/sparse.h"

#include <omp.h>
#include <string.h>

enum { PATCH_ENTRIES = PT_PATCH_ROWS * PT_PATCH_COLUMNS };

const pt_feature_loops *pt_feature_loops_for(pt_type work) {
    static const pt_feature_loops *const tables[] = {pt_feature_loops_portable, pt_feature_loops_avx2,
                                                     pt_feature_loops_avx512};
    return &tables[pt_host_isa()][work == PT_FLOAT64];
}

static size_t owns_bytes(int64_t count) { return pt_round_up(count * (int64_t)sizeof(double), PT_PANEL_BYTES); }

static size_t channel_bytes(const pt_panel_layout *layout, int64_t count) {
    return owns_bytes(count) + pt_ceil_div(count, layout->panel_items) * layout->panel_bytes;
}

static size_t slab_bytes_of(const pt_feature_spec *spec, int64_t count) {
    size_t bytes = 0;
    for (size_t c = 0; c < spec->count; c++) {
        if (spec->channels[c].share == 0) continue;
        const pt_panel_layout layout = pt_panel_layout_of(&spec->channels[c], spec->work);
        bytes += channel_bytes(&layout, count);
    }
    return bytes;
}

static size_t slab_bytes(const pt_measure *measure, int64_t count) { return slab_bytes_of(pt_spec_of(measure), count); }

static int threads_for(const pt_measure *measure, int64_t rows, int64_t columns) {
    return (int)pt_min(measure->device->threads,
                       pt_ceil_div(rows, PT_PATCH_ROWS) * pt_ceil_div(columns, PT_PATCH_COLUMNS));
}

/* Two patches a thread: one channel's part, and the total. */
static size_t scratch_bytes(const pt_measure *measure, int64_t rows, int64_t columns) {
    return threads_for(measure, rows, columns) * 2 * PATCH_ENTRIES * pt_real_bytes(pt_spec_of(measure)->work);
}

static void prepare(const pt_measure *measure, const void *records, int64_t count, void *slab) {
    const pt_feature_spec *spec = pt_spec_of(measure);
    const pt_feature_loops *loops = pt_feature_loops_for(spec->work);
    const int64_t panel_items = PT_PANEL_BYTES / (int64_t)pt_real_bytes(spec->work);
#pragma omp parallel for num_threads(measure->device->threads) if (count > panel_items)
    for (int64_t first = 0; first < count; first += panel_items) {
        char *part = slab;
        for (size_t c = 0; c < spec->count; c++) {
            const pt_panel_layout layout = pt_panel_layout_of(&spec->channels[c], spec->work);
            loops->prepare(spec, &spec->channels[c], (const char *)records + first * spec->record_bytes, count - first,
                           part + owns_bytes(count) + first / panel_items * layout.panel_bytes, (double *)part + first);
            part += channel_bytes(&layout, count);
        }
    }
}

static void store_row(const pt_feature_spec *spec, const void *row, int64_t count, void *values) {
    if (spec->work == spec->values)
        memcpy(values, row, count * pt_real_bytes(spec->work));
    else
        for (int64_t j = 0; j < count; j++) pt_real_set(spec->values, values, j, pt_real_get(spec->work, row, j));
}

static void compute_patch(const pt_feature_spec *spec, const pt_feature_loops *loops, const pt_block *block,
                          int64_t row, int64_t column, char *scratch) {
    pt_patch patch = {.rows = pt_min(PT_PATCH_ROWS, block->rows - row),
                      .columns = pt_min(PT_PATCH_COLUMNS, block->columns - column),
                      .diagonal = block->diagonal ? row - column : -PT_PATCH_ROWS};
    if (patch.diagonal >= patch.columns) return;
    const size_t row_bytes = PT_PATCH_COLUMNS * pt_real_bytes(spec->work);
    const bool single = pt_spec_is_single(spec);
    char *part = scratch, *total = single ? part : scratch + PT_PATCH_ROWS * row_bytes;
    if (!single) memset(total, 0, patch.rows * row_bytes);

    const char *rows = block->row_slab, *columns = block->column_slab;
    for (const pt_channel *channel = spec->channels; channel < spec->channels + spec->count; channel++) {
        const pt_panel_layout layout = pt_panel_layout_of(channel, spec->work);
        patch.row_owns = (const double *)rows + row;
        patch.column_owns = (const double *)columns + column;
        patch.row_panels = rows + owns_bytes(block->rows) + row / layout.panel_items * layout.panel_bytes;
        patch.column_panels = columns + owns_bytes(block->columns) + column / layout.panel_items * layout.panel_bytes;
        loops->compute(spec, channel, &patch, part);
        if (!single) loops->add(total, channel->share, part, patch.rows * PT_PATCH_COLUMNS);
        rows += channel_bytes(&layout, block->rows);
        columns += channel_bytes(&layout, block->columns);
    }
    for (int64_t i = 0; i < patch.rows; i++, total += row_bytes) {
        if (!single && spec->combine == PT_COMBINE_PRODUCT) loops->decay(total, patch.columns);
        store_row(spec, total, patch.columns,
                  (char *)block->planes[PT_VALUES] +
                      ((row + i) * block->columns + column) * pt_real_bytes(spec->values));
    }
}

static void compute(const pt_measure *measure, const pt_block *block) {
    const pt_feature_spec *spec = pt_spec_of(measure);
    const pt_feature_loops *loops = pt_feature_loops_for(spec->work);
    const size_t thread_bytes = scratch_bytes(measure, 1, 1);
#pragma omp parallel for collapse(2) schedule(dynamic) num_threads(threads_for(measure, block->rows, block->columns))
    for (int64_t column = 0; column < block->columns; column += PT_PATCH_COLUMNS)
        for (int64_t row = 0; row < block->rows; row += PT_PATCH_ROWS)
            compute_patch(spec, loops, block, row, column,
                          (char *)block->scratch + omp_get_thread_num() * thread_bytes);
}

pt_status pt_cpu_measure_features(pt_device *device, const pt_feature_spec *spec, pt_measure **measure, pt_error *err) {
    if (pt_spec_has_sparse(spec)) return pt_sparse_measure_create(device, spec, &pt_host_sparse, measure, err);
    /* Rows of a million bins come a few to a tile, and padding them to a panel would waste more than it gains. */
    if (slab_bytes_of(spec, 1) > 256 * PT_MIB) return pt_reference_measure_features(device, spec, measure, err);
    *measure = pt_feature_measure_create(device, spec, err);
    if (!*measure) return PT_ENOMEM;
    (*measure)->slab_bytes = slab_bytes;
    (*measure)->scratch_bytes = scratch_bytes;
    (*measure)->prepare = prepare;
    (*measure)->compute = compute;
    return PT_OK;
}

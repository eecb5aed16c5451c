/* Bringing the few entries of a tile that matter to the host, and making them exact. */
#include "core/analysis/exact/candidates.h"

enum { CATCH_HITS = 1 << 18 };

void pt_selector_free(pt_selector *selector) {
    pt_device *device = selector->pairing.context->device;
    pt_buffer_release(&selector->found, device);
    pt_buffer_release(&selector->hits, device);
    pt_buffer_release(&selector->row_highs, device);
    pt_buffer_release(&selector->host_hits, device);
}

/* Lists the band's entries in some of the tile's rows on the device, and returns how many there are. */
static int64_t collect_rows(const pt_selector *selector, const pt_tile *tile, pt_band band, int64_t first, int64_t rows,
                            int64_t capacity, pt_error *err) {
    pt_device *device = selector->pairing.context->device;
    pt_distances part = pt_tile_distances(tile);
    part.values = (const char *)part.values + first * part.columns * pt_real_bytes(part.precision);
    part.rows = rows;
    if (band.row_highs) band.row_highs += first;
    device->backend->select->collect(device, &part, &band, selector->hits.memory, capacity, selector->found.memory);
    int64_t found = 0;
    device->backend->copy(device, &found, selector->found.memory, sizeof found);
    return device->backend->wait(device, err) ? 0 : found;
}

static void hand_over(const pt_selector *selector, const pt_tile *tile, int64_t first_row, int64_t count,
                      pt_catcher catcher, pt_error *err) {
    pt_device *device = selector->pairing.context->device;
    pt_candidate *hits = selector->host_hits.memory;
    device->backend->copy(device, hits, selector->hits.memory, count * sizeof *hits);
    if (device->backend->wait(device, err)) return;
    for (int64_t i = 0; i < count; i++) hits[i].row += (int32_t)first_row;
    catcher.take(catcher.self, (pt_candidates){tile, hits, count}, err);
}

pt_status pt_select_candidates(pt_selector *selector, const pt_tile *tile, pt_band band, pt_catcher catcher,
                               pt_error *err) {
    pt_device *device = selector->pairing.context->device;
    const pt_tile_place at = tile->place;
    const int64_t capacity = pt_max(CATCH_HITS, at.columns); /* a single row always fits */
    if (pt_buffer_reserve(&selector->found, device, sizeof(int64_t), err) ||
        pt_buffer_reserve(&selector->hits, device, capacity * sizeof(pt_candidate), err) ||
        pt_buffer_reserve(&selector->host_hits, device, capacity * sizeof(pt_candidate), err))
        return err->status;
    if (band.row_highs) {
        if (pt_buffer_reserve(&selector->row_highs, device, at.rows * sizeof(double), err)) return err->status;
        device->backend->copy(device, selector->row_highs.memory, band.row_highs, at.rows * sizeof(double));
        band.row_highs = selector->row_highs.memory;
    }
    /* Rows that hold too many are tried again, as few at a time as should fill half of the buffer. */
    for (int64_t first = 0, rows = at.rows; first < at.rows && !err->status;) {
        rows = pt_min(rows, at.rows - first);
        const int64_t found = collect_rows(selector, tile, band, first, rows, capacity, err);
        if (found <= capacity) {
            if (found) hand_over(selector, tile, first, found, catcher, err);
            first += rows;
        }
        rows = pt_max(1, rows * capacity / (2 * found + 1));
    }
    return err->status;
}

typedef struct {
    pt_candidates found;
    double from;
} settling;

static void settle_hit(void *self, pt_exact_thread *thread, int64_t i) {
    const settling *s = self;
    pt_candidate *hit = &s->found.hits[i];
    if (hit->value >= s->from)
        hit->value = pt_exact_distance(thread, pt_view_item(&s->found.tile->rows, hit->row),
                                       pt_view_item(&s->found.tile->columns, hit->column));
}

pt_status pt_candidates_refine(const pt_selector *selector, pt_candidates found, double from, pt_error *err) {
    return pt_exact_for_each(&selector->pairing, 0, found.count, settle_hit, &(settling){found, from}, err);
}

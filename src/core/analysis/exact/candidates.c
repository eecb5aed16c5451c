/* Bringing the few entries of a tile that matter to the host, and making them exact. */
#include "core/analysis/exact/candidates.h"

void pt_selector_free(pt_selector *selector) {
    pt_device *device = selector->pairing.session->device;
    pt_buffer_release(&selector->count, device);
    pt_buffer_release(&selector->entries, device);
    pt_buffer_release(&selector->row_highs, device);
    pt_buffer_release(&selector->on_host, device);
}

static int64_t capacity_for(const pt_tile *tile) {
    return pt_max(PT_SELECTOR_BYTES / sizeof(pt_candidate), tile->place.columns); /* a single row always fits */
}

static pt_status reserve(pt_selector *selector, int64_t capacity, pt_error *err) {
    pt_device *device = selector->pairing.session->device;
    PT_TRY(pt_buffer_reserve(&selector->count, device, sizeof(int64_t), err));
    PT_TRY(pt_buffer_reserve(&selector->entries, device, capacity * sizeof(pt_candidate), err));
    return pt_buffer_reserve(&selector->on_host, device, capacity * sizeof(pt_candidate), err);
}

/* Waits for the device's count. It is 0 after a failure. */
static int64_t read_count(const pt_selector *selector, pt_error *err) {
    pt_device *device = selector->pairing.session->device;
    int64_t found = 0;
    device->backend->copy(device, &found, selector->count.memory, sizeof found);
    return device->backend->wait(device, err) ? 0 : found;
}

/* Lists the band's entries in some of the tile's rows on the device, and returns how many there are. */
static int64_t collect_rows(const pt_selector *selector, const pt_tile *tile, pt_band band, int64_t first, int64_t rows,
                            int64_t capacity, pt_error *err) {
    pt_device *device = selector->pairing.session->device;
    pt_distances part = pt_tile_distances(tile);
    part.values = (const char *)part.values + first * part.columns * pt_real_bytes(part.precision);
    part.rows = rows;
    if (band.row_highs) band.row_highs += first;
    device->backend->select->collect(device, &part, &band, selector->entries.memory, capacity, selector->count.memory);
    return read_count(selector, err);
}

static void hand_over(const pt_selector *selector, const pt_tile *tile, int64_t first_row, int64_t count,
                      pt_candidate_fn *take, void *self, pt_error *err) {
    pt_device *device = selector->pairing.session->device;
    pt_candidate *entries = selector->on_host.memory;
    device->backend->copy(device, entries, selector->entries.memory, count * sizeof *entries);
    if (device->backend->wait(device, err)) return;
    for (int64_t i = 0; i < count; i++) entries[i].row += (int32_t)first_row;
    take(self, (pt_candidates){tile, entries, count}, err);
}

pt_status pt_select_candidates(pt_selector *selector, const pt_tile *tile, pt_band band, pt_candidate_fn *take,
                               void *self, pt_error *err) {
    pt_device *device = selector->pairing.session->device;
    const pt_tile_place at = tile->place;
    const int64_t capacity = capacity_for(tile);
    PT_TRY(reserve(selector, capacity, err));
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
            if (found) hand_over(selector, tile, first, found, take, self, err);
            first += rows;
        }
        rows = pt_max(1, rows * capacity / (2 * found + 1));
    }
    return err->status;
}

bool pt_screen_nearest(pt_selector *selector, const pt_tile *tile, const pt_shortlists *of_rows,
                       const pt_shortlists *of_columns, pt_error *err) {
    const pt_measure *fast = tile->measure;
    if (!fast) return false;
    if (reserve(selector, 0, err)) return true;
    fast->device->backend->select->screen_nearest(fast, &tile->block, of_rows, of_columns, selector->count.memory);
    const int64_t found = read_count(selector, err);
    if (found < 0) fast->compute(fast, &tile->block);
    return found >= 0;
}

bool pt_screen_within(pt_selector *selector, const pt_tile *tile, pt_counting counting, pt_candidate_fn *take,
                      void *self, pt_error *err) {
    const pt_measure *fast = tile->measure;
    if (!fast) return false;
    counting.capacity = capacity_for(tile);
    if (reserve(selector, counting.capacity, err)) return true;
    counting.unsure = selector->entries.memory;
    fast->device->backend->select->screen_within(fast, &tile->block, &counting, selector->count.memory);
    const int64_t found = read_count(selector, err);
    if (found < 0) fast->compute(fast, &tile->block);
    if (found > 0) hand_over(selector, tile, 0, found, take, self, err);
    return found >= 0;
}

typedef struct {
    pt_candidates found;
    double from;
} refining;

static void refine_entry(void *self, pt_exact_thread *thread, int64_t i) {
    const refining *s = self;
    pt_candidate *entry = &s->found.entries[i];
    if (entry->value >= s->from)
        entry->value = pt_exact_distance(thread, pt_view_item(&s->found.tile->rows, entry->row),
                                         pt_view_item(&s->found.tile->columns, entry->column));
}

pt_status pt_candidates_refine(const pt_selector *selector, pt_candidates found, double from, pt_error *err) {
    return pt_exact_for_each(&selector->pairing, 0, found.count, refine_entry, &(refining){found, from}, err);
}

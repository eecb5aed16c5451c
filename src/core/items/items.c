/* Getting at items' records. */
#include "core/items/items.h"

#include "core/base/sizes.h"

#include <string.h>

double pt_items_sparse_bytes(const pt_items *items) {
    double bytes = 0;
    for (size_t p = 0; items && p < items->part_count; p++)
        if (items->parts[p].sparse) bytes += pt_sparse_set_bytes(items->parts[p].sparse, items->count);
    return bytes;
}

const void *pt_items_peek(const pt_items *items, int64_t first, int64_t count, size_t offset, size_t bytes,
                          void *buffer, size_t *stride, pt_error *err) {
    *stride = items->memory ? items->record_bytes : bytes;
    if (items->memory) return items->memory + first * items->record_bytes + offset;
    return items->read(items, first, count, offset, bytes, buffer, err) ? NULL : buffer;
}

const void *pt_items_record(const pt_items *items, int64_t item, void *buffer, pt_error *err) {
    return pt_items_peek(items, item, 1, 0, items->record_bytes, buffer, &(size_t){0}, err);
}

static void copy_run(const pt_items *items, int64_t first, int64_t count, char *to, pt_error *err) {
    if (items->memory)
        memcpy(to, items->memory + first * items->record_bytes, count * items->record_bytes);
    else
        items->read(items, first, count, 0, items->record_bytes, to, err);
}

pt_status pt_view_read(const pt_view *view, int threads, void *records, pt_error *err) {
    const pt_items *items = view->items;
    const int64_t piece = pt_max(1, PT_MIB / items->record_bytes);
#pragma omp parallel for num_threads(threads) if (view->count > piece)
    for (int64_t start = 0; start < view->count; start += piece) {
        pt_error failure = {0};
        const int64_t end = pt_min(start + piece, view->count);
        for (int64_t i = start, run; i < end && !failure.status; i += run) {
            const int64_t item = pt_view_item(view, i);
            for (run = 1; i + run < end && pt_view_item(view, i + run) == item + run;) run++;
            copy_run(items, item, run, (char *)records + i * items->record_bytes, &failure);
        }
        if (failure.status) {
#pragma omp critical
            *err = failure;
        }
    }
    return err->status;
}

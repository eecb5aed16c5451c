/* The slab cache. The least recently used slab goes first. */
#include "core/engine/slabs.h"

#include "core/base/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct pt_slab {
    pt_buffer buffer;
    uint64_t used_at; /* 0: spare memory that holds no slab */
    const pt_measure *measure;
    pt_view view;     /* with its own copy of the indices: */
    int64_t *indices; /* a caller may change its list between passes */
} pt_slab;

static bool holds(const pt_slab *slab, const pt_measure *measure, const pt_view *view) {
    if (!slab->used_at || slab->measure != measure || slab->view.items != view->items ||
        slab->view.count != view->count || !slab->indices != !view->indices)
        return false;
    if (!view->indices) return slab->view.first == view->first;
    return !memcmp(slab->indices, view->indices + view->first, view->count * sizeof *view->indices);
}

static void vacate(pt_slab *slab) {
    free(slab->indices);
    *slab = (pt_slab){.buffer = slab->buffer};
}

static void discard(pt_slab_cache *cache, pt_slab *slab) {
    cache->held_bytes -= slab->buffer.bytes;
    vacate(slab);
    pt_buffer_release(&slab->buffer, cache->device);
    *slab = cache->slabs[--cache->count];
}

static pt_slab *oldest(const pt_slab_cache *cache) {
    pt_slab *found = cache->slabs;
    for (size_t i = 1; i < cache->count; i++)
        if (cache->slabs[i].used_at < found->used_at) found = &cache->slabs[i];
    return found;
}

/* Allocating on a GPU is slow, so memory is used again where it fits without much waste. */
static bool suits(const pt_slab *slab, size_t bytes) {
    return slab->buffer.bytes >= bytes && slab->buffer.bytes <= 2 * bytes;
}

static pt_slab *make_room(pt_slab_cache *cache, size_t bytes, pt_error *err) {
    enum { MOST_SPARES = 16 };
    size_t spares = 0;
    for (size_t i = 0; i < cache->count; i++) {
        if (cache->slabs[i].used_at) continue;
        if (suits(&cache->slabs[i], bytes)) return &cache->slabs[i];
        spares++;
    }
    if (spares >= MOST_SPARES) discard(cache, oldest(cache));
    while (cache->count > 1 && cache->held_bytes + bytes > cache->budget_bytes) {
        pt_slab *victim = oldest(cache);
        if (suits(victim, bytes)) {
            vacate(victim);
            return victim;
        }
        discard(cache, victim);
    }
    if (pt_grow(&cache->slabs, &cache->capacity, cache->count + 1, sizeof(pt_slab), err)) return NULL;
    pt_slab *slab = &cache->slabs[cache->count];
    *slab = (pt_slab){0};
    if (pt_buffer_reserve(&slab->buffer, cache->device, bytes, err)) return NULL;
    cache->count++;
    cache->held_bytes += bytes;
    return slab;
}

/* The view's records, in device memory. NULL on failure. */
static const void *fetch_records(pt_slab_cache *cache, const pt_view *view, pt_error *err) {
    pt_device *device = cache->device;
    const pt_backend *backend = device->backend;
    const size_t record_bytes = view->items->record_bytes;
    if (backend->on_host && pt_view_is_in_place(view)) return view->items->memory + view->first * record_bytes;
    if (view->items == cache->on_device.items) {
        if (!view->indices) return cache->on_device.records + view->first * record_bytes;
        backend->gather(device, cache->uploaded.memory, cache->on_device.records, record_bytes,
                        view->indices + view->first, view->count);
        return cache->uploaded.memory;
    }
    if (cache->uploading && backend->wait(device, err)) return NULL;
    if (pt_view_read(view, device->threads, cache->read.memory, err)) return NULL;
    if (backend->on_host) return cache->read.memory;
    cache->uploading = true;
    backend->copy(device, cache->uploaded.memory, cache->read.memory, view->count * record_bytes);
    return cache->uploaded.memory;
}

pt_status pt_slabs_prepare(pt_slab_cache *cache, const pt_measure *measure, const pt_view *view, void *slab,
                           pt_error *err) {
    const void *records = fetch_records(cache, view, err);
    if (records) measure->prepare(measure, records, view->count, slab);
    return err->status;
}

static pt_slab *load(pt_slab_cache *cache, const pt_measure *measure, const pt_view *view, pt_error *err) {
    pt_slab *slab = make_room(cache, measure->slab_bytes(measure, view->count), err);
    if (!slab || pt_slabs_prepare(cache, measure, view, slab->buffer.memory, err)) return NULL;
    if (view->indices) {
        slab->indices = pt_alloc(view->count, sizeof *slab->indices, err);
        if (!slab->indices) return NULL;
        memcpy(slab->indices, view->indices + view->first, view->count * sizeof *slab->indices);
    }
    slab->measure = measure;
    slab->view = *view;
    slab->view.indices = slab->indices;
    return slab;
}

static pt_slab *find(const pt_slab_cache *cache, const pt_measure *measure, const pt_view *view) {
    for (size_t i = 0; i < cache->count; i++)
        if (holds(&cache->slabs[i], measure, view)) return &cache->slabs[i];
    return NULL;
}

const void *pt_slabs_get(pt_slab_cache *cache, const pt_measure *measure, const pt_view *view, pt_error *err) {
    if (measure->reads_records && pt_view_is_in_place(view)) return fetch_records(cache, view, err);
    pt_slab *slab = find(cache, measure, view);
    if (!slab) slab = load(cache, measure, view, err);
    if (!slab) return NULL;
    slab->used_at = ++cache->clock;
    return slab->buffer.memory;
}

void pt_slabs_drop(pt_slab_cache *cache, const pt_measure *measure, const pt_view *view) {
    pt_slab *slab = find(cache, measure, view);
    if (slab) vacate(slab);
}

void pt_slabs_set_budget(pt_slab_cache *cache, size_t bytes) {
    cache->budget_bytes = bytes;
    while (cache->held_bytes > bytes) discard(cache, oldest(cache));
}

void pt_slabs_end_pass(pt_slab_cache *cache) {
    for (size_t i = 0; i < cache->count; i++)
        if (cache->slabs[i].view.transient) vacate(&cache->slabs[i]);
}

void pt_slabs_clear(pt_slab_cache *cache) {
    while (cache->count) discard(cache, cache->slabs);
    free(cache->slabs);
    cache->slabs = NULL;
    cache->capacity = 0;
}

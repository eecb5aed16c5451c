/* The slab cache: runs of items, read and prepared for a measure, kept on the device while the budget allows. */
#pragma once

#include "core/items/items.h"
#include "kernels/backend.h"

typedef struct {
    pt_device *device;
    size_t budget_bytes; /* for the slabs; at least two of the current pass's */
    size_t held_bytes;
    struct pt_slab *slabs;
    size_t count, capacity;
    uint64_t clock;

    pt_buffer read, uploaded; /* records on their way to becoming a slab; the engine reserves these */
    bool uploading;           /* `read` may still be in use by the device */

    /* A set whose records all lie on the GPU, so that its slabs need no upload. See resident.h. */
    struct {
        const pt_items *items;
        char *records;
    } on_device;
} pt_slab_cache;

/* Prepares a slab in the caller's device memory, and not in the cache. */
pt_status pt_slabs_prepare(pt_slab_cache *cache, const pt_measure *measure, const pt_view *view, void *slab,
                           pt_error *err);

/* The view's slab, in device memory. The one got just before stays valid too. NULL on failure. */
const void *pt_slabs_get(pt_slab_cache *cache, const pt_measure *measure, const pt_view *view, pt_error *err);

/* Says that a slab will not be wanted again, so that its memory can take the next. */
void pt_slabs_drop(pt_slab_cache *cache, const pt_measure *measure, const pt_view *view);

void pt_slabs_set_budget(pt_slab_cache *cache, size_t bytes);

/* Forgets the slabs of transient views, but keeps their memory for the next ones. */
void pt_slabs_end_pass(pt_slab_cache *cache);
void pt_slabs_clear(pt_slab_cache *cache);

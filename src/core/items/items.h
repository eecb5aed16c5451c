/* A set of items, each a record of fixed size: a row of features, or a frame's coordinates. */
#pragma once

#include "core/base/sparse_set.h"
#include "pairtile/problem.h"

/* Consecutive columns of features. A record has their values, or if they are sparse, a pt_sparse_handle. */
typedef struct {
    int64_t columns;
    const pt_sparse_set *sparse; /* or NULL */
} pt_item_part;

static inline size_t pt_item_part_bytes(const pt_item_part *part, pt_type precision) {
    return part->sparse ? sizeof(pt_sparse_handle) : part->columns * pt_real_bytes(precision);
}

struct pt_items {
    const char *name; /* for messages */
    int64_t count;
    size_t record_bytes;

    /* The records lie one after another in `memory`, or else `read` fetches them on demand: bytes `offset` to
     * `offset + bytes` of `count` consecutive ones. It may be called from any thread. */
    const char *memory;
    pt_status (*read)(const pt_items *items, int64_t first, int64_t count, size_t offset, size_t bytes, char *to,
                      pt_error *err);

    const pt_item_part *parts; /* in order; NULL if a record is only values */
    size_t part_count;

    /* These belong to whoever made the set. */
    void *self;
    uint64_t hash;
};

/* What its sparse rows take besides the records: an estimate, until they are loaded. */
double pt_items_sparse_bytes(const pt_items *items);

/* Those bytes of those records, without a copy if they are in memory, and else in `buffer`, which holds count × bytes.
 * Records then lie `*stride` bytes apart. NULL on failure. Thread-safe. */
const void *pt_items_peek(const pt_items *items, int64_t first, int64_t count, size_t offset, size_t bytes,
                          void *buffer, size_t *stride, pt_error *err);

/* One whole record, in the same way. */
const void *pt_items_record(const pt_items *items, int64_t item, void *buffer, pt_error *err);

/* Items first … first + count − 1, or, with `indices`, items indices[first] … indices[first + count − 1]. */
typedef struct {
    const pt_items *items;
    const int64_t *indices;
    int64_t first, count;
    bool transient; /* used once, so not worth a place in the slab cache */
} pt_view;

static inline pt_view pt_items_view(const pt_items *items) { return (pt_view){.items = items, .count = items->count}; }

static inline int64_t pt_view_item(const pt_view *view, int64_t i) {
    return view->indices ? view->indices[view->first + i] : view->first + i;
}

static inline pt_view pt_view_part(pt_view view, int64_t first, int64_t count) {
    view.first += first;
    view.count = count;
    return view;
}

/* The listed items of the same set. The list must outlive the view. */
static inline pt_view pt_view_select(pt_view view, const int64_t *indices, int64_t count) {
    return (pt_view){.items = view.items, .indices = indices, .count = count};
}

/* Whether the view's records already lie one after another in memory. */
static inline bool pt_view_is_in_place(const pt_view *view) { return view->items->memory && !view->indices; }

/* Copies the view's records to `records`, in order. */
pt_status pt_view_read(const pt_view *view, int threads, void *records, pt_error *err);

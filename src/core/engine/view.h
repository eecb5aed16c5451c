/* How the engine sees items: as a list of records that it can ask to have read. */
#pragma once

#include "core/base/error.h"

typedef struct pt_view pt_view;

typedef struct {
    const void *self;
    /* Copies the view's records to `records`, in order. May be called from any thread. */
    pt_status (*read)(const pt_view *view, void *records, pt_error *err);
} pt_reader;

/* Items first … first + count − 1, or, with `indices`, items indices[first] … indices[first + count − 1]. */
struct pt_view {
    const pt_reader *reader;
    const int64_t *indices;
    int64_t first, count;
    bool transient; /* used once, so not worth a place in the slab cache */
};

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
    return (pt_view){.reader = view.reader, .indices = indices, .count = count};
}

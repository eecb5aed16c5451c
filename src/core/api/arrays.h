/* Items over a caller's array. Every pt_items that a caller holds is one of these. */
#pragma once

#include "core/engine/session.h"
#include "core/items/items.h"
#include "pairtile/core.h"

typedef struct {
    pt_items base;
    pt_session *session;
    pt_array array; /* but for its strides, which are below */
    int64_t strides[3];
    bool are_frames;
    pt_type precision;
    int64_t width; /* values in a record */
    char *copy;    /* of the records, if they are neither used in place nor converted on demand */
    pt_need taken;
} pt_array_items;

/* Refuses a negative value in these columns. */
pt_status pt_array_items_check_signs(const pt_array_items *items, int64_t first, int64_t columns, const char *kernel,
                                     pt_error *err);

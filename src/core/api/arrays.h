/* Items over a caller's array. Every pt_items that a caller holds is one of these. */
#pragma once

#include "core/engine/session.h"
#include "core/items/items.h"
#include "kernels/features.h"
#include "pairtile/core.h"

/* What one quick look at all the values shows. Where there has been none, `largest` is infinite. */
typedef struct {
    double largest; /* in size */
    bool may_be_negative;
} pt_value_range;

typedef struct {
    pt_items base;
    pt_session *session;
    pt_array array; /* but for its strides, which are below */
    int64_t strides[3];
    bool are_frames;
    pt_type precision;
    int64_t width; /* values in a record, besides any handle */
    pt_sparse_set sparse;
    pt_item_part parts[2]; /* if it has sparse rows: the dense columns, if any, and then those */
    char *copy;            /* of the records, if they are neither used in place nor converted on demand */
    pt_need taken;
    pt_value_range range;
} pt_array_items;

static inline int64_t pt_array_items_sparse_width(const pt_array_items *items) { return items->parts[1].columns; }

/* Refuses a negative value in this channel. */
pt_status pt_array_items_check_signs(const pt_array_items *items, const char *name, const pt_channel *channel,
                                     pt_error *err);

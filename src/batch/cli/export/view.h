/* The part of a stored matrix that is exported, read a row at a time in bounded memory. */
#pragma once

#include "batch/store/reader.h"

/* Items of one axis, in the order asked for. */
typedef struct {
    int64_t *items;
    int64_t count, length /* of the whole axis */;
} pt_picks;

typedef struct {
    const pt_result_file *file;
    const pt_stored *stored;
    pt_type precision; /* of the rows that it gives */
    /* The columns of /test count all the training items, and those that "test_columns" left out hold zeros. */
    pt_picks rows, columns;

    int64_t *sources; /* the stored column of each picked one, or −1; NULL if they are the same */
    char *block, *row;
    int64_t block_first, block_end, block_capacity; /* in picked rows */
} pt_export_view;

/* `rows` and `columns` are each a slice, a source of indices, or NULL for all. On failure too, free the view. */
pt_status pt_export_view_open(pt_export_view *view, const char *rows, const char *columns, pt_error *err);
void pt_export_view_free(pt_export_view *view);

/* Picked row number `i`, which lasts until the next call; NULL on failure. Rows are asked for in ascending order. */
const void *pt_export_view_row(pt_export_view *view, int64_t i, pt_error *err);

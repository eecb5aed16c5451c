/* The ids of the items that `predict` reads, one after another. */
#pragma once

#include "batch/cli/csv_writer.h"
#include "batch/cli/predict/sources.h"

typedef struct {
    struct pt_id_reader *readers; /* one for each source that has ids */
    size_t count;
} pt_ids;

/* On failure too, close the ids. */
pt_status pt_ids_open(pt_ids *ids, const pt_new_items *items, pt_error *err);
void pt_ids_close(pt_ids *ids);

/* Writes the next item's id as a cell, if there are ids. Refuses sources that disagree on it. */
pt_status pt_ids_write_next(pt_ids *ids, pt_csv_writer *csv, pt_error *err);

/* A CSV table whose rows are about a result's items, with the columns by which their user knows them. */
#pragma once

#include "batch/cli/csv_writer.h"
#include "batch/cli/export/kinds.h"

/* The training items or the frames, the test items, or the reference frames. What the result lacks is NULL. */
typedef struct {
    const pt_array *ids, *labels, *frames, *times;
} pt_item_set;

typedef struct {
    const char *path; /* of the result */
    pt_datasets datasets;
    pt_item_set items, tests, references;
    pt_csv_writer csv;
} pt_item_table;

/* Opens the output, and reads the datasets whose paths start with `prefix`. A result that has none is refused, for want
 * of the job's key `key`. On failure too, close the table. */
pt_status pt_item_table_open(pt_item_table *table, const pt_export_request *request, const char *prefix,
                             const char *key, pt_error *err);
pt_status pt_item_table_close(pt_item_table *table, pt_error *err);

/* Fails, and says that this dataset does not fit the others. */
pt_status pt_item_table_refuse(const pt_item_table *table, const char *dataset, pt_error *err);

/* The header's cells for `item`, and for whichever of `id`, `label`, `trajectory`, `frame` and `time_ps` the set has.
 * Each name comes after `prefix`. */
void pt_item_table_header(pt_item_table *table, const pt_item_set *set, const char *prefix);

/* One item's cells. The training and the test items have the same columns, and one that a set lacks is empty. */
pt_status pt_item_table_cells(pt_item_table *table, const pt_item_set *set, int64_t item, pt_error *err);

/* As many cells, all empty. */
void pt_item_table_blanks(pt_item_table *table, const pt_item_set *set);

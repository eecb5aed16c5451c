/* A CSV table whose rows are about a result's items. */
#include "batch/cli/export/item_table.h"

/* Stands for a column that only the other set has. */
static const pt_array absent;

static void find_pair(const pt_datasets *datasets, const char *train_path, const char *test_path,
                      const pt_array **train, const pt_array **test) {
    *train = pt_datasets_find(datasets, train_path);
    *test = pt_datasets_find(datasets, test_path);
    if (*train && !*test) *test = &absent;
    if (*test && !*train) *train = &absent;
}

pt_status pt_item_table_open(pt_item_table *table, const pt_export_request *request, const char *prefix,
                             const char *key, pt_error *err) {
    static const char *const naming[] = {"/ids/", "/labels/", "/frames", "/time", "/reference_frames"};
    *table = (pt_item_table){.path = request->file->path};
    pt_datasets *datasets = &table->datasets;
    PT_TRY(pt_result_file_datasets(request->file, prefix, datasets, err));
    if (!datasets->count)
        return pt_fail(err, PT_EUSAGE, "%s has no %s; run its job with \"%s\"", table->path, request->what, key);
    for (size_t i = 0; i < PT_COUNT_OF(naming); i++)
        PT_TRY(pt_result_file_datasets(request->file, naming[i], datasets, err));
    find_pair(datasets, "/ids/train", "/ids/test", &table->items.ids, &table->tests.ids);
    find_pair(datasets, "/labels/train", "/labels/test", &table->items.labels, &table->tests.labels);
    table->items.frames = pt_datasets_find(datasets, "/frames");
    table->items.times = pt_datasets_find(datasets, "/time");
    table->references.frames = pt_datasets_find(datasets, "/reference_frames");
    return pt_csv_open(&table->csv, request->out, table->path, err);
}

pt_status pt_item_table_close(pt_item_table *table, pt_error *err) {
    pt_datasets_free(&table->datasets);
    return pt_csv_close(&table->csv, err);
}

pt_status pt_item_table_refuse(const pt_item_table *table, const char *dataset, pt_error *err) {
    return pt_fail(err, PT_EDATA, "%s: %s does not fit the rest; check the file with `pairtile verify`", table->path,
                   dataset);
}

void pt_item_table_header(pt_item_table *table, const pt_item_set *set, const char *prefix) {
    pt_csv_writer *csv = &table->csv;
    pt_csv_print(csv, "%sitem", prefix);
    if (set->ids) pt_csv_print(csv, "%sid", prefix);
    if (set->labels) pt_csv_print(csv, "%slabel", prefix);
    if (set->frames) pt_csv_print(csv, "%strajectory,%sframe", prefix, prefix);
    if (set->times) pt_csv_print(csv, "%stime_ps", prefix);
}

static bool lacks(const pt_array *column, int64_t i) {
    return column && column != &absent && i >= pt_array_count(column);
}

static void put_cell(pt_csv_writer *csv, const pt_array *column, int64_t i) {
    if (column == &absent)
        pt_csv_empty(csv);
    else if (column)
        pt_csv_element(csv, column, i);
}

/* Most trajectories keep their times in float32, where 0.1 is 0.10000000149. */
static void put_time(pt_csv_writer *csv, double time_ps) {
    pt_csv_real(csv, time_ps, (float)time_ps == time_ps ? PT_FLOAT32 : PT_FLOAT64);
}

pt_status pt_item_table_cells(pt_item_table *table, const pt_item_set *set, int64_t item, pt_error *err) {
    if (item < 0 || item > PT_MAX_ITEMS || lacks(set->ids, item) || lacks(set->labels, item) ||
        lacks(set->times, item) || lacks(set->frames, 2 * item + 1))
        return pt_item_table_refuse(table, "an item's number", err);
    pt_csv_writer *csv = &table->csv;
    pt_csv_integer(csv, item);
    put_cell(csv, set->ids, item);
    put_cell(csv, set->labels, item);
    put_cell(csv, set->frames, 2 * item);
    put_cell(csv, set->frames, 2 * item + 1);
    if (set->times) put_time(csv, pt_array_number(set->times, item));
    return PT_OK;
}

void pt_item_table_blanks(pt_item_table *table, const pt_item_set *set) {
    const int cells = 1 + !!set->ids + !!set->labels + 2 * !!set->frames + !!set->times;
    for (int i = 0; i < cells; i++) pt_csv_empty(&table->csv);
}

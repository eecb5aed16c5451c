/* Exporting neighbours, clusters, the map and time series as CSV. Where there are test items, they follow the training
 * items, and a first column says which set a row is of. */
#include "batch/cli/export/item_table.h"
#include "batch/cli/export/view.h"

#include <inttypes.h>

static const pt_array *find_in(const pt_item_table *table, const char *group, const char *name) {
    char path[64];
    snprintf(path, sizeof path, "%s/%s", group, name);
    return pt_datasets_find(&table->datasets, path);
}

/* `set_name` is NULL if the table has one set. */
static pt_status start_row(pt_item_table *table, const char *set_name, const pt_item_set *set, int64_t item,
                           pt_error *err) {
    if (set_name) pt_csv_print(&table->csv, "%s", set_name);
    return pt_item_table_cells(table, set, item, err);
}

/* ---- Neighbours: a row for each pair ---- */

static const pt_item_set *neighbors_set(const pt_item_table *table) {
    return table->references.frames ? &table->references : &table->items;
}

static pt_status put_neighbors(pt_item_table *table, const char *group, const char *set_name, const pt_item_set *set,
                               pt_error *err) {
    const pt_array *index = find_in(table, group, "index"), *distance = find_in(table, group, "distance");
    const pt_array *indptr = find_in(table, group, "indptr");
    if (!index || !distance || index->type != PT_INT64 || pt_array_count(index) != pt_array_count(distance) ||
        (indptr ? indptr->type != PT_INT64 : index->axes != 2))
        return pt_item_table_refuse(table, group, err);
    const int64_t rows = indptr ? pt_array_count(indptr) - 1 : index->shape[0];
    for (int64_t row = 0, first = 0, end; row < rows; row++, first = end) {
        end = indptr ? ((int64_t *)indptr->data)[row + 1] : first + index->shape[1];
        if (end < first || end > pt_array_count(index)) return pt_item_table_refuse(table, group, err);
        for (int64_t i = first; i < end; i++) {
            PT_TRY(start_row(table, set_name, set, row, err));
            pt_csv_integer(&table->csv, i - first + 1);
            PT_TRY(pt_item_table_cells(table, neighbors_set(table), ((int64_t *)index->data)[i], err));
            pt_csv_element(&table->csv, distance, i);
            pt_csv_end_row(&table->csv);
        }
    }
    return PT_OK;
}

static pt_status write_neighbors(pt_item_table *table, pt_error *err) {
    const bool has_tests = find_in(table, "/neighbors/test", "index");
    if (has_tests) pt_csv_print(&table->csv, "set");
    pt_item_table_header(table, &table->items, "");
    pt_csv_print(&table->csv, "rank");
    pt_item_table_header(table, neighbors_set(table), "neighbor_");
    pt_csv_print(&table->csv, "distance");
    pt_csv_end_row(&table->csv);
    const char *group = table->items.frames ? "/neighbors/rmsd" : "/neighbors/train";
    PT_TRY(put_neighbors(table, group, has_tests ? "train" : NULL, &table->items, err));
    return has_tests ? put_neighbors(table, "/neighbors/test", "test", &table->tests, err) : PT_OK;
}

pt_status pt_export_neighbors(const pt_export_request *request, pt_error *err) {
    pt_item_table table;
    if (!pt_item_table_open(&table, request, "/neighbors/", "neighbors", err)) write_neighbors(&table, err);
    return pt_item_table_close(&table, err);
}

/* ---- Clusters: a row for each item ---- */

static pt_status write_clusters(pt_item_table *table, pt_error *err) {
    const pt_array *labels = find_in(table, "/clusters", "label");
    const pt_array *probabilities = find_in(table, "/clusters", "probability");
    if (!labels || (probabilities && pt_array_count(probabilities) != pt_array_count(labels)))
        return pt_item_table_refuse(table, "/clusters", err);
    pt_item_table_header(table, &table->items, "");
    pt_csv_print(&table->csv, "cluster%s", probabilities ? ",probability" : "");
    pt_csv_end_row(&table->csv);
    for (int64_t item = 0; item < pt_array_count(labels); item++) {
        PT_TRY(start_row(table, NULL, &table->items, item, err));
        pt_csv_element(&table->csv, labels, item);
        if (probabilities) pt_csv_element(&table->csv, probabilities, item);
        pt_csv_end_row(&table->csv);
    }
    return PT_OK;
}

pt_status pt_export_clusters(const pt_export_request *request, pt_error *err) {
    pt_item_table table;
    if (!pt_item_table_open(&table, request, "/clusters/", "clusters", err)) write_clusters(&table, err);
    return pt_item_table_close(&table, err);
}

/* ---- The map: a row for each item ---- */

static pt_status put_places(pt_item_table *table, const pt_array *xy, const char *set_name, const pt_item_set *set,
                            pt_error *err) {
    if (!xy || xy->axes != 2 || xy->shape[1] != 2) return pt_item_table_refuse(table, "/map", err);
    for (int64_t item = 0; item < xy->shape[0]; item++) {
        PT_TRY(start_row(table, set_name, set, item, err));
        pt_csv_element(&table->csv, xy, 2 * item);
        pt_csv_element(&table->csv, xy, 2 * item + 1);
        pt_csv_end_row(&table->csv);
    }
    return PT_OK;
}

static pt_status write_map(pt_item_table *table, pt_error *err) {
    const pt_array *test_xy = find_in(table, "/map", "test_xy");
    if (test_xy) pt_csv_print(&table->csv, "set");
    pt_item_table_header(table, &table->items, "");
    pt_csv_print(&table->csv, "x,y");
    pt_csv_end_row(&table->csv);
    PT_TRY(put_places(table, find_in(table, "/map", "xy"), test_xy ? "train" : NULL, &table->items, err));
    return test_xy ? put_places(table, test_xy, "test", &table->tests, err) : PT_OK;
}

pt_status pt_export_map(const pt_export_request *request, pt_error *err) {
    pt_item_table table;
    if (!pt_item_table_open(&table, request, "/map/", "map", err)) write_map(&table, err);
    return pt_item_table_close(&table, err);
}

/* ---- A time series: a row for each frame, with its RMSD from each reference frame ---- */

static pt_status write_series(pt_item_table *table, pt_export_view *view, pt_error *err) {
    if (!view->stored)
        return pt_fail(err, PT_EUSAGE, "%s has no series, as it has no /rmsd; run its job without \"store\"",
                       table->path);
    view->precision = view->stored->type;
    PT_TRY(pt_export_view_open(view, NULL, NULL, err));
    const int64_t columns = view->columns.count;
    pt_item_table_header(table, &table->items, "");
    if (columns == 1) pt_csv_print(&table->csv, "rmsd");
    for (int64_t j = 0; j < columns && columns > 1; j++) pt_csv_print(&table->csv, "rmsd_%" PRId64, j);
    pt_csv_end_row(&table->csv);
    for (int64_t item = 0; item < view->rows.count; item++) {
        const void *row = pt_export_view_row(view, item, err);
        if (!row || start_row(table, NULL, &table->items, item, err)) break;
        for (int64_t j = 0; j < columns; j++)
            pt_csv_real(&table->csv, pt_real_get(view->precision, row, j), view->precision);
        pt_csv_end_row(&table->csv);
    }
    return err->status;
}

pt_status pt_export_series(const pt_export_request *request, pt_error *err) {
    pt_item_table table;
    pt_export_view view = {.file = request->file, .stored = pt_result_file_find(request->file, "rmsd")};
    if (!pt_item_table_open(&table, request, "/reference_frames", "reference", err)) write_series(&table, &view, err);
    pt_export_view_free(&view);
    return pt_item_table_close(&table, err);
}

/* Exporting an SVM's predictions and its search as CSV. */
#include "batch/cli/export/item_table.h"
#include "batch/cli/prediction_columns.h"

/* ---- Predictions: a row for each test item ---- */

static pt_status write_predictions(pt_item_table *table, pt_error *err) {
    const pt_array *prediction = pt_datasets_find(&table->datasets, "/svm/test/prediction");
    const pt_array *probability = pt_datasets_find(&table->datasets, "/svm/test/probability");
    const pt_array *classes = probability ? pt_datasets_find(&table->datasets, PT_SVM_CLASSES) : NULL;
    const int64_t rows = prediction ? pt_array_count(prediction) : 0, columns = classes ? pt_array_count(classes) : 0;
    const double *probabilities =
        pt_datasets_data(&table->datasets, "/svm/test/probability", PT_FLOAT64, rows * columns);
    if (!prediction || (probability && !probabilities)) return pt_item_table_refuse(table, "/svm/test", err);
    pt_item_table_header(table, &table->tests, "");
    PT_TRY(pt_prediction_header(&table->csv, classes, err));
    for (int64_t item = 0; item < rows; item++) {
        PT_TRY(pt_item_table_cells(table, &table->tests, item, err));
        pt_prediction_cells(&table->csv, prediction, probabilities, columns, item);
    }
    return PT_OK;
}

pt_status pt_export_predictions(const pt_export_request *request, pt_error *err) {
    pt_item_table table;
    if (!pt_item_table_open(&table, request, "/svm/test/p", "svm\" and \"test", err) &&
        !pt_result_file_datasets(request->file, PT_SVM_CLASSES, &table.datasets, err))
        write_predictions(&table, err);
    return pt_item_table_close(&table, err);
}

/* ---- The search: a row for each combination ---- */

static pt_status write_search(pt_item_table *table, pt_error *err) {
    const pt_datasets *datasets = &table->datasets;
    const pt_array *shape = pt_datasets_find(datasets, "/svm/search/score");
    const int64_t rows = shape ? shape->shape[0] : 0, folds = shape ? shape->shape[1] : 0;
    const double *scores = pt_datasets_data(datasets, "/svm/search/score", PT_FLOAT64, rows * folds);
    const int64_t *best = pt_datasets_data(datasets, "/svm/search/best", PT_INT64, 1);
    const double *settings[] = {pt_datasets_data(datasets, "/svm/search/C", PT_FLOAT64, rows),
                                pt_datasets_data(datasets, "/svm/search/gamma_factor", PT_FLOAT64, rows),
                                pt_datasets_data(datasets, "/svm/search/epsilon", PT_FLOAT64, rows)};
    if (!scores || !best || !settings[0] || !settings[1] || !settings[2])
        return pt_item_table_refuse(table, "/svm/search", err);
    pt_csv_writer *csv = &table->csv;
    pt_csv_print(csv, "C,gamma_factor,epsilon,best,mean_score");
    for (int64_t f = 0; f < folds; f++) pt_csv_print(csv, "fold_%lld", (long long)f);
    pt_csv_end_row(csv);
    for (int64_t row = 0; row < rows; row++, scores += folds) {
        for (size_t i = 0; i < PT_COUNT_OF(settings); i++) pt_csv_real(csv, settings[i][row], PT_FLOAT64);
        pt_csv_integer(csv, row == *best);
        double sum = 0;
        for (int64_t f = 0; f < folds; f++) sum += scores[f];
        pt_csv_real(csv, sum / (double)folds, PT_FLOAT64);
        for (int64_t f = 0; f < folds; f++) pt_csv_real(csv, scores[f], PT_FLOAT64);
        pt_csv_end_row(csv);
    }
    return PT_OK;
}

pt_status pt_export_search(const pt_export_request *request, pt_error *err) {
    pt_item_table table;
    if (!pt_item_table_open(&table, request, "/svm/search/", "svm.folds", err)) write_search(&table, err);
    return pt_item_table_close(&table, err);
}

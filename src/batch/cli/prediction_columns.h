/* The columns that end a row of predictions in CSV, for `predict` and `export`. */
#pragma once

#include "batch/cli/csv_writer.h"
#include "batch/store/svm_model.h"

/* `prediction`, and then `probability_LABEL` for each class unless `classes` is NULL. */
pt_status pt_prediction_header(pt_csv_writer *csv, const pt_array *classes, pt_error *err);

/* `probabilities` is rows × classes, or NULL. */
void pt_prediction_cells(pt_csv_writer *csv, const pt_array *predictions, const double *probabilities, int64_t classes,
                         int64_t row);

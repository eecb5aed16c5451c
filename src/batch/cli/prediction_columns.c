/* The columns that end a row of predictions in CSV. */
#include "batch/cli/prediction_columns.h"

#include "core/base/memory.h"

#include <stdlib.h>

pt_status pt_prediction_header(pt_csv_writer *csv, const pt_array *classes, pt_error *err) {
    pt_csv_print(csv, "prediction");
    for (int64_t c = 0; classes && c < pt_array_count(classes); c++) {
        if (classes->type == PT_STRING) {
            char *name = pt_format(err, "probability_%s", ((char **)classes->data)[c]);
            if (!name) return PT_ENOMEM;
            pt_csv_text(csv, name);
            free(name);
        } else if (classes->type == PT_INT64) {
            pt_csv_print(csv, "probability_%lld", (long long)((int64_t *)classes->data)[c]);
        } else {
            pt_csv_print(csv, "probability_%.17g", pt_array_number(classes, c));
        }
    }
    pt_csv_end_row(csv);
    return PT_OK;
}

void pt_prediction_cells(pt_csv_writer *csv, const pt_array *predictions, const double *probabilities, int64_t classes,
                         int64_t row) {
    pt_csv_element(csv, predictions, row);
    for (int64_t c = 0; probabilities && c < classes; c++)
        pt_csv_real(csv, probabilities[row * classes + c], PT_FLOAT64);
    pt_csv_end_row(csv);
}

/* pairtile predict: a result's SVM applied to new items, a block at a time. */
#include "batch/cli/command.h"
#include "batch/cli/predict/ids.h"
#include "batch/cli/predict/predictor.h"
#include "batch/cli/prediction_columns.h"
#include "batch/console/console.h"
#include "core/base/memory.h"

#include <stdlib.h>

enum { BLOCK_BYTES = 32 << 20, MOST_BLOCK_ROWS = 1 << 15 };

typedef struct {
    pt_saved_model model;
    pt_new_items items;
    pt_predictor predictor;
    pt_ids ids;
    pt_csv_writer csv;

    int64_t block_rows;
    pt_svm_outputs outputs;
} prediction;

static pt_status allocate_block(prediction *p, pt_error *err) {
    const int64_t classes = p->model.svm.model.prob_a.data ? p->model.svm.class_count : 0;
    const size_t record_bytes = p->predictor.block.items.record_bytes;
    const int64_t affordable = BLOCK_BYTES / (int64_t)(record_bytes + classes * sizeof(double));
    p->block_rows = pt_max(1, pt_min(pt_min(affordable, MOST_BLOCK_ROWS), p->items.rows));
    p->outputs.prediction = pt_alloc(p->block_rows, sizeof(double), err);
    if (classes) p->outputs.probability = pt_alloc(p->block_rows * classes, sizeof(double), err);
    return err->status;
}

static pt_status set_up(prediction *p, const pt_arguments *arguments, pt_error *err) {
    static const char *const backends[] = {"auto", "cuda", "cpu", "reference", NULL};
    const char *output = pt_option_value(arguments, "--output");
    int backend = 0;
    PT_TRY(pt_option_choice(arguments, "--backend", backends, &backend, err));
    PT_TRY(pt_saved_model_read(arguments->operands[0], &p->model, err));
    PT_TRY(pt_csv_open(&p->csv, output ? output : "-", p->model.path, err));
    const pt_strings sources = {arguments->operands + 1, arguments->operand_count - 1};
    PT_TRY(pt_new_items_open(&p->items, &p->model, sources, err));
    for (size_t i = 0; output && i < p->items.job.inputs.count; i++)
        PT_TRY(pt_out_file_spare(output, p->items.job.inputs.values[i], err));
    PT_TRY(pt_ids_open(&p->ids, &p->items, err));
    PT_TRY(pt_predictor_open(&p->predictor, &p->model, &p->items, backends[backend], err));
    return allocate_block(p, err);
}

static pt_status write_header(prediction *p, pt_error *err) {
    if (p->ids.count) pt_csv_print(&p->csv, "id");
    return pt_prediction_header(&p->csv, p->outputs.probability ? &p->model.svm.classes : NULL, err);
}

/* The header waits for the first block, so that a small input that is refused prints nothing. */
static pt_status predict_block(prediction *p, int64_t first, int64_t count, pt_error *err) {
    PT_TRY(pt_predictor_apply(&p->predictor, first, count, &p->outputs, err));
    if (first == 0) PT_TRY(write_header(p, err));
    pt_array labels = pt_stored_svm_labels(&p->model.svm, p->outputs.prediction, count, err);
    for (int64_t i = 0; i < count && !err->status; i++)
        if (!pt_ids_write_next(&p->ids, &p->csv, err))
            pt_prediction_cells(&p->csv, &labels, p->outputs.probability, p->model.svm.class_count, i);
    pt_array_free(&labels);
    return err->status;
}

static void predict_all(prediction *p, pt_error *err) {
    const int64_t rows = p->items.rows;
    pt_progress progress = pt_progress_start(&pt_console, "predicting", "items", 0, (double)rows);
    int64_t done = 0;
    while (done < rows && !err->status && !ferror(p->csv.out.stream)) {
        const int64_t count = pt_min(p->block_rows, rows - done);
        if (!predict_block(p, done, count, err)) done += count;
        pt_progress_update(&progress, (double)done);
    }
    pt_progress_finish(&progress, (double)done);
}

static pt_status predict(const pt_arguments *arguments, pt_error *err) {
    prediction p = {0};
    if (!set_up(&p, arguments, err)) predict_all(&p, err);
    free(p.outputs.prediction);
    free(p.outputs.probability);
    pt_predictor_close(&p.predictor);
    pt_ids_close(&p.ids);
    pt_new_items_close(&p.items);
    pt_saved_model_free(&p.model);
    return pt_csv_close(&p.csv, err);
}

const pt_command pt_predict_command = {
    .name = "predict",
    .operands = {"MODEL.h5", "SOURCE..."},
    .summary = "Apply a result's SVM to new items",
    .details = "Give a SOURCE for each channel, in the job's order, or one file if the job read\n"
               "all its channels from one. A SOURCE is FILE or FILE:/dataset, or JSON as in a\n"
               "job. Its columns are found by name if both it and the training file have names,\n"
               "and else by position. They are encoded and scaled as the training items were.\n"
               "\n"
               "It writes CSV: the id, if there is one, the prediction, and each class's\n"
               "probability if the job asked for those. It needs no training file and no MPI.\n",
    .options = {{.name = "--output", .value = "OUT.csv", .help = "Write here, and not to the standard output"},
                {.name = "--backend", .value = "auto|cuda|cpu|reference", .help = "By default, a GPU if there is one"}},
    .perform = predict};

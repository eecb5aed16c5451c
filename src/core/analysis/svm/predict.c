/* Predicting: decisions from tiles of the support vectors against the rows, and votes and probabilities from those. */
#include "core/analysis/svm/kernel.h"
#include "core/analysis/svm/probability.h"
#include "core/analysis/svm/scores.h"
#include "core/base/memory.h"

#include <stdlib.h>

typedef struct {
    pt_session *session;
    const pt_svm_model *model;
    const pt_svm_outputs *outputs;
    int64_t classes, pairs, vectors;
    int64_t starts[PT_MOST_CLASSES + 1]; /* of each class's vectors */

    pt_sums sums;
    int64_t first_vector, rows;        /* of the pass that is running */
    double *totals, *totals_on_device; /* pairs × rows */
    pt_buffer buffer;
    double *scratch; /* a row's decisions, and then room to couple them */
} predictor;

static pt_status check_array(const pt_array *array, const char *name, pt_type type, int64_t count, pt_error *err) {
    if (array->type == type && (array->data || !count) && (unsigned)array->axes <= 2 && !array->strides &&
        !array->on_gpu && (count == 0 || pt_array_count(array) == count))
        return PT_OK;
    return pt_fail(err, PT_EUSAGE, "the model's \"%s\" must hold %lld values of %s, in host memory and with no strides",
                   name, (long long)count, type == PT_INT64 ? "int64" : "float64");
}

static pt_status count_vectors(predictor *p, int64_t items, pt_error *err) {
    const pt_svm_model *model = p->model;
    const bool classifies = model->type == PT_SVM_CLASSIFICATION;
    if ((unsigned)model->type > PT_SVM_ONE_CLASS) return pt_fail(err, PT_EUSAGE, "the model's \"type\" is none");
    p->classes = classifies ? pt_min(pt_max(2, model->n_support.shape[0]), PT_MOST_CLASSES) : 1;
    p->pairs = pt_svm_pairs(p->classes);
    PT_TRY(check_array(&model->n_support, "n_support", PT_INT64, p->classes, err));
    for (int64_t c = 0; c < p->classes; c++) {
        const int64_t count = ((const int64_t *)model->n_support.data)[c];
        if (count < 0 || count > items - p->starts[c])
            return pt_fail(err, PT_EUSAGE, "the model's \"n_support\" does not fit the problem's %lld items",
                           (long long)items);
        p->starts[c + 1] = p->starts[c] + count;
    }
    p->vectors = p->starts[p->classes];
    if (!model->support.data && p->vectors && p->vectors != items)
        return pt_fail(err, PT_EUSAGE,
                       "the model has %lld support vectors and no \"support\", but there are %lld items",
                       (long long)p->vectors, (long long)items);
    return PT_OK;
}

static pt_status check_model(predictor *p, int64_t items, pt_error *err) {
    const pt_svm_model *model = p->model;
    PT_TRY(count_vectors(p, items, err));
    PT_TRY(check_array(&model->dual_coef, "dual_coef", PT_FLOAT64, pt_max(1, p->classes - 1) * p->vectors, err));
    PT_TRY(check_array(&model->intercept, "intercept", PT_FLOAT64, p->pairs, err));
    if (model->uncentered_intercept.data)
        PT_TRY(check_array(&model->uncentered_intercept, "uncentered_intercept", PT_FLOAT64, p->pairs, err));
    if (p->outputs->probability) {
        if (p->classes < 2 || !model->prob_a.data)
            return pt_fail(err, PT_EUSAGE, "the model has no probabilities; train it with \"probability\"");
        PT_TRY(check_array(&model->prob_a, "prob_a", PT_FLOAT64, p->pairs, err));
        PT_TRY(check_array(&model->prob_b, "prob_b", PT_FLOAT64, p->pairs, err));
    }
    const int64_t *support = model->support.data;
    if (support) PT_TRY(check_array(&model->support, "support", PT_INT64, p->vectors, err));
    for (int64_t i = 0; support && i < p->vectors; i++)
        if (support[i] < 0 || support[i] >= items)
            return pt_fail(err, PT_EUSAGE, "the model's \"support\" has item %lld, but there are %lld",
                           (long long)support[i], (long long)items);
    return PT_OK;
}

/* Lists the tile's rows that are of a class, with their coefficients in one row of `dual_coef`. */
static void list_terms(predictor *p, const pt_tile *tile, int64_t c, int64_t coefficient_row) {
    const double *coefficients = (const double *)p->model->dual_coef.data + coefficient_row * p->vectors;
    const size_t row_bytes = tile->place.columns * pt_real_bytes(tile->precision);
    const int64_t end = pt_min(p->starts[c + 1], p->first_vector + tile->place.rows);
    for (int64_t i = pt_max(p->starts[c], p->first_vector); i < end; i++) {
        const char *row = (const char *)tile->planes[PT_VALUES] + (i - p->first_vector) * row_bytes;
        if (coefficients[i] != 0) p->sums.terms[p->sums.term_count++] = (pt_svm_term){row, coefficients[i]};
    }
}

static pt_status add_tile(void *self, const pt_tile *tile, pt_error *err) {
    predictor *p = self;
    PT_EACH_CLASS_PAIR (pair, p->classes) {
        if (pt_sums_is_long(&p->sums)) PT_TRY(pt_sums_flush(&p->sums, err));
        PT_TRY(pt_sums_reserve(&p->sums, tile->place.rows, err));
        pt_svm_sum sum = {p->totals_on_device + pair.number * p->rows + tile->place.column_first, 0,
                          tile->place.columns, .first_term = (int64_t)p->sums.term_count};
        list_terms(p, tile, pair.first, pt_max(0, pair.second - 1));
        if (pair.second != pair.first) list_terms(p, tile, pair.second, pair.first);
        sum.terms = (int64_t)p->sums.term_count - sum.first_term;
        PT_TRY(pt_sums_append(&p->sums, sum, err));
    }
    PT_TRY(pt_sums_flush(&p->sums, err));
    return pt_stop_check(p->session->monitor, "predictions", err);
}

/* A pass has one row of tiles, so that every sum takes the vectors in order. */
static pt_status add_vectors(predictor *p, pt_pass pass, pt_error *err) {
    pt_device *device = p->session->device;
    const pt_view vectors = pass.rows;
    const size_t bytes = p->pairs * p->rows * sizeof(double);
    device->backend->fill(device, p->totals_on_device, 0, bytes);
    for (p->first_vector = 0; p->first_vector < p->vectors; p->first_vector += pass.tile_rows) {
        pass.rows = pt_view_part(vectors, p->first_vector, pt_min(pass.tile_rows, p->vectors - p->first_vector));
        PT_TRY(pt_engine_run(p->session->engine, &pass, &(pt_sink){.self = p, .reduce = add_tile}, err));
    }
    return pt_from_device(device, p->totals, p->totals_on_device, bytes, err);
}

/* With two classes the model's signs are scikit-learn's, and so the opposite of those that vote. */
static void finish_row(const predictor *p, int64_t i, int64_t row) {
    const pt_svm_model *model = p->model;
    const pt_svm_outputs *out = p->outputs;
    const double *intercepts = (model->uncentered_intercept.data ? model->uncentered_intercept : model->intercept).data;
    double *decisions = p->scratch;
    uint16_t votes[PT_MOST_CLASSES];
    memset(votes, 0, p->classes * sizeof *votes);
    PT_EACH_CLASS_PAIR (pair, p->classes) {
        const double decision = p->totals[pair.number * p->rows + i] + intercepts[pair.number];
        if (out->decision) out->decision[row * p->pairs + pair.number] = decision;
        decisions[pair.number] = p->classes == 2 ? -decision : decision;
        votes[decisions[pair.number] > 0 ? pair.first : pair.second]++;
    }
    const double predictions[] = {[PT_SVM_CLASSIFICATION] = (double)pt_svm_elect(votes, p->classes),
                                  [PT_SVM_REGRESSION] = decisions[0],
                                  [PT_SVM_ONE_CLASS] = decisions[0] > 0 ? 1 : -1};
    if (out->prediction) out->prediction[row] = predictions[model->type];
    if (out->probability)
        pt_couple_pairs(decisions, model->prob_a.data, model->prob_b.data, p->classes, decisions + p->pairs,
                        out->probability + row * p->classes);
}

/* Enough to keep the sums long, in a small part of the budgets. */
static int64_t rows_at_once(const predictor *p, int64_t rows) {
    const double left = fmin(pt_pool_left(&p->session->host_pool), pt_pool_left(pt_device_pool(p->session)));
    const int64_t wanted = pt_min(pt_ceil_div(rows, p->session->team->size), pt_max(64, (1 << 20) / p->pairs));
    const double afforded = fmax(left / 8, PT_MIB) / (double)(p->pairs * sizeof(double));
    return (int64_t)fmax(1, fmin((double)wanted, afforded));
}

/* This rank's share of the rows, at `most` so many at a time. */
static pt_status predict_share(predictor *p, pt_pass pass, int64_t most, pt_error *err) {
    const pt_team *team = p->session->team;
    const pt_view all = pass.columns;
    const int64_t first = pt_share_start(all.count, team->rank, team->size);
    const int64_t end = pt_share_start(all.count, team->rank + 1, team->size);
    p->totals = p->totals_on_device = pt_alloc(p->pairs * most, sizeof(double), err);
    p->scratch = pt_alloc(p->pairs + p->classes * p->classes, sizeof(double), err);
    if (!p->totals || !p->scratch) return PT_ENOMEM;
    if (p->session->on_gpu) {
        PT_TRY(pt_buffer_reserve(&p->buffer, p->session->device, p->pairs * most * sizeof(double), err));
        p->totals_on_device = p->buffer.memory;
    }
    pass.columns.count = most;
    if (p->vectors) pt_engine_choose_tile(p->session->engine, &pass, 0);
    pt_progress progress = pt_progress_start(p->session->monitor, "predictions", "items", 0, (double)all.count);
    for (int64_t row = first; row < end; row += most) {
        p->rows = pt_min(most, end - row);
        pass.columns = pt_view_part(all, row, p->rows);
        PT_TRY(add_vectors(p, pass, err));
        for (int64_t i = 0; i < p->rows; i++) finish_row(p, i, row + i);
        pt_progress_update(&progress, (double)((row + p->rows - first) * team->size));
    }
    pt_progress_finish(&progress, (double)all.count);
    return PT_OK;
}

/* Collective. */
static pt_status predict(predictor *p, pt_svm_kernel *kernel, const pt_items *rows, pt_error *err) {
    const pt_team *team = p->session->team;
    const pt_svm_outputs *out = p->outputs;
    pt_pass pass;
    PT_TRY(pt_svm_kernel_pass(kernel, false, &pass, err));
    pass.rows = pt_view_select(pt_items_view(kernel->problem->items), p->model->support.data, p->vectors);
    pass.columns = pt_items_view(rows);
    p->sums = (pt_sums){p->session->device, .type = pass.measure->precision};
    const int64_t most = rows_at_once(p, rows->count);
    const double bytes = (double)(p->pairs * most * sizeof(double));
    const pt_need totals = {bytes, p->session->on_gpu ? bytes : 0};
    pt_session_take(p->session, totals, "the SVM's decisions");
    predict_share(p, pass, most, err);
    pt_session_give(p->session, totals);
    pt_sums_free(&p->sums);
    pt_buffer_release(&p->buffer, p->session->device);
    free(p->totals);
    free(p->scratch);
    PT_TRY(pt_agree(team, err));
    if (out->prediction) pt_team_gather_shares(team, out->prediction, rows->count, sizeof(double));
    if (out->decision) pt_team_gather_shares(team, out->decision, rows->count, p->pairs * sizeof(double));
    if (out->probability) pt_team_gather_shares(team, out->probability, rows->count, p->classes * sizeof(double));
    return PT_OK;
}

pt_status pt_svm_predict(pt_problem *problem, const pt_svm_model *model, const pt_items *rows,
                         const pt_svm_outputs *outputs, pt_error *err) {
    PT_TRY(pt_problem_enter(problem, err));
    PT_TRY(pt_require(model, "model", err));
    PT_TRY(pt_require(outputs, "outputs", err));
    PT_TRY(pt_problem_check_set(problem, rows, "rows", err));
    predictor p = {problem->session, model, .outputs = outputs};
    PT_TRY(check_model(&p, problem->items->count, err));
    pt_svm_kernel kernel;
    pt_svm_kernel_open(&kernel, problem, err);
    if (kernel.centered && !model->uncentered_intercept.data)
        pt_error_set(err, PT_EUSAGE, "the problem is centered, but the model has no \"uncentered_intercept\"");
    if (!pt_agree(p.session->team, err)) predict(&p, &kernel, rows, err);
    pt_svm_kernel_close(&kernel);
    return err->status;
}

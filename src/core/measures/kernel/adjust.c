/* `normalize`, `center`, and the distance of a sum. With d_i = K(x_i, x_i), each is one or two steps on a tile:
 *
 *   normalising   K_ij ×= s_i s_j            s_i = 1 / √d_i, or 0 for a zero row
 *   centring      K_ij += o_i + o_j          o_i = (the mean of all training entries) / 2 − (row i's mean over them)
 *   distance      K_ij = o_i + o_j − 2 K_ij  o_i = d_i */
#include "core/measures/kernel/adjust.h"

#include "core/base/memory.h"
#include "core/engine/checkpoint.h"
#include "core/measures/kernel/row_sums.h"
#include "core/measures/kernel/sweep.h"
#include "kernels/dense.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    const pt_items *items; /* NULL if the job has no such set */
    const double *diagonal;
    double *offsets; /* NULL until there are any */
} item_set;

struct pt_adjustment {
    const pt_problem *problem;
    pt_device *device;
    item_set train, test;
    double *self_kernels; /* the diagonals of both */
    bool normalize, distance;

    /* A number for each of a tile's rows, and then for each of its columns. */
    double *gathered;
    size_t capacity;
    pt_buffer uploaded;
};

/* ---- Tiles ---- */

typedef double item_number(const item_set *set, int64_t item);

static double self_kernel(const item_set *set, int64_t item) { return set->diagonal[item]; }
static double normalized_self_kernel(const item_set *set, int64_t item) { return set->diagonal[item] > 0; }
static double offset(const item_set *set, int64_t item) { return set->offsets[item]; }

static void gather(const pt_adjustment *a, const pt_view *view, item_number *number, double *numbers) {
    const item_set *set = view->items == a->train.items ? &a->train : &a->test;
    for (int64_t i = 0; i < view->count; i++) numbers[i] = number(set, pt_view_item(view, i));
}

static double *upload(pt_adjustment *a, const pt_tile *tile, item_number *number) {
    gather(a, &tile->rows, number, a->gathered);
    gather(a, &tile->columns, number, a->gathered + tile->rows.count);
    const size_t bytes = (tile->rows.count + tile->columns.count) * sizeof(double);
    a->device->backend->copy(a->device, a->uploaded.memory, a->gathered, bytes);
    return a->uploaded.memory;
}

static void normalize_tile(pt_adjustment *a, const pt_tile *tile, pt_dense values) {
    const pt_dense_ops *dense = a->device->backend->dense;
    double *scales = upload(a, tile, self_kernel);
    const pt_dense vector = pt_dense_vector(scales, values.rows + values.columns);
    dense->apply(a->device, vector, PT_DENSE_ROOT, 0);
    dense->apply(a->device, vector, PT_DENSE_RECIPROCAL, 0);
    dense->scale_outer(a->device, values, scales, scales + values.rows);
    if (tile->place.diagonal) dense->set_diagonal(a->device, values, upload(a, tile, normalized_self_kernel));
}

static pt_status adjust_tile(void *self, const pt_tile *tile, pt_error *err) {
    pt_adjustment *a = self;
    const pt_dense_ops *dense = a->device->backend->dense;
    const pt_dense values = {tile->planes[PT_VALUES], tile->rows.count, tile->columns.count, tile->precision};
    const int64_t count = values.rows + values.columns;
    if (pt_grow(&a->gathered, &a->capacity, count, sizeof(double), err) ||
        pt_buffer_reserve(&a->uploaded, a->device, count * sizeof(double), err))
        return err->status;

    if (a->normalize) normalize_tile(a, tile, values);
    if (a->train.offsets) {
        const double *offsets = upload(a, tile, offset);
        dense->add_outer(a->device, values, a->distance ? -2 : 1, offsets, offsets + values.rows);
    }
    if (a->distance) dense->apply(a->device, values, PT_DENSE_AT_LEAST, 0);
    if (a->distance && tile->place.diagonal) dense->set_diagonal(a->device, values, NULL);
    return PT_OK;
}

pt_finish pt_adjustment_finish(pt_adjustment *adjustment) {
    return (pt_finish){.self = adjustment, .apply = adjust_tile};
}

/* ---- Creating ---- */

static int64_t count_of(const item_set *set) { return set->items ? set->items->count : 0; }

/* Below `least`, an item's kernel values have lost digits to underflow, which normalising would magnify. */
static pt_status check_normalizable(pt_type precision, const item_set *set, pt_error *err) {
    const double least = precision == PT_FLOAT64 ? 1e-290 : 1e-30;
    for (int64_t i = 0; i < count_of(set); i++) {
        const double d = set->diagonal[i];
        if (d == 0 || d >= least) continue;
        return pt_fail(err, PT_EDATA, "\"normalize\" divides by the root of K(x, x), which is %g for %s row %lld; %s",
                       d, set->items->name, (long long)i,
                       d < 0 ? "use a \"coef0\" of 0 or more" : "scale the features up");
    }
    return PT_OK;
}

static void score_self_kernel(const void *definition, const void *record, double *score) {
    *score = pt_features_pair(definition, record, record);
}

pt_status pt_adjustment_create(const pt_problem *problem, const pt_feature_spec *definition, bool normalize,
                               pt_adjustment **adjustment, pt_error *err) {
    pt_adjustment *a = *adjustment = pt_alloc(1, sizeof *a, err);
    const int64_t count = problem->items->count + (problem->others ? problem->others->count : 0);
    double *self_kernels = a ? a->self_kernels = pt_alloc(count, sizeof *self_kernels, err) : NULL;
    if (pt_agree(problem->session->team, err) || !self_kernels) return err->status;
    *a = (pt_adjustment){.problem = problem,
                         .device = problem->session->device,
                         .train = {.items = problem->items, .diagonal = self_kernels},
                         .test = {.items = problem->others, .diagonal = self_kernels + problem->items->count},
                         .self_kernels = self_kernels,
                         .normalize = normalize};
    PT_TRY(pt_sweep(problem, PT_ALL_ITEMS, (pt_scorer){definition, 1, score_self_kernel}, NULL, self_kernels, err));
    if (!normalize) return PT_OK;
    PT_TRY(check_normalizable(problem->precision, &a->train, err));
    return check_normalizable(problem->precision, &a->test, err);
}

void pt_adjustment_destroy(pt_adjustment *adjustment) {
    if (!adjustment) return;
    pt_buffer_release(&adjustment->uploaded, adjustment->device);
    free(adjustment->gathered);
    free(adjustment->self_kernels);
    free(adjustment->train.offsets);
    free(adjustment->test.offsets);
    free(adjustment);
}

static void offset_by_self_kernels(item_set *set, bool normalized, pt_error *err) {
    set->offsets = pt_alloc(count_of(set), sizeof(double), err);
    for (int64_t i = 0; set->offsets && i < count_of(set); i++)
        set->offsets[i] = (normalized ? normalized_self_kernel : self_kernel)(set, i);
}

pt_status pt_adjustment_to_distance(pt_adjustment *adjustment, pt_error *err) {
    adjustment->distance = true;
    offset_by_self_kernels(&adjustment->train, adjustment->normalize, err);
    offset_by_self_kernels(&adjustment->test, adjustment->normalize, err);
    return err->status;
}

/* ---- Centring ---- */

static double largest_self_kernel(const item_set *set) {
    double largest = 0;
    for (int64_t i = 0; i < count_of(set); i++) largest = fmax(largest, fabs(set->diagonal[i]));
    return largest;
}

/* A positive semidefinite kernel has K(x, y)² ≤ K(x, x) K(y, y). A polynomial with a negative constant is not one, and
 * can be near 0 all along its diagonal. */
static double root_bound(const pt_adjustment *a, const item_set *set, const pt_feature_spec *definition) {
    if (a->normalize) return 1;
    double bound = largest_self_kernel(set);
    for (size_t c = 0; c < definition->count; c++) {
        const pt_channel *channel = &definition->channels[c];
        if (channel->kernel == PT_POLYNOMIAL && channel->coef0 < 0 && channel->share > 0)
            bound = fmax(bound, pow(-channel->coef0, (double)channel->degree));
    }
    return sqrt(bound);
}

/* Collective. Each row's mean over the training items, unless they are known. */
static pt_status find_means(pt_adjustment *a, const pt_feature_spec *definition, const item_set *set, pt_array *means,
                            pt_error *err) {
    if (means->data) return PT_OK;
    pt_session *session = a->problem->session;
    const int64_t rows = count_of(set), columns = count_of(&a->train);
    /* The tile decides the sums' last bits, so it is the problem's, and not the one that suits this machine. */
    pt_pass pass =
        pt_entries_pass(a->problem, pt_items_view(set->items), pt_items_view(a->train.items), set == &a->train);
    pass.label = "centring";
    pass.tile_rows = pass.tile_columns = pt_plan_batched_side(rows, columns, a->problem->tile);
    const double bound = root_bound(a, set, definition) * root_bound(a, &a->train, definition);
    *means = pt_array_create(PT_FLOAT64, rows, 0, err);
    double *values = means->data;
    if (!pt_agree(session->team, err) && values && !pt_row_sums(session, "centering/", pass, bound, values, err))
        for (int64_t i = 0; i < rows; i++) values[i] /= (double)columns;
    if (err->status) pt_array_free(means);
    return err->status;
}

/* Collective. The training items' means are saved while the test items' are found. */
static pt_status find_all_means(pt_adjustment *a, const pt_feature_spec *definition, pt_array *train_means,
                                pt_array *test_means, pt_error *err) {
    pt_checkpoint checkpoint;
    pt_checkpoint_open(&checkpoint, a->problem->session, "centering/");
    if (!train_means->data) *train_means = pt_checkpoint_take(&checkpoint, "train_means", PT_FLOAT64);
    if (!find_means(a, definition, &a->train, train_means, err) && test_means) {
        pt_checkpoint_bind(&checkpoint, "train_means", PT_FLOAT64, train_means->data, count_of(&a->train));
        find_means(a, definition, &a->test, test_means, err);
    }
    pt_checkpoint_close(&checkpoint);
    return err->status;
}

static void offset_by_means(item_set *set, const double *means, double grand_mean, pt_error *err) {
    set->offsets = pt_alloc(count_of(set), sizeof(double), err);
    for (int64_t i = 0; set->offsets && i < count_of(set); i++) set->offsets[i] = grand_mean / 2 - means[i];
}

pt_status pt_adjustment_center(pt_adjustment *adjustment, const pt_feature_spec *definition, pt_array *train_means,
                               pt_array *test_means, pt_error *err) {
    PT_TRY(find_all_means(adjustment, definition, train_means, test_means, err));
    const int64_t count = count_of(&adjustment->train);
    const double *means = train_means->data;
    long double sum = 0;
    for (int64_t i = 0; i < count; i++) sum += means[i];
    const double grand_mean = (double)(sum / count);
    offset_by_means(&adjustment->train, means, grand_mean, err);
    if (test_means) offset_by_means(&adjustment->test, test_means->data, grand_mean, err);
    return err->status;
}

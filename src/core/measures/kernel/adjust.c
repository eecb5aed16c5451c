/* `normalize`, `center`, and the distance of a sum. With d_i = K(x_i, x_i), each is one or two steps on a tile:
 *
 *   normalising   K_ij ×= s_i s_j            s_i = 1 / √d_i, or 0 for a zero row
 *   centring      K_ij += o_i + o_j          o_i = (the mean of all training entries) / 2 − (row i's mean over them)
 *   distance      K_ij = o_i + o_j − 2 K_ij  o_i = d_i */
#include "core/measures/kernel/adjust.h"

#include "core/base/memory.h"
#include "core/measures/kernel/row_sums.h"
#include "kernels/dense.h"

#include <math.h>
#include <stdlib.h>

#define TRAIN_MEANS "/centering/train_means"
#define TEST_MEANS "/centering/test_means"

typedef struct {
    const pt_items *items; /* NULL if the job has no such set */
    const double *diagonal;
    double *offsets; /* NULL until there are any */
} item_set;

struct pt_adjustment {
    pt_device *device;
    item_set train, test;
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
    const item_set *set = view->reader == pt_items_view(a->train.items).reader ? &a->train : &a->test;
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
static pt_status check_normalizable(const pt_job *job, const item_set *set, pt_error *err) {
    const double least = job->precision == PT_FLOAT64 ? 1e-290 : 1e-30;
    for (int64_t i = 0; i < count_of(set); i++) {
        const double d = set->diagonal[i];
        if (d == 0 || d >= least) continue;
        return pt_fail(err, PT_EDATA,
                       "%s: \"normalize\" divides by the root of K(x, x), which is %g for %s row %lld; %s", job->path,
                       d, set->items->name, (long long)i,
                       d < 0 ? "use a \"coef0\" of 0 or more" : "scale the features up");
    }
    return PT_OK;
}

static pt_status create(const pt_context *context, const pt_self_kernels *items, pt_adjustment **adjustment,
                        pt_error *err) {
    pt_adjustment *a = *adjustment = pt_alloc(1, sizeof *a, err);
    if (!a) return PT_ENOMEM;
    *a = (pt_adjustment){.device = context->device,
                         .train = {.items = items->train, .diagonal = items->train_diagonal},
                         .test = {.items = items->test, .diagonal = items->test_diagonal},
                         .normalize = context->job->kernel.normalize};
    if (a->normalize && !check_normalizable(context->job, &a->train, err))
        check_normalizable(context->job, &a->test, err);
    return err->status;
}

void pt_adjustment_destroy(pt_adjustment *adjustment) {
    if (!adjustment) return;
    pt_buffer_release(&adjustment->uploaded, adjustment->device);
    free(adjustment->gathered);
    free(adjustment->train.offsets);
    free(adjustment->test.offsets);
    free(adjustment);
}

static pt_status keep_if_made(pt_adjustment **adjustment, const pt_error *err) {
    if (!err->status) return PT_OK;
    pt_adjustment_destroy(*adjustment);
    *adjustment = NULL;
    return err->status;
}

static void offset_by_self_kernels(item_set *set, bool normalized, pt_error *err) {
    set->offsets = pt_alloc(count_of(set), sizeof(double), err);
    for (int64_t i = 0; set->offsets && i < count_of(set); i++)
        set->offsets[i] = (normalized ? normalized_self_kernel : self_kernel)(set, i);
}

pt_status pt_adjustment_for_distance(const pt_context *context, const pt_self_kernels *items,
                                     pt_adjustment **adjustment, pt_error *err) {
    if (!create(context, items, adjustment, err)) {
        pt_adjustment *a = *adjustment;
        a->distance = true;
        offset_by_self_kernels(&a->train, a->normalize, err);
        offset_by_self_kernels(&a->test, a->normalize, err);
    }
    return keep_if_made(adjustment, err);
}

/* ---- Centring ---- */

static double largest_self_kernel(const item_set *set) {
    double largest = 0;
    for (int64_t i = 0; i < count_of(set); i++) largest = fmax(largest, fabs(set->diagonal[i]));
    return largest;
}

/* A positive semidefinite kernel has K(x, y)² ≤ K(x, x) K(y, y). A polynomial with a negative constant is not one, and
 * can be near 0 all along its diagonal. */
static double root_bound(const pt_adjustment *a, const item_set *set, const pt_job_kernel *job) {
    if (a->normalize) return 1;
    double bound = largest_self_kernel(set);
    for (size_t c = 0; c < job->channel_count; c++) {
        const pt_job_channel *channel = &job->channels[c];
        if (channel->kernel == PT_POLYNOMIAL && channel->coef0 < 0 && channel->weight > 0)
            bound = fmax(bound, pow(-channel->coef0, (double)channel->degree));
    }
    return sqrt(bound);
}

/* Collective. Each row's mean over the training items goes to the record `path`, unless it is there. */
static pt_status find_means(pt_adjustment *a, const pt_context *context, const pt_measure *kernel, const item_set *set,
                            const char *path, pt_error *err) {
    const int64_t rows = count_of(set), columns = count_of(&a->train);
    if (pt_datasets_data(context->records, path, PT_FLOAT64, rows)) return PT_OK;

    /* The tile decides the sums' last bits, so it is the job's, and not the one that suits this machine. */
    const int64_t side = pt_plan_batched_side(rows, columns, context->tile);
    const pt_pass pass = {.label = "centring",
                          .rows = pt_items_view(set->items),
                          .columns = pt_items_view(a->train.items),
                          .symmetric = set == &a->train,
                          .tile_rows = side,
                          .tile_columns = side,
                          .measure = kernel,
                          .finish = a->normalize ? pt_adjustment_finish(a) : (pt_finish){0}};
    const double bound = root_bound(a, set, &context->job->kernel) * root_bound(a, &a->train, &context->job->kernel);
    double *means = pt_alloc(rows, sizeof *means, err);
    if (!pt_agree(context->team, err) && !pt_row_sums(context, PT_STATE "/centering/", pass, bound, means, err)) {
        for (int64_t i = 0; i < rows; i++) means[i] /= (double)columns;
        pt_datasets_put(context->records, path, pt_vector_of(PT_FLOAT64, rows, means), err);
    }
    free(means);
    return pt_agree(context->team, err);
}

static pt_status take_over_means(const pt_adjustment *a, const pt_context *context, pt_error *err) {
    const int64_t count = count_of(&a->train);
    const double *means = pt_datasets_data(context->reused, TRAIN_MEANS, PT_FLOAT64, count);
    if (!means) return pt_fail(err, PT_EDATA, "%s: /centering is damaged; run its job again", context->job->reuse);
    return pt_datasets_put(context->records, TRAIN_MEANS, pt_vector_of(PT_FLOAT64, count, means), err);
}

static void offset_by_means(item_set *set, const double *means, double grand_mean, pt_error *err) {
    set->offsets = pt_alloc(count_of(set), sizeof(double), err);
    for (int64_t i = 0; set->offsets && i < count_of(set); i++) set->offsets[i] = grand_mean / 2 - means[i];
}

/* Collective. */
static pt_status center(pt_adjustment *a, const pt_context *context, const pt_measure *kernel, pt_error *err) {
    const bool with_test = count_of(&a->test) && pt_job_stores(context->job, "test");
    if (find_means(a, context, kernel, &a->train, TRAIN_MEANS, err) ||
        (with_test && find_means(a, context, kernel, &a->test, TEST_MEANS, err)))
        return err->status;

    const int64_t count = count_of(&a->train);
    const double *means = pt_datasets_data(context->records, TRAIN_MEANS, PT_FLOAT64, count);
    long double sum = 0;
    for (int64_t i = 0; i < count; i++) sum += means[i];
    const double grand_mean = (double)(sum / count);
    offset_by_means(&a->train, means, grand_mean, err);
    if (with_test)
        offset_by_means(&a->test, pt_datasets_data(context->records, TEST_MEANS, PT_FLOAT64, count_of(&a->test)),
                        grand_mean, err);
    return pt_agree(context->team, err);
}

pt_status pt_adjustment_for_matrices(const pt_context *context, const pt_self_kernels *items, const pt_measure *kernel,
                                     pt_adjustment **adjustment, pt_error *err) {
    const bool inherited = pt_is_centered(context->reused);
    if (!create(context, items, adjustment, err) && inherited) take_over_means(*adjustment, context, err);
    if (!pt_agree(context->team, err) && *adjustment && (inherited || context->job->kernel.center))
        center(*adjustment, context, kernel, err);
    return keep_if_made(adjustment, err);
}

bool pt_is_centered(const pt_datasets *records) { return records && pt_datasets_find(records, TRAIN_MEANS); }

/* Centred kernel-target alignment. With ~ for centring, T for the centred matrix of equal classes, and ⟨,⟩ for the sum
 * of a Hadamard product:
 *
 *   a = ⟨K̃, T⟩   b = ⟨K̃, K̃⟩   τ = ⟨T, T⟩   A = a / √(bτ)   G = ∂A/∂K = (T − (a/b) K̃) / √(bτ)
 *
 * and ∂A/∂w_c is ⟨G, E_c⟩ for a sum, or −⟨G ∘ K, E_c⟩ for an exponential. Only vectors and scalars leave the device. */
#include "core/analysis/tune/alignment.h"

#include "core/base/memory.h"
#include "core/base/sizes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The side × side matrices. The channels' follow them. */
enum { KERNEL, CENTERED, TARGET, WORK, OWN_MATRICES };

/* The small things on the device. */
typedef struct {
    double a, b, tau;
    bool kernel_flat, target_flat;
} findings;

typedef struct {
    findings found;
    double vectors[]; /* two, each with room for a batch's items or for the channels */
} numbers;

static int64_t vector_room(const pt_alignment *al) { return pt_max(al->side, al->channels); }
static findings *found(const pt_alignment *al) { return &((numbers *)al->numbers.memory)->found; }
static double *vector(const pt_alignment *al, int which) {
    return ((numbers *)al->numbers.memory)->vectors + which * vector_room(al);
}

static pt_dense matrix(const pt_alignment *al, int64_t which) {
    pt_dense square = {.rows = al->side, .columns = al->side, .precision = al->precision};
    square.values = (char *)al->matrices.memory + which * pt_dense_bytes(square);
    return square;
}

static pt_dense reshaped(pt_dense a, int64_t rows, int64_t columns) {
    return (pt_dense){a.values, rows, columns, a.precision};
}

pt_dense pt_alignment_channel(const pt_alignment *alignment, int64_t channel) {
    return matrix(alignment, OWN_MATRICES + channel);
}

size_t pt_alignment_bytes(const pt_alignment *alignment) {
    return (OWN_MATRICES + alignment->channels) * alignment->side * alignment->side *
           pt_real_bytes(alignment->precision);
}

pt_status pt_alignment_create(pt_alignment *alignment, pt_error *err) {
    const size_t vector_bytes = vector_room(alignment) * sizeof(double);
    alignment->staging = pt_alloc(vector_room(alignment) * alignment->side, pt_real_bytes(alignment->precision), err);
    if (alignment->staging &&
        !pt_buffer_reserve(&alignment->matrices, alignment->device, pt_alignment_bytes(alignment), err))
        pt_buffer_reserve(&alignment->numbers, alignment->device, sizeof(numbers) + 2 * vector_bytes, err);
    return err->status;
}

void pt_alignment_free(pt_alignment *alignment) {
    pt_buffer_release(&alignment->matrices, alignment->device);
    pt_buffer_release(&alignment->numbers, alignment->device);
    free(alignment->staging);
    alignment->staging = NULL;
}

static pt_status download(const pt_alignment *al, void *to, const void *from, size_t bytes, pt_error *err) {
    al->device->backend->copy(al->device, to, from, bytes);
    return al->device->backend->wait(al->device, err);
}

static pt_dense copy_to(const pt_alignment *al, int which, pt_dense from) {
    const pt_dense to = matrix(al, which);
    al->device->backend->copy(al->device, to.values, from.values, pt_dense_bytes(from));
    return to;
}

/* TARGET = Y Yᵀ, where Y has a 1 for each item in its class's column, less the columns' means if `centered`. */
static void build_target(const pt_alignment *al, pt_classes classes, bool centered) {
    pt_device *device = al->device;
    const pt_dense_ops *dense = device->backend->dense;
    const pt_dense y = reshaped(matrix(al, WORK), al->side, classes.count);
    memset(al->staging, 0, pt_dense_bytes(y));
    for (int64_t i = 0; i < y.rows; i++) pt_real_set(y.precision, al->staging, i * y.columns + classes.of_item[i], 1);
    device->backend->copy(device, y.values, al->staging, pt_dense_bytes(y));
    if (centered) {
        double *zeros = vector(al, 0), *sums = vector(al, 1);
        device->backend->fill(device, zeros, 0, y.rows * sizeof *zeros);
        dense->column_sums(device, y, sums);
        dense->scale(device, pt_dense_vector(sums, y.columns), -1 / (double)y.rows);
        dense->add_outer(device, y, 1, zeros, sums);
    }
    dense->multiply(device, y, y, true, matrix(al, TARGET));
}

/* A power of two that brings entries whose rows have these sums near 1, where their squares are in range. */
static double unit_scale(const double *row_sums, int64_t side) {
    double largest = 0;
    for (int64_t i = 0; i < side; i++) largest = fmax(largest, fabs(row_sums[i]) / (double)side);
    return largest > 0x1p-120 && isfinite(largest) ? ldexp(1, -ilogb(largest)) : 1;
}

/* Takes from a symmetric x the part o_i + o_j that its rows' sums R explain, and multiplies it by `*scale`. Usually
 * o_i = R_i / m − ΣR / 2m². If `hollow`, the diagonal is left out, and o_i = R_i / (m − 2) − ΣR / 2(m − 1)(m − 2)
 * (Székely and Rizzo's U-centring). `*flat`, on the device, tells whether nothing but rounding is left. */
static pt_status center(const pt_alignment *al, pt_dense x, bool hollow, double *scale, bool *flat, pt_error *err) {
    pt_device *device = al->device;
    const pt_dense_ops *dense = device->backend->dense;
    double *offsets = vector(al, 0), *sums = al->staging, total = 0;
    if (hollow) dense->set_diagonal(device, x, NULL);
    dense->row_sums(device, x, offsets);
    if (download(al, sums, offsets, x.rows * sizeof *sums, err)) return err->status;
    for (int64_t i = 0; i < x.rows; i++) total += sums[i];
    *scale = unit_scale(sums, x.rows);

    const double m = (double)x.rows;
    dense->scale(device, x, *scale);
    dense->apply(device, pt_dense_vector(offsets, x.rows), PT_DENSE_ADD, -total / (2 * (hollow ? m - 1 : m)));
    dense->scale(device, pt_dense_vector(offsets, x.rows), *scale / (hollow ? m - 2 : m));
    const pt_dense explained = matrix(al, WORK);
    device->backend->fill(device, explained.values, 0, pt_dense_bytes(explained));
    dense->add_outer(device, explained, 0, offsets, offsets);
    if (hollow) dense->set_diagonal(device, explained, NULL);
    dense->almost_equal(device, x, explained, 64 * pt_real_roundoff(x.precision), flat);
    dense->add_scaled(device, x, -1, explained);
    return PT_OK;
}

static void sum_squares(const pt_alignment *al, pt_dense x, double *sum) {
    const pt_dense work = copy_to(al, WORK, x);
    al->device->backend->dense->apply(al->device, work, PT_DENSE_SQUARE, 0);
    pt_dense_total(al->device, work, sum);
}

/* Compares a centred kernel with TARGET. */
static pt_status compare(const pt_alignment *al, pt_dense centered, findings *result, pt_error *err) {
    const pt_dense target = matrix(al, TARGET), work = copy_to(al, WORK, centered);
    al->device->backend->dense->hadamard(al->device, work, target);
    pt_dense_total(al->device, work, &found(al)->a);
    sum_squares(al, centered, &found(al)->b);
    sum_squares(al, target, &found(al)->tau);
    return download(al, result, found(al), sizeof *result, err);
}

static double alignment_of(findings f) {
    return f.kernel_flat || f.target_flat || !isnormal(f.b * f.tau) ? NAN : f.a / sqrt(f.b * f.tau);
}

static void start(const pt_alignment *al) { al->device->backend->fill(al->device, found(al), 0, sizeof(findings)); }

pt_status pt_alignment_score(pt_alignment *alignment, pt_classes classes, double *score, pt_error *err) {
    pt_device *device = alignment->device;
    const pt_dense kernel = pt_alignment_channel(alignment, 0);
    start(alignment);
    build_target(alignment, classes, false);
    if (alignment->exponential) device->backend->dense->apply(device, kernel, PT_DENSE_EXP, -1);

    double scale = 1;
    findings f;
    if (center(alignment, kernel, true, &scale, &found(alignment)->kernel_flat, err) ||
        center(alignment, matrix(alignment, TARGET), true, &scale, &found(alignment)->target_flat, err) ||
        compare(alignment, kernel, &f, err))
        return err->status;
    *score = isnan(alignment_of(f)) ? 0 : alignment_of(f);
    return PT_OK;
}

/* The channels' matrices, one a row. */
static pt_dense stacked(const pt_alignment *al) {
    return reshaped(pt_alignment_channel(al, 0), al->channels, al->side * al->side);
}

static pt_dense combine(const pt_alignment *al, const double *weights) {
    pt_device *device = al->device;
    const pt_dense row = {vector(al, 0), 1, al->channels, al->precision}, kernel = matrix(al, KERNEL);
    for (int64_t c = 0; c < al->channels; c++) pt_real_set(al->precision, al->staging, c, weights[c]);
    device->backend->copy(device, row.values, al->staging, pt_dense_bytes(row));
    device->backend->dense->multiply(device, row, stacked(al), false, reshaped(kernel, 1, pt_dense_count(kernel)));
    if (al->exponential) device->backend->dense->apply(device, kernel, PT_DENSE_EXP, -1);
    return kernel;
}

pt_status pt_alignment_gradient(pt_alignment *alignment, pt_classes classes, const double *weights, double *value,
                                double *gradient, pt_error *err) {
    pt_device *device = alignment->device;
    const pt_dense_ops *dense = device->backend->dense;
    *value = NAN;
    if (classes.count < 2) return PT_OK;
    start(alignment);
    build_target(alignment, classes, true);
    const pt_dense kernel = combine(alignment, weights), centered = copy_to(alignment, CENTERED, kernel);

    double scale = 1;
    findings f;
    if (center(alignment, centered, false, &scale, &found(alignment)->kernel_flat, err) ||
        compare(alignment, centered, &f, err))
        return err->status;
    *value = alignment_of(f);
    if (isnan(*value)) return PT_OK;

    const pt_dense slope = matrix(alignment, TARGET); /* becomes G, but for a factor */
    dense->add_scaled(device, slope, -f.a / f.b, centered);
    if (alignment->exponential) dense->hadamard(device, slope, kernel);
    for (int64_t c = 0; c < alignment->channels; c++)
        dense->hadamard(device, pt_alignment_channel(alignment, c), slope);
    dense->row_sums(device, stacked(alignment), vector(alignment, 0));
    if (download(alignment, gradient, vector(alignment, 0), alignment->channels * sizeof *gradient, err))
        return err->status;
    const double factor = (alignment->exponential ? -scale : scale) / sqrt(f.b * f.tau);
    for (int64_t c = 0; c < alignment->channels; c++) gradient[c] *= factor;
    return PT_OK;
}

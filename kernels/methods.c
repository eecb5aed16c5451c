/* The ways to compute a feature channel, and their errors.
 *
 * The models' terms for the series' tail and for rounding to float16 or integers are bounds, from lengths measured on
 * every item. Those for rounding in sums are several standard deviations, and a trial on a sample is there for data
 * that beats them. */
#include "kernels/methods.h"

#include "kernels/sparse.h"

#include <math.h>

/* If a sum of squares s is within A + R √s + ρ s, then its root is within √A + R + ρ √s. */
static pt_error_model rooted(pt_error_model square, double gamma) {
    return (pt_error_model){.absolute = sqrt(gamma * square.absolute) + sqrt(gamma) * square.root,
                            .relative = square.relative};
}

/* With a and b two expanded rows, each within δ of what is stored, |a − b|² moves by at most 4δ √D + 4δ², and a·b by
 * 2δ |a| + δ². The tail adds at most four times its longest square. Tensor cores cut their sums short every 16 terms,
 * and do not round them, so that error grows with the width itself and not with its root. */
static pt_error_model product_model(const pt_channel *channel, pt_type work, const pt_data_extent *extent) {
    const double to_t = channel->gamma * channel->unscale, u = pt_real_roundoff(work);
    const double width = (double)channel->bins * channel->rank, row = to_t * extent->row;
    const double subnormals = sqrt(to_t * width) * 0x1p-25; /* float16's steps stop shrinking at 2⁻²⁴ */
    double delta = sqrt(to_t * extent->lost) + subnormals, roundings = 1.5 * width / 16;
    if (channel->method == PT_SPLIT_GEMM) {
        delta = 2 * u * sqrt(row) + subnormals;
        roundings = fmin(width, PT_SPLIT_BINS) / 16 + width / 4096;
    } else if (channel->method == PT_GEMM) {
        delta = u * sqrt(row);
        roundings = 1.2 * sqrt(fmin(width, PT_GEMM_BINS)) + width / 8192;
    }
    const double summing = u * (8 + roundings);
    if (!pt_kernel_is_exponential(channel->kernel))
        return (pt_error_model){.absolute = summing * row + 2 * delta * sqrt(row) + delta * delta};
    const pt_error_model square = {.absolute = 2 * summing * row + 4 * delta * delta + 4 * to_t * extent->tail,
                                   .root = 4 * delta};
    return channel->kernel == PT_EUCLIDEAN ? rooted(square, channel->gamma) : square;
}

/* Rounding moves a minimum by half a unit at most, and a difference by one. The sum is exact. */
static pt_error_model fixed_point_model(const pt_channel *channel, pt_type work, const pt_data_extent *extent) {
    (void)work, (void)extent;
    const double units = (double)channel->bins * (channel->kernel == PT_INTERSECTION ? 0.5 : 1);
    return (pt_error_model){.absolute = units * channel->unscale * channel->gamma,
                            .relative = 2 * pt_real_roundoff(PT_FLOAT32)};
}

/* The harmonic form cancels, so its error is a share of the rows' sums, however small D is. */
static pt_error_model term_model(const pt_channel *channel, pt_type work, const pt_data_extent *extent) {
    const double u = pt_real_roundoff(work), summing = u * (14 + (double)channel->bins / 1024);
    const double raising = 4 * (double)channel->bins * channel->least * channel->unscale * channel->gamma;
    if (channel->method == PT_HARMONIC) return (pt_error_model){.absolute = raising + summing * extent->bound};
    const bool intact = extent->least_positive * channel->scale >= channel->least;
    const pt_error_model model = {.absolute = intact && channel->op == PT_OP_MIN ? 0 : raising, .relative = summing};
    switch (channel->kernel) {
    case PT_EUCLIDEAN: return rooted(model, channel->gamma);
    case PT_COSINE: /* the rows of length 1 are rounded */ return (pt_error_model){raising + 4 * u * u, 4 * u, summing};
    case PT_TANIMOTO: /* what underflows may be all that a row has, and a minimum is divided by a difference */
        return (pt_error_model){(intact ? 0 : 1) + (channel->op == PT_OP_MIN ? 2 * summing : 0), 0, summing};
    default: return model;
    }
}

/* Counts are exact, and only the ratio is rounded. */
static pt_error_model binary_model(const pt_channel *channel, pt_type work, const pt_data_extent *extent) {
    (void)channel, (void)extent;
    return (pt_error_model){.relative = 2 * pt_real_roundoff(work)};
}

/* A pair that would lose more than the channel's accuracy is merged. The part is rounded to `work` twice at most. */
static pt_error_model sparse_model(const pt_channel *channel, pt_type work, const pt_data_extent *extent) {
    const double summing = pt_sparse_roundoff(channel->sparse->longest), rounding = 2 * pt_real_roundoff(work);
    if (pt_kernel_is(channel->kernel, PT_OF_DOT_PRODUCT))
        return (pt_error_model){.absolute = summing * extent->bound, .relative = rounding};
    return (pt_error_model){.relative =
                                (pt_sparse_cancels(channel->kernel) ? channel->accuracy : 0) + summing + rounding};
}

enum { PRODUCTS = 1 << PT_HELLINGER | PT_QUADRATIC };

// clang-format off
const pt_method_descriptor pt_methods[] = {
    [PT_DIRECT] = {"direct", ~(unsigned)PT_OF_DOT_PRODUCT, .most_rank = 1, .model = term_model},
    [PT_FIXED_POINT] = {"fixed point", 1 << PT_INTERSECTION | 1 << PT_LAPLACIAN, PT_OP_INTEGER, .most_rank = 1,
                        .is_narrow = true, .model = fixed_point_model},
    [PT_MINIMUM] = {"minimum", 1 << PT_TANIMOTO, PT_OP_MIN, .most_rank = 1, .model = term_model},
    [PT_BINARY] = {"binary gemm", 1 << PT_TANIMOTO, PT_OP_DOT, .most_rank = 1, .uses_float16 = true, .is_narrow = true,
                   .model_is_bound = true, .model = binary_model},
    [PT_HARMONIC] = {"harmonic", 1 << PT_CHI2, PT_OP_HARMONIC, .most_rank = 1, .model = term_model},
    [PT_GEMM] = {"gemm", PRODUCTS, PT_OP_DOT, .most_rank = 1, .model = product_model},
    [PT_SPLIT_GEMM] = {"split gemm", PRODUCTS, PT_OP_DOT, .most_rank = 1, .uses_float16 = true, .is_narrow = true,
                       .model = product_model},
    [PT_HALF_GEMM] = {"half gemm", PRODUCTS, PT_OP_DOT, .most_rank = 1, .uses_float16 = true, .is_narrow = true,
                      .least_tolerance = 1e-4, .model_is_bound = true, .model = product_model},
    [PT_SERIES] = {"series", 1 << PT_CHI2, PT_OP_DOT, .most_rank = PT_MAX_RANK, .uses_float16 = true, .is_narrow = true,
                   .least_tolerance = 1e-4, .model_is_bound = true, .model = product_model},
    [PT_SPARSE] = {"sparse", .most_rank = 1, .model = sparse_model},
};
// clang-format on

const pt_method pt_methods_by_speed[] = {PT_SPARSE, PT_BINARY,   PT_SERIES,      PT_HALF_GEMM, PT_SPLIT_GEMM,
                                         PT_GEMM,   PT_HARMONIC, PT_FIXED_POINT, PT_MINIMUM,   PT_DIRECT};

static pt_op op_of(pt_kernel kernel, pt_method method) {
    static const pt_op direct[] = {
        [PT_CHI2] = PT_OP_CHI2,        [PT_RBF] = PT_OP_SQUARE,       [PT_LAPLACIAN] = PT_OP_ABSOLUTE,
        [PT_HELLINGER] = PT_OP_ROOT,   [PT_INTERSECTION] = PT_OP_MIN, [PT_LINEAR] = PT_OP_DOT,
        [PT_POLYNOMIAL] = PT_OP_DOT,   [PT_EUCLIDEAN] = PT_OP_SQUARE, [PT_COSINE] = PT_OP_SQUARE,
        [PT_TANIMOTO] = PT_OP_ABSOLUTE};
    if (method == PT_SPARSE)
        return kernel == PT_CHI2 ? PT_OP_HARMONIC : pt_kernel_is(kernel, PRODUCTS) ? PT_OP_DOT : PT_OP_MIN;
    return method == PT_DIRECT ? direct[kernel] : pt_methods[method].op;
}

static double cross_of(pt_kernel kernel, pt_op op) {
    if (op == PT_OP_HARMONIC) return -4;
    if (op == PT_OP_INTEGER && kernel == PT_INTERSECTION) return -0.5;
    return (op == PT_OP_DOT || op == PT_OP_MIN) && pt_kernel_has_distance(kernel) ? -2 : 1;
}

void pt_channel_set_method(pt_channel *channel, pt_method method, pt_type work, double largest) {
    const bool quadratic = pt_kernel_is_quadratic(channel->kernel), wide = work == PT_FLOAT64 || method == PT_SPARSE;
    /* The largest value is brought to just under 2^top, and the least is 2^bottom. The harmonic form multiplies four
     * sums of reciprocals; a float16 factor, which is a value or about its root, must stay under 2^15 once centred. */
    int top = wide ? 100 : 40, bottom = wide ? -900 : -100;
    if (method == PT_HARMONIC) top = wide ? 100 : 30, bottom = -top;
    if (pt_methods[method].uses_float16) top = quadratic ? 13 : 26;
    /* Two rows' sums must fit 32 bits together, even if rounding adds a half to each of 2²⁴ bins. */
    if (method == PT_FIXED_POINT) top = 31, largest *= 1 + 0x1p-6;
    int exponent;
    if (method == PT_SPARSE) largest = channel->sparse->largest; /* its rows are scaled once, for every measure */
    frexp(channel->kernel == PT_COSINE ? 1 : largest, &exponent);

    channel->method = method;
    channel->op = op_of(channel->kernel, method);
    channel->scale = ldexp(1, top - exponent);
    channel->unscale = ldexp(1, (exponent - top) * (quadratic ? 2 : 1));
    channel->least = ldexp(1, bottom);
    channel->cross = cross_of(channel->kernel, channel->op);
    channel->rank = 1;
    channel->centre = NULL;
}

/* Feature kernels in plain float64, from their definitions. */
#include "kernels/features.h"

#include "core/base/sizes.h"
#include "kernels/expansion.h"
#include "kernels/host/host.h"
#include "kernels/sparse.h"

#include <string.h>

enum { LANES = 16, BLOCK = 4096 };

pt_row_values pt_sparse_values(const pt_channel *channel, const pt_sparse_set *rows, int64_t row) {
    const int64_t start = rows->starts[row], length = rows->starts[row + 1] - start;
    const int64_t first = start + pt_first_at_least(rows->indices + start, length, channel->sparse->first_column);
    const int64_t end =
        start + pt_first_at_least(rows->indices + start, length, channel->sparse->first_column + channel->bins);
    return (pt_row_values){(const char *)rows->values + first * pt_real_bytes(rows->precision), rows->indices + first,
                           end - first};
}

pt_row_values pt_channel_values(const pt_channel *channel, pt_type records, const void *record) {
    const char *part = (const char *)record + channel->offset * pt_real_bytes(records);
    if (!channel->sparse) return (pt_row_values){.values = part, .count = channel->bins};
    const pt_sparse_handle *handle = (const pt_sparse_handle *)part;
    const pt_sparse_set *const *sets = channel->sparse->sets;
    return pt_sparse_values(channel, sets[handle->tag != sets[0]->tag], handle->row);
}

/* Two records' values in one channel. The factors bring them to length 1, for cosine's term alone. */
typedef struct {
    const pt_channel *channel;
    pt_type records;
    const void *a, *b;
    double a_factor, b_factor;
} row_pair;

PT_SHARED double term_of(pt_kernel kernel, const row_pair *p, double x, double y) {
    return kernel == PT_COSINE ? pt_term(kernel, x * p->a_factor, y * p->b_factor) : pt_term(kernel, x, y);
}

PT_SHARED double term_at(pt_kernel kernel, pt_type records, const row_pair *p, int64_t k) {
    return term_of(kernel, p, pt_real_get(records, p->a, k), pt_real_get(records, p->b, k));
}

/* The lanes are spelt out, so that a compiler can use vectors without changing the order of the additions. */
PT_SHARED double sum_terms(pt_kernel kernel, pt_type records, const row_pair p) {
    const int64_t end = p.channel->offset + p.channel->bins;
    double total = 0;
    for (int64_t first = p.channel->offset; first < end; first += BLOCK) {
        const int64_t stop = pt_min(first + BLOCK, end);
        double lanes[LANES] = {0}, sum = 0;
        int64_t k = first;
        for (; k + LANES <= stop; k += LANES) {
#pragma omp simd
            for (int lane = 0; lane < LANES; lane++) lanes[lane] += term_at(kernel, records, &p, k + lane);
        }
        for (; k < stop; k++) sum += term_at(kernel, records, &p, k);
        for (int lane = 0; lane < LANES; lane++) sum += lanes[lane];
        total += sum;
    }
    return total;
}

/* The same additions in the same order, but for those of 0, so that sparse and dense forms of two rows have the same
 * bits, and the same ties. */
PT_SHARED double sum_sparse_terms(pt_kernel kernel, pt_type records, const row_pair p) {
    const pt_row_values a = pt_channel_values(p.channel, records, p.a), b = pt_channel_values(p.channel, records, p.b);
    const int64_t first = p.channel->sparse->first_column, lanes_end = p.channel->bins / LANES * LANES;
    double total = 0, lanes[LANES] = {0};
    for (int64_t i = 0, j = 0; i < a.count || j < b.count;) {
        double sum = 0;
        unsigned used = 0;
        for (int64_t stop = -1;;) {
            const int64_t a_bin = i < a.count ? a.indices[i] - first : INT64_MAX;
            const int64_t b_bin = j < b.count ? b.indices[j] - first : INT64_MAX, k = pt_min(a_bin, b_bin);
            if (stop < 0) stop = (k / BLOCK + 1) * BLOCK;
            if (k >= stop) break;
            const double x = a_bin == k ? pt_real_get(records, a.values, i++) : 0;
            const double y = b_bin == k ? pt_real_get(records, b.values, j++) : 0;
            *(k < lanes_end ? &lanes[k % LANES] : &sum) += term_of(kernel, &p, x, y);
            used |= 1U << k % LANES;
        }
        for (; used; used &= used - 1) {
            sum += lanes[__builtin_ctz(used)];
            lanes[__builtin_ctz(used)] = 0;
        }
        total += sum;
    }
    return total;
}

/* The sum of this kernel's terms, whichever the channel's own is. */
PT_VECTORIZED static double sum_as(pt_kernel kernel, const row_pair *p) {
#define SUM_TERMS(kernel)                                                                                              \
    (p->channel->sparse         ? sum_sparse_terms(kernel, p->records, *p)                                             \
     : p->records == PT_FLOAT64 ? sum_terms(kernel, PT_FLOAT64, *p)                                                    \
                                : sum_terms(kernel, PT_FLOAT32, *p))
    switch (kernel) {
    case PT_CHI2: return SUM_TERMS(PT_CHI2);
    case PT_RBF: return SUM_TERMS(PT_RBF);
    case PT_LAPLACIAN: return SUM_TERMS(PT_LAPLACIAN);
    case PT_HELLINGER: return SUM_TERMS(PT_HELLINGER);
    case PT_INTERSECTION: return SUM_TERMS(PT_INTERSECTION);
    case PT_COSINE: return SUM_TERMS(PT_COSINE);
    case PT_POLYNOMIAL: return SUM_TERMS(PT_POLYNOMIAL);
    default: return SUM_TERMS(PT_LINEAR);
    }
}

static double square_sum(const pt_channel *channel, pt_type records, const void *record) {
    return sum_as(PT_LINEAR, &(row_pair){channel, records, record, .b = record});
}

pt_channel pt_channel_for_record(const pt_channel *channel, pt_type records, const void *record) {
    pt_channel own = *channel;
    if (channel->kernel == PT_COSINE) own.scale *= pt_unit_factor(square_sum(channel, records, record));
    return own;
}

/* A ratio's K and D, each in a form that does not cancel. Both are 0 only for two empty rows. */
typedef struct {
    double kernel, distance;
} ratio;

static ratio cosine(row_pair p) {
    const double aa = square_sum(p.channel, p.records, p.a), bb = square_sum(p.channel, p.records, p.b);
    if (aa == 0 || bb == 0) return (ratio){0, aa + bb > 0};
    const double kernel = sum_as(PT_LINEAR, &p) / (sqrt(aa) * sqrt(bb));
    if (kernel < 0.875) return (ratio){fmax(kernel, -1), 1 - fmax(kernel, -1)};
    p.a_factor = pt_unit_factor(aa);
    p.b_factor = pt_unit_factor(bb);
    const double distance = sum_as(PT_COSINE, &p) / 2;
    return (ratio){1 - distance, distance};
}

static ratio ratio_of(const row_pair *p) {
    if (p->channel->kernel == PT_COSINE) return cosine(*p);
    const double shared = sum_as(PT_INTERSECTION, p), apart = sum_as(PT_LAPLACIAN, p), all = shared + apart;
    return all > 0 ? (ratio){shared / all, apart / all} : (ratio){0, 0};
}

double pt_channel_sum(const pt_channel *channel, pt_type records, const void *a, const void *b) {
    const row_pair p = {channel, records, a, .b = b};
    if (pt_kernel_is_ratio(channel->kernel)) return ratio_of(&p).distance;
    if (channel->kernel == PT_EUCLIDEAN) return sqrt(sum_as(PT_RBF, &p));
    return sum_as(channel->kernel == PT_POLYNOMIAL ? PT_LINEAR : channel->kernel, &p);
}

static double channel_kernel(const pt_feature_spec *spec, const pt_channel *channel, const void *a, const void *b) {
    if (pt_kernel_is_ratio(channel->kernel)) {
        const ratio r = ratio_of(&(row_pair){channel, spec->records, a, .b = b});
        return spec->empty_rows_match && r.distance == 0 ? 1 : r.kernel;
    }
    const double s = channel->gamma * pt_channel_sum(channel, spec->records, a, b);
    if (pt_kernel_is_exponential(channel->kernel)) return exp(-s);
    return channel->kernel == PT_POLYNOMIAL ? pt_power(s + channel->coef0, channel->degree) : s;
}

double pt_features_pair(const pt_feature_spec *spec, const void *a, const void *b) {
    double total = 0;
    for (const pt_channel *channel = spec->channels; channel < spec->channels + spec->count; channel++) {
        if (channel->share == 0) continue;
        total += channel->share * (spec->combine == PT_COMBINE_SUM
                                       ? channel_kernel(spec, channel, a, b)
                                       : channel->gamma * pt_channel_sum(channel, spec->records, a, b));
    }
    return spec->combine == PT_COMBINE_PRODUCT ? exp(-total) : total;
}

/* With p = γ a·a + c, q = γ b·b + c and m = γ a·b + c, this is p^n + q^n − 2 m^n. Writing p = m + u and q = m + v,
 * g_n = g_{n−1} m + u p^{n−1} + v q^{n−1}, and u p^k + v q^k = (u + v) q^k + u (p^k − q^k), in which u + v = γ |a − b|²
 * and p − q = u − v. So every term is of second order in a − b, and nothing of order 1 cancels. */
static double polynomial_gap(const pt_channel *channel, pt_type records, const void *a, const void *b) {
    const double of_a = channel->gamma * sum_as(PT_POLYNOMIAL, &(row_pair){channel, records, a, .b = b});
    const double of_b = channel->gamma * sum_as(PT_POLYNOMIAL, &(row_pair){channel, records, b, .b = a});
    const double u = fmax(of_a, of_b), v = fmin(of_a, of_b); /* so that the rows' order changes no bit */
    const double m = channel->gamma * pt_channel_sum(channel, records, a, b) + channel->coef0;
    const double apart = channel->gamma * sum_as(PT_RBF, &(row_pair){channel, records, a, .b = b});
    double gap = 0, q_power = 1, power_gap = 0; /* q^k, and p^k − q^k */
    for (int k = 0; k < channel->degree; k++) {
        gap = gap * m + apart * q_power + u * power_gap;
        power_gap = power_gap * (m + u) + (u - v) * q_power;
        q_power *= m + v;
    }
    return gap;
}

static double channel_gap(const pt_channel *channel, pt_type records, const void *a, const void *b) {
    switch (channel->kernel) {
    case PT_INTERSECTION: return sum_as(PT_LAPLACIAN, &(row_pair){channel, records, a, .b = b});
    case PT_LINEAR: return sum_as(PT_RBF, &(row_pair){channel, records, a, .b = b});
    case PT_POLYNOMIAL: return polynomial_gap(channel, records, a, b);
    case PT_COSINE:
    case PT_TANIMOTO: return 2 * pt_channel_sum(channel, records, a, b);
    default: return -2 * expm1(-channel->gamma * pt_channel_sum(channel, records, a, b));
    }
}

double pt_features_gap(const pt_feature_spec *spec, const void *a, const void *b) {
    double total = 0;
    for (const pt_channel *channel = spec->channels; channel < spec->channels + spec->count; channel++)
        if (channel->share > 0) total += channel->share * channel_gap(channel, spec->records, a, b);
    return total > 0 ? total : 0;
}

static size_t slab_bytes(const pt_measure *measure, int64_t count) { return count * measure->record_bytes; }

static size_t scratch_bytes(const pt_measure *measure, int64_t rows, int64_t columns) {
    (void)measure, (void)rows, (void)columns;
    return 0;
}

static void prepare(const pt_measure *measure, const void *records, int64_t count, void *slab) {
    memcpy(slab, records, slab_bytes(measure, count));
}

static void compute(const pt_measure *measure, const pt_block *block) {
    const char *rows = block->row_slab, *columns = block->column_slab;
#pragma omp parallel for num_threads(measure->device->threads) schedule(dynamic, pt_ceil_div(64, block->columns))
    for (int64_t i = 0; i < block->rows; i++)
        for (int64_t j = block->diagonal ? i : 0; j < block->columns; j++)
            pt_real_set(measure->precision, block->planes[PT_VALUES], i * block->columns + j,
                        pt_features_pair(pt_spec_of(measure), rows + i * measure->record_bytes,
                                         columns + j * measure->record_bytes));
}

pt_status pt_reference_measure_features(pt_device *device, const pt_feature_spec *spec, pt_measure **measure,
                                        pt_error *err) {
    *measure = pt_feature_measure_create(device, spec, err);
    if (!*measure) return PT_ENOMEM;
    (*measure)->reads_records = true;
    (*measure)->slab_bytes = slab_bytes;
    (*measure)->scratch_bytes = scratch_bytes;
    (*measure)->prepare = prepare;
    (*measure)->compute = compute;
    return PT_OK;
}

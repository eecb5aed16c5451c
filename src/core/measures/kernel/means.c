/* The exact mean of a channel's distance over all distinct training pairs.
 *
 * Where D is a squared Euclidean distance between expanded rows, its mean is twice the summed sample variances of the
 * expanded columns, which takes no pass over the pairs. That holds for rbf and hellinger, and for chi2 through the
 * series of kernels/expansion.h, taken far enough that what is left is rounding. The others take a pass. */
#include "core/measures/kernel/means.h"

#include "core/base/memory.h"
#include "core/measures/kernel/row_sums.h"
#include "core/measures/kernel/sparse_columns.h"
#include "kernels/host/host.h"
#include "kernels/methods.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* A strip of columns is read a block of rows at a time, and a thread takes a group of its columns. */
enum { STRIP = 2048, BLOCK = 512, GROUP = 16 };

typedef struct {
    pt_kernel kernel;
    pt_type precision;
    double scale; /* a power of two that brings the values under 1 */
    double *knots;
    size_t terms, capacity;
    pt_sparse_columns sparse; /* if the channel is; scaled */
} expansion;

/* ---- chi2's knots ---- */

/* The series' error on a pair of near values, as a share of their distance, is (R + 2xR′)², and R² on far ones. Each
 * knot goes where R is then largest (Leja's points) until both are under `error`. Values under `typical`, the mean
 * distance a bin, are held to that error in proportion to their size. */
static pt_status place_knots(expansion *e, double least, double typical, double error, pt_error *err) {
    enum { POINTS_AN_OCTAVE = 24 };
    least = fmax(fmax(least, error * typical), 0x1p-1000);
    /* At least two octaves, so that there are always several points to a knot. */
    const int64_t points = 2 + (int64_t)(-log2(fmin(least, 0.25)) * POINTS_AN_OCTAVE);
    struct {
        double x, rest, slope; /* R and xR′, both times the root of the point's weight */
    } *grid = pt_alloc(points, sizeof *grid, err);
    if (!grid) return PT_ENOMEM;
    for (int64_t i = 0; i < points; i++) {
        grid[i].x = exp2(-(double)i / POINTS_AN_OCTAVE);
        grid[i].rest = grid[i].x < typical ? sqrt(grid[i].x / typical) : 1;
    }
    e->terms = 0;
    for (double knot = 1, worst = 1; 4 * worst * worst > error;) {
        if (pt_grow(&e->knots, &e->capacity, e->terms + 1, sizeof *e->knots, err)) break;
        const double placed = e->knots[e->terms++] = knot;
        double largest_rest = 0;
        worst = 0;
        for (int64_t i = 0; i < points; i++) {
            const double x = grid[i].x, ratio = (x - placed) / (x + placed);
            grid[i].slope = grid[i].slope * ratio + grid[i].rest * 2 * (x / (x + placed)) * (placed / (x + placed));
            grid[i].rest *= ratio;
            worst = fmax(worst, fabs(grid[i].rest) + 2 * fabs(grid[i].slope));
            if (fabs(grid[i].rest) > largest_rest) largest_rest = fabs(grid[i].rest), knot = x;
        }
        if (largest_rest == 0) break; /* every point is a knot */
    }
    free(grid);
    return err->status;
}

/* ---- Variances ---- */

typedef struct {
    double sum, square_sum; /* of an expanded column, less its first row's value so that nothing cancels */
} moments;

static void add_sums(moments *m, double sum, double square_sum, int64_t zeros, double shift) {
    m->sum += sum - (double)zeros * shift;
    m->square_sum += square_sum + (double)zeros * shift * shift;
}

/* Adds `count` nonzero values of one column, and `zeros` that expand to 0, to the moments of x, or of √x. */
PT_VECTORIZED static void add_values(bool roots, double first, const double *x, int64_t count, int64_t zeros,
                                     moments *column) {
    const double shift = roots ? sqrt(first) : first;
    double sum = 0, square_sum = 0;
    /* NOLINTBEGIN(clang-analyzer-core.UndefinedBinaryOperatorResult): it loses count of the values gathered */
    if (roots) {
#pragma omp simd reduction(+ : sum, square_sum)
        for (int64_t i = 0; i < count; i++) {
            const double d = (x[i] - first) / (sqrt(x[i]) + shift);
            sum += d, square_sum += d * d;
        }
    } else {
#pragma omp simd reduction(+ : sum, square_sum)
        for (int64_t i = 0; i < count; i++) sum += x[i] - first, square_sum += (x[i] - first) * (x[i] - first);
    }
    /* NOLINTEND(clang-analyzer-core.UndefinedBinaryOperatorResult) */
    add_sums(column, sum, square_sum, zeros, shift);
}

/* The same for each term of the series: c_q, less its factor 2 √k_q. For a value near the first, subtracting the
 * first's term would cancel, so its `rest` is kept as the difference from the first's, and gives that of the terms. */
PT_VECTORIZED static void add_series(const expansion *e, double first, const double *x, int64_t count, int64_t zeros,
                                     moments *column) {
    double rest[BLOCK], far[BLOCK], gap[BLOCK], first_rest = first;
    for (int64_t i = 0; i < count; i++) {
        far[i] = fabs(x[i] - first) > first / 16;
        gap[i] = (1 - far[i]) * (x[i] - first);
        rest[i] = far[i] * x[i] + gap[i];
    }
    for (size_t q = 0; q < e->terms; q++) {
        const double knot = e->knots[q], shift = first_rest / (first + knot);
        first_rest = shift * (first - knot);
        double sum = 0, square_sum = 0;
#pragma omp simd reduction(+ : sum, square_sum)
        for (int64_t i = 0; i < count; i++) {
            const double lag = shift * gap[i], ratio = (rest[i] - lag) / (x[i] + knot), d = ratio - far[i] * shift;
            rest[i] = ratio * (x[i] - knot) + lag;
            sum += d, square_sum += d * d;
        }
        add_sums(&column[q], sum, square_sum, zeros, shift);
    }
}

typedef struct {
    const char *records;
    size_t stride;
    int64_t rows, columns;
    bool is_first;
} block_of_strip;

/* Adds at most BLOCK values that are not 0. */
static void add_to_column(const expansion *e, double first, const double *x, int64_t count, int64_t zeros,
                          moments *column) {
    if (e->kernel == PT_CHI2)
        add_series(e, first, x, count, zeros, column);
    else
        add_values(e->kernel == PT_HELLINGER, first, x, count, zeros, column);
}

/* Σ_q Σ_i (c_q(x_i) − mean c_q)², which is the column's sum of D over all distinct pairs, over the number of rows. */
static double spread_of(const expansion *e, const moments *column, int64_t rows) {
    double spread = 0;
    for (size_t q = 0; q < e->terms; q++)
        spread += (e->kernel == PT_CHI2 ? 4 * e->knots[q] : 1) *
                  (column[q].square_sum - column[q].sum * column[q].sum / (double)rows);
    return spread;
}

static void add_group(const expansion *e, const block_of_strip *block, int64_t left, double *firsts, moments *strip) {
    double values[GROUP][BLOCK + 8]; /* padded, or the columns would compete for the same cache sets */
    int64_t counts[GROUP] = {0};
    const int64_t columns = pt_min(GROUP, block->columns - left);
    for (int64_t i = 0; i < block->rows; i++) {
        const char *record = block->records + i * block->stride;
        __builtin_prefetch(record + 16 * block->stride + (left + GROUP - 1) * pt_real_bytes(e->precision));
        for (int64_t j = 0; j < columns; j++) {
            const double x = values[j][counts[j]] = pt_real_get(e->precision, record, left + j) * e->scale;
            counts[j] += x != 0;
        }
    }
    for (int64_t j = 0; j < columns; j++) {
        if (block->is_first) firsts[left + j] = pt_real_get(e->precision, block->records, left + j) * e->scale;
        add_to_column(e, firsts[left + j], values[j], counts[j], block->rows - counts[j],
                      strip + (left + j) * e->terms);
    }
}

/* Each column's spread, which does not depend on who else is in its strip. */
static void sum_strip(const expansion *e, const pt_items *train, int threads, int64_t first, int64_t columns,
                      double *spreads, pt_error *err) {
    const size_t value_bytes = pt_real_bytes(e->precision);
    moments *strip = pt_alloc(columns * e->terms, sizeof *strip, err);
    void *buffer = pt_alloc_buffer(train->memory ? 0 : BLOCK * columns * value_bytes, err);
    double firsts[STRIP] = {0};
    for (int64_t row = 0; row < train->count && !err->status; row += BLOCK) {
        block_of_strip block = {.rows = pt_min(BLOCK, train->count - row), .columns = columns, .is_first = row == 0};
        block.records = pt_items_peek(train, row, block.rows, first * value_bytes, columns * value_bytes, buffer,
                                      &block.stride, err);
        if (!block.records) break;
#pragma omp parallel for num_threads(threads) schedule(dynamic) if (columns > GROUP)
        for (int64_t left = 0; left < columns; left += GROUP) add_group(e, &block, left, firsts, strip);
    }
    for (int64_t j = 0; j < columns && !err->status; j++) spreads[j] = spread_of(e, strip + j * e->terms, train->count);
    free(strip);
    free(buffer);
}

/* Most sparse columns have so few values that their pairs cost less than a series. */
PT_VECTORIZED static double sparse_spread(const expansion *e, const double *x, int64_t count, int64_t rows,
                                          moments *column) {
    enum { FEW = 32 };
    if (e->kernel == PT_CHI2 && count <= FEW) {
        double sum = 0;
        for (int64_t i = 0; i < count; i++) {
            sum += (double)(rows - count) * x[i];
            for (int64_t j = 0; j < i; j++) sum += pt_term(PT_CHI2, x[i], x[j]);
        }
        return sum / (double)rows;
    }
    for (size_t q = 0; q < e->terms; q++) column[q] = (moments){0};
    const double usual = 2 * count > rows ? x[0] : 0;
    for (int64_t i = 0; i < count; i += BLOCK)
        add_to_column(e, usual, x + i, pt_min(BLOCK, count - i), i ? 0 : rows - count, column);
    return spread_of(e, column, rows);
}

/* Every rank does all of this, which is little beside the pairs. */
static double sparse_mean(const expansion *e, int64_t rows, pt_error *err) {
    moments *column = pt_alloc(e->terms, sizeof *column, err);
    long double total = 0;
    for (int64_t k = 0, length; column && k < e->sparse.count; k += length) {
        length = pt_sparse_column_length(&e->sparse, k);
        total += sparse_spread(e, e->sparse.values + k, length, rows, column);
    }
    free(column);
    return 2 * (double)total / (double)(rows - 1);
}

static pt_status sort_sparse_columns(expansion *e, const pt_channel *channel, pt_error *err) {
    PT_TRY(pt_sparse_columns_find(&e->sparse, channel, 1, err));
    int64_t kept = 0;
    for (int64_t k = 0; k < e->sparse.count; k++) {
        e->sparse.columns[kept] = e->sparse.columns[k];
        e->sparse.values[kept] = e->sparse.values[k] * e->scale;
        kept += e->sparse.values[kept] != 0;
    }
    e->sparse.count = kept;
    return PT_OK;
}

/* Collective. The mean, in scaled units. The ranks share a dense channel's columns. */
static double mean_by_variances(const expansion *e, const pt_kernel_problem *problem, const pt_channel *channel,
                                pt_error *err) {
    const pt_team *team = problem->base.session->team;
    if (channel->sparse) {
        const double mean = err->status ? 0 : sparse_mean(e, problem->base.items->count, err);
        return pt_agree(team, err) ? 0 : mean;
    }
    double *spreads = pt_alloc(channel->bins, sizeof *spreads, err), total = 0;
    const int64_t end = pt_share_start(channel->bins, team->rank + 1, team->size);
    for (int64_t left = pt_share_start(channel->bins, team->rank, team->size); left < end && !err->status;
         left += STRIP)
        sum_strip(e, problem->base.items, problem->base.session->device->threads, channel->offset + left,
                  pt_min(STRIP, end - left), spreads + left, err);
    if (!pt_agree(team, err)) {
        pt_team_gather_shares(team, spreads, channel->bins, sizeof *spreads);
        for (int64_t j = 0; j < channel->bins; j++) total += spreads[j];
    }
    free(spreads);
    return 2 * total / (double)(problem->base.items->count - 1);
}

/* The knots need a floor under the mean. A sample gives a guess; the series never overshoots, so if its result is below
 * the guess it is a true floor, for a second try. */
static double chi2_mean(expansion *e, const pt_kernel_problem *problem, const pt_feature_spec *alone, double least,
                        pt_error *err) {
    const pt_channel *channel = alone->channels;
    const double error = e->precision == PT_FLOAT64 ? 1e-14 : 1e-8;
    double floor = pt_item_sample_mean(&problem->sample, alone) * e->scale / 2, mean = 0;
    for (int attempt = 0; attempt < 2; attempt++, floor = mean) {
        place_knots(e, least * e->scale, floor / (double)channel->bins, error, err);
        mean = mean_by_variances(e, problem, channel, err);
        if (err->status || mean >= floor) break;
    }
    return mean;
}

/* ---- By a pass ---- */

struct first_item {
    const pt_feature_spec *alone;
    const void *record;
};

static void score_from_first(const void *self, const void *record, double *score) {
    const struct first_item *first = self;
    *score = pt_features_pair(first->alone, first->record, record);
}

/* The sums are in units of the distance from the first item to the farthest. No pair is over twice that apart, and the
 * mean is at least 2/n of it, however large the values themselves are. */
static double mean_by_pass(const pt_kernel_problem *problem, size_t c, pt_feature_spec alone, pt_channel *channel,
                           pt_error *err) {
    enum { LONGEST_FLOAT32_ROW = 1 << 14 };
    const struct first_item first = {&alone, pt_item_sample_record(&problem->sample, 0)};
    pt_peak farthest;
    if (pt_sweep(&problem->base, PT_TRAIN_ITEMS, (pt_scorer){&first, 1, score_from_first}, &farthest, NULL, err))
        return 0;
    const int exponent = ilogb(fmax(farthest.value, DBL_MIN)) + 2;
    channel->gamma = ldexp(1, -exponent);

    const int64_t n = problem->base.items->count;
    alone.work = alone.values = !channel->sparse && channel->bins > LONGEST_FLOAT32_ROW ? PT_FLOAT64 : alone.records;
    channel->accuracy = alone.records == PT_FLOAT64 ? 1e-13 : 1e-8;
    pt_channel_set_method(channel, channel->sparse ? PT_SPARSE : PT_DIRECT, alone.work,
                          problem->facts[c].train_extremes.of[PT_LARGEST_VALUE].value);
    const pt_view train = pt_items_view(problem->base.items);
    const int64_t side = pt_plan_batched_side(n, n, problem->base.tile);
    pt_measure *measure = NULL;
    double *sums = pt_alloc(n, sizeof *sums, err), total = 0;
    if (sums)
        problem->base.session->device->backend->measure_features(problem->base.session->device, &alone, &measure, err);
    const pt_pass pass = {"mean distance", train, train, true, side, side, .measure = measure};
    char state[64];
    snprintf(state, sizeof state, "mean%zu/", c);
    if (!pt_agree(problem->base.session->team, err) && sums &&
        !pt_row_sums(problem->base.session, state, pass, 1, sums, err))
        for (int64_t i = 0; i < n; i++) total += sums[i];
    pt_engine_forget(problem->base.session->engine);
    pt_measure_destroy(measure);
    free(sums);
    return ldexp(total / (double)n / (double)(n - 1), exponent);
}

pt_status pt_mean_distance(pt_kernel_problem *problem, size_t c, double *mean, pt_error *err) {
    const pt_peak *extremes = problem->facts[c].train_extremes.of;
    pt_channel channel;
    const pt_feature_spec alone = pt_channel_alone(problem, c, PT_COMBINE_DISTANCE, &channel);
    channel.gamma = 1;
    if (!channel.sparse) {
        channel.offset += problem->facts[c].first_trained_bin;
        channel.bins = problem->facts[c].trained_bins;
    }
    if (channel.kernel == PT_LAPLACIAN || channel.kernel == PT_EUCLIDEAN) {
        *mean = mean_by_pass(problem, c, alone, &channel, err);
        return err->status;
    }
    int exponent;
    frexp(extremes[PT_LARGEST_VALUE].value, &exponent);
    expansion e = {.kernel = channel.kernel, .precision = alone.records, .scale = ldexp(1, -exponent), .terms = 1};
    const pt_need sorting = {.host_bytes = channel.sparse ? 24 * (double)channel.sparse->sets[0]->nonzeros : 0};
    pt_session_take(problem->base.session, sorting, "the automatic gamma");
    if (channel.sparse) sort_sparse_columns(&e, &channel, err);
    if (channel.kernel == PT_CHI2)
        *mean = chi2_mean(&e, problem, &alone, -extremes[PT_LEAST_POSITIVE].value, err);
    else
        *mean = mean_by_variances(&e, problem, &channel, err);
    *mean = ldexp(*mean, pt_kernel_is_quadratic(channel.kernel) ? 2 * exponent : exponent);
    pt_sparse_columns_free(&e.sparse);
    pt_session_give(problem->base.session, sorting);
    free(e.knots);
    return err->status;
}

/* From a row's values to a channel's bins: encoding, checking, scaling and rounding. */
#include "batch/readers/tables/bins.h"

#include "batch/readers/tables/encoding.h"
#include "core/base/memory.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { LANES = 8 };

static const double largest_for_float = 0x1.fffffefffffffp127; /* that does not round to infinity */

static inline int64_t bits_of(double value) {
    int64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

typedef struct {
    bool negative, too_large; /* NaN is too large */
    bool all_tiny;            /* below float32's normal range */
} row_summary;

/* Magnitudes order as their bits do, so each test is the sign of a difference, and the loop is vectorised on any CPU.
 */
static row_summary summarise(const double *values, int64_t count, double largest) {
    const int64_t largest_bits = bits_of(largest), normal_bits = bits_of(FLT_MIN);
    int64_t negative = 0, too_large = 0, all_tiny = -1;
    for (int64_t k = 0; k < count; k++) {
        const int64_t bits = bits_of(values[k] + 0.0), magnitude = bits & INT64_MAX;
        negative |= bits;
        too_large |= largest_bits - magnitude;
        all_tiny &= magnitude - normal_bits;
    }
    return (row_summary){.negative = negative < 0, .too_large = too_large < 0, .all_tiny = all_tiny < 0};
}

/* A row's values: all of them, or with `entries` those that are not 0, which then gives their bins. */
typedef struct {
    const pt_cursor *cursor;
    int64_t number;
    double *values;
    int64_t count;
    const pt_sparse_entry *entries;
} row_values;

static pt_place place_of(const row_values *row, int64_t k) {
    const pt_table *table = row->cursor->table;
    const int64_t bin = (row->entries ? row->entries[k].index : k) - table->bin_shift;
    return pt_cursor_place(row->cursor, row->number, pt_table_column(table, bin));
}

static pt_status refuse_first_bad_value(const row_values *row, pt_kernel kernel, double largest, pt_error *err) {
    const double least = pt_kernel_takes_negatives(kernel) ? -largest : 0, *values = row->values;
    int64_t k = 0;
    while (values[k] >= least && values[k] <= largest) k++;
    const pt_place place = place_of(row, k);
    if (isnan(values[k])) return pt_fail(err, PT_EDATA, "%s is NaN; " PT_MISSING_ADVICE, place.text);
    if (isinf(values[k]))
        return pt_fail(err, PT_EDATA, "%s is infinite; replace it with a finite number, or drop the row", place.text);
    if (values[k] < 0 && least == 0)
        return pt_fail(err, PT_EDATA,
                       "%s is %g; %s takes no negative values, so clip or shift them, or use rbf or laplacian",
                       place.text, values[k], pt_kernel_name(kernel));
    return pt_fail(
        err, PT_EDATA,
        "%s is %g, out of range for float32; set \"precision\" to \"float64\", or give the channel a \"scale\"",
        place.text, values[k]);
}

static pt_status check_tiny_row(const row_values *row, pt_error *err) {
    const double *values = row->values;
    for (int64_t k = 0; k < row->count; k++)
        if ((float)values[k] != values[k])
            return pt_fail(err, PT_EDATA,
                           "%s is %g, and the whole row is out of range for float32, where it would underflow; set "
                           "\"precision\" to \"float64\", or give the channel a \"scale\"",
                           place_of(row, k).text, values[k]);
    return PT_OK;
}

/* Σ|x| or Σx², in an order that is the same on every machine. */
static double sum_of_dense_powers(const double *values, int64_t count, pt_scale scale) {
    double sums[LANES] = {0}, sum = 0;
    int64_t k = 0;
    if (scale == PT_SCALE_L1)
        for (; k + LANES <= count; k += LANES)
            for (int lane = 0; lane < LANES; lane++) sums[lane] += fabs(values[k + lane]);
    else
        for (; k + LANES <= count; k += LANES)
            for (int lane = 0; lane < LANES; lane++) sums[lane] += values[k + lane] * values[k + lane];
    for (; k < count; k++) sum += scale == PT_SCALE_L1 ? fabs(values[k]) : values[k] * values[k];
    for (int lane = 0; lane < LANES; lane++) sum += sums[lane];
    return sum;
}

/* The same bits as for the dense form of a row that has only the training bins. */
static double sum_of_powers(const row_values *row, pt_scale scale) {
    if (!row->entries) return sum_of_dense_powers(row->values, row->count, scale);
    const pt_stretch trained = row->cursor->table->training_bins;
    double sums[LANES] = {0}, sum = 0;
    for (int64_t k = 0; k < row->count; k++) {
        const int64_t bin = row->entries[k].index - trained.first;
        const double value = row->values[k];
        *(bin >= 0 && bin < trained.count / LANES * LANES ? &sums[bin % LANES] : &sum) +=
            scale == PT_SCALE_L1 ? fabs(value) : value * value;
    }
    for (int lane = 0; lane < LANES; lane++) sum += sums[lane];
    return sum;
}

/* Multiplies by a power of two, so that the largest magnitude is near 1. False if the row is all zeros. */
static bool bring_near_one(double *values, int64_t count) {
    double peak = 0;
    for (int64_t k = 0; k < count; k++) peak = fabs(values[k]) > peak ? fabs(values[k]) : peak;
    if (peak == 0) return false;
    const int exponent = ilogb(peak);
    for (int64_t k = 0; k < count; k++) values[k] = scalbn(values[k], -exponent);
    return true;
}

static void scale_row(const row_values *row, pt_scale scale) {
    double sum = sum_of_powers(row, scale);
    if (!(sum > 0x1p-800 && sum <= DBL_MAX)) {
        if (!bring_near_one(row->values, row->count)) return;
        sum = sum_of_powers(row, scale);
    }
    const double norm = scale == PT_SCALE_L1 ? sum : sqrt(sum);
    for (int64_t k = 0; k < row->count; k++) row->values[k] /= norm;
}

static pt_status check_and_scale(const row_values *row, const pt_job_channel *channel, pt_type precision,
                                 pt_error *err) {
    const bool rounded_as_read = precision == PT_FLOAT32 && channel->scale == PT_SCALE_NONE;
    const double largest = rounded_as_read ? largest_for_float : DBL_MAX;
    const row_summary summary = summarise(row->values, row->count, largest);
    if (summary.too_large || (summary.negative && !pt_kernel_takes_negatives(channel->kernel)))
        return refuse_first_bad_value(row, channel->kernel, largest, err);
    if (summary.all_tiny && rounded_as_read) PT_TRY(check_tiny_row(row, err));
    if (channel->scale != PT_SCALE_NONE) scale_row(row, channel->scale);
    return PT_OK;
}

/* Adding zero turns −0 into 0. */
static void store(const double *values, int64_t count, pt_type precision, void *bins) {
    if (precision == PT_FLOAT64)
        for (int64_t k = 0; k < count; k++) ((double *)bins)[k] = values[k] + 0.0;
    else
        for (int64_t k = 0; k < count; k++) ((float *)bins)[k] = (float)values[k] + 0.0F;
}

pt_status pt_bins_read(pt_cursor *cursor, int64_t row, const pt_job_channel *channel, pt_type precision, void *bins,
                       pt_error *err) {
    double *values = pt_encoding_read(cursor->table->encoding, cursor, row, err);
    if (!values) return err->status;
    const int64_t count = pt_table_bins(cursor->table);
    PT_TRY(check_and_scale(&(row_values){cursor, row, values, .count = count}, channel, precision, err));
    store(values, count, precision, bins);
    return PT_OK;
}

const pt_entries *pt_bins_read_sparse(pt_cursor *cursor, int64_t row, const pt_job_channel *channel, pt_type precision,
                                      pt_error *err) {
    pt_entries *bins = pt_encoding_read_entries(cursor->table->encoding, cursor, row, err);
    if (!bins || pt_grow(&cursor->nonzeros, &cursor->nonzero_capacity, bins->count, sizeof(double), err)) return NULL;
    const row_values values = {cursor, row, cursor->nonzeros, bins->count, bins->at};
    for (int64_t k = 0; k < bins->count; k++) values.values[k] = bins->at[k].value;
    if (check_and_scale(&values, channel, precision, err)) return NULL;
    bins->count = 0;
    for (int64_t k = 0; k < values.count; k++) {
        const double rounded = precision == PT_FLOAT64 ? values.values[k] : (float)values.values[k];
        if (rounded != 0) bins->at[bins->count++] = (pt_sparse_entry){bins->at[k].index, rounded};
    }
    return bins;
}

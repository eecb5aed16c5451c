/* The mean and the deviation of each of a channel's columns, for `missing` and `standardize`. */
#include "batch/console/console.h"
#include "batch/readers/tables/encoding.h"
#include "core/base/memory.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { SAMPLE_ROWS = 1000, FEWEST_SAMPLE_ROWS = 20, SAMPLE_VALUES = 1 << 20 };

/* Of one bin's finite values. Any others are gaps, or are refused when the row is decoded. */
typedef struct {
    double count, mean, squares; /* Σ (value − mean)² */
} moments;

/* Welford's recurrence, which does not cancel when the mean is far from 0. */
static void add_value(moments *bin, double value) {
    if (!isfinite(value)) return;
    const double step = value - bin->mean;
    bin->mean += step / ++bin->count;
    bin->squares += step * (value - bin->mean);
}

static void add_row(moments *bins, pt_stretch trained, const pt_encoding *stage, pt_cursor *cursor, int64_t row,
                    pt_error *err) {
    const double *values = pt_encoding_read(stage, cursor, row, err);
    for (int64_t k = 0; values && k < trained.count; k++) add_value(&bins[k], values[trained.first + k]);
}

/* Training rows have values only in the training bins. */
static void add_sparse_row(moments *bins, pt_stretch trained, const pt_encoding *stage, pt_cursor *cursor, int64_t row,
                           pt_error *err) {
    const pt_entries *entries = pt_encoding_read_entries(stage, cursor, row, err);
    for (int64_t k = 0; entries && k < entries->count; k++)
        add_value(&bins[entries->at[k].index - trained.first], entries->at[k].value);
}

/* Adds as many zeros as bring the bin to `rows` values. */
static void add_zeros(moments *bin, double rows) {
    bin->squares += bin->mean * bin->mean * bin->count * (rows - bin->count) / rows;
    bin->mean *= bin->count / rows;
    bin->count = rows;
}

/* The moments of the training bins in the first `rows` rows, which the caller frees. They are encoded as `stage` says.
 */
static moments *measure(const pt_stack *stack, const pt_encoding *stage, int64_t rows, pt_error *err) {
    const pt_stretch trained = stack->tables->training_bins;
    moments *bins = pt_alloc(trained.count, sizeof *bins, err);
    const int64_t all_rows = rows;
    bool is_sparse = true;
    PT_EACH_TABLE (table, stack, 1) is_sparse &= pt_table_is_sparse(table);
    PT_EACH_TABLE (table, stack, 1) {
        pt_cursor cursor = {.table = table};
        for (int64_t row = 0; row < table->survey.rows && rows > 0 && !err->status; row++, rows--) {
            (is_sparse ? add_sparse_row : add_row)(bins, trained, stage, &cursor, row, err);
            if (pt_console.stop_requested)
                pt_error_set(err, PT_STOPPED, "stopped while reading; run the job again to resume it");
        }
        pt_cursor_close(&cursor);
    }
    for (int64_t k = 0; is_sparse && bins && k < trained.count; k++) add_zeros(&bins[k], (double)all_rows);
    return bins;
}

static pt_place name_of_bin(const pt_table *table, int64_t bin) {
    return pt_table_column_name(table, pt_table_column(table, table->training_bins.first + bin));
}

pt_status pt_moments_prepare(const pt_stack *train, const pt_job_channel *channel, pt_encoding *encoding,
                             pt_error *err) {
    const int64_t bins = train->tables->training_bins.count;
    bool is_sparse = false;
    PT_EACH_TABLE (table, train, 1) is_sparse |= pt_table_is_sparse(table);
    if (channel->standardize && bins > PT_MAX_WIDTH)
        return pt_fail(err, PT_EJOB,
                       "%s has %lld columns, and \"standardize\" keeps a number for each, of at most %d; scale them "
                       "before you save it",
                       train->tables->name, (long long)bins, PT_MAX_WIDTH);
    const bool centers = channel->standardize && !is_sparse;
    if (centers && !pt_kernel_takes_negatives(channel->kernel))
        return pt_fail(
            err, PT_EJOB,
            "%s: \"standardize\" gives negative values, and %s takes none; use rbf or laplacian, or \"scale\"",
            train->tables->name, pt_kernel_name(channel->kernel));
    if (train->tables->may_have_gaps) encoding->fill = pt_array_create(PT_FLOAT64, bins, 0, err);
    if (centers) encoding->mean = pt_array_create(PT_FLOAT64, bins, 0, err);
    if (channel->standardize) encoding->scale = pt_array_create(PT_FLOAT64, bins, 0, err);
    return err->status;
}

/* A filled gap counts as a row, and adds nothing to the squares. A column that varies by no more than the rounding of
 * its mean is left at its scale, as in scikit-learn. */
static double scale_of(moments bin, int64_t rows) {
    const double deviation = sqrt(bin.squares / (double)rows);
    return deviation <= (double)rows * DBL_EPSILON * fabs(bin.mean) ? 1 : deviation;
}

pt_status pt_moments_learn(const pt_stack *train, pt_encoding *encoding, pt_error *err) {
    double *fill = encoding->fill.data, *mean = encoding->mean.data, *scale = encoding->scale.data;
    if (!fill && !scale) return PT_OK;
    const pt_table *table = train->tables;
    moments *bins = measure(train, &(pt_encoding){.category = encoding->category}, train->rows, err);
    for (int64_t k = 0; k < table->training_bins.count && !err->status; k++) {
        const moments bin = pt_bin_is_category(encoding, k) ? (moments){.count = 1} : bins[k];
        if (fill && !bin.count)
            pt_error_set(err, PT_EDATA, "%s: %s has no value in any row, so no mean; leave it out with \"exclude\"",
                         pt_stack_name(train).text, name_of_bin(table, k).text);
        if (!isfinite(scale ? bin.squares : bin.mean))
            pt_error_set(err, PT_EDATA, "%s: the values of %s are too large to average; rescale them",
                         pt_stack_name(train).text, name_of_bin(table, k).text);
        if (fill) fill[k] = bin.mean;
        if (mean) mean[k] = bin.mean;
        if (scale) scale[k] = scale_of(bin, train->rows);
    }
    free(bins);
    return err->status;
}

/* A bin swamps the others if it has most of the variance, and ten times the deviation of half of those that vary. */
static void warn_of_widest(const pt_table *table, const pt_job_channel *channel, const moments *bins) {
    const int64_t count = table->training_bins.count;
    int64_t widest = 0, varying = 0, dwarfed = 0;
    double total = 0;
    for (int64_t k = 0; k < count; k++) {
        if (bins[k].squares > bins[widest].squares) widest = k;
        total += bins[k].squares;
    }
    for (int64_t k = 0; k < count; k++) {
        varying += bins[k].squares > 0;
        dwarfed += bins[k].squares > 0 && 100 * bins[k].squares < bins[widest].squares;
    }
    if (2 * bins[widest].squares > total && 2 * dwarfed >= varying)
        pt_warn("%s: %s has %.0f%% of the variance, so the %s kernel hardly sees the narrower columns; if their units "
                "differ, give the channel \"standardize\": true",
                table->name, name_of_bin(table, widest).text, floor(100 * bins[widest].squares / total),
                pt_kernel_name(channel->kernel));
}

pt_status pt_moments_warn_of_spread(const pt_stack *train, const pt_job_channel *channel, pt_error *err) {
    const pt_table *table = train->tables;
    const int64_t rows = pt_min(pt_min(train->rows, SAMPLE_ROWS), SAMPLE_VALUES / table->survey.columns);
    const bool adds_differences =
        pt_kernel_is_exponential(channel->kernel) && pt_kernel_takes_negatives(channel->kernel);
    if (!adds_differences || channel->standardize || rows < FEWEST_SAMPLE_ROWS || !table->training_bins.count)
        return PT_OK;
    moments *bins = measure(train, table->encoding, rows, err);
    if (!err->status) warn_of_widest(table, channel, bins);
    free(bins);
    return err->status;
}

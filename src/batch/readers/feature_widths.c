/* Knowing the same training items at another width, which other test files gave a sparse channel. */
#include "batch/readers/feature_tables.h"
#include "batch/readers/features.h"
#include "core/base/memory.h"

#include <stdlib.h>

enum { MOST_GUESSES = 16 };

static const pt_stack *training_stack(const pt_features *features, size_t channel) {
    return &features->tables->stacks[channel][PT_TRAIN_SET];
}

pt_range pt_features_training_bins(const pt_features *features, size_t channel) {
    const pt_stretch bins = training_stack(features, channel)->tables->training_bins;
    return (pt_range){.first = bins.first, .step = 1, .count = bins.count};
}

bool pt_features_may_have_bins(const pt_features *features, size_t channel, int64_t bins) {
    PT_EACH_TABLE (table, training_stack(features, channel), 1) {
        if (table->format != PT_FORMAT_LIBSVM) return bins == table->width;
    }
    return bins >= pt_features_training_bins(features, channel).count && bins <= PT_MAX_WIDTH;
}

/* Makes `wide` a view of a sparse stack with `bins` bins, of which the training ones start at `first`. The others come
 * from a new column that no row fills. */
static pt_status widen(const pt_stack *stack, int64_t bins, int64_t first, pt_stack *wide, pt_error *err) {
    *wide = (pt_stack){.tables = pt_alloc(stack->count, sizeof(pt_table), err), .rows = stack->rows, .width = bins};
    while (wide->count < stack->count && !err->status) {
        const pt_table *table = &stack->tables[wide->count];
        pt_table *view = &wide->tables[wide->count++];
        *view = *table;
        view->survey.columns++;
        view->width = bins;
        view->training_bins.first = first;
        view->picked = pt_alloc(bins, sizeof *view->picked, err);
        for (int64_t k = 0; view->picked && k < bins; k++) {
            const bool trained = k >= first && k - first < table->training_bins.count;
            view->picked[k] =
                trained ? pt_table_column(table, table->training_bins.first + k - first) : table->survey.columns;
        }
    }
    return err->status;
}

static bool is_widened(const pt_features *features, size_t channel, const int64_t *bins) {
    return bins[channel] > pt_features_training_bins(features, channel).count;
}

/* Each bit of `shifts` says, for one widened channel, whether a test file's index 0 put a bin before the others. The
 * rows are decoded again because the rounding of a `scale` depends on where the bins lie. */
static uint64_t identity_at(const pt_features *features, const pt_job *job, const int64_t *bins, unsigned shifts,
                            int threads, pt_error *err) {
    const size_t count = features->tables->channel_count;
    pt_feature_tables *views = pt_alloc(1, sizeof *views + count * sizeof *views->stacks, err);
    if (!views) return 0;
    views->channel_count = count;
    for (size_t c = 0; c < count && !err->status; c++) {
        const bool widened = is_widened(features, c, bins);
        if (widened || bins[c] != features->bins[c])
            widen(training_stack(features, c), bins[c], widened && shifts % 2, &views->stacks[c][PT_TRAIN_SET], err);
        else
            views->stacks[c][PT_TRAIN_SET] = *training_stack(features, c);
        shifts >>= widened;
    }
    pt_items items = {.name = features->train.name, .count = features->train.count};
    if (!err->status) pt_feature_tables_hash(views, job, threads, &items, err);
    for (size_t c = 0; c < count; c++) {
        const pt_stack *view = &views->stacks[c][PT_TRAIN_SET];
        if (view->tables == training_stack(features, c)->tables) continue;
        PT_EACH_TABLE (table, view, 1) free(table->picked);
        free(view->tables);
    }
    free(views);
    return pt_items_identity(&items);
}

bool pt_features_have_identity(const pt_features *features, const pt_job *job, const int64_t *bins, uint64_t identity,
                               int threads, pt_error *err) {
    bool resized = false;
    unsigned guesses = 1;
    for (size_t c = 0; c < features->tables->channel_count; c++) {
        resized |= is_widened(features, c, bins) || bins[c] != features->bins[c];
        if (is_widened(features, c, bins)) guesses = pt_min(2 * guesses, MOST_GUESSES);
    }
    for (unsigned shifts = 0; resized && shifts < guesses && !err->status; shifts++)
        if (identity_at(features, job, bins, shifts, threads, err) == identity) return !err->status;
    return false;
}

/* Knowing the same items as another run held them: at another width, which other test files gave a channel of LIBSVM
 * files, or dense where this run has them sparse. */
#include "batch/readers/feature_sparse.h"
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
    return bins >= pt_features_training_bins(features, channel).count && bins <= PT_MAX_SPARSE_WIDTH;
}

/* Makes `view`, which is a copy of a stack, have `bins` bins, of which the training ones start at `first`. */
static pt_status move_bins(pt_stack *view, int64_t bins, int64_t first, pt_error *err) {
    pt_table *tables = pt_alloc(view->count, sizeof *tables, err);
    for (size_t i = 0; tables && i < view->count; i++) {
        tables[i] = view->tables[i];
        tables[i].bin_shift = first - tables[i].training_bins.first;
        tables[i].added_bins = bins - tables[i].width;
        tables[i].training_bins.first = first;
    }
    view->tables = tables;
    view->width = bins;
    return err->status;
}

/* Only then can it matter whether a test file's index 0 put a bin before the training ones. */
static bool may_be_shifted(const pt_features *features, size_t channel, const pt_holding *holding) {
    bool is_libsvm = true;
    PT_EACH_TABLE (table, training_stack(features, channel), 1) is_libsvm &= table->format == PT_FORMAT_LIBSVM;
    return is_libsvm && !holding->is_sparse && holding->bins > pt_features_training_bins(features, channel).count;
}

/* Each bit of `shifts` says whether one such channel was shifted. The rows are decoded again because the rounding of a
 * `scale` depends on where the bins lie. With no `holdings`, the channels are as they are here, but dense. */
static uint64_t identity_as(const pt_features *features, const pt_job *job, pt_item_set set, const pt_holding *holdings,
                            unsigned shifts, int threads, pt_error *err) {
    const size_t count = features->tables->channel_count;
    pt_feature_tables *views = pt_alloc(1, sizeof *views + count * sizeof *views->stacks, err);
    pt_sparse_set *sets = pt_alloc(count, sizeof *sets, err);
    for (size_t c = 0; views && sets && c < count && !err->status; c++, views->channel_count++) {
        pt_stack *view = &views->stacks[c][set];
        *view = features->tables->stacks[c][set];
        view->sparse = holdings && holdings[c].is_sparse ? &sets[c] : NULL;
        sets[c] = (pt_sparse_set){.precision = job->precision, .tag = set};
        if (!holdings || view->sparse) continue;
        const bool may_shift = may_be_shifted(features, c, &holdings[c]);
        if (may_shift || holdings[c].bins != features->bins[c])
            move_bins(view, holdings[c].bins, may_shift && shifts % 2, err);
        shifts >>= may_shift;
    }
    const pt_items *own = set == PT_TRAIN_SET ? &features->train : &features->test;
    pt_items items = {.name = own->name, .count = own->count};
    if (!err->status) pt_feature_tables_hash(views, set, job, threads, &items, err);
    for (size_t c = 0; views && sets && c < views->channel_count; c++) {
        if (views->stacks[c][set].tables != features->tables->stacks[c][set].tables) free(views->stacks[c][set].tables);
        pt_sparse_set_free(&sets[c]);
    }
    free(sets);
    free(views);
    return pt_items_identity(&items);
}

bool pt_features_have_identity(const pt_features *features, const pt_job *job, const pt_holding *holdings,
                               uint64_t identity, int threads, pt_error *err) {
    bool differs = false;
    unsigned guesses = 1;
    for (size_t c = 0; c < features->tables->channel_count; c++) {
        const pt_holding held = holdings[c];
        if (!held.is_sparse && held.bins > PT_MAX_WIDTH) return false;
        const bool may_shift = may_be_shifted(features, c, &held);
        differs |= may_shift || held.is_sparse != !!features->parts[c].sparse ||
                   (!held.is_sparse && held.bins != features->bins[c]);
        if (may_shift) guesses = pt_min(2 * guesses, MOST_GUESSES);
    }
    for (unsigned shifts = 0; differs && shifts < guesses && !err->status; shifts++)
        if (identity_as(features, job, PT_TRAIN_SET, holdings, shifts, threads, err) == identity) return !err->status;
    return false;
}

uint64_t pt_features_dense_identity(const pt_features *features, const pt_job *job, pt_item_set set, int threads,
                                    pt_error *err) {
    for (size_t c = 0; c < features->tables->channel_count; c++)
        PT_EACH_TABLE (table, features->tables->stacks[c], PT_SET_COUNT) {
            if (table->width > PT_MAX_WIDTH || table->ops == &pt_matrix_table) return 0;
        }
    return set == PT_TEST_SET && !features->test.count ? 0 : identity_as(features, job, set, NULL, 0, threads, err);
}

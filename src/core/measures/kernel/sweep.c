/* One look at every item, shared among the ranks and their threads. */
#include "core/measures/kernel/sweep.h"

#include "core/base/memory.h"
#include "kernels/host/host.h"

#include <math.h>
#include <stdlib.h>

enum { BLOCK_BYTES = 8 << 20 };

typedef struct {
    pt_scorer scorer;
    int threads;
    int64_t block;
    void *buffer;
    double *block_scores, *scores, *peak_values;
    int64_t *peak_items;
} sweep;

/* Items `first` to `end` of one set, whose item 0 has the number `base`. */
static void sweep_set(const sweep *s, const pt_items *items, int64_t base, int64_t first, int64_t end, pt_error *err) {
    const int64_t width = s->scorer.count;
    for (first = pt_max(first, 0), end = pt_min(end, items->count); first < end; first += s->block) {
        const int64_t count = pt_min(s->block, end - first);
        size_t stride;
        const char *records = pt_items_peek(items, first, count, 0, items->record_bytes, s->buffer, &stride, err);
        if (!records) return;
        double *scores = s->scores ? s->scores + (base + first) * width : s->block_scores;
#pragma omp parallel for num_threads(s->threads) if (count * stride > 1 << 18)
        for (int64_t i = 0; i < count; i++) s->scorer.score(s->scorer.self, records + i * stride, scores + i * width);
        for (int64_t i = 0; i < count; i++)
            for (int64_t k = 0; k < width; k++)
                if (scores[i * width + k] > s->peak_values[k])
                    s->peak_values[k] = scores[i * width + k], s->peak_items[k] = base + first + i;
    }
}

static void merge_peaks(const sweep *s, const pt_team *team, pt_peak *peaks) {
    const int64_t width = s->scorer.count;
    for (int64_t k = 0; k < width; k++) peaks[k].value = s->peak_values[k];
    pt_team_reduce(team, s->peak_values, width, PT_FLOAT64, PT_MAX);
    for (int64_t k = 0; k < width; k++)
        if (peaks[k].value < s->peak_values[k]) s->peak_items[k] = INT64_MAX;
    pt_team_reduce(team, s->peak_items, width, PT_INT64, PT_MIN);
    for (int64_t k = 0; k < width; k++) peaks[k] = (pt_peak){s->peak_values[k], s->peak_items[k]};
}

pt_status pt_sweep(const pt_problem *problem, pt_sets sets, pt_scorer scorer, pt_peak *peaks, double *scores,
                   pt_error *err) {
    const pt_team *team = problem->session->team;
    const pt_items *train = problem->items, *test = problem->others ? problem->others : &(pt_items){0};
    const int64_t start = sets == PT_TEST_ITEMS ? train->count : 0;
    const int64_t items = train->count + (sets == PT_TRAIN_ITEMS ? 0 : test->count) - start;
    sweep s = {.scorer = scorer, .threads = problem->session->device->threads, .scores = scores};
    s.block = pt_max(1, BLOCK_BYTES / pt_max((int64_t)train->record_bytes, scorer.count * (int64_t)sizeof(double)));
    s.block = pt_min(s.block, items);
    s.buffer = pt_alloc_buffer(train->memory && !test->read ? 0 : s.block * train->record_bytes, err);
    s.block_scores = pt_alloc_buffer(s.block * scorer.count * sizeof(double), err);
    s.peak_values = pt_alloc(scorer.count, sizeof(double), err);
    s.peak_items = pt_alloc(scorer.count, sizeof(int64_t), err);
    if (!err->status) {
        for (int64_t k = 0; k < scorer.count; k++) s.peak_values[k] = -INFINITY;
        const int64_t first = start + pt_share_start(items, team->rank, team->size);
        const int64_t end = start + pt_share_start(items, team->rank + 1, team->size);
        sweep_set(&s, train, 0, first, end, err);
        sweep_set(&s, test, train->count, first - train->count, end - train->count, err);
    }
    if (!pt_agree(team, err)) {
        if (peaks) merge_peaks(&s, team, peaks);
        if (scores) pt_team_gather_shares(team, scores, items, scorer.count * sizeof *scores);
    }
    free(s.buffer);
    free(s.block_scores);
    free(s.peak_values);
    free(s.peak_items);
    return err->status;
}

PT_SHARED void score_values(pt_type precision, pt_row_values row, double *scores) {
    double largest = 0, least = INFINITY, sum = 0, square_sum = 0;
#pragma omp simd reduction(max : largest) reduction(min : least) reduction(+ : sum, square_sum)
    for (int64_t k = 0; k < row.count; k++) {
        const double x = fabs(pt_real_get(precision, row.values, k)), positive = x > 0 ? x : INFINITY;
        largest = x > largest ? x : largest;
        least = positive < least ? positive : least;
        sum += x;
        square_sum += x * x;
    }
    scores[PT_LARGEST_VALUE] = largest;
    scores[PT_LARGEST_SUM] = sum;
    scores[PT_LARGEST_SQUARE_SUM] = square_sum;
    scores[PT_LEAST_SUM] = -sum;
    scores[PT_LEAST_POSITIVE] = -least;
}

PT_VECTORIZED static void score_extremes(const void *self, const void *record, double *scores) {
    const pt_feature_spec *spec = self;
    for (const pt_channel *c = spec->channels; c < spec->channels + spec->count; c++, scores += PT_EXTREMES) {
        if (spec->records == PT_FLOAT64)
            score_values(PT_FLOAT64, pt_channel_values(c, PT_FLOAT64, record), scores);
        else
            score_values(PT_FLOAT32, pt_channel_values(c, PT_FLOAT32, record), scores);
    }
}

double pt_row_largest(const pt_channel *channel, pt_type records, const void *record) {
    double scores[PT_EXTREMES];
    score_extremes(&(pt_feature_spec){channel, 1, .records = records}, record, scores);
    return scores[PT_LARGEST_VALUE];
}

pt_status pt_find_extremes(const pt_problem *problem, const pt_feature_spec *definition, pt_extremes *train_extremes,
                           pt_extremes *extremes, pt_error *err) {
    const pt_scorer scorer = {definition, (int64_t)definition->count * PT_EXTREMES, score_extremes};
    pt_peak *train = (pt_peak *)train_extremes, *all = (pt_peak *)extremes;
    PT_TRY(pt_sweep(problem, PT_TRAIN_ITEMS, scorer, train, NULL, err));
    PT_TRY(pt_sweep(problem, PT_TEST_ITEMS, scorer, all, NULL, err));
    for (int64_t k = 0; k < scorer.count; k++) /* the peaks of no items are −∞ */
        if (train[k].value >= all[k].value) all[k] = train[k];
    return PT_OK;
}

double pt_channel_bound(const pt_channel *channel, const pt_extremes *extremes) {
    const double sum = extremes->of[PT_LARGEST_SUM].value, square_sum = extremes->of[PT_LARGEST_SQUARE_SUM].value;
    if (pt_kernel_is_ratio(channel->kernel)) return 2;
    if (channel->kernel == PT_EUCLIDEAN) return channel->gamma * 2 * sqrt(square_sum);
    const double own = pt_kernel_is_quadratic(channel->kernel) ? square_sum : sum;
    return channel->gamma * own * (channel->kernel == PT_RBF ? 4 : pt_kernel_has_distance(channel->kernel) ? 2 : 1);
}

/* Choosing a map's landmarks by k-means++, with exact distances, so that every back end chooses the same.
 *
 * The next landmark is drawn in proportion to D², the squared distance to the nearest landmark so far. Keeping D
 * current would cost landmarks × candidates distances. So each candidate keeps only an upper bound, from the landmarks
 * that it has met. It is drawn in proportion to that bound, and accepted with probability D² / bound, which gives the
 * same distribution. It meets more landmarks only until it is plainly rejected. */
#include "core/analysis/map/draw.h"

#include "core/base/memory.h"
#include "core/base/random.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { CANDIDATES_A_LANDMARK = 32, LEAST_CANDIDATES = 4096, PARALLEL_DISTANCES = 16 };

/* The landmarks' records, each read once. */
typedef struct {
    const pt_items *items;
    const pt_metric *metric;
    pt_monitor *monitor;
    int threads;
    int64_t count;
    const void **records;
    char *buffers; /* one a landmark and one to spare; touched only if the items are not in memory */
} landmark_records;

static pt_status landmark_records_create(landmark_records *r, const pt_problem *problem, int64_t capacity,
                                         pt_error *err) {
    *r = (landmark_records){.items = problem->items,
                            .metric = &problem->metric,
                            .monitor = problem->session->monitor,
                            .threads = problem->session->device->threads};
    r->records = pt_alloc(capacity, sizeof *r->records, err);
    r->buffers = pt_alloc_buffer((capacity + 1) * r->items->record_bytes, err);
    return r->records && r->buffers ? PT_OK : PT_ENOMEM;
}

static void landmark_records_free(landmark_records *r) {
    free(r->records);
    free(r->buffers);
}

/* The record lasts until the next read, or for good if it is added to the landmark_records. */
static const void *landmark_records_read(const landmark_records *r, int64_t item, pt_error *err) {
    return pt_items_record(r->items, item, r->buffers + r->count * r->items->record_bytes, err);
}

static pt_status landmark_records_add(landmark_records *r, int64_t item, pt_error *err) {
    const void *record = landmark_records_read(r, item, err);
    if (record) r->records[r->count++] = record;
    return err->status;
}

/* The least D² from a record to landmarks first … end − 1. */
static double nearest_squared(const landmark_records *r, const void *record, int64_t first, int64_t end) {
    double least = INFINITY;
#pragma omp parallel for num_threads(r->threads) reduction(min : least) if (end - first >= PARALLEL_DISTANCES)
    for (int64_t j = first; j < end; j++) least = fmin(least, r->metric->exact(r->metric->self, record, r->records[j]));
    return r->metric->squared ? least : least * least;
}

/* One candidate from each of `count` consecutive strata of the items. */
typedef struct {
    int64_t count;
    int64_t *items, *met; /* a candidate's bound holds the first `met` landmarks */
    double *sums;         /* a binary tree: node i is the sum of nodes 2i and 2i + 1, and the leaves are the bounds */
} sampler;

static void sampler_set_bound(sampler *p, int64_t candidate, double bound) {
    int64_t node = p->count + candidate;
    p->sums[node] = bound;
    for (node /= 2; node > 0; node /= 2) p->sums[node] = p->sums[2 * node] + p->sums[2 * node + 1];
}

/* Never a candidate whose bound is 0, whatever the rounding. */
static int64_t sampler_draw(const sampler *p, pt_random *random) {
    double target = pt_random_unit(random) * p->sums[1];
    int64_t node = 1;
    while (node < p->count) {
        node *= 2;
        if (target >= p->sums[node] && p->sums[node + 1] > 0) target -= p->sums[node++];
    }
    return node - p->count;
}

/* Lowers a candidate's bound, in growing batches of landmarks, until it is at most `enough` or is D² itself. */
static double tighten(sampler *p, const landmark_records *r, int64_t candidate, double bound, double enough,
                      pt_error *err) {
    const void *record = landmark_records_read(r, p->items[candidate], err);
    int64_t *met = &p->met[candidate];
    for (int64_t batch = 1; record && *met < r->count && bound > enough; batch *= 2) {
        const int64_t end = pt_min(*met + batch, r->count);
        bound = fmin(bound, nearest_squared(r, record, *met, end));
        *met = end;
    }
    sampler_set_bound(p, candidate, bound);
    return bound;
}

static pt_status check_stop(const landmark_records *r, pt_error *err) {
    return pt_stop_check(r->monitor, "landmarks", err);
}

/* Each round takes the next item of every stratum, from a seeded start, so that enough rounds try all the items. */
static void sampler_fill(sampler *p, const landmark_records *r, pt_random starts, int64_t round, pt_error *err) {
    for (int64_t c = 0; c < p->count && !check_stop(r, err); c++) {
        const int64_t first = pt_share_start(r->items->count, c, p->count);
        const int64_t size = pt_share_start(r->items->count, c + 1, p->count) - first;
        p->items[c] = first + (pt_random_below(&starts, size) + round) % size;
        p->met[c] = 0;
        tighten(p, r, c, INFINITY, DBL_MAX, err);
    }
}

/* Until the landmarks is full, or all that the sampler has left are copies of landmarks. */
static void sampler_drain(sampler *p, landmark_records *r, pt_random *random, pt_landmarks *landmarks,
                          pt_progress *progress, pt_error *err) {
    while (r->count < landmarks->count && p->sums[1] > 0 && !check_stop(r, err)) {
        const int64_t candidate = sampler_draw(p, random);
        const double bound = p->sums[p->count + candidate], threshold = pt_random_unit(random) * bound;
        if (tighten(p, r, candidate, bound, threshold, err) <= threshold) continue;
        landmarks->items[r->count] = p->items[candidate];
        landmark_records_add(r, p->items[candidate], err);
        sampler_set_bound(p, candidate, 0);
        pt_progress_update(progress, (double)r->count);
    }
}

static void draw_the_rest(landmark_records *r, pt_random *random, pt_landmarks *landmarks, pt_error *err) {
    const int64_t n = r->items->count;
    sampler p = {.count = pt_min(n, pt_max(LEAST_CANDIDATES, CANDIDATES_A_LANDMARK * landmarks->count))};
    p.items = pt_alloc(p.count, sizeof *p.items, err);
    p.met = pt_alloc(p.count, sizeof *p.met, err);
    p.sums = pt_alloc(2 * p.count, sizeof *p.sums, err);
    const pt_random starts = {pt_random_bits(random)};
    pt_progress progress =
        pt_progress_start(r->monitor, "landmarks", "landmarks", (double)r->count, (double)landmarks->count);
    for (int64_t round = 0; round < pt_ceil_div(n, p.count) && r->count < landmarks->count && !err->status; round++) {
        sampler_fill(&p, r, starts, round, err);
        sampler_drain(&p, r, random, landmarks, &progress, err);
    }
    if (!err->status) pt_progress_finish(&progress, (double)r->count);
    free(p.items);
    free(p.met);
    free(p.sums);
}

pt_status pt_landmarks_draw(const pt_problem *problem, const pt_map_options *settings, pt_landmarks *landmarks,
                            pt_error *err) {
    pt_random random = {(uint64_t)settings->seed};
    for (int64_t i = 0; i < settings->pin_count; i++) landmarks->items[i] = settings->pins[i].item;
    if (!settings->pin_count) landmarks->items[0] = pt_random_below(&random, problem->items->count);
    landmark_records r;
    if (!landmark_records_create(&r, problem, landmarks->count, err)) {
        while (r.count < pt_max(1, settings->pin_count) && !err->status)
            landmark_records_add(&r, landmarks->items[r.count], err);
        draw_the_rest(&r, &random, landmarks, err);
        landmarks->count = r.count;
    }
    landmark_records_free(&r);
    return err->status;
}

static void measure_pairs(const landmark_records *r, double *distances, pt_error *err) {
    const int64_t g = r->count;
#pragma omp parallel for num_threads(r->threads) schedule(dynamic)
    for (int64_t a = 0; a < g; a++) {
        if (check_stop(r, &(pt_error){0})) continue; /* a stop stays due, so the check below reports it */
        distances[a * g + a] = 0;
        for (int64_t b = a + 1; b < g; b++) {
            const double d = r->metric->exact(r->metric->self, r->records[a], r->records[b]);
            distances[a * g + b] = distances[b * g + a] = r->metric->squared ? sqrt(d) : d;
        }
    }
    check_stop(r, err);
}

pt_status pt_landmarks_measure(const pt_problem *problem, pt_landmarks *landmarks, pt_error *err) {
    landmark_records r;
    if (!landmark_records_create(&r, problem, landmarks->count, err)) {
        while (r.count < landmarks->count && !err->status) landmark_records_add(&r, landmarks->items[r.count], err);
        measure_pairs(&r, landmarks->distances, err);
    }
    landmark_records_free(&r);
    return err->status;
}

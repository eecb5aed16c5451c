/* Choosing a map's landmarks by k-means++, with exact distances, so that every back end chooses the same.
 *
 * The next landmark is drawn in proportion to D², the squared distance to the nearest landmark so far. Keeping D
 * current would cost landmarks × candidates distances. So each candidate keeps only an upper bound, from the landmarks
 * that it has met. It is drawn in proportion to that bound, and accepted with probability D² / bound, which gives the
 * same distribution. It meets more landmarks only until it is plainly rejected. */
#include "analysis/map/atlas.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/stop.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { CANDIDATES_A_LANDMARK = 32, LEAST_CANDIDATES = 4096, PARALLEL_DISTANCES = 16 };

/* The landmarks' records, each read once. */
typedef struct {
    const pt_items *items;
    const pt_metric *metric;
    int threads;
    int64_t count;
    const void **records;
    char *buffers; /* one a landmark and one to spare; touched only if the items are not in memory */
} roster;

static pt_status roster_create(roster *r, const pt_problem *problem, int threads, int64_t capacity, pt_error *err) {
    *r = (roster){.items = problem->items, .metric = &problem->metric, .threads = threads};
    r->records = pt_alloc(capacity, sizeof *r->records, err);
    r->buffers = pt_alloc_buffer((capacity + 1) * r->items->record_bytes, err);
    return r->records && r->buffers ? PT_OK : PT_ENOMEM;
}

static void roster_free(roster *r) {
    free(r->records);
    free(r->buffers);
}

/* The record lasts until the next read, or for good if it is added to the roster. */
static const void *roster_read(const roster *r, int64_t item, pt_error *err) {
    return pt_items_record(r->items, item, r->buffers + r->count * r->items->record_bytes, err);
}

static pt_status roster_add(roster *r, int64_t item, pt_error *err) {
    const void *record = roster_read(r, item, err);
    if (record) r->records[r->count++] = record;
    return err->status;
}

/* The least D² from a record to landmarks first … end − 1. */
static double nearest_squared(const roster *r, const void *record, int64_t first, int64_t end) {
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
} pool;

static void pool_set_bound(pool *p, int64_t candidate, double bound) {
    int64_t node = p->count + candidate;
    p->sums[node] = bound;
    for (node /= 2; node > 0; node /= 2) p->sums[node] = p->sums[2 * node] + p->sums[2 * node + 1];
}

/* Never a candidate whose bound is 0, whatever the rounding. */
static int64_t pool_draw(const pool *p, pt_random *random) {
    double target = pt_random_unit(random) * p->sums[1];
    int64_t node = 1;
    while (node < p->count) {
        node *= 2;
        if (target >= p->sums[node] && p->sums[node + 1] > 0) target -= p->sums[node++];
    }
    return node - p->count;
}

/* Lowers a candidate's bound, in growing batches of landmarks, until it is at most `enough` or is D² itself. */
static double tighten(pool *p, const roster *r, int64_t candidate, double bound, double enough, pt_error *err) {
    const void *record = roster_read(r, p->items[candidate], err);
    int64_t *met = &p->met[candidate];
    for (int64_t batch = 1; record && *met < r->count && bound > enough; batch *= 2) {
        const int64_t end = pt_min(*met + batch, r->count);
        bound = fmin(bound, nearest_squared(r, record, *met, end));
        *met = end;
    }
    pool_set_bound(p, candidate, bound);
    return bound;
}

static pt_status check_stop(pt_error *err) { return pt_stop_check_unsaved("landmarks", err); }

/* Each round takes the next item of every stratum, from a seeded start, so that enough rounds try all the items. */
static void pool_fill(pool *p, const roster *r, pt_random starts, int64_t round, pt_error *err) {
    for (int64_t c = 0; c < p->count && !check_stop(err); c++) {
        const int64_t first = pt_share_start(r->items->count, c, p->count);
        const int64_t size = pt_share_start(r->items->count, c + 1, p->count) - first;
        p->items[c] = first + (pt_random_below(&starts, size) + round) % size;
        p->met[c] = 0;
        tighten(p, r, c, INFINITY, DBL_MAX, err);
    }
}

/* Until the atlas is full, or all that the pool has left are copies of landmarks. */
static void pool_drain(pool *p, roster *r, pt_random *random, pt_atlas *atlas, pt_progress *progress, pt_error *err) {
    while (r->count < atlas->count && p->sums[1] > 0 && !check_stop(err)) {
        const int64_t candidate = pool_draw(p, random);
        const double bound = p->sums[p->count + candidate], threshold = pt_random_unit(random) * bound;
        if (tighten(p, r, candidate, bound, threshold, err) <= threshold) continue;
        atlas->items[r->count] = p->items[candidate];
        roster_add(r, p->items[candidate], err);
        pool_set_bound(p, candidate, 0);
        pt_progress_update(progress, (double)r->count);
    }
}

static void draw_the_rest(roster *r, pt_random *random, pt_atlas *atlas, pt_error *err) {
    const int64_t n = r->items->count;
    pool p = {.count = pt_min(n, pt_max(LEAST_CANDIDATES, CANDIDATES_A_LANDMARK * atlas->count))};
    p.items = pt_alloc(p.count, sizeof *p.items, err);
    p.met = pt_alloc(p.count, sizeof *p.met, err);
    p.sums = pt_alloc(2 * p.count, sizeof *p.sums, err);
    const pt_random starts = {pt_random_bits(random)};
    pt_progress progress = pt_progress_start("landmarks", "landmarks", (double)r->count, (double)atlas->count);
    for (int64_t round = 0; round < pt_ceil_div(n, p.count) && r->count < atlas->count && !err->status; round++) {
        pool_fill(&p, r, starts, round, err);
        pool_drain(&p, r, random, atlas, &progress, err);
    }
    if (!err->status) pt_progress_finish(&progress, (double)r->count);
    free(p.items);
    free(p.met);
    free(p.sums);
}

pt_status pt_landmarks_draw(const pt_problem *problem, const pt_job_map *settings, int threads, pt_atlas *atlas,
                            pt_error *err) {
    pt_random random = {(uint64_t)settings->seed};
    for (size_t i = 0; i < settings->pin_count; i++) atlas->items[i] = settings->pins[i].item;
    if (!settings->pin_count) atlas->items[0] = pt_random_below(&random, problem->items->count);
    roster r;
    if (!roster_create(&r, problem, threads, atlas->count, err)) {
        while (r.count < pt_max(1, (int64_t)settings->pin_count) && !err->status)
            roster_add(&r, atlas->items[r.count], err);
        draw_the_rest(&r, &random, atlas, err);
        atlas->count = r.count;
    }
    roster_free(&r);
    return err->status;
}

static void measure_pairs(const roster *r, double *distances, pt_error *err) {
    const int64_t g = r->count;
#pragma omp parallel for num_threads(r->threads) schedule(dynamic)
    for (int64_t a = 0; a < g; a++) {
        if (check_stop(&(pt_error){0})) continue; /* a stop stays due, so the check below reports it */
        distances[a * g + a] = 0;
        for (int64_t b = a + 1; b < g; b++) {
            const double d = r->metric->exact(r->metric->self, r->records[a], r->records[b]);
            distances[a * g + b] = distances[b * g + a] = r->metric->squared ? sqrt(d) : d;
        }
    }
    check_stop(err);
}

pt_status pt_landmarks_measure(const pt_problem *problem, int threads, pt_atlas *atlas, pt_error *err) {
    roster r;
    if (!roster_create(&r, problem, threads, atlas->count, err)) {
        while (r.count < atlas->count && !err->status) roster_add(&r, atlas->items[r.count], err);
        measure_pairs(&r, atlas->distances, err);
    }
    roster_free(&r);
    return err->status;
}

/* Making a map's landmarks, keeping it in a result, and taking it from one. */
#include "core/analysis/map/landmarks.h"

#include "core/base/log.h"
#include "core/base/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ITEMS "/map/landmarks"
#define PLACES "/map/landmark_xy"

pt_status pt_landmarks_allocate(pt_landmarks *landmarks, int64_t count, pt_error *err) {
    landmarks->count = count;
    landmarks->items = pt_alloc(count, sizeof *landmarks->items, err);
    landmarks->distances = pt_alloc(count * count, sizeof *landmarks->distances, err);
    landmarks->xy = pt_alloc(count, sizeof *landmarks->xy, err);
    return landmarks->items && landmarks->distances && landmarks->xy ? PT_OK : PT_ENOMEM;
}

void pt_landmarks_free(pt_landmarks *landmarks) {
    free(landmarks->items);
    free(landmarks->distances);
    free(landmarks->xy);
    *landmarks = (pt_landmarks){0};
}

double pt_pairwise_mean(const double *distances, int64_t count) {
    double sum = 0;
    for (int64_t i = 0; i < count * count; i++) sum += distances[i];
    return sum / (double)(count * (count - 1));
}

static pt_status make(const pt_problem *problem, const pt_context *context, pt_landmarks *landmarks, pt_error *err) {
    const pt_job_map *settings = &context->job->map;
    const int threads = context->device->threads;
    const int64_t asked = pt_min(settings->landmarks, problem->items->count);
    if (pt_landmarks_allocate(landmarks, asked, err) || pt_landmarks_draw(problem, settings, threads, landmarks, err) ||
        pt_landmarks_measure(problem, threads, landmarks, err))
        return err->status;
    const int64_t g = landmarks->count;
    if (g < PT_LEAST_LANDMARKS || pt_pairwise_mean(landmarks->distances, g) == 0)
        return pt_fail(err, PT_EDATA,
                       "%s: a map needs at least %d items that differ, and these %" PRId64
                       " have fewer; check the inputs, or remove \"map\"",
                       context->job->path, PT_LEAST_LANDMARKS, problem->items->count);
    if (g < asked) pt_note("the map has %" PRId64 " landmarks, as every other item is a copy of one of them", g);
    landmarks->k = pt_min(g, settings->k ? settings->k : pt_max(PT_LEAST_LANDMARKS, 1 + (int64_t)sqrt((double)g)));
    if (landmarks->k < settings->k) pt_warn("\"map.k\" is lowered to %" PRId64 ", as there are no more landmarks", g);
    landmarks->boost = settings->boost;
    landmarks->adjust = settings->adjust;
    return pt_landmarks_lay_out(context->device, context->job, landmarks, err);
}

static void put_scalar(pt_datasets *records, const char *path, pt_type type, const void *value, pt_error *err) {
    pt_datasets_put(records, path, (pt_array){.type = type, .data = (void *)value}, err);
}

/* The distances are not kept, but measured again. Their mean shows whether a later job measures the same thing. */
static pt_status store(const pt_landmarks *landmarks, pt_datasets *records, pt_error *err) {
    const double mean_distance = pt_pairwise_mean(landmarks->distances, landmarks->count);
    pt_datasets_put(records, ITEMS, pt_vector_of(PT_INT64, landmarks->count, landmarks->items), err);
    pt_datasets_put(records, PLACES, pt_matrix_of(PT_FLOAT64, landmarks->count, 2, landmarks->xy), err);
    put_scalar(records, PLACES "@k", PT_INT64, &landmarks->k, err);
    put_scalar(records, PLACES "@scale", PT_FLOAT64, &landmarks->scale, err);
    put_scalar(records, PLACES "@boost", PT_FLOAT64, &landmarks->boost, err);
    put_scalar(records, PLACES "@adjust", PT_FLOAT64, &landmarks->adjust, err);
    put_scalar(records, PLACES "@mean_distance", PT_FLOAT64, &mean_distance, err);
    return err->status;
}

/* NaN if it is missing. */
static double stored_real(const pt_datasets *records, const char *path) {
    const double *value = pt_datasets_data(records, path, PT_FLOAT64, 1);
    return value ? *value : NAN;
}

/* All but the distances. False if anything is missing or out of range. */
static bool read_stored(const pt_datasets *records, int64_t item_count, pt_landmarks *landmarks, pt_error *err) {
    const int64_t g = pt_array_count(pt_datasets_find(records, ITEMS));
    const int64_t *items = pt_datasets_data(records, ITEMS, PT_INT64, g);
    const double *xy = pt_datasets_data(records, PLACES, PT_FLOAT64, 2 * g);
    const int64_t *k = pt_datasets_data(records, PLACES "@k", PT_INT64, 1);
    if (!items || !xy || !k || *k < PT_LEAST_LANDMARKS || *k > g || pt_landmarks_allocate(landmarks, g, err))
        return false;
    for (int64_t a = 0; a < g; a++) {
        landmarks->items[a] = items[a];
        landmarks->xy[a] = (pt_point){xy[2 * a], xy[2 * a + 1]};
        if (items[a] < 0 || items[a] >= item_count || !isfinite(xy[2 * a] + xy[2 * a + 1])) return false;
    }
    landmarks->k = *k;
    landmarks->scale = stored_real(records, PLACES "@scale");
    landmarks->boost = stored_real(records, PLACES "@boost");
    landmarks->adjust = stored_real(records, PLACES "@adjust");
    return isfinite(landmarks->scale + landmarks->boost + landmarks->adjust);
}

static pt_status load(const pt_problem *problem, const pt_context *context, const pt_datasets *records,
                      const char *file, pt_landmarks *landmarks, pt_error *err) {
    if (!read_stored(records, problem->items->count, landmarks, err))
        return pt_fail(err, PT_EDATA, "%s: its /map is damaged; run the job that made it again, with --overwrite",
                       file);
    if (pt_landmarks_measure(problem, context->device->threads, landmarks, err)) return err->status;
    const double then = stored_real(records, PLACES "@mean_distance");
    const double now = pt_pairwise_mean(landmarks->distances, landmarks->count);
    if (!(fabs(now - then) <= 1e-9 * then))
        return pt_fail(err, PT_EJOB,
                       "%s: its map was made with another distance (the landmarks were %.9g apart on average, and are "
                       "now %.9g); measure as its job did, or remove \"reuse\"",
                       file, then, now);
    return PT_OK;
}

static pt_status share(const pt_team *team, pt_landmarks *landmarks, pt_error *err) {
    pt_landmarks first = *landmarks;
    pt_broadcast(team, 0, &first, sizeof first);
    const int64_t g = first.count;
    if (team->rank != 0) {
        *landmarks = (pt_landmarks){.k = first.k, .scale = first.scale, .boost = first.boost, .adjust = first.adjust};
        pt_landmarks_allocate(landmarks, g, err);
    }
    if (pt_agree(team, err)) return err->status;
    pt_broadcast(team, 0, landmarks->items, g * sizeof *landmarks->items);
    pt_broadcast(team, 0, landmarks->distances, g * g * sizeof *landmarks->distances);
    pt_broadcast(team, 0, landmarks->xy, g * sizeof *landmarks->xy);
    return PT_OK;
}

/* Items are placed by the tiles' values, which in a sum are differences of kernels and can be mostly rounding. */
static void warn_if_blurred(const pt_metric *metric, const pt_landmarks *landmarks) {
    const double blur = metric->squared ? sqrt(metric->absolute_error) : metric->absolute_error;
    const double apart = pt_pairwise_mean(landmarks->distances, landmarks->count);
    if (blur > apart / 3)
        pt_warn("the map may be blurred: its landmarks are about %.2g apart, and a distance can be off by %.2g; set "
                "\"precision\" to \"float64\", or lower a loose \"tolerance\"",
                apart, blur);
}

pt_status pt_landmarks_obtain(const pt_problem *problem, const pt_context *context, pt_landmarks *landmarks,
                              pt_error *err) {
    const pt_team *team = context->team;
    if (team->rank == 0) {
        if (context->reused && pt_datasets_find(context->reused, ITEMS))
            load(problem, context, context->reused, context->job->reuse, landmarks, err);
        else if (pt_datasets_find(context->records, ITEMS))
            load(problem, context, context->records, context->job->output, landmarks, err);
        else
            make(problem, context, landmarks, err);
    }
    if (pt_agree(team, err) || share(team, landmarks, err)) return err->status;
    warn_if_blurred(&problem->metric, landmarks);
    store(landmarks, context->records, err);
    return pt_agree(team, err);
}

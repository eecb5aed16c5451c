/* An landmarks is all that is needed to place an item on a map. One rank makes it, in the steps declared here. */
#pragma once

#include "core/measures/problem.h"
#include "kernels/map.h"

enum { PT_LEAST_LANDMARKS = 4 };

/* The fields are a pt_placement_rule's, in host memory. Start it as {0}. */
typedef struct {
    int64_t count, k;
    int64_t *items;
    double *distances;
    pt_point *xy;
    double scale, boost, adjust;
} pt_landmarks;

/* Makes room for `count` landmarks. On failure too, the landmarks is to be freed. */
pt_status pt_landmarks_allocate(pt_landmarks *landmarks, int64_t count, pt_error *err);
void pt_landmarks_free(pt_landmarks *landmarks);

/* Of a symmetric matrix with a zero diagonal, over the other entries. */
double pt_pairwise_mean(const double *distances, int64_t count);

/* Sets `items`: the pinned ones, then others by k-means++. Lowers `count` if the items that differ run out. */
pt_status pt_landmarks_draw(const pt_problem *problem, const pt_job_map *settings, int threads, pt_landmarks *landmarks,
                            pt_error *err);

/* Sets `distances`. */
pt_status pt_landmarks_measure(const pt_problem *problem, int threads, pt_landmarks *landmarks, pt_error *err);

/* Sets `xy` and `scale`. */
pt_status pt_landmarks_lay_out(pt_device *device, const pt_job *job, pt_landmarks *landmarks, pt_error *err);

/* Collective. Takes the landmarks from the records or from the reused result, or else makes it, and leaves it on every
 * rank and in the records. */
pt_status pt_landmarks_obtain(const pt_problem *problem, const pt_context *context, pt_landmarks *landmarks,
                              pt_error *err);

/* Collective. Places every item of the set, and leaves the places in the record `path`. */
pt_status pt_landmarks_project(const pt_landmarks *landmarks, const pt_problem *problem, const pt_context *context,
                               const pt_items *items, const char *path, pt_error *err);

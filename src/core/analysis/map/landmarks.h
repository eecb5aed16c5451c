/* A map's landmarks, while they are chosen and laid out. */
#pragma once

#include "core/measures/problem.h"
#include "kernels/map.h"
#include "pairtile/map.h"

enum { PT_LEAST_LANDMARKS = 4 };

/* In host memory. Start it as {0}. */
typedef struct {
    int64_t count;
    int64_t *items;
    double *distances; /* count × count; never squared */
    pt_point *xy;
    double scale; /* see pt_placement_rule */
} pt_landmarks;

/* Makes room for `count` landmarks. On failure too, they are to be freed. */
pt_status pt_landmarks_allocate(pt_landmarks *landmarks, int64_t count, pt_error *err);
void pt_landmarks_free(pt_landmarks *landmarks);

/* Of a symmetric matrix with a zero diagonal, over the other entries. */
double pt_pairwise_mean(const double *distances, int64_t count);

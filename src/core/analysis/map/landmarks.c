/* A map's landmarks. */
#include "core/analysis/map/landmarks.h"

#include "core/base/memory.h"

#include <stdlib.h>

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

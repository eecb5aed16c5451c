/* Distances along the data rather than across it, for the `local` layout. */
#include "core/analysis/map/geodesics.h"

#include "core/base/memory.h"
#include "core/base/sizes.h"

#include <math.h>
#include <stdlib.h>

enum { NEIGHBORS = 5, PARALLEL_VERTICES = 512 };

typedef struct {
    const double *distances;
    double *paths;
    int64_t count;
} network;

static void join(const network *n, int64_t a, int64_t b) {
    n->paths[a * n->count + b] = n->paths[b * n->count + a] = n->distances[a * n->count + b];
}

/* Each neighbour is the least, by distance and then by index, that comes after the one before. */
static void join_nearest(const network *n, int64_t a) {
    const double *row = n->distances + a * n->count;
    for (int64_t found = 0, last = -1; found < pt_min(NEIGHBORS, n->count - 1); found++) {
        int64_t next = -1;
        for (int64_t b = 0; b < n->count; b++) {
            const bool comes_after = last < 0 || row[b] > row[last] || (row[b] == row[last] && b > last);
            if (b != a && comes_after && (next < 0 || row[b] < row[next])) next = b;
        }
        join(n, a, next);
        last = next;
    }
}

/* Prim's algorithm. nearest[b] is the vertex of the tree that is nearest to b, or −1 once b is in it. */
static void join_spanning_tree(const network *n, int64_t *nearest) {
    nearest[0] = -1;
    for (int64_t newest = 0, size = 1; size < n->count; size++) {
        int64_t next = -1;
        double least = INFINITY;
        for (int64_t b = 0; b < n->count; b++) {
            if (nearest[b] < 0) continue;
            const double *row = n->distances + b * n->count;
            if (row[newest] < row[nearest[b]]) nearest[b] = newest;
            if (next < 0 || row[nearest[b]] < least) next = b, least = row[nearest[b]];
        }
        join(n, next, nearest[next]);
        nearest[next] = -1;
        newest = next;
    }
}

/* Floyd and Warshall's algorithm. The row of `via` cannot change in its own round, so the others share it freely. */
static void shorten_paths(const pt_session *session, double *paths, int64_t count, pt_error *err) {
    for (int64_t via = 0; via < count && !pt_stop_check(session->monitor, "layout", err); via++) {
        const double *onward = paths + via * count;
#pragma omp parallel for num_threads(session->device->threads) if (count >= PARALLEL_VERTICES)
        for (int64_t a = 0; a < count; a++) {
            double *row = paths + a * count;
            const double to_via = row[via];
            if (a == via || isinf(to_via)) continue;
            for (int64_t b = 0; b < count; b++) row[b] = to_via + onward[b] < row[b] ? to_via + onward[b] : row[b];
        }
    }
}

pt_status pt_layout_geodesics(const pt_session *session, const double *distances, int64_t count, double *paths,
                              pt_error *err) {
    int64_t *nearest = pt_alloc(count, sizeof *nearest, err);
    if (!nearest) return PT_ENOMEM;
    const network n = {distances, paths, count};
    for (int64_t a = 0; a < count; a++)
        for (int64_t b = 0; b < count; b++) paths[a * count + b] = a == b ? 0 : INFINITY;
    for (int64_t a = 0; a < count; a++) join_nearest(&n, a);
    join_spanning_tree(&n, nearest);
    shorten_paths(session, paths, count, err);
    free(nearest);
    return err->status;
}

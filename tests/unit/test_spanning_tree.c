/* HDBSCAN's tree equals Kruskal's over all pairs, however loose the tiles' error bound and however often they stop. */
#include "pairtile/core.h"
#include "tests/unit/noisy_metric.h"

#include <stdlib.h>

enum { MOST_ITEMS = 400 };

static const scene scenes[] = {
    {.count = MOST_ITEMS, .grid_side = 1000, .tile = 0},
    {.count = MOST_ITEMS, .grid_side = 60, .tile = 90, .absolute_error = 1.5, .stopping = true},
    {.count = 150, .grid_side = 3, .tile = 16, .absolute_error = 0x1p-20, .stopping = true}, /* heaps of copies */
    {.count = MOST_ITEMS, .grid_side = 300, .tile = 50, .relative_error = 0.25},
    {.count = 90, .grid_side = 30, .tile = 7, .absolute_error = 100, .relative_error = 2}, /* says nothing */
};

static pt_clusters *formed;

/* Pulls the grid apart into 25 islands, which no list of neighbours joins. */
static void make_islands(const scene *s) {
    for (point *p = points; p < points + s->count; p++) {
        p->x += (double)s->grid_side * pow(floor(5 * p->x / (double)s->grid_side), 2);
        p->y += (double)s->grid_side * pow(floor(5 * p->y / (double)s->grid_side), 2);
    }
}

typedef struct {
    pt_cluster_options options;
    const scene *to_pull_apart; /* before the first run, unless NULL */
} trial;

static pt_status cluster(pt_problem *problem, void *self, pt_error *err) {
    trial *t = self;
    if (t->to_pull_apart) make_islands(t->to_pull_apart);
    t->to_pull_apart = NULL;
    return pt_clusters_find(problem, &t->options, &formed, err);
}

typedef struct {
    double keys[4]; /* the mutual reachability, the distance, and the two items */
} edge;

static int compare_reals(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static int compare_edges(const void *a, const void *b) {
    int order = 0;
    for (int k = 0; k < 4 && !order; k++) order = compare_reals((const double *)a + k, (const double *)b + k);
    return order;
}

static int64_t sort_all_edges(int64_t count, int64_t min_samples, edge *edges) {
    double cores[MOST_ITEMS], row[MOST_ITEMS];
    int64_t listed = 0;
    for (int64_t i = 0; i < count; i++) {
        for (int64_t j = 0; j < count; j++) row[j] = distance_of(i, j);
        qsort(row, count, sizeof *row, compare_reals);
        cores[i] = row[min_samples - 1];
        for (int64_t j = 0; j < i; j++)
            edges[listed++] =
                (edge){{fmax(distance_of(i, j), fmax(cores[i], cores[j])), distance_of(i, j), (double)j, (double)i}};
    }
    qsort(edges, listed, sizeof *edges, compare_edges);
    return listed;
}

static void check_linkage(int64_t count, int64_t min_samples) {
    static edge edges[MOST_ITEMS * MOST_ITEMS / 2];
    const int64_t edge_count = sort_all_edges(count, min_samples, edges);
    const double *merge = data_of(formed->linkage, PT_FLOAT64, 4 * (count - 1));
    int64_t nodes[MOST_ITEMS], next = count;
    for (int64_t i = 0; i < count; i++) nodes[i] = i;
    for (const edge *e = edges; e < edges + edge_count; e++) {
        const int64_t a = nodes[(int64_t)e->keys[2]], b = nodes[(int64_t)e->keys[3]];
        if (a == b) continue;
        double want[] = {(double)pt_min(a, b), (double)pt_max(a, b), e->keys[0], 0};
        for (int64_t i = 0; i < count; i++)
            if (nodes[i] == a || nodes[i] == b) nodes[i] = next, want[3]++;
        for (int k = 0; k < 4; k++) assert_near(merge[k], want[k], 0);
        merge += 4, next++;
    }
}

static void the_linkage_is_that_of_all_pairs(void **state) {
    (void)state;
    const int64_t samples[] = {1, 4, 25};
    for (const scene *s = scenes; s < scenes + PT_COUNT_OF(scenes); s++) {
        for (size_t i = 0; i < 2 * PT_COUNT_OF(samples); i++) {
            trial t = {{sizeof t.options, PT_HDBSCAN, .min_samples = samples[i / 2]}, i % 2 ? s : NULL};
            analyze(s, cluster, &t);
            check_linkage(s->count, t.options.min_samples);
            pt_clusters_free(formed);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_linkage_is_that_of_all_pairs)};
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}

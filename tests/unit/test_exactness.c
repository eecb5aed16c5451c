/* Neighbours and clusters equal brute force, however loose the tiles' error bound and however often they stop. */
#include "pairtile/core.h"
#include "tests/unit/noisy_metric.h"

static const scene scenes[] = {
    {.count = 150, .grid_side = 1000, .tile = 0},
    {.count = 150, .grid_side = 12, .tile = 37, .absolute_error = 1.5, .stopping = true},
    {.count = 150, .grid_side = 2, .tile = 16, .absolute_error = 0x1p-20, .stopping = true}, /* mostly duplicates */
    {.count = 150, .grid_side = 30, .tile = 50, .relative_error = 0.25},
    {.count = 60, .grid_side = 30, .tile = 7, .absolute_error = 100, .relative_error = 2}, /* says nothing */
    {.count = 800, .grid_side = 10, .tile = 0, .absolute_error = 100},                     /* overflows the selector */
};

static pt_neighbors *found;
static pt_clusters *formed;

static pt_status search(pt_problem *problem, void *options, pt_error *err) {
    return pt_neighbors_find(problem, problem->items, problem->items, options, &found, err);
}

static pt_status cluster(pt_problem *problem, void *options, pt_error *err) {
    return pt_clusters_find(problem, options, &formed, err);
}

/* Checks a row's first `length` neighbours; with a cutoff, also that it has no more. Distances are whole numbers. */
static void check_row(int64_t count, int64_t row, const int64_t *index, const double *distance, int64_t length,
                      double cutoff) {
    double last = -1;
    int64_t rank = 0;
    while (rank < length) {
        double next = INFINITY;
        for (int64_t j = 0; j < count; j++)
            if (distance_of(row, j) > last) next = fmin(next, distance_of(row, j));
        assert_true(next < INFINITY);
        last = next;
        for (int64_t j = 0; j < count && rank < length; j++) {
            if (j == row || distance_of(row, j) != next) continue;
            assert_int_equal(index[rank], j);
            assert_near(distance[rank++], next, 0);
        }
    }
    for (int64_t j = 0; j < count; j++) rank -= j != row && distance_of(row, j) < cutoff;
    if (cutoff > 0) assert_int_equal(rank, 0);
}

static void finds_the_nearest(void **state) {
    (void)state;
    for (const scene *s = scenes; s < scenes + PT_COUNT_OF(scenes); s++) {
        const int64_t ks[] = {1, 8, pt_min(s->count - 1, 149)};
        for (const int64_t *k = ks; k < ks + PT_COUNT_OF(ks); k++) {
            analyze(s, search, &(pt_neighbor_options){sizeof(pt_neighbor_options), .k = *k});
            const int64_t *index = data_of(found->index, PT_INT64, s->count * *k);
            const double *distance = data_of(found->distance, PT_FLOAT64, s->count * *k);
            for (int64_t i = 0; i < s->count; i++) check_row(s->count, i, index + i * *k, distance + i * *k, *k, 0);
            pt_neighbors_free(found);
        }
    }
}

static void finds_all_within_a_cutoff(void **state) {
    (void)state;
    for (const scene *s = scenes; s < scenes + PT_COUNT_OF(scenes); s++) {
        const double cutoff = ceil((double)s->grid_side / 5);
        analyze(s, search, &(pt_neighbor_options){sizeof(pt_neighbor_options), .cutoff = cutoff});
        const int64_t *starts = data_of(found->indptr, PT_INT64, s->count + 1);
        const int64_t *index = data_of(found->index, PT_INT64, starts[s->count]);
        const double *distance = data_of(found->distance, PT_FLOAT64, starts[s->count]);
        for (int64_t i = 0; i < s->count; i++)
            check_row(s->count, i, index + starts[i], distance + starts[i], starts[i + 1] - starts[i], cutoff);
        pt_neighbors_free(found);
    }
}

typedef struct {
    int64_t count, labels[MOST_POINTS], centers[MOST_POINTS];
} clusters;

static void plain_gromos(int64_t count, double cutoff, clusters *c) {
    int64_t neighbors[MOST_POINTS] = {0};
    for (int64_t i = 0; i < count; i++) {
        c->labels[i] = -1;
        for (int64_t j = 0; j < count; j++) neighbors[i] += distance_of(i, j) < cutoff;
    }
    for (int64_t left = count; left > 0; c->count++) {
        int64_t center = -1;
        for (int64_t i = 0; i < count; i++)
            if (c->labels[i] < 0 && (center < 0 || neighbors[i] > neighbors[center])) center = i;
        c->centers[c->count] = center;
        for (int64_t i = 0; i < count; i++) {
            if (c->labels[i] >= 0 || distance_of(i, center) >= cutoff) continue;
            c->labels[i] = c->count;
            left--;
            for (int64_t j = 0; j < count; j++) neighbors[j] -= distance_of(i, j) < cutoff;
        }
    }
}

static void plain_kcenters(int64_t count, int64_t k, clusters *c) {
    for (int64_t center = 0; c->count < k && center >= 0; c->count++) {
        c->centers[c->count] = center;
        double farthest = 0;
        center = -1;
        for (int64_t i = 0; i < count; i++) {
            if (distance_of(i, c->centers[c->count]) < distance_of(i, c->centers[c->labels[i]]))
                c->labels[i] = c->count;
            const double gap = distance_of(i, c->centers[c->labels[i]]);
            if (gap > farthest) farthest = gap, center = i;
        }
    }
}

static void check_clusters(const scene *s, pt_cluster_options settings) {
    settings.size = sizeof settings;
    analyze(s, cluster, &settings);
    clusters want = {0};
    if (settings.method == PT_GROMOS)
        plain_gromos(s->count, settings.cutoff, &want);
    else
        plain_kcenters(s->count, settings.k, &want);
    assert_memory_equal(data_of(formed->label, PT_INT64, s->count), want.labels, s->count * sizeof(int64_t));
    assert_memory_equal(data_of(formed->center, PT_INT64, want.count), want.centers, want.count * sizeof(int64_t));
    const int64_t *sizes = data_of(formed->size, PT_INT64, want.count);
    const int64_t *medoids = data_of(formed->medoid, PT_INT64, want.count);
    for (int64_t cluster = 0; cluster < want.count; cluster++) {
        int64_t size = 0, medoid = -1;
        double least = INFINITY;
        for (int64_t i = 0; i < s->count; i++) {
            if (want.labels[i] != cluster) continue;
            size++;
            double sum = 0;
            for (int64_t j = 0; j < s->count; j++) sum += want.labels[j] == cluster ? distance_of(i, j) : 0;
            if (sum < least) least = sum, medoid = i;
        }
        assert_int_equal(sizes[cluster], size);
        assert_int_equal(medoids[cluster], medoid);
    }
    pt_clusters_free(formed);
}

static void forms_gromos_clusters(void **state) {
    (void)state;
    for (const scene *s = scenes; s < scenes + PT_COUNT_OF(scenes); s++)
        check_clusters(s, (pt_cluster_options){.method = PT_GROMOS, .cutoff = ceil((double)s->grid_side / 5)});
}

/* More items than one round has contenders, in clusters from a few items to a few hundred. */
static void forms_gromos_clusters_over_many_rounds(void **state) {
    (void)state;
    const scene crowd = {.count = MOST_POINTS, .grid_side = 100, .tile = 300, .absolute_error = 1, .stopping = true};
    const double cutoffs[] = {3, 10, 30};
    for (size_t i = 0; i < PT_COUNT_OF(cutoffs); i++)
        check_clusters(&crowd, (pt_cluster_options){.method = PT_GROMOS, .cutoff = cutoffs[i]});
}

static void forms_kcenters_clusters(void **state) {
    (void)state;
    for (const scene *s = scenes; s < scenes + PT_COUNT_OF(scenes); s++) {
        check_clusters(s, (pt_cluster_options){.method = PT_KCENTERS, .k = 1});
        check_clusters(s, (pt_cluster_options){.method = PT_KCENTERS, .k = 20});
        check_clusters(s, (pt_cluster_options){.method = PT_KCENTERS, .k = s->count});
    }
}

/* The scene has a single tile, so only the exact step is there to stop in. */
static pt_status stop_and_search_again(pt_problem *problem, void *options, pt_error *err) {
    pt_monitor *monitor = problem->session->monitor;
    *monitor = (pt_monitor){.stop_requested = true};
    assert_int_equal(search(problem, options, err), PT_STOPPED);
    *monitor = (pt_monitor){.deadline_s = DBL_MIN, .has_saved = true};
    assert_int_equal(search(problem, options, err), PT_STOPPED);
    monitor->has_saved = false;
    return search(problem, options, err);
}

static void exact_steps_stop_unless_the_run_would_gain_nothing(void **state) {
    (void)state;
    pt_neighbor_options options[] = {{sizeof *options, .k = 3}, {sizeof *options, .cutoff = 50}};
    for (size_t i = 0; i < PT_COUNT_OF(options); i++) {
        analyze(&scenes[0], stop_and_search_again, &options[i]);
        assert_non_null(found->distance.data);
        pt_neighbors_free(found);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_nearest),       cmocka_unit_test(finds_all_within_a_cutoff),
        cmocka_unit_test(forms_gromos_clusters),   cmocka_unit_test(forms_gromos_clusters_over_many_rounds),
        cmocka_unit_test(forms_kcenters_clusters), cmocka_unit_test(exact_steps_stop_unless_the_run_would_gain_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}

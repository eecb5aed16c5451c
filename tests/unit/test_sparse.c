/* Sparse items, through the public interface, against the dense form of the same rows on the reference back end. */
#include "core/base/random.h"
#include "core/measures/kernel/kernel.h"
#include "pairtile/core.h"
#include "tests/unit/backends.h"

#include <string.h>

enum { TRAIN = 90, TEST = 10, ROWS = TRAIN + TEST, BINS = 4103, K = 4 };

/* Word counts by Zipf's law. Among them are empty rows, copies, nearly equal rows and a short row. */
static double rows[ROWS][BINS];

static void make_rows(bool signs) {
    pt_random random = {7};
    memset(rows, 0, sizeof rows);
    for (int i = 0; i < ROWS; i++)
        for (int words = 5 + i % 60; words > 0; words--)
            rows[i][(int)pow(BINS + 1, pt_random_unit(&random)) * 1237 % BINS] += signs && words % 3 == 0 ? -1.5 : 1;
    for (int k = 0; k < BINS; k++) {
        rows[3][k] = rows[77][k] = rows[TRAIN + 1][k] = 0;
        rows[11][k] = rows[TRAIN + 2][k] = rows[50][k];
        rows[12][k] = (float)(rows[51][k] * (1 + 1e-4 * cos(k)));
        rows[TRAIN + 3][k] = (float)(rows[52][k] * (1 + 1e-6 * sin(k)));
        rows[13][k] *= 0x1p-40;
    }
}

/* Columns `left` onwards of some rows, with each index multiplied by `spread`. */
static pt_csr csr_of(int first, int count, int left, int64_t spread) {
    static int64_t indptr[ROWS + 1], indices[ROWS * 100];
    static double data[ROWS * 100];
    int64_t stored = 0;
    for (int i = 0; i < count; indptr[++i] = stored)
        for (int k = left; k < BINS; k++)
            if (rows[first + i][k] != 0) indices[stored] = (k - left) * spread, data[stored++] = rows[first + i][k];
    return (pt_csr){count, (BINS - left) * spread, pt_vector_of(PT_INT64, count + 1, indptr),
                    pt_vector_of(PT_INT64, stored, indices), pt_vector_of(PT_FLOAT64, stored, data)};
}

typedef struct {
    pt_session *session;
    pt_items *sets[2];
    pt_problem *problem;
} scene;

static scene session_on(const char *backend) {
    scene s = {0};
    assert_ok(
        pt_session_create(&(pt_session_options){sizeof(pt_session_options), .backend = backend}, &s.session, err));
    return s;
}

/* With every column dense it is on the reference back end. */
static scene scene_of(int dense_columns, int64_t spread, pt_type precision, const pt_kernel_options *options) {
    static const int64_t strides[] = {sizeof *rows, sizeof **rows};
    scene s = session_on(dense_columns == BINS ? "reference" : test_device->backend->name);
    for (int set = 0; set < 2; set++) {
        const int first = set ? TRAIN : 0, count = set ? TEST : TRAIN;
        const pt_array dense = {PT_FLOAT64, 2, {count, dense_columns}, rows[first], .strides = strides};
        const pt_csr sparse = csr_of(first, count, dense_columns, spread);
        if (dense_columns == BINS)
            assert_ok(pt_items_create(s.session, &dense, precision, &s.sets[set], err));
        else
            assert_ok(pt_items_create_sparse(s.session, &sparse, dense_columns ? &dense : NULL, precision, &s.sets[set],
                                             err));
    }
    assert_ok(pt_kernel_problem_create(s.sets[0], s.sets[1], options, &s.problem, err));
    return s;
}

static void end(scene s) {
    pt_problem_destroy(s.problem);
    pt_items_destroy(s.sets[0]);
    pt_items_destroy(s.sets[1]);
    pt_session_destroy(s.session);
}

typedef struct {
    double matrix[ROWS * TRAIN], gammas[4], distances[ROWS * K];
    int64_t neighbors[ROWS * K];
} outcome;

static outcome *outcome_of(scene s) {
    outcome *o = calloc(1, sizeof *o);
    assert_ok(pt_kernel_problem_channels(s.problem, o->gammas, NULL, err));
    for (int64_t set = 0; set < 2; set++) {
        const int64_t count = set ? TEST : TRAIN;
        const pt_array matrix = pt_matrix_of(PT_FLOAT64, count, TRAIN, o->matrix + set * TRAIN * TRAIN);
        assert_ok(pt_matrix_compute(s.problem, s.sets[set], s.sets[0], &matrix, err));
        pt_neighbors *found;
        const pt_neighbor_options options = {sizeof options, .k = K};
        assert_ok(pt_neighbors_find(s.problem, s.sets[set], s.sets[0], &options, &found, err));
        for (int64_t i = 0; i < count * K; i++) {
            o->neighbors[set * TRAIN * K + i] = (int64_t)pt_array_number(&found->index, i);
            o->distances[set * TRAIN * K + i] = pt_array_number(&found->distance, i);
        }
        pt_neighbors_free(found);
    }
    end(s);
    return o;
}

static void compare(int dense_columns, pt_type precision, pt_kernel_options options) {
    outcome *got = outcome_of(scene_of(dense_columns, 1, precision, &options));
    outcome *want = outcome_of(scene_of(BINS, 1, precision, &options));
    const double tolerance = precision == PT_FLOAT64 ? 1e-12 : 1e-6;
    double largest = 0;
    for (int i = 0; i < ROWS * TRAIN; i++) largest = fmax(largest, fabs(want->matrix[i]));
    for (int i = 0; i < ROWS * TRAIN; i++) {
        assert_near(got->matrix[i], want->matrix[i], tolerance * largest);
        if (options.combine == PT_COMBINE_DISTANCE)
            assert_near(got->matrix[i], want->matrix[i], 1e-6 * want->matrix[i]);
    }
    for (int c = 0; c < options.channel_count; c++)
        assert_near(got->gammas[c], want->gammas[c], tolerance * want->gammas[c]);
    for (int i = 0; i < ROWS * K; i++)
        assert_near(got->distances[i], want->distances[i], 10 * tolerance * want->distances[i]);
    if (options.channel_count == 1) assert_memory_equal(got->neighbors, want->neighbors, sizeof got->neighbors);
    free(got), free(want);
}

static void every_kernel_agrees_with_its_dense_form(void **state) {
    (void)state;
    for (pt_kernel kernel = PT_CHI2; kernel <= PT_TANIMOTO; kernel++) {
        make_rows(pt_kernel_takes_negatives(kernel));
        pt_channel_options channel = {sizeof channel, kernel, .coef0 = 1};
        compare(0, kernel % 2 ? PT_FLOAT32 : PT_FLOAT64,
                (pt_kernel_options){sizeof(pt_kernel_options), &channel, .channel_count = 1});
        channel.gamma = 0.5;
        compare(0, kernel % 2 ? PT_FLOAT64 : PT_FLOAT32,
                (pt_kernel_options){sizeof(pt_kernel_options), &channel, 1,
                                    .combine = pt_kernel_has_distance(kernel) ? PT_COMBINE_DISTANCE : PT_COMBINE_SUM});
    }
}

static void sparse_and_dense_channels_mix(void **state) {
    (void)state;
    make_rows(false);
    const pt_channel_options channels[] = {{sizeof *channels, PT_RBF, 1237, .columns = 200},
                                           {sizeof *channels, PT_CHI2, 1500, 1001, .weight = 2},
                                           {sizeof *channels, PT_COSINE, .first_column = 2400}};
    for (pt_combine combine = PT_COMBINE_PRODUCT; combine <= PT_COMBINE_DISTANCE; combine++) {
        const bool sum = combine == PT_COMBINE_SUM;
        compare(1500, PT_FLOAT32,
                (pt_kernel_options){sizeof(pt_kernel_options), channels, 3, combine, .tolerance = sum ? 1e-6 : 2e-7,
                                    .normalize = sum});
    }
}

static void the_width_changes_no_bit_and_takes_no_memory(void **state) {
    (void)state;
    make_rows(false);
    const pt_channel_options channel = {sizeof channel, PT_CHI2, .gamma = 0.125};
    const pt_kernel_options options = {sizeof options, &channel, .channel_count = 1};
    const scene narrow = scene_of(0, 16, PT_FLOAT32, &options),
                wide = scene_of(0, INT32_MAX / BINS, PT_FLOAT32, &options);
    assert_near(wide.session->host_pool.taken_bytes, narrow.session->host_pool.taken_bytes, 0);
    outcome *want = outcome_of(narrow), *got = outcome_of(wide);
    assert_memory_equal(got->matrix, want->matrix, sizeof got->matrix);
    free(got), free(want);
}

/* The second block has several panels, and so many copies of each row that it gets no index. */
static void an_entry_has_the_same_bits_in_any_block(void **state) {
    (void)state;
    enum { MANY = 2500 };
    make_rows(false);
    for (pt_kernel kernel = PT_CHI2; kernel <= PT_LAPLACIAN; kernel++) {
        const pt_channel_options channel = {sizeof channel, .kernel = kernel};
        const scene s =
            scene_of(0, 1, PT_FLOAT64, &(pt_kernel_options){sizeof(pt_kernel_options), &channel, .channel_count = 1});
        assert_ok(pt_problem_prepare_entries(s.problem, err));
        static pt_sparse_handle many[MANY];
        static double whole[TRAIN][TRAIN], part[7][MANY];
        const pt_sparse_handle *records = (const pt_sparse_handle *)s.sets[0]->memory;
        compute_tile(s.problem->measure, records, TRAIN, records, TRAIN, (void *[PT_PLANES]){whole});
        for (int copies = 0; copies <= 1; copies++) {
            int column_of[MANY];
            for (int j = 0; j < MANY; j++) many[j] = records[column_of[j] = copies || j % 37 == 0 ? j % TRAIN : 3];
            compute_tile(s.problem->measure, records + 9, 7, many, MANY, (void *[PT_PLANES]){part});
            for (int i = 0; i < 7; i++)
                for (int j = 0; j < MANY; j++) assert_near(part[i][j], whole[9 + i][column_of[j]], 0);
        }
        end(s);
    }
}

/* The rows are (3, 0, 4), the same again, and an empty one. */
static void unsorted_and_repeated_indices_mean_what_they_do_in_scipy(void **state) {
    (void)state;
    const int32_t indptr[] = {0, 2, 6, 8}, indices[] = {0, 2, 2, 1, 0, 2, 1, 1};
    const float data[] = {3, 4, 5, 0, 3, -1, -2, 2};
    const pt_csr matrix = {3, 3, pt_vector_of(PT_INT32, 4, indptr), pt_vector_of(PT_INT32, 8, indices),
                           pt_vector_of(PT_FLOAT32, 8, data)};
    const pt_channel_options channel = {sizeof channel, .kernel = PT_INTERSECTION};
    scene s = session_on(test_device->backend->name);
    assert_ok(pt_items_create_sparse(s.session, &matrix, NULL, PT_FLOAT32, s.sets, err));
    assert_ok(pt_kernel_problem_create(s.sets[0], NULL,
                                       &(pt_kernel_options){sizeof(pt_kernel_options), &channel, .channel_count = 1},
                                       &s.problem, err));
    float got[9];
    const pt_array out = pt_matrix_of(PT_FLOAT32, 3, 3, got);
    assert_ok(pt_matrix_compute(s.problem, s.sets[0], s.sets[0], &out, err));
    assert_memory_equal(got, ((float[]){7, 7, 0, 7, 7, 0, 0, 0, 0}), sizeof got);
    end(s);
}

static void damaged_matrices_are_refused(void **state) {
    (void)state;
    const struct {
        int32_t indptr[3], indices[2];
        double data[2];
        const char *words;
    } cases[] = {{{0, 2, 1}, {0, 1}, {1, 1}, "damaged"},
                 {{0, 1, 3}, {0, 1}, {1, 1}, "damaged"},
                 {{1, 1, 2}, {0, 1}, {1, 1}, "start at 0"},
                 {{0, 1, 2}, {0, 5}, {1, 1}, "index 5"},
                 {{0, 1, 2}, {-1, 1}, {1, 1}, "index -1"},
                 {{0, 1, 2}, {0, 1}, {1, NAN}, "row 1 has a value"},
                 {{0, 1, 2}, {0, 1}, {1, -1}, "row 1 has a negative"}};
    const pt_channel_options channel = {sizeof channel, .kernel = PT_CHI2};
    const pt_kernel_options options = {sizeof options, &channel, .channel_count = 1};
    for (size_t c = 0; c < PT_COUNT_OF(cases); c++) {
        const pt_csr matrix = {2, 5, pt_vector_of(PT_INT32, 3, cases[c].indptr),
                               pt_vector_of(PT_INT32, 2, cases[c].indices), pt_vector_of(PT_FLOAT64, 2, cases[c].data)};
        scene s = session_on("reference");
        pt_error err;
        if (!pt_items_create_sparse(s.session, &matrix, NULL, PT_FLOAT32, s.sets, &err))
            pt_kernel_problem_create(s.sets[0], NULL, &options, &s.problem, &err);
        assert_int_equal(err.status, PT_EDATA);
        assert_non_null(strstr(err.message, cases[c].words));
        end(s);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kernel_agrees_with_its_dense_form),
        cmocka_unit_test(sparse_and_dense_channels_mix),
        cmocka_unit_test(the_width_changes_no_bit_and_takes_no_memory),
        cmocka_unit_test(an_entry_has_the_same_bits_in_any_block),
        cmocka_unit_test(unsorted_and_repeated_indices_mean_what_they_do_in_scipy),
        cmocka_unit_test(damaged_matrices_are_refused),
    };
    return RUN_ON_BACKEND(argc, argv, tests);
}

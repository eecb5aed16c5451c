/* The result file without MPI: records go in and come out, tiles are cut and summed as documented. */
#include "check.h"

#include "batch/store/checksum.h"
#include "batch/store/output.h"
#include "batch/store/reader.h"
#include "pairtile.h"

#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

typedef struct {
    char folder[32], path[64];
    pt_output output;
    pt_datasets records;
} fixture;

static int set_up(void **state) {
    static fixture f;
    f = (fixture){.folder = "/tmp/pairtile.XXXXXX"};
    assert_non_null(mkdtemp(f.folder));
    snprintf(f.path, sizeof f.path, "%s/result.h5", f.folder);
    assert_ok(pt_output_init(&f.output, f.path, NULL, 0, err));
    assert_ok(
        pt_datasets_put(&f.records, "/@format_version", (pt_array){.type = PT_INT64, .data = &(int64_t){1}}, err));
    assert_ok(pt_datasets_put_text(&f.records, "/@job", "{}", err));
    *state = &f;
    return 0;
}

static int tear_down(void **state) {
    fixture *f = *state;
    unlink(f->output.partial);
    pt_output_free(&f->output);
    pt_datasets_free(&f->records);
    return rmdir(f->folder); /* fails if anything else was left behind */
}

static void records_come_back_as_they_went_in(void **state) {
    fixture *f = *state;
    const char *const names[] = {"", "Ångström", "a \"b\""};
    const double xy[] = {1, -0.0, 1e-310, 4, 5, 6};
    static char long_text[100000]; /* past the 64 KiB that an attribute's own header can hold */
    memset(long_text, 'x', sizeof long_text - 1);
    assert_ok(pt_datasets_put(&f->records, "/ids/train", pt_vector_of(PT_STRING, 3, names), err));
    assert_ok(pt_datasets_put(&f->records, "/map/deep/xy", pt_matrix_of(PT_FLOAT64, 3, 2, xy), err));
    assert_ok(pt_datasets_put(&f->records, "/map/none", pt_vector_of(PT_INT32, 0, NULL), err));
    assert_ok(pt_datasets_put_text(&f->records, "/map/deep/xy@units", long_text, err));
    assert_ok(pt_datasets_put_text(&f->records, "/absent@units", "is left out", err));
    assert_ok(pt_output_write_partial(&f->output, &f->records, false, err));

    pt_result_file file;
    pt_datasets all = {0}, some = {0};
    assert_ok(pt_result_file_open(f->output.partial, &file, err));
    assert_ok(pt_result_file_datasets(&file, "/", &all, err));
    assert_ok(pt_result_file_shapes(&file, "/map/d", &some, err));
    const char *const *names_read = pt_datasets_data(&all, "/ids/train", PT_STRING, 3);
    for (int i = 0; i < 3; i++) assert_string_equal(names_read[i], names[i]);
    assert_memory_equal(pt_datasets_data(&all, "/map/deep/xy", PT_FLOAT64, 6), xy, sizeof xy);
    assert_non_null(pt_datasets_data(&all, "/map/none", PT_INT32, 0));
    assert_string_equal(pt_datasets_text(&all, "/map/deep/xy@units"), long_text);
    assert_null(pt_datasets_find(&all, "/absent@units"));
    assert_int_equal(some.count, 2);
    assert_int_equal(pt_datasets_find(&some, "/map/deep/xy")->shape[1], 2);

    assert_true(pt_result_datasets_intact(&all));
    ((double *)pt_datasets_find(&all, "/map/deep/xy")->data)[1] = 0.0;
    assert_false(pt_result_datasets_intact(&all));
    pt_datasets_free(&all);
    pt_datasets_free(&some);
    pt_result_file_close(&file);
}

static bool is_complete(const fixture *f) {
    pt_result_file file;
    assert_ok(pt_output_write_partial(&f->output, &f->records, true, err));
    assert_ok(pt_result_file_open(f->output.partial, &file, err));
    const bool complete = file.complete;
    pt_result_file_close(&file);
    return complete;
}

static void state_or_a_missing_tile_makes_a_file_partial(void **state) {
    fixture *f = *state;
    assert_true(is_complete(f));
    assert_ok(pt_datasets_put_text(&f->records, PT_STATE "/step", "map", err));
    assert_false(is_complete(f));
    pt_datasets_remove(&f->records, PT_STATE);
    f->output.stored[f->output.stored_count++] = pt_stored_of("train", pt_matrix_of(PT_FLOAT32, 5, 5, NULL), 2, 2);
    assert_false(is_complete(f));
}

static void a_failed_save_keeps_the_one_before(void **state) {
    fixture *f = *state;
    assert_ok(pt_output_write_partial(&f->output, &f->records, false, err));
    static const double large[4000];
    assert_ok(pt_datasets_put(&f->records, "/large", pt_vector_of(PT_FLOAT64, 4000, large), err));
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    for (rlim_t bytes = 0; bytes < sizeof large; bytes += 1500) {
        pt_error failure = {0};
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, usual.rlim_max});
        pt_output_write_partial(&f->output, &f->records, false, &failure);
        setrlimit(RLIMIT_FSIZE, &usual);
        assert_non_null(strstr(failure.message, "File too large"));
        assert_true(pt_is_result_file(f->output.partial));
    }
}

static void edge_tiles_are_cut_short(void **state) {
    (void)state;
    const pt_stored stored = pt_stored_of("test", pt_matrix_of(PT_FLOAT64, 3, 10, NULL), 4, 4);
    assert_int_equal(stored.tiles, 3);
    assert_int_equal(pt_stored_tile_bytes(&stored), 3 * 4 * 8);
    const pt_region last = pt_stored_tile(&stored, 2);
    assert_memory_equal(&last, (&(pt_region){0, 8, 3, 2}), sizeof last);
}

static void a_tile_checksum_is_xxh3_of_its_own_entries(void **state) {
    (void)state;
    pt_tile_checksum checksum;
    pt_tile_checksum_start(&checksum, 7);
    pt_tile_checksum_add(&checksum, "ab..cd..ef", 3, 2, 4);
    assert_int_equal(pt_tile_checksum_end(&checksum), XXH3_64bits_withSeed("abcdef", 6, 7));
}

#define WITH_FILE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    pt_run_prepare();
    MPI_Init(NULL, NULL);
    const struct CMUnitTest tests[] = {
        WITH_FILE(records_come_back_as_they_went_in),
        WITH_FILE(state_or_a_missing_tile_makes_a_file_partial),
        WITH_FILE(a_failed_save_keeps_the_one_before),
        cmocka_unit_test(edge_tiles_are_cut_short),
        cmocka_unit_test(a_tile_checksum_is_xxh3_of_its_own_entries),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    MPI_Finalize();
    return failures;
}

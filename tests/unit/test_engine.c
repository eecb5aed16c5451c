/* The tile loop, with a toy measure: under any budget, and when a reader or a sink fails. */
#include "core/engine/engine.h"
#include "tests/unit/one_rank.h"

#include <string.h>

/* A record is its item's number and some ballast, so that slabs outweigh tiles. */
enum { COUNT = 50, TILE = 12, TILES_A_SIDE = 5, RECORD_BYTES = 4096, ROOMY = 1 << 24, NEVER = -1 };
enum { TILE_BUFFERS_BYTES = 5 * TILE * TILE * sizeof(double) }; /* two lanes with their mirrors, and a piece */

static pt_device *device;
static struct { int64_t items_read, unreadable_item, tiles_taken, refused_tile; } toy;

static double entry(double a, double b) { return a * b + fabs(a - b); }

static pt_status read_records(const pt_view *view, void *records, pt_error *err) {
    for (int64_t i = 0; i < view->count; i++, toy.items_read++) {
        if (pt_view_item(view, i) == toy.unreadable_item) return pt_fail(err, PT_EIO, "unreadable");
        memcpy((char *)records + i * RECORD_BYTES, &(double){(double)pt_view_item(view, i)}, sizeof(double));
    }
    return PT_OK;
}

static size_t slab_bytes(const pt_measure *measure, int64_t count) { return count * measure->record_bytes; }

static size_t scratch_bytes(const pt_measure *measure, int64_t rows, int64_t columns) {
    (void)measure, (void)rows, (void)columns;
    return 0;
}

static void prepare(const pt_measure *measure, const void *records, int64_t count, void *slab) {
    for (int64_t i = 0; i < count; i++)
        memcpy((double *)slab + i, (const char *)records + i * measure->record_bytes, sizeof(double));
}

static void compute(const pt_measure *measure, const pt_block *block) {
    (void)measure;
    const double *rows = block->row_slab, *columns = block->column_slab;
    double *values = block->planes[PT_VALUES];
    for (int64_t i = 0; i < block->rows; i++)
        for (int64_t j = 0; j < block->columns; j++)
            values[i * block->columns + j] = block->diagonal && j < i ? NAN : entry(rows[i], columns[j]);
}

static pt_measure measure = {.precision = PT_FLOAT64,
                             .record_bytes = RECORD_BYTES,
                             .pair_bytes = {sizeof(double)},
                             .slab_bytes = slab_bytes,
                             .scratch_bytes = scratch_bytes,
                             .prepare = prepare,
                             .compute = compute};

static pt_pass pass_over(const int64_t *columns, int64_t count) {
    static const pt_reader reader = {.read = read_records};
    const pt_view all = {.reader = &reader, .count = COUNT};
    return (pt_pass){.rows = all,
                     .columns = columns ? pt_view_select(all, columns, count) : all,
                     .symmetric = !columns,
                     .tile_rows = TILE,
                     .tile_columns = TILE,
                     .measure = &measure};
}

static pt_engine *engine_with(size_t bytes) {
    pt_engine *engine;
    assert_ok(pt_engine_create(&team, device, bytes, 0, &engine, err));
    toy.items_read = toy.tiles_taken = 0;
    toy.unreadable_item = toy.refused_tile = NEVER;
    return engine;
}

static void check_matrix(pt_engine *engine, pt_pass pass) {
    double matrix[COUNT * COUNT];
    assert_ok(pt_engine_gather(engine, &pass, matrix, err));
    for (int64_t i = 0; i < COUNT; i++)
        for (int64_t j = 0; j < pass.columns.count; j++)
            assert_near(matrix[i * pass.columns.count + j], entry((double)i, (double)pt_view_item(&pass.columns, j)),
                        0);
}

static pt_status count_tile(void *self, const pt_tile *tile, pt_error *err) {
    (void)self, (void)tile;
    return toy.tiles_taken++ == toy.refused_tile ? pt_fail(err, PT_EDATA, "refused") : PT_OK;
}

static void reads_each_item_once_when_all_slabs_fit(void **state) {
    (void)state;
    pt_engine *engine = engine_with(ROOMY);
    const pt_pass pass = pass_over(NULL, 0);
    for (int again = 0; again < 2; again++)
        assert_ok(pt_engine_run(engine, &pass, &(pt_sink){.reduce = count_tile}, err));
    assert_int_equal(toy.items_read, COUNT);
    pt_engine_destroy(engine);
}

/* The least is two slabs of one item, and the record that is being read. */
static void gives_the_same_matrix_under_any_budget(void **state) {
    (void)state;
    for (size_t records = 3; records <= COUNT; records++) {
        pt_engine *engine = engine_with(TILE_BUFFERS_BYTES + records * RECORD_BYTES);
        check_matrix(engine, pass_over(NULL, 0));
        check_matrix(engine, pass_over((const int64_t[]){49, 3, 3, 17, 0}, 5));
        pt_engine_destroy(engine);
    }
}

static void refuses_a_budget_below_the_tiles(void **state) {
    (void)state;
    pt_engine *engine = engine_with(TILE_BUFFERS_BYTES / 2);
    const pt_pass pass = pass_over(NULL, 0);
    assert_int_equal(pt_engine_check(engine, &pass, true, &(pt_error){0}), PT_ENOMEM);
    pt_engine_destroy(engine);
}

static void notices_a_list_that_changed_in_place(void **state) {
    (void)state;
    pt_engine *engine = engine_with(ROOMY);
    int64_t columns[] = {1, 2, 3};
    const pt_pass pass = pass_over(columns, 3);
    assert_ok(pt_engine_run(engine, &pass, &(pt_sink){.reduce = count_tile}, err));
    columns[2] = 40;
    check_matrix(engine, pass);
    pt_engine_destroy(engine);
}

static void a_failure_ends_the_pass_and_leaves_the_engine_sound(void **state) {
    (void)state;
    const pt_pass pass = pass_over(NULL, 0);
    const pt_sink sinks[] = {{.take = count_tile}, {.reduce = count_tile}};
    for (size_t i = 0; i < PT_COUNT_OF(sinks); i++) {
        pt_engine *engine = engine_with(ROOMY);
        toy.unreadable_item = 2 * TILE + 1; /* the diagonal goes first */
        assert_int_equal(pt_engine_run(engine, &pass, &sinks[i], &(pt_error){0}), PT_EIO);
        assert_int_equal(toy.tiles_taken, 2);

        toy.unreadable_item = NEVER;
        toy.refused_tile = 2 + TILES_A_SIDE;
        assert_int_equal(pt_engine_run(engine, &pass, &sinks[i], &(pt_error){0}), PT_EDATA);
        assert_int_equal(toy.tiles_taken, toy.refused_tile + 1);
        check_matrix(engine, pass);
        pt_engine_destroy(engine);
    }
}

static int set_up(void **state) {
    const pt_backend *backend;
    assert_ok(pt_backend_find("reference", &backend, err));
    assert_ok(backend->open(0, 1, &device, err));
    measure.device = device;
    return start_team(state);
}

static int tear_down(void **state) {
    device->backend->close(device);
    return end_team(state);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_each_item_once_when_all_slabs_fit),
        cmocka_unit_test(gives_the_same_matrix_under_any_budget),
        cmocka_unit_test(refuses_a_budget_below_the_tiles),
        cmocka_unit_test(notices_a_list_that_changed_in_place),
        cmocka_unit_test(a_failure_ends_the_pass_and_leaves_the_engine_sound),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down) != 0;
}

/* The tile loop, with a toy measure: under any budget, and when a reader or a sink fails. */
#include "core/engine/engine.h"
#include "core/engine/resident.h"
#include "kernels/backends.h"
#include "tests/unit/check.h"

#include <string.h>

/* A record is its item's number and some ballast, so that slabs outweigh tiles. */
enum { COUNT = 50, TILE = 12, TILES_A_SIDE = 5, RECORD_BYTES = 4096, ROOMY = 1 << 24, NEVER = -1 };
enum { TILE_BUFFERS_BYTES = 5 * TILE * TILE * sizeof(double) }; /* two lanes with their mirrors, and a piece */

static pt_session session;
static struct { int64_t items_read, unreadable_item, tiles_taken, refused_tile; } toy;

static double entry(double a, double b) { return a * b + fabs(a - b); }

static pt_status read_records(const pt_items *items, int64_t first, int64_t count, size_t offset, size_t bytes,
                              char *to, pt_error *err) {
    (void)items, (void)offset;
    for (int64_t i = 0; i < count; i++, toy.items_read++) {
        if (first + i == toy.unreadable_item) return pt_fail(err, PT_EIO, "unreadable");
        memcpy(to + i * bytes, &(double){(double)(first + i)}, sizeof(double));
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
    static const pt_items items = {.count = COUNT, .record_bytes = RECORD_BYTES, .read = read_records};
    const pt_view all = pt_items_view(&items);
    return (pt_pass){.rows = all,
                     .columns = columns ? pt_view_select(all, columns, count) : all,
                     .symmetric = !columns,
                     .tile_rows = TILE,
                     .tile_columns = TILE,
                     .measure = &measure};
}

static pt_engine *engine_with(size_t bytes) {
    static pt_monitor monitor;
    const pt_backend *backend;
    session = pt_session_of(&pt_serial_team, &monitor, bytes);
    assert_ok(pt_backend_find("reference", &backend, err) || backend->open(0, 1, &measure.device, err));
    assert_ok(pt_engine_start(&session, measure.device, 0, err));
    toy.items_read = toy.tiles_taken = 0;
    toy.unreadable_item = toy.refused_tile = NEVER;
    return session.engine;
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
    pt_engine_end(&session);
}

/* The least is two slabs of one item, and the record that is being read. */
static void gives_the_same_matrix_under_any_budget(void **state) {
    (void)state;
    for (size_t records = 3; records <= COUNT; records++) {
        pt_engine *engine = engine_with(TILE_BUFFERS_BYTES + records * RECORD_BYTES);
        check_matrix(engine, pass_over(NULL, 0));
        check_matrix(engine, pass_over((const int64_t[]){49, 3, 3, 17, 0}, 5));
        pt_engine_end(&session);
    }
}

static void refuses_a_budget_below_the_tiles(void **state) {
    (void)state;
    pt_engine *engine = engine_with(TILE_BUFFERS_BYTES / 2);
    const pt_pass pass = pass_over(NULL, 0);
    assert_int_equal(pt_engine_check(engine, &pass, true, &(pt_error){0}), PT_ENOMEM);
    pt_engine_end(&session);
}

static void notices_a_list_that_changed_in_place(void **state) {
    (void)state;
    pt_engine *engine = engine_with(ROOMY);
    int64_t columns[] = {1, 2, 3};
    const pt_pass pass = pass_over(columns, 3);
    assert_ok(pt_engine_run(engine, &pass, &(pt_sink){.reduce = count_tile}, err));
    columns[2] = 40;
    check_matrix(engine, pass);
    pt_engine_end(&session);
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
        pt_engine_end(&session);
    }
}

static pt_status check_resident_tile(void *self, const pt_tile *tile, pt_error *err) {
    const double *values = tile->planes[PT_VALUES];
    for (int64_t i = 0; i < tile->rows.count; i++)
        for (int64_t j = 0; j < tile->columns.count; j++, ++*(int64_t *)self)
            assert_near(*values++, entry((double)pt_view_item(&tile->rows, i), (double)pt_view_item(&tile->columns, j)),
                        0);
    return err->status;
}

/* The columns make four slabs. Those that do not stay are read again at each call. */
static void resident_columns_are_read_once_if_they_fit(void **state) {
    (void)state;
    enum { COLUMNS = 200, CALLS = 3 };
    int64_t columns[COLUMNS];
    for (int j = 0; j < COLUMNS; j++) columns[j] = j * 7 % COUNT;
    const pt_pass pass = pass_over(columns, COLUMNS);
    const double rooms[] = {INFINITY, 3.2 * 64 * RECORD_BYTES, 0};
    const int64_t staying[] = {COLUMNS, 128, 0};
    for (size_t r = 0; r < PT_COUNT_OF(rooms); r++) {
        pt_resident *resident;
        pt_engine *engine = engine_with(3 * PT_MIB);
        assert_ok(pt_resident_create(engine, &pass, 4, rooms[r], &resident, err));
        int64_t entries = 0;
        const pt_view rows = pt_view_select(pass.rows, (const int64_t[]){49, 0, 7}, 3);
        for (int call = 0; call < CALLS; call++)
            assert_ok(pt_resident_rows(resident, rows, check_resident_tile, &entries, err));
        assert_int_equal(entries, CALLS * rows.count * COLUMNS);
        assert_int_equal(toy.items_read, staying[r] + CALLS * (rows.count + COLUMNS - staying[r]));
        pt_resident_destroy(resident);
        assert_near(session.host_pool.taken_bytes, 0, 0);
        pt_engine_end(&session);
    }
}

static size_t large_slab_bytes(const pt_measure *of, int64_t count) { return 64 * slab_bytes(of, count); }

static void taking_memory_evicts_slabs(void **state) {
    (void)state;
    pt_engine *engine = engine_with(COUNT * RECORD_BYTES + 16 * PT_MIB);
    pt_measure ballasted = measure;
    ballasted.slab_bytes = large_slab_bytes;
    pt_pass pass = pass_over(NULL, 0);
    pass.measure = &ballasted;
    const pt_sink sink = {.reduce = count_tile};
    for (int again = 0; again < 2; again++) assert_ok(pt_engine_run(engine, &pass, &sink, err));
    assert_int_equal(toy.items_read, COUNT);
    pt_session_take(&session, (pt_need){.host_bytes = 8 * PT_MIB}, "a test");
    assert_ok(pt_engine_run(engine, &pass, &sink, err));
    assert_true(toy.items_read > COUNT);
    pt_engine_end(&session);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_each_item_once_when_all_slabs_fit),
        cmocka_unit_test(gives_the_same_matrix_under_any_budget),
        cmocka_unit_test(refuses_a_budget_below_the_tiles),
        cmocka_unit_test(resident_columns_are_read_once_if_they_fit),
        cmocka_unit_test(taking_memory_evicts_slabs),
        cmocka_unit_test(notices_a_list_that_changed_in_place),
        cmocka_unit_test(a_failure_ends_the_pass_and_leaves_the_engine_sound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}

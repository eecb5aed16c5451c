/* Transposing and symmetrizing tiles. */
#include "tests/unit/backends.h"

enum { ROWS = 83, COLUMNS = 101 };

static void *numbered(pt_device *device, pt_type precision) {
    static double values[ROWS * COLUMNS];
    for (int i = 0; i < ROWS * COLUMNS; i++) pt_real_set(precision, values, i, i);
    return to_device(device, values, sizeof values);
}

static void transposes_a_ragged_tile(void **state) {
    pt_device *device = *state;
    static double got[ROWS * COLUMNS];
    for (pt_type precision = PT_FLOAT32; precision <= PT_FLOAT64; precision++) {
        void *in = numbered(device, precision), *out = to_device(device, NULL, sizeof got);
        device->backend->transpose(device, precision, in, ROWS, COLUMNS, out);
        from_device(device, got, out, sizeof got);
        for (int i = 0; i < ROWS; i++)
            for (int j = 0; j < COLUMNS; j++)
                assert_near(pt_real_get(precision, got, j * ROWS + i), i * COLUMNS + j, 0);
        device->backend->release(device, in);
        device->backend->release(device, out);
    }
}

static void symmetrizes_from_above_the_diagonal(void **state) {
    pt_device *device = *state;
    static double got[ROWS * COLUMNS];
    for (pt_type precision = PT_FLOAT32; precision <= PT_FLOAT64; precision++) {
        void *values = numbered(device, precision);
        device->backend->symmetrize(device, precision, values, ROWS);
        from_device(device, got, values, sizeof got);
        for (int i = 0; i < ROWS; i++)
            for (int j = 0; j < ROWS; j++)
                assert_near(pt_real_get(precision, got, i * ROWS + j), i < j ? i * ROWS + j : j * ROWS + i, 0);
        device->backend->release(device, values);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(transposes_a_ragged_tile),
        cmocka_unit_test(symmetrizes_from_above_the_diagonal),
    };
    return RUN_ON_BACKEND(argc, argv, tests);
}

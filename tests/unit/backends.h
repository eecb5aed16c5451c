/* Running one group of tests on the back end that the command line names. Each test's state is the open device. */
#pragma once

#include "kernels/backends.h"
#include "tests/unit/check.h"

#include <stdio.h>

enum { EXIT_SKIPPED = 77 };

static pt_device *test_device;

static inline int give_device(void **state) {
    *state = test_device;
    return 0;
}

static inline int run_on_backend(int argc, char **argv, const struct CMUnitTest *tests, size_t count) {
    const char *name = argc > 1 ? argv[1] : "cpu";
    const pt_backend *backend;
    pt_error err = {0};
    if (pt_backend_find(name, &backend, &err) || backend->open(0, 2, &test_device, &err)) {
        printf("SKIPPED on %s: %s\n", name, err.message);
        return EXIT_SKIPPED;
    }
    const int failures = _cmocka_run_group_tests(name, tests, count, give_device, NULL);
    backend->close(test_device);
    return failures != 0;
}

#define RUN_ON_BACKEND(argc, argv, tests) run_on_backend(argc, argv, tests, sizeof(tests) / sizeof *(tests))

/* Device memory holding a copy of `host`, or NaNs if that is NULL, so that an entry left unwritten shows. */
static inline void *to_device(pt_device *device, const void *host, size_t bytes) {
    void *memory = device->backend->allocate(device, bytes, &(pt_error){0});
    assert_non_null(memory);
    if (host)
        device->backend->copy(device, memory, host, bytes);
    else
        device->backend->fill(device, memory, 0xff, bytes);
    return memory;
}

static inline void from_device(pt_device *device, void *host, const void *memory, size_t bytes) {
    device->backend->copy(device, host, memory, bytes);
    assert_ok(device->backend->wait(device, err));
}

/* One tile of a measure, from records to planes in host memory. With `columns` NULL it is a diagonal tile. */
static inline void compute_tile(const pt_measure *measure, const void *rows, int64_t row_count, const void *columns,
                                int64_t column_count, void *const planes[PT_PLANES]) {
    pt_device *device = measure->device;
    const void *records[] = {rows, columns ? columns : rows};
    const int64_t counts[] = {row_count, column_count};
    void *slabs[2];
    for (int side = 0; side < 2; side++) {
        void *uploaded = to_device(device, records[side], counts[side] * measure->record_bytes);
        slabs[side] = to_device(device, NULL, measure->slab_bytes(measure, counts[side]));
        measure->prepare(measure, uploaded, counts[side], slabs[side]);
        assert_ok(device->backend->wait(device, err));
        device->backend->release(device, uploaded);
    }
    pt_block block = {slabs[0],
                      slabs[1],
                      row_count,
                      column_count,
                      .diagonal = !columns,
                      .scratch = to_device(device, NULL, measure->scratch_bytes(measure, row_count, column_count))};
    for (int p = 0; p < PT_PLANES; p++)
        if (measure->pair_bytes[p])
            block.planes[p] = to_device(device, NULL, row_count * column_count * measure->pair_bytes[p]);
    measure->compute(measure, &block);
    if (block.diagonal) device->backend->symmetrize(device, measure->precision, block.planes[PT_VALUES], row_count);
    for (int p = 0; p < PT_PLANES; p++) {
        if (planes[p])
            from_device(device, planes[p], block.planes[p], row_count * column_count * measure->pair_bytes[p]);
        device->backend->release(device, block.planes[p]);
    }
    device->backend->release(device, block.scratch);
    device->backend->release(device, slabs[0]);
    device->backend->release(device, slabs[1]);
}

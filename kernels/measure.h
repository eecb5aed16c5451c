/* A measure turns two slabs into a tile. A slab is a run of items' records, prepared in whatever layout it likes. */
#pragma once

#include "core/base/real.h"

#include <stdbool.h>

/* What a measure can give for each pair. */
typedef enum { PT_VALUES, PT_BEST_PERMUTATION, PT_GRADIENTS, PT_PLANES } pt_plane;

/* All pointers are to device memory, aligned to 256 bytes. */
typedef struct {
    const void *row_slab, *column_slab;
    int64_t rows, columns;
    bool diagonal;           /* the slabs are the same items: entries below the diagonal may be left unset */
    void *planes[PT_PLANES]; /* dense and row-major */
    void *scratch;
} pt_block;

/* Each measure extends this with its own state. Its results depend on its inputs alone: never on the thread count,
 * on where in a block a pair lies, or on the block's shape. */
typedef struct pt_measure pt_measure;
struct pt_measure {
    struct pt_device *device;
    pt_type precision; /* of the values */
    size_t record_bytes;
    size_t pair_bytes[PT_PLANES]; /* 0 for a plane that it does not give */

    /* Neither shrinks as its counts grow. */
    size_t (*slab_bytes)(const pt_measure *measure, int64_t count);
    size_t (*scratch_bytes)(const pt_measure *measure, int64_t rows, int64_t columns);

    /* These queue their work on the device. `records` is device memory too. */
    void (*prepare)(const pt_measure *measure, const void *records, int64_t count, void *slab);
    void (*compute)(const pt_measure *measure, const pt_block *block);

    void (*destroy)(pt_measure *measure);

    bool reads_records; /* a slab is just its records, so on a CPU those in memory serve as they lie */
};

static inline void pt_measure_destroy(pt_measure *measure) {
    if (measure) measure->destroy(measure);
}

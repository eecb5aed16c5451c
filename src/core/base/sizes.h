/* Arithmetic on counts, and the limits on a job's size. */
#pragma once

#include "core/base/linkage.h"

#include <stddef.h>
#include <stdint.h>

#define PT_COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define PT_MIB ((size_t)1 << 20)

enum {
    PT_MAX_JOB_BYTES = 16 << 20,
    PT_MAX_CHANNELS = 1024,
    PT_MAX_WIDTH = 1 << 24, /* bins of a channel, or atoms of a frame */
    PT_MAX_ITEMS = INT32_MAX,
    PT_MAX_PERMUTATIONS = 10000,
    PT_MAX_THREADS = 4096,
    PT_MAX_TILE = 16384,
    PT_MAX_STORED_TILES = 1000000
};

PT_SHARED int64_t pt_min(int64_t a, int64_t b) { return a < b ? a : b; }
PT_SHARED int64_t pt_max(int64_t a, int64_t b) { return a > b ? a : b; }
PT_SHARED int64_t pt_ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }
PT_SHARED int64_t pt_round_up(int64_t a, int64_t step) { return pt_ceil_div(a, step) * step; }

/* Where share number `part` starts when `count` things are cut into `parts` nearly equal, consecutive shares. */
PT_SHARED int64_t pt_share_start(int64_t count, int64_t part, int64_t parts) {
    return count / parts * part + pt_min(part, count % parts);
}

/* The share that thing number `index` lies in. */
PT_SHARED int64_t pt_share_of(int64_t count, int64_t index, int64_t parts) {
    const int64_t size = count / parts, longer = count % parts;
    return index < longer * (size + 1) ? index / (size + 1) : (index - longer) / pt_max(1, size);
}

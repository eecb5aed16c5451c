/* Checksums of tiles and of datasets. */
#include "batch/store/checksum.h"

#include "batch/store/format.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h> /* the same hashes, in the widest vectors that the processor has */
#endif

void pt_tile_checksum_start(pt_tile_checksum *checksum, int64_t number) {
    XXH3_INITSTATE(&checksum->state);
    XXH3_64bits_reset_withSeed(&checksum->state, number);
}

void pt_tile_checksum_add(pt_tile_checksum *checksum, const void *first_row, int64_t rows, size_t row_bytes,
                          size_t stride_bytes) {
    for (int64_t row = 0; row < rows; row++)
        XXH3_64bits_update(&checksum->state, (const char *)first_row + row * stride_bytes, row_bytes);
}

uint64_t pt_tile_checksum_end(const pt_tile_checksum *checksum) {
    const uint64_t hash = XXH3_64bits_digest(&checksum->state);
    return hash ? hash : 1;
}

uint64_t pt_dataset_checksum(const pt_dataset *dataset) {
    if (!strcmp(dataset->path, PT_TIMES_SECONDS) || !strcmp(dataset->path, PT_RECORDS_CHECKSUM)) return 0;
    const pt_array *array = &dataset->array;
    uint64_t hash = XXH3_64bits_withSeed(dataset->path, strlen(dataset->path), array->type);
    hash = XXH3_64bits_withSeed(array->shape, array->axes * sizeof *array->shape, hash);
    const int64_t count = pt_array_count(array);
    if (array->type != PT_STRING) return XXH3_64bits_withSeed(array->data, count * pt_type_bytes(array->type), hash);
    const char *const *strings = array->data;
    for (int64_t i = 0; i < count; i++) hash = XXH3_64bits_withSeed(strings[i], strlen(strings[i]), hash);
    return hash;
}

uint64_t pt_datasets_checksum(const pt_datasets *datasets) {
    uint64_t sum = 0;
    for (size_t i = 0; i < datasets->count; i++) sum += pt_dataset_checksum(&datasets->entries[i]);
    return sum;
}

pt_hex pt_hex_of(uint64_t hash) {
    pt_hex hex;
    snprintf(hex.text, sizeof hex.text, "%016" PRIx64, hash);
    return hex;
}

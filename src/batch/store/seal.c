/* The seal: the extents that it leaves out, their count, a mark, and the checksum of all other bytes before it. */
#include "batch/store/seal.h"

#include "core/base/memory.h"
#include "core/base/sizes.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

enum { MOST_EXTENTS = 1 << 16 };

typedef struct {
    uint64_t extent_count;
    char mark[8];
    uint64_t checksum;
} ending;

static const char mark[8] = "pt-seal";

size_t pt_seal_bytes(size_t extent_count) { return extent_count * sizeof(pt_extent) + sizeof(ending); }

static bool add_bytes(int descriptor, uint64_t start, uint64_t end, uint64_t *checksum) {
    char block[1 << 16];
    for (; start < end; start += sizeof block) {
        const ssize_t bytes = pt_min(sizeof block, (int64_t)(end - start));
        if (pread(descriptor, block, bytes, (off_t)start) != bytes) return false;
        *checksum = XXH3_64bits_withSeed(block, bytes, *checksum);
    }
    return true;
}

static bool find_checksum(int descriptor, const pt_extent *extents, size_t count, uint64_t end, uint64_t *checksum) {
    uint64_t start = *checksum = 0;
    for (const pt_extent *extent = extents; extent < extents + count; start = extent++->end) {
        const bool in_order = start <= extent->start && extent->start <= extent->end && extent->end <= end;
        if (!in_order || !add_bytes(descriptor, start, extent->start, checksum)) return false;
    }
    return add_bytes(descriptor, start, end, checksum);
}

static int compare_starts(const void *a, const void *b) {
    const pt_extent *first = a, *second = b;
    return (first->start > second->start) - (first->start < second->start);
}

static bool put(int descriptor, const void *data, size_t bytes, off_t offset) {
    return pwrite(descriptor, data, bytes, offset) == (ssize_t)bytes;
}

bool pt_seal_write(int descriptor, pt_extent *extents, size_t extent_count) {
    if (extent_count) qsort(extents, extent_count, sizeof *extents, compare_starts);
    ending last = {.extent_count = extent_count};
    memcpy(last.mark, mark, sizeof mark);
    const off_t end = lseek(descriptor, 0, SEEK_END), checksum_at = end - (off_t)sizeof last.checksum;
    return put(descriptor, extents, extent_count * sizeof *extents, end - (off_t)pt_seal_bytes(extent_count)) &&
           put(descriptor, &last, sizeof last, end - (off_t)sizeof last) &&
           find_checksum(descriptor, extents, extent_count, checksum_at, &last.checksum) &&
           put(descriptor, &last.checksum, sizeof last.checksum, checksum_at);
}

static bool is_broken(int descriptor, pt_error *err) {
    ending last;
    const off_t end = lseek(descriptor, 0, SEEK_END);
    if (pread(descriptor, &last, sizeof last, end - (off_t)sizeof last) != sizeof last ||
        memcmp(last.mark, mark, sizeof mark) != 0)
        return false;
    if (last.extent_count > MOST_EXTENTS) return true;
    const ssize_t bytes = (ssize_t)(last.extent_count * sizeof(pt_extent));
    pt_extent *extents = pt_alloc(last.extent_count, sizeof *extents, err);
    uint64_t checksum;
    const bool intact = extents &&
                        pread(descriptor, extents, bytes, end - (off_t)pt_seal_bytes(last.extent_count)) == bytes &&
                        find_checksum(descriptor, extents, last.extent_count, end - sizeof checksum, &checksum) &&
                        checksum == last.checksum;
    free(extents);
    return !intact;
}

pt_status pt_seal_check(const char *path, pt_error *err) {
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) return PT_OK; /* its reader reports that */
    if (is_broken(descriptor, err))
        pt_error_set(err, PT_EDATA,
                     "%s: its HDF5 structure or its attributes fail their checksum; if nobody has edited the file, run "
                     "its job again with --overwrite",
                     path);
    close(descriptor);
    return err->status;
}

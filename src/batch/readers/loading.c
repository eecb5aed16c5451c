/* Decoding a set of items once, into memory or into a scratch file. */
#include "batch/readers/loading.h"

#include "batch/console/console.h"
#include "batch/readers/node_memory.h"
#include "core/base/memory.h"
#include "core/base/sizes.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

enum { BLOCK_BYTES = 32 << 20, SCRATCH_BLOCK_BYTES = 8 << 20, COPY_BYTES = 1 << 20, SHARE_GAP_BYTES = 2 << 20 };

typedef struct {
    char *path;
    int descriptor, writers;
} scratch_file;

static scratch_file *scratch_of(const pt_items *items) { return items->self; }

static pt_status scratch_failure(const pt_items *items, pt_status status, const char *action, pt_error *err) {
    return pt_fail(err, status, "%s: cannot %s this scratch file: %s; free some space there, or raise \"memory\"",
                   scratch_of(items)->path, action, strerror(errno));
}

static pt_status transfer(const pt_items *items, bool writing, char *data, size_t bytes, off_t offset, pt_error *err) {
    while (bytes > 0) {
        errno = EIO; /* what a file that ends early is reported as */
        const ssize_t moved = writing ? pwrite(scratch_of(items)->descriptor, data, bytes, offset) //
                                      : pread(scratch_of(items)->descriptor, data, bytes, offset);
        if (moved <= 0) return scratch_failure(items, PT_EIO, writing ? "write" : "read", err);
        data += moved, offset += moved, bytes -= moved;
    }
    return PT_OK;
}

/* An NFS client writes whole pages, so two ranks that wrote to one page could each undo the other's part. A hole
 * between their shares, as large as any page, keeps them apart. */
static off_t scratch_offset(const pt_items *items, int writer, int64_t item) {
    return item * (off_t)items->record_bytes + writer * (off_t)SHARE_GAP_BYTES;
}

static pt_status read_scratch(const pt_items *items, int64_t first, int64_t count, size_t offset, size_t bytes,
                              char *to, pt_error *err) {
    const int writers = scratch_of(items)->writers;
    for (int64_t item = first, end; item < first + count; item = end) {
        const int writer = (int)pt_share_of(items->count, item, writers);
        end = bytes < items->record_bytes ? item + 1
                                          : pt_min(first + count, pt_share_start(items->count, writer + 1, writers));
        PT_TRY(transfer(items, false, to + (item - first) * bytes, (end - item) * bytes,
                        scratch_offset(items, writer, item) + (off_t)offset, err));
    }
    return PT_OK;
}

/* A sum of hashes seeded by position, so that it does not matter who decoded which records. */
static uint64_t hash_records(const pt_items *items, int threads, int64_t first, int64_t count, const char *records) {
    uint64_t sum = 0;
#pragma omp parallel for num_threads(threads) reduction(+ : sum) if (count * items->record_bytes > COPY_BYTES)
    for (int64_t i = 0; i < count; i++)
        sum += XXH3_64bits_withSeed(records + i * items->record_bytes, items->record_bytes, first + i);
    return sum;
}

static void decode_share(pt_items *items, const pt_team *team, int threads, pt_decoder decoder, pt_error *err) {
    const int64_t start = pt_share_start(items->count, team->rank, team->size);
    const int64_t end = pt_share_start(items->count, team->rank + 1, team->size);
    const int64_t block = pt_max(1, (items->memory ? BLOCK_BYTES : SCRATCH_BLOCK_BYTES) / items->record_bytes);
    char *buffer = items->memory ? NULL : pt_alloc_buffer(block * items->record_bytes, err);
    pt_progress progress = pt_progress_start(&pt_console, "reading", "items", 0, (double)items->count);
    int64_t first = start;
    for (int64_t count; first < end && !err->status; first += count) {
        count = pt_min(block, end - first);
        char *records = items->memory ? (char *)items->memory + first * items->record_bytes : buffer;
        if (decoder.decode(decoder.self, first, count, records, err)) break;
        items->hash += hash_records(items, threads, first, count, records);
        if (buffer)
            transfer(items, true, buffer, count * items->record_bytes, scratch_offset(items, team->rank, first), err);
        if (pt_console.stop_requested)
            pt_error_set(err, PT_STOPPED, "stopped while reading; run the job again to resume it");
        pt_progress_update(&progress, (double)items->count * (first + count - start) / (end - start));
    }
    if (end > start) pt_progress_finish(&progress, (double)items->count * (first - start) / (end - start));
    free(buffer);
}

static void open_scratch(pt_items *items, int flags, pt_error *err) {
    scratch_of(items)->descriptor = open(scratch_of(items)->path, flags | O_CLOEXEC, 0600);
    if (scratch_of(items)->descriptor < 0) scratch_failure(items, PT_ECREATE, "open", err);
}

/* Collective. Each rank reads back the next one's share, which on another node comes from the file server. */
static pt_status check_scratch(const pt_items *items, const pt_team *team, int threads, pt_error *err) {
    const int writer = (team->rank + 1) % team->size;
    const int64_t end = pt_share_start(items->count, writer + 1, team->size);
    const int64_t block = pt_max(1, SCRATCH_BLOCK_BYTES / items->record_bytes);
    char *records = pt_alloc_buffer(block * items->record_bytes, err);
    uint64_t difference = items->hash; /* of this rank's share */
    for (int64_t first = pt_share_start(items->count, writer, team->size); first < end && !err->status;
         first += block) {
        const int64_t count = pt_min(block, end - first);
        if (!read_scratch(items, first, count, 0, items->record_bytes, records, err))
            difference -= hash_records(items, threads, first, count, records);
        if (pt_console.stop_requested)
            pt_error_set(err, PT_STOPPED, "stopped while reading; run the job again to resume it");
    }
    free(records);
    if (pt_agree(team, err)) return err->status;
    pt_team_reduce(team, &difference, 1, PT_UINT64, PT_SUM);
    if (difference)
        return pt_fail(err, PT_EIO,
                       "%s: this scratch file does not hold what was written to it; put \"output\" on another file "
                       "system, or raise \"memory\" until the items fit",
                       scratch_of(items)->path);
    return PT_OK;
}

/* The file is closed and opened again between writing and reading: NFS shows other nodes' writes only then. */
static pt_status load_into_scratch(pt_items *items, const pt_team *team, int threads, pt_decoder decoder,
                                   pt_error *err) {
    if (team->rank == 0) open_scratch(items, O_WRONLY | O_CREAT | O_TRUNC, err);
    if (pt_agree(team, err)) return err->status;
    if (team->rank != 0) open_scratch(items, O_WRONLY, err);
    if (!err->status) {
        decode_share(items, team, threads, decoder, err);
        if (close(scratch_of(items)->descriptor)) scratch_failure(items, PT_EIO, "write", err);
        scratch_of(items)->descriptor = -1;
    }
    if (pt_agree(team, err)) return err->status;
    open_scratch(items, O_RDONLY, err);
    if (pt_agree(team, err)) return err->status;
    /* On one node the open file outlives its name, and not even a kill leaves it behind. */
    if (!pt_spans_nodes(team) && team->rank == 0) unlink(scratch_of(items)->path);
    return check_scratch(items, team, threads, err);
}

static pt_status load_into_memory(pt_items *items, const pt_team *team, int threads, pt_decoder decoder,
                                  pt_error *err) {
    const pt_node_memory memory = pt_node_memory_create(team, items->count * items->record_bytes, err);
    items->memory = memory.data;
    if (items->memory) decode_share(items, team, threads, decoder, err);
    return pt_node_memory_gather(memory, team, items->count, items->record_bytes, err);
}

pt_status pt_items_load(pt_items *items, const pt_team *team, pt_space *space, pt_decoder decoder, pt_error *err) {
    if ((double)items->count * items->record_bytes <= (double)space->memory_bytes) {
        space->memory_bytes -= items->count * items->record_bytes;
        load_into_memory(items, team, space->threads, decoder, err);
    } else {
        scratch_file *scratch = items->self = pt_alloc(1, sizeof *scratch, err);
        if (scratch)
            *scratch = (scratch_file){pt_format(err, "%s.%s", space->scratch_prefix, items->name), -1, team->size};
        items->read = read_scratch;
        if (!pt_agree(team, err)) load_into_scratch(items, team, space->threads, decoder, err);
    }
    if (!err->status) pt_team_reduce(team, &items->hash, 1, PT_UINT64, PT_SUM);
    return err->status;
}

uint64_t pt_items_identity(const pt_items *items) {
    if (!items) return 0;
    const uint64_t parts[] = {XXH3_64bits(items->name, strlen(items->name)), items->count, items->record_bytes,
                              items->hash};
    return XXH3_64bits(parts, sizeof parts);
}

pt_status pt_items_hash(pt_items *items, int threads, pt_decoder decoder, pt_error *err) {
    const int64_t block = pt_max(1, SCRATCH_BLOCK_BYTES / items->record_bytes);
    char *records = pt_alloc_buffer(block * items->record_bytes, err);
    for (int64_t first = 0; first < items->count && !err->status; first += block) {
        const int64_t count = pt_min(block, items->count - first);
        if (!decoder.decode(decoder.self, first, count, records, err))
            items->hash += hash_records(items, threads, first, count, records);
    }
    free(records);
    return err->status;
}

void pt_items_free(pt_items *items) {
    scratch_file *scratch = scratch_of(items);
    if (scratch && scratch->path) {
        if (scratch->descriptor >= 0) close(scratch->descriptor);
        unlink(scratch->path);
        free(scratch->path);
    }
    free(scratch);
    pt_node_memory_free((void *)items->memory);
    *items = (pt_items){0};
}

/* A set of items, held in memory or in a scratch file. */
#include "batch/readers/items.h"

#include "core/base/log.h"
#include "core/base/memory.h"
#include "core/base/sizes.h"
#include "core/base/stop.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

enum { BLOCK_BYTES = 32 << 20, SCRATCH_BLOCK_BYTES = 8 << 20, COPY_BYTES = 1 << 20, SHARE_GAP_BYTES = 2 << 20 };

static pt_status scratch_failure(const pt_items *items, pt_status status, const char *action, pt_error *err) {
    return pt_fail(err, status, "%s: cannot %s this scratch file: %s; free some space there, or raise \"memory\"",
                   items->scratch_path, action, strerror(errno));
}

static pt_status transfer(const pt_items *items, bool writing, char *data, size_t bytes, off_t offset, pt_error *err) {
    while (bytes > 0) {
        errno = EIO; /* what a file that ends early is reported as */
        const ssize_t moved = writing ? pwrite(items->scratch, data, bytes, offset) //
                                      : pread(items->scratch, data, bytes, offset);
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

static pt_status read_scratch(const pt_items *items, int64_t item, size_t offset, size_t bytes, char *to,
                              pt_error *err) {
    const int writer = (int)pt_share_of(items->count, item, items->writers);
    return transfer(items, false, to, bytes, scratch_offset(items, writer, item) + (off_t)offset, err);
}

static pt_status read_run(const pt_items *items, int64_t first, int64_t count, char *records, pt_error *err) {
    if (items->memory) {
        memcpy(records, items->memory + first * items->record_bytes, count * items->record_bytes);
        return PT_OK;
    }
    for (int64_t item = first, end; item < first + count && !err->status; item = end) {
        const int64_t writer = pt_share_of(items->count, item, items->writers);
        end = pt_min(first + count, pt_share_start(items->count, writer + 1, items->writers));
        read_scratch(items, item, 0, (end - item) * items->record_bytes, records + (item - first) * items->record_bytes,
                     err);
    }
    return err->status;
}

static pt_status read_view(const pt_view *view, void *records, pt_error *err) {
    const pt_items *items = view->reader->self;
    const int64_t piece = pt_max(1, COPY_BYTES / items->record_bytes);
#pragma omp parallel for num_threads(items->threads) if (view->count > piece)
    for (int64_t start = 0; start < view->count; start += piece) {
        pt_error failure = {0};
        const int64_t end = pt_min(start + piece, view->count);
        for (int64_t i = start, run; i < end && !failure.status; i += run) {
            const int64_t item = pt_view_item(view, i);
            for (run = 1; i + run < end && pt_view_item(view, i + run) == item + run;) run++;
            read_run(items, item, run, (char *)records + i * items->record_bytes, &failure);
        }
        if (failure.status) {
#pragma omp critical
            *err = failure;
        }
    }
    return err->status;
}

/* A sum of hashes seeded by position, so that it does not matter who decoded which records. */
static uint64_t hash_records(const pt_items *items, int64_t first, int64_t count, const char *records) {
    uint64_t sum = 0;
#pragma omp parallel for num_threads(items->threads) reduction(+ : sum) if (count * items->record_bytes > COPY_BYTES)
    for (int64_t i = 0; i < count; i++)
        sum += XXH3_64bits_withSeed(records + i * items->record_bytes, items->record_bytes, first + i);
    return sum;
}

static void decode_share(pt_items *items, const pt_team *team, pt_decoder decoder, pt_error *err) {
    const int64_t start = pt_share_start(items->count, team->rank, team->size);
    const int64_t end = pt_share_start(items->count, team->rank + 1, team->size);
    const int64_t block = pt_max(1, (items->memory ? BLOCK_BYTES : SCRATCH_BLOCK_BYTES) / items->record_bytes);
    char *buffer = items->memory ? NULL : pt_alloc_buffer(block * items->record_bytes, err);
    pt_progress progress = pt_progress_start("reading", "items", 0, (double)items->count);
    int64_t first = start;
    for (int64_t count; first < end && !err->status; first += count) {
        count = pt_min(block, end - first);
        char *records = items->memory ? items->memory + first * items->record_bytes : buffer;
        if (decoder.decode(decoder.self, first, count, records, err)) break;
        items->hash += hash_records(items, first, count, records);
        if (buffer)
            transfer(items, true, buffer, count * items->record_bytes, scratch_offset(items, team->rank, first), err);
        if (pt_stop_requested()) pt_error_set(err, PT_STOPPED, "stopped while reading; run the job again to resume it");
        pt_progress_update(&progress, (double)items->count * (first + count - start) / (end - start));
    }
    if (end > start) pt_progress_finish(&progress, (double)items->count * (first - start) / (end - start));
    free(buffer);
}

static void open_scratch(pt_items *items, int flags, pt_error *err) {
    items->scratch = open(items->scratch_path, flags | O_CLOEXEC, 0600);
    if (items->scratch < 0) scratch_failure(items, PT_ECREATE, "open", err);
}

/* Collective. Each rank reads back the next one's share, which on another node comes from the file server. */
static pt_status check_scratch(const pt_items *items, const pt_team *team, pt_error *err) {
    const int writer = (team->rank + 1) % team->size;
    const int64_t end = pt_share_start(items->count, writer + 1, team->size);
    const int64_t block = pt_max(1, SCRATCH_BLOCK_BYTES / items->record_bytes);
    char *records = pt_alloc_buffer(block * items->record_bytes, err);
    uint64_t difference = items->hash; /* of this rank's share */
    for (int64_t first = pt_share_start(items->count, writer, team->size); first < end && !err->status;
         first += block) {
        const int64_t count = pt_min(block, end - first);
        if (!read_run(items, first, count, records, err)) difference -= hash_records(items, first, count, records);
        if (pt_stop_requested()) pt_error_set(err, PT_STOPPED, "stopped while reading; run the job again to resume it");
    }
    free(records);
    if (pt_agree(team, err)) return err->status;
    pt_combine_all(team, &difference, 1, MPI_UINT64_T, MPI_SUM);
    if (difference)
        return pt_fail(err, PT_EIO,
                       "%s: this scratch file does not hold what was written to it; put \"output\" on another file "
                       "system, or raise \"memory\" until the items fit",
                       items->scratch_path);
    return PT_OK;
}

/* The file is closed and opened again between writing and reading: NFS shows other nodes' writes only then. */
static pt_status load_into_scratch(pt_items *items, const pt_team *team, pt_decoder decoder, pt_error *err) {
    if (team->rank == 0) open_scratch(items, O_WRONLY | O_CREAT | O_TRUNC, err);
    if (pt_agree(team, err)) return err->status;
    if (team->rank != 0) open_scratch(items, O_WRONLY, err);
    if (!err->status) {
        decode_share(items, team, decoder, err);
        if (close(items->scratch)) scratch_failure(items, PT_EIO, "write", err);
        items->scratch = -1;
    }
    if (pt_agree(team, err)) return err->status;
    open_scratch(items, O_RDONLY, err);
    if (pt_agree(team, err)) return err->status;
    /* On one node the open file outlives its name, and not even a kill leaves it behind. */
    if (!pt_spans_nodes(team) && team->rank == 0) unlink(items->scratch_path);
    return check_scratch(items, team, err);
}

static pt_status load_into_memory(pt_items *items, const pt_team *team, pt_decoder decoder, pt_error *err) {
    items->memory = pt_alloc_buffer(items->count * items->record_bytes, err);
    if (items->memory) decode_share(items, team, decoder, err);
    if (pt_agree(team, err)) return err->status;
    pt_gather_shares(team, items->memory, items->count, items->record_bytes);
    return PT_OK;
}

pt_status pt_items_load(pt_items *items, const pt_team *team, pt_space *space, pt_decoder decoder, pt_error *err) {
    items->threads = space->threads;
    items->scratch = -1;
    items->writers = team->size;
    items->reader = (pt_reader){.self = items, .read = read_view};
    if ((double)items->count * items->record_bytes <= (double)space->memory_bytes) {
        space->memory_bytes -= items->count * items->record_bytes;
        load_into_memory(items, team, decoder, err);
    } else {
        items->scratch_path = pt_format(err, "%s.%s", space->scratch_prefix, items->name);
        if (!pt_agree(team, err)) load_into_scratch(items, team, decoder, err);
    }
    if (!err->status) pt_combine_all(team, &items->hash, 1, MPI_UINT64_T, MPI_SUM);
    return err->status;
}

uint64_t pt_items_identity(const pt_items *items) {
    if (!items) return 0;
    const uint64_t parts[] = {XXH3_64bits(items->name, strlen(items->name)), items->count, items->record_bytes,
                              items->hash};
    return XXH3_64bits(parts, sizeof parts);
}

pt_status pt_items_hash(pt_items *items, pt_decoder decoder, pt_error *err) {
    const int64_t block = pt_max(1, SCRATCH_BLOCK_BYTES / items->record_bytes);
    char *records = pt_alloc_buffer(block * items->record_bytes, err);
    for (int64_t first = 0; first < items->count && !err->status; first += block) {
        const int64_t count = pt_min(block, items->count - first);
        if (!decoder.decode(decoder.self, first, count, records, err))
            items->hash += hash_records(items, first, count, records);
    }
    free(records);
    return err->status;
}

void pt_items_free(pt_items *items) {
    if (items->scratch_path) {
        if (items->scratch >= 0) close(items->scratch);
        unlink(items->scratch_path);
    }
    free(items->scratch_path);
    free(items->memory);
    *items = (pt_items){0};
}

pt_view pt_items_view(const pt_items *items) { return (pt_view){.reader = &items->reader, .count = items->count}; }

const void *pt_items_peek(const pt_items *items, int64_t first, int64_t count, size_t offset, size_t bytes,
                          void *buffer, size_t *stride, pt_error *err) {
    *stride = items->memory ? items->record_bytes : bytes;
    if (items->memory) return items->memory + first * items->record_bytes + offset;
    if (bytes == items->record_bytes) return read_run(items, first, count, buffer, err) ? NULL : buffer;
    for (int64_t i = 0; i < count; i++)
        if (read_scratch(items, first + i, offset, bytes, (char *)buffer + i * bytes, err)) return NULL;
    return buffer;
}

const void *pt_items_record(const pt_items *items, int64_t item, void *buffer, pt_error *err) {
    return pt_items_peek(items, item, 1, 0, items->record_bytes, buffer, &(size_t){0}, err);
}

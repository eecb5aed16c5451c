/* A set of items, each decoded once into a record of fixed size, held in memory or in a scratch file. */
#pragma once

#include "core/engine/view.h"
#include "core/team/team.h"

/* Where a job's items may go. Sets that fit take memory from it; the others go to `scratch_prefix`.NAME. */
typedef struct {
    size_t memory_bytes; /* the same on every rank */
    const char *scratch_prefix;
    int threads;
} pt_space;

typedef struct {
    void *self;
    /* Fills every byte of `count` records. A rank is asked for its own share, in ascending, consecutive blocks. */
    pt_status (*decode)(void *self, int64_t first, int64_t count, void *records, pt_error *err);
} pt_decoder;

typedef struct {
    const char *name; /* "train", "test", "frames" or "reference" */
    int64_t count;    /* 0: the job has no such set */
    size_t record_bytes;

    /* Set by pt_items_load(). */
    uint64_t hash; /* of the records, whatever the ranks and wherever they came from */
    pt_reader reader;
    char *memory, *scratch_path;
    int scratch, writers /* the ranks that wrote the scratch file */, threads;
} pt_items;

/* Collective. The ranks share the decoding, and each can then read every record. `items` has its first three fields
 * set and must not move afterwards. Returns PT_STOPPED if a signal asks for that. */
pt_status pt_items_load(pt_items *items, const pt_team *team, pt_space *space, pt_decoder decoder, pt_error *err);
void pt_items_free(pt_items *items);

/* Sets the hash as pt_items_load() would, with `threads` threads, but keeps no record and needs no MPI. */
pt_status pt_items_hash(pt_items *items, pt_decoder decoder, pt_error *err);

/* A hash of the set's name, shape and records, by which a result knows it; 0 for NULL. */
uint64_t pt_items_identity(const pt_items *items);

/* All of the items, for a pass. */
pt_view pt_items_view(const pt_items *items);

/* Bytes `offset` to `offset + bytes` of `count` consecutive records, without a copy if they are in memory, and else in
 * `buffer`, which holds count × bytes. Records then lie `*stride` bytes apart. NULL on failure. Thread-safe. */
const void *pt_items_peek(const pt_items *items, int64_t first, int64_t count, size_t offset, size_t bytes,
                          void *buffer, size_t *stride, pt_error *err);

/* One whole record, in the same way. */
const void *pt_items_record(const pt_items *items, int64_t item, void *buffer, pt_error *err);

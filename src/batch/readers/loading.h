/* Decoding a set of items once, into memory or into a scratch file. */
#pragma once

#include "core/items/items.h"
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

/* Collective. The ranks share the decoding, and each can then read every record. `items` has its first three fields
 * set and its `hash` is then that of the records, whatever the ranks and wherever they came from. Returns PT_STOPPED if
 * a signal asks for that. */
pt_status pt_items_load(pt_items *items, const pt_team *team, pt_space *space, pt_decoder decoder, pt_error *err);
void pt_items_free(pt_items *items);

/* Sets the hash as pt_items_load() would, but keeps no record and needs no MPI. */
pt_status pt_items_hash(pt_items *items, int threads, pt_decoder decoder, pt_error *err);

/* A hash of the set's name, shape and records, by which a result knows it; 0 for NULL. */
uint64_t pt_items_identity(const pt_items *items);

/* Resuming. An algorithm binds the arrays that hold its progress, by name, and every save then writes them as they are.
 * Binding an array that an earlier run saved fills it. In a session with no store, none of this does anything. */
#pragma once

#include "core/engine/session.h"

typedef struct {
    char name[96];
    pt_array array;
} pt_named_array;

typedef struct pt_checkpoint_store {
    void *self;
    /* Hands over an array that an earlier run saved, or one with no data. Every rank has the same. */
    pt_array (*take)(void *self, const char *name);
    /* Collective. Makes rank 0's arrays last, all or none of them. */
    pt_status (*save)(void *self, const pt_named_array *arrays, size_t count, pt_error *err);
} pt_checkpoint_store;

enum { PT_MOST_BOUND = 8 };

/* Some arrays whose names share a prefix. It must not move while it is open, and they close in the opposite order. */
typedef struct pt_checkpoint {
    pt_session *session;
    struct pt_checkpoint *outer;
    char prefix[48];
    struct {
        const char *name;
        pt_type type;
        const void *data;
        int64_t count;
        const int64_t *length; /* overrides the count, unless NULL */
    } bound[PT_MOST_BOUND];
    int count;
} pt_checkpoint;

void pt_checkpoint_open(pt_checkpoint *checkpoint, pt_session *session, const char *prefix);
void pt_checkpoint_close(pt_checkpoint *checkpoint); /* one that is all zeros is fine */

/* Returns whether the array was restored. Binding a name again replaces its array, and NULL `data` drops it. */
bool pt_checkpoint_bind(pt_checkpoint *checkpoint, const char *name, pt_type type, void *data, int64_t count);

/* The same for a list of `*length` elements, in room for `capacity`. While its length is negative it is not saved. */
bool pt_checkpoint_bind_list(pt_checkpoint *checkpoint, const char *name, pt_type type, void *data, int64_t capacity,
                             int64_t *length);

/* A saved array itself, which the caller frees. It has no data if there is none of this type. */
pt_array pt_checkpoint_take(const pt_checkpoint *checkpoint, const char *name, pt_type type);

/* Collective. Saves the arrays of all the open checkpoints. */
pt_status pt_checkpoints_save(const pt_session *session, pt_error *err);

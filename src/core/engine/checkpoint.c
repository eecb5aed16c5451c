/* The arrays that hold an algorithm's progress. */
#include "core/engine/checkpoint.h"

#include "core/base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void pt_checkpoint_open(pt_checkpoint *checkpoint, pt_session *session, const char *prefix) {
    *checkpoint = (pt_checkpoint){.session = session, .outer = session->checkpoint};
    snprintf(checkpoint->prefix, sizeof checkpoint->prefix, "%s", prefix);
    session->checkpoint = checkpoint;
}

void pt_checkpoint_close(pt_checkpoint *checkpoint) {
    if (checkpoint->session) checkpoint->session->checkpoint = checkpoint->outer;
    checkpoint->session = NULL;
}

static pt_named_array named(const pt_checkpoint *checkpoint, const char *name, pt_array array) {
    pt_named_array result = {.array = array};
    snprintf(result.name, sizeof result.name, "%s%s", checkpoint->prefix, name);
    return result;
}

pt_array pt_checkpoint_take(const pt_checkpoint *checkpoint, const char *name, pt_type type) {
    const pt_checkpoint_store *store = checkpoint->session->store;
    pt_array saved = {0};
    if (store) saved = store->take(store->self, named(checkpoint, name, saved).name);
    if (saved.type != type) pt_array_free(&saved);
    return saved;
}

static bool bind(pt_checkpoint *checkpoint, const char *name, pt_type type, void *data, int64_t count,
                 int64_t *length) {
    int i = 0;
    while (i < checkpoint->count && strcmp(checkpoint->bound[i].name, name) != 0) i++;
    checkpoint->count += i == checkpoint->count;
    checkpoint->bound[i].name = name;
    checkpoint->bound[i].type = type;
    checkpoint->bound[i].data = data;
    checkpoint->bound[i].count = count;
    checkpoint->bound[i].length = length;

    pt_array saved = pt_checkpoint_take(checkpoint, name, type);
    const int64_t saved_count = pt_array_count(&saved);
    const bool restored = data && saved.data && (length ? saved_count <= count : saved_count == count);
    if (restored) memcpy(data, saved.data, saved_count * pt_type_bytes(type));
    if (restored && length) *length = saved_count;
    pt_array_free(&saved);
    return restored;
}

bool pt_checkpoint_bind(pt_checkpoint *checkpoint, const char *name, pt_type type, void *data, int64_t count) {
    return bind(checkpoint, name, type, data, count, NULL);
}

bool pt_checkpoint_bind_list(pt_checkpoint *checkpoint, const char *name, pt_type type, void *data, int64_t capacity,
                             int64_t *length) {
    return bind(checkpoint, name, type, data, capacity, length);
}

pt_status pt_checkpoints_save(const pt_session *session, pt_error *err) {
    pt_named_array *arrays = NULL;
    size_t count = 0, capacity = 0;
    for (const pt_checkpoint *c = session->checkpoint; c; c = c->outer) {
        for (int i = 0; i < c->count; i++) {
            const int64_t length = c->bound[i].length ? *c->bound[i].length : c->bound[i].count;
            if (c->bound[i].data && length >= 0 && !pt_grow(&arrays, &capacity, count + 1, sizeof *arrays, err))
                arrays[count++] = named(c, c->bound[i].name, pt_vector_of(c->bound[i].type, length, c->bound[i].data));
        }
    }
    if (!pt_agree(session->team, err)) session->store->save(session->store->self, arrays, count, err);
    free(arrays);
    return err->status;
}

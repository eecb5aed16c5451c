/* What every reader of a value needs: memory that the job owns, the settings hash, and members of objects. */
#include "batch/job/field.h"
#include "core/base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct pt_arena {
    struct pt_arena *next;
    max_align_t data[];
};

/* No count overflows here, as the job file's size bounds them all. */
void *pt_reading_alloc(pt_reading *reading, size_t count, size_t element_bytes) {
    struct pt_arena *block = pt_alloc(1, sizeof *block + count * element_bytes, reading->err);
    if (!block) return NULL;
    block->next = reading->job->arena;
    reading->job->arena = block;
    return block->data;
}

char *pt_reading_format(pt_reading *reading, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const size_t bytes = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = pt_reading_alloc(reading, bytes, 1);
    va_start(arguments, format);
    if (text) vsnprintf(text, bytes, format, arguments);
    va_end(arguments);
    return text;
}

void pt_arena_free(struct pt_arena *arena) {
    while (arena) {
        struct pt_arena *next = arena->next;
        free(arena);
        arena = next;
    }
}

void pt_reading_hash(pt_reading *reading, const void *data, size_t bytes) {
    if (reading->hash) XXH3_64bits_update(reading->hash, data, bytes);
}

void pt_reading_hash_text(pt_reading *reading, const char *text) { pt_reading_hash(reading, text, strlen(text) + 1); }

pt_node pt_node_member(const pt_node *object, const char *key) {
    return (pt_node){.json = cJSON_GetObjectItemCaseSensitive(object->json, key), .parent = object};
}

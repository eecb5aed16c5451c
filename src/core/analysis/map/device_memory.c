/* Pieces of device memory that are released together. */
#include "core/analysis/map/device_memory.h"

#include "core/base/memory.h"

#include <stdlib.h>

void *pt_device_memory_add(pt_device_memory *memory, const void *host, size_t bytes, pt_error *err) {
    if (err->status || pt_grow(&memory->pieces, &memory->capacity, memory->count + 1, sizeof(void *), err)) return NULL;
    const pt_backend *backend = memory->device->backend;
    void *piece = backend->allocate(memory->device, bytes, err);
    if (!piece) return NULL;
    memory->pieces[memory->count++] = piece;
    if (host)
        backend->copy(memory->device, piece, host, bytes);
    else
        backend->fill(memory->device, piece, 0, bytes);
    return piece;
}

void pt_device_memory_release(pt_device_memory *memory) {
    for (size_t i = 0; i < memory->count; i++) memory->device->backend->release(memory->device, memory->pieces[i]);
    free(memory->pieces);
    *memory = (pt_device_memory){.device = memory->device};
}

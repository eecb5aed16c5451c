/* Pieces of device memory that are released together. */
#pragma once

#include "kernels/backend.h"

/* Start it as {.device = …}. */
typedef struct {
    pt_device *device;
    void **pieces;
    size_t count, capacity;
} pt_device_memory;

/* A new piece that holds a copy of `host`, or zeros if that is NULL. Returns NULL once `err` holds a failure. */
void *pt_device_memory_add(pt_device_memory *memory, const void *host, size_t bytes, pt_error *err);
void pt_device_memory_release(pt_device_memory *memory);

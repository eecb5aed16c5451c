/* Device or pinned memory that only ever grows. */
#include "kernels/backend.h"

pt_status pt_buffer_reserve(pt_buffer *buffer, pt_device *device, size_t bytes, pt_error *err) {
    if (bytes <= buffer->bytes) return PT_OK;
    pt_buffer_release(buffer, device);
    const pt_backend *backend = device->backend;
    buffer->memory = (buffer->pinned ? backend->allocate_pinned : backend->allocate)(device, bytes, err);
    if (!buffer->memory) return PT_ENOMEM;
    buffer->bytes = bytes;
    return PT_OK;
}

void pt_buffer_release(pt_buffer *buffer, pt_device *device) {
    if (buffer->memory)
        (buffer->pinned ? device->backend->release_pinned : device->backend->release)(device, buffer->memory);
    *buffer = (pt_buffer){.pinned = buffer->pinned};
}
